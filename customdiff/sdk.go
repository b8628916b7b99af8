package customdiff

import (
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
	return checking(f, sdk.If(cond, f))
}

// IfValue runs f when cond is true of the new value, as the SDK's does: an unknown value reads as zero. See [Value].
func IfValue(key string, cond ValueConditionFunc, f schema.CustomizeDiffFunc) schema.CustomizeDiffFunc {
	return checking(f, sdk.IfValue(key, cond, f))
}

// IfValueChange runs f when cond is true of the old and new values, as the SDK's does. See [Transition].
func IfValueChange(key string, cond ValueChangeConditionFunc, f schema.CustomizeDiffFunc) schema.CustomizeDiffFunc {
	return checking(f, sdk.IfValueChange(key, cond, f))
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

// checking returns conditional, made to report misuse in inner even on plans that never reach it.
func checking(inner, conditional schema.CustomizeDiffFunc) schema.CustomizeDiffFunc {
	rules := nodeOf(inner)
	check := rules.check
	if check == nil {
		return conditional
	}
	return (&node{check: check, kinds: rules.kinds, apply: func(p *plan) error {
		if err := check(p); err != nil {
			return err
		}
		return p.runForeign(conditional)
	}}).run
}
