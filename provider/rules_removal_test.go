package provider_test

import (
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/plantest"
)

// plannedSet is a set of strings as a plan has it.
func plannedSet(elements ...any) []any { return append([]any{}, elements...) }

func TestRulesUndoARemovedArgumentOnce(t *testing.T) {
	var cases []ruleCase
	for _, c := range []struct {
		resource, key, listedAs string
		value, undone           any
	}{
		{"database", "is_template", "is_template", true, false},
		{"function", "settings", "settings", attributes{"jit": "off"}, attributes{}},
		{"grant_role", "inherit", "inherit", false, plantest.Unknown},
		{"grant_role", "set", "set", false, true},
		{"publication", "table", "tables", []attributes{{"name": "apples"}}, plannedSet()},
	} {
		const managed = "managed_arguments"
		set, unknown := attributes{c.key: c.value}, attributes{c.key: plantest.Unknown}
		tracked, untracked := attributes{c.key: c.value, managed: []string{c.listedAs}}, attributes{c.key: c.value, managed: []string{}}
		listed, open := attributes{managed: plannedSet(c.listedAs)}, attributes{managed: plantest.Unknown}
		for _, rule := range []ruleCase{
			{reason: "is noted by a create", create: true, config: set, want: "create", planned: listed},
			{reason: "is noted by the apply that sets it", config: set, want: "update", planned: listed},
			{reason: "may turn out null while it is unknown", create: true, config: unknown, want: "create", planned: open},
			{reason: "is not undone by becoming unknown", state: tracked, config: unknown, want: "update", planned: attributes{managed: plantest.Unknown, c.key: plantest.Unknown}},
			{reason: "stays noted", state: tracked, config: set, want: "no-op", planned: listed},
			{reason: "is undone and forgotten when it is taken out", state: tracked, want: "update", planned: attributes{managed: plannedSet(), c.key: c.undone}},
			{reason: "manages nothing if it was never written", state: untracked, want: "no-op"},
			{reason: "is not noted while no apply sends it, as under ignore_changes", state: untracked, config: set, want: "no-op"},
			{reason: "causes no change in an older state", both: set, want: "no-op"},
			{reason: "is not undone on the word of an older state", state: set, want: "no-op"},
		} {
			rule.resource, rule.reason = c.resource, c.key+" "+rule.reason
			cases = append(cases, rule)
		}
	}
	checkRules(t, append(cases, []ruleCase{
		{reason: "a plain list is noted", resource: "publication", create: true, config: attributes{"tables": []string{"apples"}},
			want: "create", planned: attributes{"managed_arguments": plannedSet("tables")}},
		{reason: "a plain list that is taken out publishes nothing", resource: "publication",
			state: attributes{"tables": []string{"apples"}, "managed_arguments": []string{"tables"}},
			want:  "update", planned: attributes{"tables": plannedSet(), "managed_arguments": plannedSet()}},
		{reason: "only a replacement undoes all_tables", resource: "publication",
			state: attributes{"all_tables": true, "managed_arguments": []string{"all_tables"}}, want: "replace (all_tables)"},
		{reason: "all_tables that was never written stays", resource: "publication", state: attributes{"all_tables": true}, want: "no-op"},
		{reason: "one argument goes and the other stays", resource: "grant_role",
			state: attributes{"set": false, "managed_arguments": []string{"inherit", "set"}}, config: attributes{"inherit": true},
			want: "update", planned: attributes{"inherit": true, "set": true, "managed_arguments": plannedSet("inherit")}},
		{reason: "an argument that had the default value is forgotten too", resource: "database",
			state: attributes{"managed_arguments": []string{"is_template"}}, want: "update", planned: attributes{"managed_arguments": plannedSet()}},
		{reason: "the other spelling of the list is no removal", resource: "publication", both: attributes{"tables": []string{"apples"}},
			state:  attributes{"table": []attributes{{"name": "apples"}}, "managed_arguments": []string{"tables"}},
			config: attributes{"tables": nil, "table": []attributes{{"name": "apples"}}}, want: "no-op"},
		{reason: "a replacement notes what it sets", resource: "function", both: attributes{"settings": attributes{"jit": "off"}}, replace: true,
			want: "replace", planned: attributes{"managed_arguments": plannedSet("settings")}},
	}...))
}

func TestRulesEndRemovedMembershipsOnce(t *testing.T) {
	roles := func(names ...string) attributes { return attributes{"roles": append([]string{}, names...)} }
	stored := func(managed []string, names ...string) attributes {
		return attributes{"roles": names, "managed_roles": managed}
	}
	noted := func(names ...any) attributes { return attributes{"managed_roles": plannedSet(names...)} }
	crew, none, unknown := []string{"crew"}, []string{}, attributes{"managed_roles": plantest.Unknown}
	cases := []ruleCase{
		{reason: "a create notes the list", create: true, config: roles("crew"), want: "create", planned: noted("crew")},
		{reason: "a new list takes the old one's place", state: stored(crew, "crew"), config: roles("guests"), want: "update", planned: noted("guests")},
		{reason: "an empty list leaves nothing to undo", state: stored(crew, "crew"), config: roles(), want: "update", planned: noted()},
		{reason: "a list that holds plans nothing", state: stored(crew, "crew"), config: roles("crew"), want: "no-op"},
		{reason: "a list that is taken out ends only what it had listed", state: stored(crew, "crew", "guests"),
			want: "update", planned: attributes{"roles": plannedSet("guests"), "managed_roles": plannedSet()}},
		{reason: "a list is forgotten even if its memberships are gone", state: stored(crew, "guests"),
			want: "update", planned: attributes{"roles": plannedSet("guests"), "managed_roles": plannedSet()}},
		{reason: "a list that was never written manages nothing", state: stored(none, "crew"), want: "no-op"},
		{reason: "another change notes no list that it does not send, as under ignore_changes", state: stored(none, "crew"),
			config: attributes{"roles": crew, "login": true}, want: "update", planned: noted()},
		{reason: "an unknown list is noted during the apply", state: stored(crew, "crew"), config: attributes{"roles": plantest.Unknown}, want: "update", planned: unknown},
		{reason: "so is a list with an unknown role", create: true, config: attributes{"roles": []any{"crew", plantest.Unknown}}, want: "create", planned: unknown},
		{reason: "an older state plans nothing", both: roles("crew"), want: "no-op"},
		{reason: "an older state does not say what to undo", state: roles("crew"), want: "no-op"},
		{reason: "an older state notes the next list", state: roles("crew"), config: roles("crew", "guests"), want: "update", planned: noted("crew", "guests")},
	}
	for i := range cases {
		cases[i].resource = "role"
	}
	checkRules(t, cases)
}
