package plantest

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"cmp"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/attr"
)

// observe plans a case, and reports a panic, a missing meta and the failures that the SDK only logs.
// key is the argument that makes the case special, if any does.
func (a *auditor) observe(key string, c Case) outcome {
	o := a.plan(a.whole, c)
	switch {
	case o.needsMeta:
		a.notCovered("", "A rule seems to need the provider's meta, so the plans that reach that rule were not checked: "+cmp.Or(o.panicked, fmt.Sprint(o.err())), "give a fake as the meta.")
	case o.panicked != "":
		if !slices.ContainsFunc(a.findings, func(f Finding) bool { return f.Kind == Panics && f.Detail == o.panicked }) {
			a.examine(Panics, key, c, func(c Case) string {
				if a.plan(a.whole, c).panicked != o.panicked {
					return ""
				}
				return o.panicked
			})
		}
	case o.misuse() != "" && !slices.ContainsFunc(a.findings, func(f Finding) bool { return f.Detail == o.misuse() }):
		a.examine(BrokenRule, "", c, func(c Case) string { return a.plan(a.whole, c).misuse() })
	}
	for _, entry := range a.loggedFailures(o) {
		a.examine(BrokenRule, entry.Attribute, c, func(c Case) string {
			if !slices.Contains(a.loggedFailures(a.plan(a.whole, c)), entry) {
				return ""
			}
			return "The SDK only logs: " + entry.Message + ": " + entry.Error
		})
	}
	return o
}

// loggedFailures leaves out the complaint of ForceNewIf that a key which exists has not changed.
func (a *auditor) loggedFailures(o outcome) []logEntry {
	return slices.DeleteFunc(o.entries(`"@level":"warn"`), func(entry logEntry) bool {
		return entry.Attribute == "" || entry.Error == "" || strings.Contains(entry.Error, "No changes for") && attr.SchemaAt(a.t.fields, entry.Attribute) != nil
	})
}

// examine reports a bug if shows has a detail for the case and the schema takes its configuration. It first makes the case as small as it can.
func (a *auditor) examine(kind Kind, key string, c Case, shows func(Case) (detail string)) {
	if key != "" && a.has(kind, key) || a.shrinking {
		return
	}
	holds := func(c Case) bool { return shows(c) != "" && a.validity(c.Config).Action != Failed }
	a.shrinking = true
	defer func() { a.shrinking = false }()
	if !holds(c) {
		return
	}
	for _, arg := range a.arguments {
		smaller := Case{Prior: c.Prior, Config: with(c.Config, arg.key, nil)}
		if valueAt(c.Prior, arg.key) != nil && !arg.schema.Computed {
			smaller.Prior = with(c.Prior, arg.key, arg.schema.Default)
		}
		if arg.key != key && valueAt(c.Config, arg.key) != nil && holds(smaller) {
			c = smaller
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Prior)) {
		if smaller := (Case{Prior: with(c.Prior, name, nil), Config: c.Config}); c.Config[name] == nil && holds(smaller) {
			c = smaller
		}
	}
	f := Finding{Kind: kind, Attribute: cmp.Or(key, a.blame(c)), Detail: shows(c), Case: c}
	if _, lacksMeta := a.meta.(missingMeta); !lacksMeta {
		f.Case.Meta = a.meta
	}
	if f.Cure = cureFor(kind, f.Attribute); !a.has(kind, f.Attribute) {
		a.findings = append(a.findings, f)
	}
}

// blame returns the argument that the smallest case needs, if that is one alone: an optional one, or else one with a StateFunc.
func (a *auditor) blame(c Case) string {
	for _, suspect := range []func(*schema.Schema) bool{
		func(s *schema.Schema) bool { return s.Optional && !attr.HoldsBlocks(s) },
		func(s *schema.Schema) bool { return s.Optional },
		func(s *schema.Schema) bool { return s.StateFunc != nil },
	} {
		if set := slices.DeleteFunc(slices.Clone(a.arguments), func(arg *argument) bool { return !suspect(arg.schema) || valueAt(c.Config, arg.key) == nil }); len(set) == 1 {
			return set[0].key
		}
	}
	return ""
}
