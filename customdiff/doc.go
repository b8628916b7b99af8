// Package customdiff builds the CustomizeDiff of a Terraform SDKv2 resource from rules.
//
// It has everything in the SDK's helper/customdiff, so changing the import path is enough, and the two can be mixed.
// On top of that, a rule is conditions and one action, and is a plain [schema.CustomizeDiffFunc]:
//
//	CustomizeDiff: customdiff.All(
//		customdiff.When(customdiff.Prior("status").Is("gone")).Recreate("status"),
//		customdiff.When(customdiff.Decreased("size")).ForceNew("size"),
//		customdiff.When(customdiff.Not(customdiff.Planned("engine").Is("mysql"))).Forbid("sql_mode"),
//		customdiff.When(customdiff.Changed("code")).Computed("version"),
//	),
//
// # Keys
//
// Keys have the SDK's dotted form: "size", "disk.0.size", "tags.env", "disk.#". A * stands for each element of a list,
// a set or a map. Rules check their keys and types on every plan, whether or not they fire, so any one test finds a
// typo. Misuse is an error that names the rule and the fix.
//
// # Conditions
//
//   - About a value: [Prior], [Planned], [Config] and [Current], with [Subject.Is], [Subject.IsAnyCase],
//     [Subject.IsEmpty] or [Value]; [Configured]; [Unknown].
//   - About a change: [Changed], [ChangedExcept], [Cleared], [Decreased], [Equivalent], [Transition].
//   - About the plan: [Creating], [Replacing], [Destroying].
//   - Your own: [Holds], and [Func] for an SDK function.
//   - Combined: [Not], [And], [Or].
//
// # Actions
//
// A condition is true, false, or not known until apply. While it is unknown,
//
//   - [Rule.Require], [Rule.Forbid], [Rule.Reject] and [Rule.Warn] wait, since Terraform plans again during the apply;
//   - [Rule.Computed], [Rule.SetNew] and [Rule.SetID] plan an unknown value;
//   - [Rule.ForceNew] and [Rule.Recreate] replace, as a schema's ForceNew does;
//   - [Rule.Keep] plans an unknown value in place of a change;
//   - [Rule.PreventDestroy] protects;
//   - [Rule.Preview] calls its function;
//   - [Rule.Then] makes the condition of each rule inside it unknown, unless that rule's own is false.
//
// [Default] and [Validate] are whole rules. [From] works out a value or a message during the plan. A function of your
// own can report through [AddWarning] and [ErrorAt].
//
// # Blocks and relationships
//
// [Each] runs a rule for every block. [Keyed] pairs the blocks of a list or a set by key, in rules, in Update and in Read, and [Subject.Root] reads the
// resource from inside a block. [Parent] and [ChildOf] make one plan replace, restore or rename what hangs off another
// resource, and give a child's Delete the names that its parents have by then. [Claim] and [Claimed] let resources that
// do not refer to each other know of each other.
//
// # Previews
//
// [Rule.Preview] hands a function, during the plan, the [Calls] that the apply will make to Create, Update and Delete.
//
// # Serving
//
// Warnings, relationships, claims, previews, SetID and PreventDestroy need [NewServer], and say so. All else works
// without it.
//
// Logs and messages show a rule's own constants and the resource's ID, and never another value: a provider cannot tell
// what a user has marked sensitive.
//
// The rules read and write unexported fields of the SDK's ResourceDiff, and fail the plan on an SDK that lacks those fields.
//
// Package plantest tests rules without Terraform. Package portable replaces on drift under SDK v1.
package customdiff
