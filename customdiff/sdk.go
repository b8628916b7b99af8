package customdiff

import (
	"context"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/truth"

	sdk "github.com/hashicorp/terraform-plugin-sdk/v2/helper/customdiff"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// The types of the SDK's helper/customdiff. They are aliases, so values pass freely between the two packages.
type (
	// ResourceConditionFunc decides from the whole diff. [Func] turns one into a [Condition].
	ResourceConditionFunc = sdk.ResourceConditionFunc
	// ValueChangeConditionFunc decides from an old and a new value.
	ValueChangeConditionFunc = sdk.ValueChangeConditionFunc
	// ValueConditionFunc decides from a value.
	ValueConditionFunc = sdk.ValueConditionFunc
	// ValueChangeValidationFunc checks an old and a new value.
	ValueChangeValidationFunc = sdk.ValueChangeValidationFunc
	// ValueValidationFunc checks a value.
	ValueValidationFunc = sdk.ValueValidationFunc
)

// If runs f when cond is true, as the SDK's does. [When] also knows about unknown values.
func If(cond ResourceConditionFunc, f schema.CustomizeDiffFunc) schema.CustomizeDiffFunc {
	return conditional(f, func(f schema.CustomizeDiffFunc) schema.CustomizeDiffFunc { return sdk.If(cond, f) })
}

// IfValue runs f when cond is true of the new value, as the SDK's does: an unknown value reads as zero. See [Value].
func IfValue(key string, cond ValueConditionFunc, f schema.CustomizeDiffFunc) schema.CustomizeDiffFunc {
	return conditional(f, func(f schema.CustomizeDiffFunc) schema.CustomizeDiffFunc { return sdk.IfValue(key, cond, f) })
}

// IfValueChange runs f when cond is true of the old and new values, as the SDK's does. See [Transition].
func IfValueChange(key string, cond ValueChangeConditionFunc, f schema.CustomizeDiffFunc) schema.CustomizeDiffFunc {
	return conditional(f, func(f schema.CustomizeDiffFunc) schema.CustomizeDiffFunc { return sdk.IfValueChange(key, cond, f) })
}

// ComputedIf makes key unknown when f is true. It is the SDK's, which only logs a wrong key. See [Rule.Computed].
func ComputedIf(key string, f ResourceConditionFunc) schema.CustomizeDiffFunc {
	return sdk.ComputedIf(key, f)
}

// ForceNewIf replaces the resource when f is true and key has changed. It is the SDK's, which only logs a wrong key.
// See [Rule.ForceNew] and [Rule.Recreate].
func ForceNewIf(key string, f ResourceConditionFunc) schema.CustomizeDiffFunc {
	return sdk.ForceNewIf(key, f)
}

// ForceNewIfChange replaces the resource when f is true of the old and new values. It is the SDK's, which reads an
// unknown value as zero and ignores DiffSuppressFunc. See [Transition].
func ForceNewIfChange(key string, f ValueChangeConditionFunc) schema.CustomizeDiffFunc {
	return sdk.ForceNewIfChange(key, f)
}

// ValidateChange fails the plan when f refuses the old and new values. It is the SDK's. See [Transition].
func ValidateChange(key string, f ValueChangeValidationFunc) schema.CustomizeDiffFunc {
	return sdk.ValidateChange(key, f)
}

// ValidateValue fails the plan when f refuses the new value. It is the SDK's, which reads an unknown value as zero.
// See [Validate].
func ValidateValue(key string, f ValueValidationFunc) schema.CustomizeDiffFunc {
	return sdk.ValidateValue(key, f)
}

// conditional runs inner when one of the SDK's conditional functions would, and otherwise checks inner for misuse.
func conditional(inner schema.CustomizeDiffFunc, wrap func(schema.CustomizeDiffFunc) schema.CustomizeDiffFunc) schema.CustomizeDiffFunc {
	rules := nodeOf(inner)
	if rules.foreign {
		return wrap(inner)
	}
	return group([]*node{rules}, func(p *plan, members []*node, outer enclosing) error {
		reached := truth.No
		if outer.truth != truth.No {
			if err := p.runForeign(wrap(func(context.Context, *schema.ResourceDiff, any) error { reached = truth.Yes; return nil })); err != nil {
				return err
			}
		}
		return members[0].apply(p, outer.and(reached, ""))
	}).run
}
