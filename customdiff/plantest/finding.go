package plantest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A Kind is a kind of finding.
type Kind string

// The kinds of finding. All but NotCovered are bugs.
const (
	RejectsUnknown  Kind = "a valid configuration is rejected because a value is unknown"
	ReplacesUnknown Kind = "the resource is replaced because a value is unknown"
	Inconsistent    Kind = "the apply contradicts the plan once a value is known"
	NeverSettles    Kind = "the plan is never empty"
	BrokenRule      Kind = "a rule cannot work"
	Panics          Kind = "the plan panics"
	NotCovered      Kind = "not covered"
)

// A Finding is a bug that [Audit] has found, or something that it could not check.
type Finding struct {
	Kind Kind
	// Resource is the resource's type, and is set by [AuditProvider] alone. Attribute is a dotted key, or "" for the whole resource.
	Resource, Attribute string
	// Detail is what happened, and Cure the rule that avoids it.
	Detail, Cure string
	// Case is the smallest that shows a bug. For [Inconsistent], Final is its configuration once all values are known.
	Case  Case
	Final Values
}

// String names the attribute, and gives the case as Go and the cure.
func (f Finding) String() string {
	text := strings.TrimPrefix(strings.Trim(f.Resource+"."+f.Attribute, ".")+": "+string(f.Kind), ": ") + "\n  " + f.Detail
	if f.Case.Config != nil {
		text += "\n  plantest.Case{"
		if f.Case.Prior != nil {
			text += "Prior: " + literal(f.Case.Prior) + ", "
		}
		text += "Config: " + literal(f.Case.Config) + map[bool]string{true: ", Meta: meta"}[f.Case.Meta != nil] + "}"
	}
	if f.Final != nil {
		text += "\n  At apply: " + literal(f.Final)
	}
	return text + "\n  Cure: " + f.Cure
}

// literal writes a value as Go.
func literal(x any) string {
	var parts []string
	switch x := x.(type) {
	case unknown:
		return "plantest.Unknown"
	case []any:
		for _, item := range x {
			parts = append(parts, literal(item))
		}
		return "[]any{" + strings.Join(parts, ", ") + "}"
	case Values:
		for _, key := range slices.Sorted(maps.Keys(x)) {
			parts = append(parts, strconv.Quote(key)+": "+literal(x[key]))
		}
		return "plantest.Values{" + strings.Join(parts, ", ") + "}"
	case nil:
		return "nil"
	}
	return fmt.Sprintf("%#v", x)
}

func cureFor(kind Kind, key string) string {
	return strings.ReplaceAll(map[Kind]string{
		RejectsUnknown:  "When(conditions...) with Require, Forbid or Reject, or Validate(KEY, f). They wait for a value that is unknown.",
		ReplacesUnknown: "When(Transition(KEY, ...)).ForceNew(KEY), which warns that it cannot tell, or When(Unknown(KEY)).Reject(...) to protect data.",
		Inconsistent:    "When(conditions...) with ForceNew, SetNew or Computed, or Suppress in the schema. They allow for whatever KEY turns out to be.",
		NeverSettles:    "When(Changed(KEY)), which sees the plan after DiffSuppressFunc and StateFunc, where HasChange does not.",
		BrokenRule:      "correct the key, and use When(conditions...) with ForceNew or Computed, which fail the plan over a wrong one.",
		Panics:          "When(Value(Planned(KEY), ...)) or Transition, which call typed functions, and only on values that are there and known.",
	}[kind], "KEY", strconv.Quote(cmp.Or(key, "key")))
}
