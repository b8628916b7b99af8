package resource

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
)

// Importer reads an import ID into the attributes that a read needs to find the object.
type Importer func(id string) (attribute.Map, error)

func (d *Definition[M]) importState(_ context.Context, data *schema.ResourceData, meta any) ([]*schema.ResourceData, error) {
	found, err := d.importedArguments(data)
	if err != nil {
		return nil, err
	}
	c := newCall(data, meta)
	if c.Set(found); c.diags.HasError() {
		return nil, errors.New(c.diags[0].Summary)
	}
	if data.Id() == "" {
		data.SetId(d.id(c))
	}
	c.session.imported.set(instanceKey{d.Kind, data.Id()}, true)
	return []*schema.ResourceData{data}, d.storeIdentity(data)
}

func (d *Definition[M]) importedArguments(data *schema.ResourceData) (attribute.Map, error) {
	if data.Id() == "" {
		return d.decodeIdentity(data)
	}
	return d.Import(data.Id())
}

// ImportInAnyDatabase is [ImportDotted] for IDs that may start with a database.
func ImportInAnyDatabase(keys ...string) Importer {
	return func(id string) (attribute.Map, error) {
		if len(SplitID(id)) == 1+len(keys) {
			return ImportDotted(append([]string{"database"}, keys...)...)(id)
		}
		return ImportDotted(keys...)(id)
	}
}

// ImportDotted is the importer for IDs such as database.name, whose parts are the given attributes. An ID of one part is
// taken whole, dots and all.
func ImportDotted(keys ...string) Importer {
	return func(id string) (attribute.Map, error) {
		parts := SplitID(id)
		if len(keys) == 1 && len(parts) != 1 {
			parts = []string{id}
		}
		if len(parts) != len(keys) {
			return nil, IDError(id, strings.Join(keys, "."))
		}
		found := attribute.Map{}
		for i, key := range keys {
			found[key] = parts[i]
		}
		return found, nil
	}
}

// SplitID cuts an import ID at the dots that are outside double quotes. It returns nil for a malformed ID.
func SplitID(id string) []string { return sqltext.SplitName(strings.TrimSpace(id)) }

// IDError says which form an import ID should have had.
func IDError(id, form string) error {
	return fmt.Errorf(`the import ID %s does not have the form %s; put a name that holds a dot or a double quote `+
		`in double quotes, and double its own quotes: orchard."barn.east"`, id, form)
}

// DottedID is the ID that joins the given attributes with dots, unquoted.
func DottedID(keys ...string) func(attribute.Values) string {
	return func(v attribute.Values) string { return strings.Join(attribute.Each(keys, v.Text), ".") }
}
