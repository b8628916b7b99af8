package resource

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
)

// An object that is renamed outside Terraform keeps the access that it gives. So the state has the OIDs behind a
// resource's names, and a refresh or a delete that misses a name looks for the OID.

// OIDsKey is the attribute that stores the OIDs behind a resource's names. A Read sets it to a [statement.OIDs], keyed by attribute.
const OIDsKey = "oids"

const systemKey = "system"

// Named is an attribute that names an object whose renames are followed.
type Named struct {
	Key  string
	Kind statement.Kind
	// EvenIfTaken follows the object even if another object has taken the old name.
	EvenIfTaken bool
}

// StoredOIDs returns the OIDs in the state, and the system ID of the server that the OIDs come from.
func StoredOIDs(v attribute.Values) (oids statement.OIDs, system string) {
	parsed, _ := url.ParseQuery(v.Text(OIDsKey)) // Without a readable OID, a rename is not followed.
	oids, system = statement.OIDs{}, parsed.Get(systemKey)
	parsed.Del(systemKey)
	for key, texts := range parsed {
		oids[key] = attribute.Each(texts, func(text string) int64 {
			oid, _ := strconv.ParseInt(text, 10, 64)
			return oid
		})
	}
	return oids, system
}

// HasOIDsOfThisServer reports whether the state's OIDs mean anything on the provider's server.
func (c *Call) HasOIDsOfThisServer(ctx context.Context) bool {
	_, system := StoredOIDs(c.values)
	return system != "" && system == postgres.StartSystemID(ctx, c.Reader, c.Reader.Database())()
}

func encodeOIDs(oids statement.OIDs, system string) string {
	if system == "" {
		return ""
	}
	encoded := url.Values{systemKey: {system}}
	for key, list := range oids {
		for _, oid := range slices.Sorted(slices.Values(list)) {
			if oid != 0 {
				encoded.Add(key, strconv.FormatInt(oid, 10))
			}
		}
	}
	return encoded.Encode()
}

// startSystemID asks for the server's system ID in the database that the resource reads anyway. If that database is gone, it asks in the provider's
// database.
func (d *Definition[M]) startSystemID(ctx context.Context, c *Call) func() string {
	if d.Follows == nil {
		return func() string { return "" }
	}
	await := postgres.StartSystemID(ctx, c.Reader, d.home(c))
	return func() string {
		if id := await(); id != "" {
			return id
		}
		return postgres.StartSystemID(ctx, c.Reader, c.Reader.Database())()
	}
}

func (d *Definition[M]) home(c *Call) string {
	if d.Schema["database"] == nil || d.InProviderDatabase != nil && d.InProviderDatabase(c.values) {
		return c.Reader.Database()
	}
	return c.values.Name("database")
}

// readFollowingRenames is the resource's Read, under the names that its objects have now.
func (d *Definition[M]) readFollowingRenames(ctx context.Context, c *Call) (attribute.Map, error) {
	awaitSystem := d.startSystemID(ctx, c)
	found, err := d.Read(ctx, c, d.Decode(c.values))
	if d.Follows == nil {
		return found, err
	}
	stored, _ := StoredOIDs(c.values)
	now, _ := found[OIDsKey].(statement.OIDs)
	system := awaitSystem()
	missed := slices.DeleteFunc(slices.Clone(d.Follows), func(named Named) bool {
		return !errors.Is(err, pgerror.ErrNotFound) && (err != nil || !named.EvenIfTaken || slices.Equal(stored[named.Key], now[named.Key]))
	})
	if oldNames := d.followRenames(ctx, c, missed, system); len(oldNames) > 0 {
		if again, errAgain := d.Read(ctx, c, d.Decode(c.values)); errAgain != nil {
			c.Set(oldNames)
		} else {
			found, err = again, nil
			for key, name := range oldNames {
				c.Warn(fmt.Sprintf("%s is now called %s", name, c.values.Text(key)),
					"It has been renamed since the last apply, and the state now has its new name. If the rename is meant, put that name in the configuration.")
			}
		}
	}
	if now, ok := found[OIDsKey].(statement.OIDs); ok {
		found[OIDsKey] = encodeOIDs(now, system)
	}
	return found, err
}

// followRenames gives the attributes the names that their objects have now, and returns the names that it has replaced.
func (d *Definition[M]) followRenames(ctx context.Context, c *Call, candidates []Named, system string) (oldNames attribute.Map) {
	if len(candidates) == 0 || c.AfterWrite {
		return nil
	}
	stored, storedSystem := StoredOIDs(c.values)
	oldNames = attribute.Map{}
	for _, named := range candidates {
		if len(stored[named.Key]) == 0 || system != storedSystem {
			continue
		}
		database := c.Reader.Database()
		if named.Kind == statement.Schema || named.Kind == statement.Publication || named.Kind == statement.ForeignServer {
			database = d.home(c)
		}
		name, _ := postgres.NameOf(ctx, c.Reader, database, named.Kind, stored[named.Key][0]) // After an error, the old name is kept.
		if old := c.values.Name(named.Key); cmp.Or(name, old) != old {
			oldNames[named.Key] = c.values.Text(named.Key)
			c.Set(attribute.Map{named.Key: name})
		}
	}
	return oldNames
}
