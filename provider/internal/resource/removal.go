package resource

import (
	"context"
	"slices"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
)

// Some arguments manage nothing while they are left out, and the state has the server's value for them either way. To undo such an argument when it
// is removed from the configuration, the state must record that the argument was configured.

// ManagedKey is the attribute that lists the [Undoable] arguments that an apply has set.
const ManagedKey = "managed_arguments"

// ManagedAttribute declares the attribute [ManagedKey].
func ManagedAttribute() *schema.Schema {
	return attribute.ComputedTextSet("The optional arguments that an apply has set, and that are undone when they are taken out of the configuration.")
}

// Undoable is an argument, followed by any alternative arguments, whose effect is undone when it is removed from the configuration.
type Undoable []string

// WasManaged reports whether the state has the argument as managed.
func (u Undoable) WasManaged(v attribute.Values) bool {
	return slices.Contains(v.Texts(ManagedKey), u[0])
}

// Removed is true in the plan that takes the argument out.
func (u Undoable) Removed() customdiff.Condition {
	return customdiff.And(
		customdiff.Value(customdiff.Prior(ManagedKey+".*"), "is "+u[0], func(name string) bool { return name == u[0] }),
		customdiff.Not(customdiff.Configured(u...)))
}

// UnmanagedIfOmitted is [attribute.UnmanagedIfOmitted], except in the plan that removes the argument from the configuration.
func (u Undoable) UnmanagedIfOmitted(declared *schema.Schema) *schema.Schema {
	omitted := attribute.UnmanagedIfOmitted(u[0], declared).DiffSuppressFunc
	declared.DiffSuppressFunc = func(key, prior, planned string, d *schema.ResourceData) bool {
		return omitted(key, prior, planned, d) && !StateLists(d, ManagedKey, u[0])
	}
	return declared
}

// StateLists reports, for a DiffSuppressFunc, whether a set of the prior state has an element.
func StateLists(d *schema.ResourceData, key, element string) bool {
	state := d.GetRawState()
	return !state.IsNull() && !state.GetAttr(key).IsNull() && state.GetAttr(key).HasElement(cty.StringVal(element)).True()
}

// TrackManaged plans [ManagedKey]. An argument counts as managed only once an apply sends it, because under ignore_changes Terraform presents any
// value of the state as configured.
func TrackManaged(arguments ...Undoable) schema.CustomizeDiffFunc {
	rules := Rules{
		customdiff.When().Keep(ManagedKey), // The SDK would plan a set that the state lacks as unknown.
		customdiff.When(customdiff.Creating()).SetNew(ManagedKey, []string{}),
	}
	for _, u := range arguments {
		planned := func(with ...string) customdiff.Source[[]string] {
			return customdiff.From(func(_ context.Context, plan *customdiff.Values, _ *Session) ([]string, error) {
				others := slices.DeleteFunc(customdiff.Get[[]string](plan, customdiff.Planned(ManagedKey)), func(name string) bool { return name == u[0] })
				return append(others, with...), nil
			})
		}
		rules = append(rules,
			customdiff.When(customdiff.Configured(u...), customdiff.Or(customdiff.Creating(), customdiff.Changed(u...))).SetNew(ManagedKey, planned(u[0])),
			customdiff.When(u.Removed()).SetNew(ManagedKey, planned()))
	}
	return customdiff.All(rules...)
}
