package customdiff

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/ledger"
)

// A Relationship ties a resource to a [Parent]. [ChildOf] starts one, and [Relationship.Replace],
// [Relationship.Restore] or [Relationship.Outlive] completes it into a [schema.CustomizeDiffFunc]. It needs [NewServer].
//
// Leave ForceNew off the reference in the schema. A change to it that follows the parent's rename, in the same plan, is
// an update. Any other change, or an unknown one, is a replacement, unless the relationship is [Relationship.Movable].
//
// A child that is deleted after its parent's rename in the same apply, as under create_before_destroy, is handed to its
// Delete with the new name in the reference. Its ID stays. See also [Current]. For both, the relationship must be listed
// in this package's [All], [Sequence] or [Rule.Then], and not inside another package's function.
//
// The child must be planned after its parent, as it is when its configuration refers to the parent, and by the same
// provider configuration. Otherwise, and with -target or ignore_changes, it takes a second apply to catch up.
type Relationship struct {
	kind     string
	keys     []string
	when     []Condition
	name     func(string) string
	deletion deletion

	allIfEmpty, movable, rejectUnknown, outlives bool
}

// deletion says whether the parent's Delete removes the child.
type deletion uint8

const (
	deletedFirst deletion = iota
	deletedWithParent
	deletedIfParentCascades
)

// ChildOf names a parent by its kind and by the child's keys that hold its identity, in the parent's order. The last key
// is the reference, and may have a wildcard, as in "roles.*". Earlier keys only place it: give them relationships of
// their own. A resource may have any number of parents.
func ChildOf(kind string, keys ...string) Relationship { return Relationship{kind: kind, keys: keys} }

// When limits the relationship to resources for which the conditions are true, or unknown.
func (r Relationship) When(conditions ...Condition) Relationship {
	r.when = slices.Concat(r.when, conditions)
	return r
}

// Through gives the function that finds the parent's name in a reference, such as "weigh" in "weigh(int)".
// An applied rename is followed only in a reference that starts with the name.
func (r Relationship) Through(name func(reference string) string) Relationship {
	r.name = name
	return r
}

// AllIfEmpty makes an empty reference stand for every parent that matches the earlier keys.
func (r Relationship) AllIfEmpty() Relationship {
	r.allIfEmpty = true
	return r
}

// Movable makes every change to the reference an update, as for an owner.
func (r Relationship) Movable() Relationship {
	r.movable = true
	return r
}

// RejectUnknown fails the plan rather than replace a child that holds data over a reference that is unknown, unless the
// child is being replaced with a parent anyway.
func (r Relationship) RejectUnknown() Relationship {
	r.rejectUnknown = true
	return r
}

// DeletedWithParent says that the parent's Delete removes the child. When both are replaced, the child's own Delete is
// skipped, so it cannot fail, and nothing is lost if the parent's does. By default the child is deleted first.
func (r Relationship) DeletedWithParent() Relationship {
	r.deletion = deletedWithParent
	return r
}

// DeletedIfParentCascades is [Relationship.DeletedWithParent] for a parent whose [Rule.Cascade] holds, or that is itself
// removed by a parent.
func (r Relationship) DeletedIfParentCascades() Relationship {
	r.deletion = deletedIfParentCascades
	return r
}

// Replace replaces the child in the plan that replaces its parent, and a warning says why. The JSON plan blames the
// reference; the printed one hides it, since its value does not change.
func (r Relationship) Replace() schema.CustomizeDiffFunc { return r.rule("Replace", false) }

// Outlive is for a child that its parent's replacement does not affect, such as a copy made from a template. It follows
// a rename in place, and any other change to the reference replaces it.
func (r Relationship) Outlive() schema.CustomizeDiffFunc {
	r.outlives = true
	return r.rule("Outlive", false)
}

// Restore updates the child in place in the plan that replaces its parent. The plan shows the reference as
// "(known after apply)", and a warning says why. Update then runs with the configured reference, for which HasChange is
// false: see [Restoring]. An Optional and Computed reference that is not configured is not restored.
//
// It relies on the SDK's default of leaving EnableLegacyTypeSystemPlanErrors off, as Replace does.
func (r Relationship) Restore() schema.CustomizeDiffFunc { return r.rule("Restore", true) }

// Restoring tells Update that a parent in the top-level attribute key has been replaced in this apply, or created under the
// name that the child had for it. An apply cannot tell the two apart under create_before_destroy.
func Restoring(ctx context.Context, key string) bool {
	return slices.Contains(ledger.StampFrom(ctx).Restoring, key)
}
