package plantest

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/attr"
)

// check runs every check on one valid case.
func (a *auditor) check(base Case) {
	a.examine(NeverSettles, "", base, a.unsettled)
	state := a.stateOf(base)
	for _, arg := range a.arguments {
		current := valueAt(base.Config, arg.key)
		if current == nil {
			continue
		}
		key, existing := arg.key, Case{Prior: state, Config: base.Config}
		for _, other := range append(respellings(arg, current), nil) {
			respelled := Case{Prior: state, Config: with(base.Config, key, other)}
			if state != nil && (arg.schema.DiffSuppressFunc != nil || other != nil) && (other != nil || !arg.schema.Computed) {
				a.examine(NeverSettles, key, respelled, a.overSpelling)
			}
		}
		if attr.HoldsBlocks(arg.schema) {
			continue
		}
		for _, hidden := range unknownForms(current) {
			a.checkUnknown(key, hidden, Case{Config: base.Config})
			if state != nil {
				a.checkUnknown(key, hidden, existing)
			}
		}
		if state != nil {
			a.checkEdits(arg, existing)
		}
	}
}

// stateOf returns a state for which the case's configuration plans no change, or nil.
func (a *auditor) stateOf(c Case) Values {
	first := a.observe("", c)
	if !first.isValid() {
		return nil
	}
	for _, filled := range []bool{true, false} {
		if state := first.applied(c.Prior, filled); a.plan(a.whole, Case{Prior: state, Config: c.Config}).Action == NoOp {
			return state
		}
	}
	return nil
}

// checkEdits changes an argument to other values, known and unknown.
func (a *auditor) checkEdits(arg *argument, existing Case) {
	current := valueAt(existing.Config, arg.key)
	others := slices.DeleteFunc(slices.Clone(arg.choices), func(v any) bool { return reflect.DeepEqual(v, current) })
	for _, other := range others[:min(len(others), 2)] {
		edited := Case{Prior: existing.Prior, Config: with(existing.Config, arg.key, other)}
		a.checkUnknown(arg.key, unknownForms(other)[0], edited)
	}
	if removed := with(existing.Config, arg.key, nil); !arg.schema.Required {
		a.observe(arg.key, Case{Prior: existing.Prior, Config: removed})
	}
}

// unknownForms returns a value as it can be before the apply: wholly unknown, or with an unknown element.
func unknownForms(v any) []any {
	switch v := v.(type) {
	case []any:
		return []any{Unknown, append([]any{Unknown}, v[1:]...)}
	case Values:
		if len(v) > 0 {
			return []any{Unknown, with(v, slices.Min(slices.Collect(maps.Keys(v))), Unknown)}
		}
	}
	return []any{Unknown}
}

// respellings returns other ways to write a value, if the schema may take them for the same.
func respellings(arg *argument, v any) (found []any) {
	if _, isNumber := v.(int); isNumber && arg.schema.DiffSuppressFunc != nil { // Zero often lets the server choose.
		return []any{0}
	}
	text, ok := v.(string)
	if !ok || arg.schema.DiffSuppressFunc == nil && arg.schema.StateFunc == nil {
		return nil
	}
	for _, other := range []string{strings.ToUpper(text), strings.ToLower(text), text + "\n", text + ".", text + "/", strings.Replace(text, ":", ": ", 1)} {
		if other != text {
			found = append(found, other)
		}
	}
	return found
}

// checkUnknown takes a case whose values are known, and hides the one at key.
func (a *auditor) checkUnknown(key string, hidden any, known Case) {
	hide := func(c Case) Case { return Case{Prior: c.Prior, Config: with(c.Config, key, hidden)} }
	judge := func(c Case) (Kind, string) {
		if valueAt(c.Config, key) == nil {
			return "", ""
		}
		final := a.observe(key, c)
		if !final.isValid() {
			return "", ""
		}
		return a.judgeUnknown(c, hide(c), final, a.observe(key, hide(c)))
	}
	kind, _ := judge(known)
	if kind == "" {
		return
	}
	a.examine(kind, key, known, func(c Case) string {
		if again, detail := judge(c); again == kind {
			return detail
		}
		return ""
	})
	if i := slices.IndexFunc(a.findings, func(f Finding) bool { return f.Kind == kind && f.Attribute == key }); i >= 0 && !hasUnknown(a.findings[i].Case.Config) {
		f := &a.findings[i]
		if kind == Inconsistent {
			f.Final = f.Case.Config
		}
		f.Case = hide(f.Case)
	}
}

func (a *auditor) judgeUnknown(known, hidden Case, final, shown outcome) (Kind, string) {
	switch {
	case shown.isRejection():
		if shown.hasFired(rejectingRule) || !a.plan(a.bare, hidden).isValid() {
			return "", ""
		}
		return RejectsUnknown, "The plan fails with: " + shown.Errors[0].String()
	case !shown.isValid():
		return "", ""
	case shown.Action == Replace && final.Action != Replace:
		// A resource that any change of the value replaces does no more than a schema's ForceNew.
		if final.Action == NoOp || shown.hasFired(replacingRule) || a.plan(a.withoutRules, hidden).Action == Replace {
			return "", ""
		}
		return ReplacesUnknown, "With the value known, this is an update."
	}
	if how := disagreement(shown, final); how != "" && disagreement(a.plan(a.bare, hidden), a.plan(a.bare, known)) == "" {
		return Inconsistent, "Once the value is known, " + how + "."
	}
	return "", ""
}

func disagreement(shown, final outcome) string {
	switch {
	case !shown.isValid() || !final.isValid() || shown.Action == Replace && final.Action != Replace:
		return ""
	case shown.Action == NoOp && final.Action != NoOp:
		return "the resource needs a change that the plan does not have"
	}
	return contradiction(shown.change, final.change)
}

// unsettled applies a case, and plans it again. What the provider computes is a guess, so both guesses must show the change.
func (a *auditor) unsettled(c Case) (detail string) {
	first := a.plan(a.whole, c)
	if !first.isValid() {
		return ""
	}
	for _, filled := range []bool{true, false} {
		again := Case{Prior: first.applied(c.Prior, filled), Config: c.Config}
		next := a.plan(a.whole, again)
		if next.Action != Update && next.Action != Replace || a.plan(a.withoutRules, again).Action != NoOp {
			return ""
		}
		detail = "After an apply, the same configuration plans: " + describe(next, again.Prior)
	}
	return detail
}

// overSpelling is for a case whose difference the schema takes for none.
func (a *auditor) overSpelling(c Case) string {
	if a.plan(a.withoutRules, c).Action != NoOp {
		return ""
	}
	next := a.plan(a.whole, c)
	if next.Action != Update && next.Action != Replace {
		return ""
	}
	// An update that stores the difference has a purpose. A server that respells undoes what a replacement stores.
	if next.Action == Update && a.plan(a.whole, Case{Prior: next.applied(c.Prior, true), Config: c.Config}).Action == NoOp {
		return ""
	}
	return "The schema takes the state and the configuration for the same, and a rule plans: " + describe(next, c.Prior)
}

func describe(o outcome, prior Values) string {
	keys := o.ReplacePaths
	for name, v := range o.Planned {
		if o.Action == Update && !reflect.DeepEqual(v, prior[name]) {
			keys = append(keys, name)
		}
	}
	slices.Sort(keys)
	return string(o.Action) + " of " + strings.Join(keys, ", ") + "."
}

func hasUnknown(x any) bool { return strings.Contains(literal(x), "plantest.Unknown") }
