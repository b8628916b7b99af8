package resource

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
)

// Succession passes what the delete of a replacement has seen on to the create, which Terraform calls with no prior state.
type Succession[M any] struct {
	// Keys are the identity of the resource's first Parent rule.
	Keys []string
	Read func(context.Context, *executor.Reader, M) (postgres.Predecessor, error)
}

// successionKey builds the key from the successor's identity. The call's own values fill in the parts that the plan did not know.
func (d *Definition[M]) successionKey(c *Call, successor []string) instanceKey {
	parts := make([]string, len(d.Succession.Keys))
	copy(parts, successor)
	for i, key := range d.Succession.Keys {
		parts[i] = sqltext.Truncate(cmp.Or(parts[i], c.values.Text(key)))
		if key == "schema" {
			parts[i] = cmp.Or(parts[i], postgres.DefaultSchema)
		}
	}
	return instanceKey{d.Kind, fmt.Sprintf("%q", parts)}
}

type goesWithParentKey struct{}

// leavesToParent reports whether a delete is skipped because the parent is replaced. An object that blocks its parent is
// deleted all the same, as if it had no successor.
func (d *Definition[M]) leavesToParent(ctx context.Context, parentReplaced bool) (context.Context, bool) {
	if parentReplaced && d.BlocksParent {
		return context.WithValue(ctx, goesWithParentKey{}, true), false
	}
	return ctx, parentReplaced
}

// Successor tells a Delete whether it is half of a replacement, and the identity of the new object.
func Successor(ctx context.Context) (identity []string, replaced bool) {
	if ctx.Value(goesWithParentKey{}) != nil {
		return nil, false
	}
	return customdiff.Successor(ctx)
}

// notePredecessor records an object that is being replaced, for the later calls of the same apply. It does nothing for a plain destroy.
func (d *Definition[M]) notePredecessor(ctx context.Context, c *Call, stored M) error {
	successor, replaced := Successor(ctx)
	if replaced {
		c.session.successors.set(instanceKey{d.Kind, d.id(c)}, successor)
	}
	if d.Succession == nil || !replaced {
		return nil
	}
	var old postgres.Predecessor
	err := executor.WhenUnlocked(ctx, c.Reader, func(r *executor.Reader) (err error) {
		old, err = d.Succession.Read(ctx, r, stored)
		return err
	})
	if _, closed := errors.AsType[*pgerror.ClosedError](err); closed || errors.Is(err, pgerror.ErrNotFound) {
		return nil
	} else if err == nil {
		c.session.predecessors.update(d.successionKey(c, successor), func(all []postgres.Predecessor) []postgres.Predecessor { return append(slices.Clip(all), old) })
	}
	return err
}

type predecessorsKey struct{}

func (d *Definition[M]) createWrite(ctx context.Context, c *Call, planned M) executor.Write {
	if d.Succession != nil {
		ctx = context.WithValue(ctx, predecessorsKey{}, c.session.predecessors.get(d.successionKey(c, nil)))
	}
	return d.Create(ctx, planned)
}

// Predecessors gives a Create the objects of the same name that were dropped for a replacement. Only functions can share a name.
func Predecessors(ctx context.Context) []postgres.Predecessor {
	found, _ := ctx.Value(predecessorsKey{}).([]postgres.Predecessor)
	return found
}

type successorsKey struct{}

func (d *Definition[M]) updateWrite(ctx context.Context, c *Call) executor.Write {
	ctx = context.WithValue(ctx, successorsKey{}, func(id string) []string { return c.session.successors.get(instanceKey{d.Kind, id}) })
	return d.Update(ctx, d.Decode(attribute.Prior(c.data)), d.Decode(c.values))
}

// SuccessorOf gives an Update the identity of the replacement for object id, of the same kind, once this apply has deleted that object.
func SuccessorOf(ctx context.Context, id string) []string {
	lookUp, _ := ctx.Value(successorsKey{}).(func(string) []string)
	return lookUp(id)
}

// HasSameSuccessor reports whether a Delete is half of a replacement by an object of the given identity.
func HasSameSuccessor(ctx context.Context, identity ...string) bool {
	successor, replaced := Successor(ctx)
	return replaced && slices.Equal(successor, identity)
}
