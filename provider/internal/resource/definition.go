// Package resource is what all resources share: the calls that Terraform makes, import, adoption, the preview of SQL, and
// what becomes of the state when an object is gone or a write fails.
package resource

import (
	"context"
	"slices"
	"time"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
)

// slowTimeout is the default of each timeout in a timeouts block.
const slowTimeout = time.Hour

// Rules are a resource's plan decisions, in the order in which they run.
type Rules = []schema.CustomizeDiffFunc

// Definition is what differs between resources. M is the resource's attributes as a typed struct.
type Definition[M any] struct {
	// Kind is the object's name in messages, such as "replication slot".
	Kind        string
	Description string
	Schema      map[string]*schema.Schema
	// Names are the attributes that hold a PostgreSQL name, or a set of names.
	Names []string
	// Blamed are further attributes that an error may point at.
	Blamed []string
	// Spellings are the rules that drop a mere change of spelling. They run before Rules, and only if something changes.
	Spellings, Rules Rules

	// ID derives the ID from the attributes. An ID is never parsed, apart from on import.
	ID     func(attribute.Values) string
	Import Importer
	// IDLacksDatabase puts the database before the ID of an object outside the provider's database.
	IDLacksDatabase bool
	// ShortID is another form that an import may have given the ID. A refresh keeps an ID of that form.
	ShortID func(attribute.Values) string

	Identity Identity
	List     Lister
	// Repeated, if set, names the arguments of a state that only repeat others, and that generated configuration leaves out.
	Repeated func(state cty.Value) []string

	Decode func(attribute.Values) M
	// Read returns the attributes to store, or pgerror.ErrNotFound for an object that is gone.
	Read           func(ctx context.Context, call *Call, stored M) (attribute.Map, error)
	Create, Delete func(context.Context, M) executor.Write
	// Update is nil if only attributes that the server never sees can change in place.
	Update func(ctx context.Context, prior, planned M) executor.Write
	// AfterCreate and AfterDelete, if set, follow a write that has succeeded.
	AfterCreate, AfterDelete func(context.Context, *Call, M, executor.Result)
	// Written, if not nil, has the value of every computed attribute after a write, so that no read has to follow.
	Written attribute.Map

	// Follows lists the attributes whose objects are followed through a rename, a database before what it holds.
	Follows []Named
	// InProviderDatabase, if set, reports whether the object is read in the provider's database rather than in its own.
	InProviderDatabase func(attribute.Values) bool

	// Succession, if set, keeps a replacement from being more open than the object that it replaces.
	Succession *Succession[M]

	Adopts Adoption
	// AdoptedBy names the object for adoption, if the ID does not.
	AdoptedBy []string
	// TaintsLeftovers puts an object into the state as tainted if a create fails and cannot undo its work.
	TaintsLeftovers bool
	// Shared allows destroying one of several instances that manage the same object. The other instances then create the object again.
	Shared bool
	// AffectsOthers, if set, reports whether the delete can change other objects. The plan then asks the server for those objects.
	AffectsOthers func(M) bool
	// Protection, if set, gives the reason why an object with AffectsOthers may not be replaced, or "". It is for a
	// tainted resource, which a PreventDestroy rule would stop only during the apply.
	Protection func(M) string
	// BlocksParent says that the object must be deleted before its parent can be deleted, although no part of the object outlives the parent.
	BlocksParent bool
	// HoldsData, if set, reports whether dropping the object loses data.
	HoldsData func(M) bool
	// Slow gives the resource a timeouts block.
	Slow bool
}

// Build returns the resource.
func (d *Definition[M]) Build() *schema.Resource {
	// IDs hold names, so a rename changes the ID in place.
	planID := customdiff.When(customdiff.Changed()).SetID(FromPlan(func(v attribute.Values, server statement.Server) string { return d.idIn(v, server.Database) }))
	if d.Follows != nil {
		d.Schema[OIDsKey] = attribute.ComputedText("The server's identifiers for what it names, by which a rename outside Terraform is followed. Its format may change.")
	}
	rules := slices.Concat(Rules{customdiff.When(customdiff.Changed()).Then(d.Spellings...), checkNames(d.Schema, d.Names)}, d.Rules)
	if d.Succession != nil || d.Follows != nil {
		rules = append(rules, customdiff.When().CallDelete())
	}
	built := &schema.Resource{
		Description:   d.Description,
		Schema:        d.Schema,
		CustomizeDiff: customdiff.All(append(rules, planID, d.claimKept(), d.previewRule())...),
		CreateContext: d.storingIdentity(d.create),
		ReadContext:   d.storingIdentity(d.refresh),
		UpdateContext: d.storingIdentity(d.update),
		DeleteContext: d.delete,
		Importer:      &schema.ResourceImporter{StateContext: d.importState},
		Identity:      d.identitySchema(),

		ResourceBehavior: schema.ResourceBehavior{MutableIdentity: true},
	}
	if d.Slow {
		built.Timeouts = &schema.ResourceTimeout{Create: new(slowTimeout), Update: new(slowTimeout), Delete: new(slowTimeout)}
	}
	if !d.updatable() {
		built.UpdateContext = nil
		if d.Slow {
			built.Timeouts.Update = nil
		}
	}
	return built
}

func (d *Definition[M]) updatable() bool {
	for _, attribute := range d.Schema {
		if !attribute.ForceNew && (attribute.Optional || attribute.Required) {
			return true
		}
	}
	return false
}

func (d *Definition[M]) id(c *Call) string { return d.idIn(c.values, c.Reader.Database()) }

func (d *Definition[M]) idIn(v attribute.Values, providerDatabase string) string {
	if d.IDLacksDatabase && v.Text("database") != "" && v.Text("database") != providerDatabase {
		return v.Text("database") + "." + d.ID(v)
	}
	return d.ID(v)
}
