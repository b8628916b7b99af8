package plantest

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/attr"
)

// mostEdits is in how many generated cases an argument is changed. Each takes several plans, where a create takes one.
const mostEdits = 2

// check runs the checks on one valid case.
func (a *auditor) check(base Case, isSeed bool) {
	a.examine(NeverSettles, "", base, a.unsettled)
	state := a.stateOf(base)
	var harmless []*argument
	if !isSeed && state != nil {
		harmless = a.harmlessTogether(Case{Prior: state, Config: base.Config}, a.arguments)
	}
	for _, arg := range a.arguments {
		current := valueAt(base.Config, arg.key)
		if current == nil || slices.Contains(harmless, arg) {
			continue
		}
		key, existing := arg.key, Case{Prior: state, Config: base.Config}
		for _, other := range append(respellings(arg, current), nil) {
			respelled := Case{Prior: state, Config: with(base.Config, key, other)}
			if state != nil && (arg.schema.DiffSuppressFunc != nil || other != nil) && (other != nil || !arg.schema.Computed) {
				a.examine(NeverSettles, key, respelled, a.overSpelling)
			}
			if state != nil && other != nil && arg.inSet && suppresses(arg, current, other) {
				a.examine(NeverSettles, key, respelled, a.inRespelledSet)
			}
		}
		edits := state != nil && (isSeed || arg.edits < mostEdits)
		for i, hidden := range unknownForms(arg, current) {
			if i > 0 && arg.edits > 0 && !isSeed {
				break
			}
			a.checkUnknown(key, replacing(key, hidden), Case{Config: base.Config})
			if edits {
				a.checkUnknown(key, replacing(key, hidden), existing)
			}
		}
		if attr.HoldsBlocks(arg.schema) {
			a.checkBlocks(arg, base.Config)
		}
		if edits {
			a.checkEdits(arg, existing)
			arg.edits++
		}
	}
}

// harmlessTogether saves plans on the plain arguments that an earlier case has checked one by one. It returns those with which
// nothing is amiss when they are unknown at once. A bool or an enumeration often decides what a rule does with the others, so it stays known.
func (a *auditor) harmlessTogether(existing Case, among []*argument) (plain []*argument) {
	hidden, edited := existing.Config, existing.Config
	for _, arg := range among {
		if current := valueAt(existing.Config, arg.key); current != nil && arg.edits > 0 && arg.isPlain() {
			plain, hidden, edited = append(plain, arg), with(hidden, arg.key, Unknown), with(edited, arg.key, arg.othersThan(current)[0])
		}
	}
	if len(plain) < 3 {
		return nil
	}
	for _, known := range []Case{{Config: existing.Config}, {Prior: existing.Prior, Config: edited}} {
		shown, final := a.plan(a.whole, Case{Prior: known.Prior, Config: hidden}), a.plan(a.whole, known)
		if !shown.isValid() || shown.Action == Replace || final.Action != shown.Action || disagreement(shown, final) != "" {
			return slices.Concat(a.harmlessTogether(existing, plain[:len(plain)/2]), a.harmlessTogether(existing, plain[len(plain)/2:]))
		}
	}
	return plain
}

func (a *argument) isPlain() bool {
	if attr.HoldsBlocks(a.schema) || len(a.choices) != 2 || a.schema.ForceNew || a.schema.Computed {
		return false
	}
	s := a.element()
	return s.Type != schema.TypeBool && s.ValidateFunc == nil && s.ValidateDiagFunc == nil && !hasPlanFunctions(map[string]*schema.Schema{"": a.schema})
}

func replacing(key string, v any) func(Values) Values {
	return func(config Values) Values { return with(config, key, v) }
}

