package resource

import (
	"context"
	"fmt"
	"reflect"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
)

// Adoption says what a create does about an object that is already there.
//
// A session remembers what it has taken over. Under create_before_destroy, or when a resource moves to another address,
// the old instance's delete would otherwise remove the object that the new instance has just adopted.
type Adoption int

const (
	// AdoptsNever fails, and points to import.
	AdoptsNever Adoption = iota
	// AdoptsIdentical takes over an object that already is what the configuration asks for. An apply that fails part
	// way can leave such an object outside the state: after its database was renamed, or when its parent could not be dropped.
	AdoptsIdentical
	// AdoptsAsPlanned leaves adoption to the create's planner, which alters an existing object to match the configuration.
	AdoptsAsPlanned
	// AdoptsAlways is for a create that overwrites. The new instance then manages the object, whether or not the object existed before.
	AdoptsAlways
)

func (d *Definition[M]) adoptionKey(c *Call) instanceKey {
	if d.AdoptedBy != nil {
		return instanceKey{d.Kind, fmt.Sprintf("%q", attribute.Each(d.AdoptedBy, c.values.Text))}
	}
	return instanceKey{d.Kind, d.id(c)}
}

// lockAdoption keeps the create and the delete of one object from running at the same time.
func (d *Definition[M]) lockAdoption(ctx context.Context, c *Call) (unlock func(), err error) {
	if d.Adopts == AdoptsNever {
		return func() {}, nil
	}
	return c.session.adoptionLocks.Lock(ctx, d.adoptionKey(c))
}

// isIdentical reports whether reading the object changes none of its arguments. A read keeps the user's spelling where
// the server agrees with that spelling, so this compares by meaning.
func (d *Definition[M]) isIdentical(ctx context.Context, c *Call) bool {
	before := attribute.Map{}
	for key, declared := range d.Schema {
		if c.values.IsSet(key) || !declared.Computed && declared.DiffSuppressFunc == nil {
			before[key] = c.data.Get(key)
		}
	}
	if d.read(ctx, c) != nil || c.presumed {
		return false
	}
	for key, want := range before {
		if set, ok := want.(*schema.Set); ok && !set.HashEqual(c.data.Get(key)) || !ok && !reflect.DeepEqual(want, c.data.Get(key)) {
			return false
		}
	}
	return true
}

// WarnAdopted tells the user that destroy will now drop something that Terraform did not make.
func (c *Call) WarnAdopted(kind, id, consequence string) {
	c.Warn(fmt.Sprintf("Took over the existing %s %s", kind, id),
		"It was there before this apply. Destroying the resource will drop it"+consequence+".")
}