// checkBlocks tries an empty block, and two blocks that differ in every argument.
func (a *auditor) checkBlocks(blocks *argument, config Values) {
	if empty := with(config, blocks.key, []any{Values{}}); a.validity(empty).Action != Failed {
		a.observe(blocks.key, Case{Config: empty})
	}
	first, _ := valueAt(config, blocks.key+".0").(Values)
	if blocks.schema.MaxItems == 1 || first == nil {
		return
	}
	second := first
	for _, arg := range a.arguments {
		if name, _ := strings.CutPrefix(arg.key, blocks.key+".0."); first[name] != nil && len(arg.othersThan(first[name])) > 0 && !attr.HoldsBlocks(arg.schema) {
			second = with(second, name, arg.othersThan(first[name])[0])
		}
	}
	two := with(config, blocks.key, []any{first, second})
	for _, name := range slices.Sorted(maps.Keys(first)) {
		a.checkUnknown(blocks.key+".0."+name, func(config Values) Values {
			items, _ := valueAt(config, blocks.key).([]any)
			items = slices.Clone(items)
			for i, item := range items {
				block, _ := item.(Values)
				items[i] = with(block, name, Unknown)
			}
			return with(config, blocks.key, items)
		}, Case{Config: two})
	}
}

// stateOf returns a state for which the case's configuration plans no change, or nil.
func (a *auditor) stateOf(c Case) Values {
	first := a.observe("", c)
	if !first.isValid() {
		return nil
	}
	for _, filled := range []bool{true, false} {
		state := a.applied(first, c.Prior, filled)
		if next := a.observe("", Case{Prior: state, Config: c.Config}); next.Action == NoOp {
			a.hasState = true
			return state
		} else if next.isRejection() {
			a.refusedState = next.Errors[0].String()
		} else if !next.isValid() {
			return nil // Zeros would only fail in another way.
		}
	}
	return nil
}

// checkEdits changes an argument to other values, known and unknown.
func (a *auditor) checkEdits(arg *argument, existing Case) {
	others := arg.othersThan(valueAt(existing.Config, arg.key))
	for _, other := range others[:min(len(others), 2)] {
		if !attr.HoldsBlocks(arg.schema) {
			a.checkUnknown(arg.key, replacing(arg.key, Unknown), Case{Prior: existing.Prior, Config: with(existing.Config, arg.key, other)})
		}
	}
	if removed := with(existing.Config, arg.key, nil); !arg.schema.Required && arg.edits == 0 {
		a.observe(arg.key, Case{Prior: existing.Prior, Config: removed})
	}
}

// unknownForms returns a value as it can be before the apply: wholly unknown, or with an unknown element.
// Blocks are wholly unknown under a dynamic block.
func unknownForms(arg *argument, v any) []any {
	switch v := v.(type) {
	case []any:
		if attr.HoldsBlocks(arg.schema) {
			break
		}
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
func (a *auditor) checkUnknown(key string, hidden func(Values) Values, known Case) {
	hide := func(c Case) Case { return Case{Prior: c.Prior, Config: hidden(c.Config), Meta: c.Meta} }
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
		// Unless a change to a known value passes, the rule may refuse every change.
		if final.Action == NoOp || shown.hasFired(rejectingRule) || !a.plan(a.bare, hidden).isValid() {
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
		again := Case{Prior: a.applied(first, c.Prior, filled), Config: c.Config}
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
	if next.Action == Update && a.plan(a.whole, Case{Prior: a.applied(next, c.Prior, true), Config: c.Config}).Action == NoOp {
		return ""
	}
	return "The schema takes the state and the configuration for the same, and a rule plans: " + describe(next, c.Prior)
}

// inRespelledSet is for a case in which a DiffSuppressFunc inside a set takes two values for the same.
func (a *auditor) inRespelledSet(c Case) string {
	if next := a.plan(a.whole, c); next.Action == Update || next.Action == Replace {
		return "A set tells its blocks apart by their hash, whatever DiffSuppressFunc says, so this plans: " + describe(next, c.Prior) +
			" Make it a list with Keyed, or give the set a hash function that ignores the spelling."
	}
	return ""
}

func suppresses(arg *argument, prior, planned any) (same bool) {
	defer func() { _ = recover() }() // A function that needs its ResourceData gives no answer.
	return arg.schema.DiffSuppressFunc != nil && arg.schema.DiffSuppressFunc(arg.key, fmt.Sprint(prior), fmt.Sprint(planned), nil)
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
