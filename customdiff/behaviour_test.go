package customdiff_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/plantest"
)

// TestBehaviours has the thirteen things that providers most often write by hand, each with an unknown input.
func TestBehaviours(t *testing.T) {
	var (
		when, not      = customdiff.When, customdiff.Not
		prior, planned = customdiff.Prior, customdiff.Planned
		changed        = customdiff.Changed
	)

	t.Run("drop a block that spells out the server's defaults", func(t *testing.T) {
		r := resource(fields{"scale": serverSet(blocks(schema.TypeList, fields{"min": number(), "max": number()}))},
			when(prior("scale").IsEmpty(), planned("scale").Is([]V{{"min": 1, "max": 3}})).Keep("scale"),
		)
		check(t, r,
			row{"the defaults", V{}, V{"scale": L{V{"min": 1, "max": 3}}}, "no-op", nil},
			row{"other values", V{}, V{"scale": L{V{"min": 2, "max": 3}}}, "update", nil},
			row{"unknown", V{}, V{"scale": L{V{"min": unknown, "max": 3}}}, "update", nil},
		)
	})

	t.Run("plan the provider's project", func(t *testing.T) {
		r := resource(fields{"project": serverSet(text())},
			customdiff.Default("project", customdiff.From(func(_ context.Context, _ *customdiff.Values, project string) (string, error) {
				if project == "" {
					return "", errors.New("set it here or in the provider")
				}
				return project, nil
			})),
		)
		for project, rows := range map[string][]row{
			"main": {{"left out", nil, V{}, "create", V{"project": "main"}}, {"named", nil, V{"project": "x"}, "create", V{"project": "x"}}},
			"": {
				{"named nowhere", nil, V{}, "failed\nError: project: set it here or in the provider", nil},
				{"unknown", nil, V{"project": unknown}, "create", V{"project": unknown}},
			},
		} {
			provider := &schema.Provider{ResourcesMap: map[string]*schema.Resource{"r": r}}
			provider.SetMeta(project)
			for _, row := range rows {
				expect(t, row, planIn(t, plantest.New(provider), "r", plantest.Case{Config: row.config}))
			}
		}
	})

	t.Run("require a target unless the category is one of three", func(t *testing.T) {
		r := resource(fields{"category": text(), "target": text()},
			when(not(planned("category").Is("a", "b", "c"))).Require("target"),
		)
		check(t, r,
			row{"exempt", nil, V{"category": "b"}, "create", nil},
			row{"missing", nil, V{"category": "d"}, "failed\n" + `Error: target: must be set unless category is "a" or "b" or "c"`, nil},
			row{"unknown category", nil, V{"category": unknown}, "create", nil},
			row{"unknown target", nil, V{"category": "d", "target": unknown}, "create", nil},
		)
	})

	t.Run("check each named element", func(t *testing.T) {
		r := resource(fields{"node": blocks(schema.TypeList, fields{"name": text(), "size": number(), "primary": flag(), "zone": text()})},
			customdiff.Keyed("node", "name").When(customdiff.Value(planned("size"), "is small", func(n int) bool { return n < 10 })).Reject("size", "at least 10"),
			customdiff.Keyed("node", "name").When(changed("zone")).Reject("zone", "cannot change"),
			when(customdiff.Value(planned("node.*.primary"), "is not true once", func(primaries []bool) bool {
				return len(slices.DeleteFunc(primaries, func(primary bool) bool { return !primary })) != 1
			})).Reject("node", "exactly one must be primary"),
		)
		a, b := V{"name": "a", "size": 10, "primary": true, "zone": "x"}, V{"name": "b", "size": 10, "zone": "y"}
		before := V{"node": L{a}}
		check(t, r,
			row{"inserted first", before, V{"node": L{b, a}}, "update", nil},
			row{"all three faults", before, V{"node": L{with(b, "size", 1, "primary", true), with(a, "zone", "z")}},
				"failed\nError: node.0.size: at least 10\nError: node.1.zone: cannot change\nError: node: exactly one must be primary", nil},
			row{"unknown", before, V{"node": L{with(a, "size", unknown, "primary", unknown, "zone", unknown)}}, "update", nil},
		)
	})

	t.Run("allow settings only on their engines", func(t *testing.T) {
		r := resource(fields{"engine": text(), "sql_mode": text(), "eviction": text()},
			when(not(planned("engine").Is("mysql"))).Forbid("sql_mode"),
			when(not(planned("engine").Is("redis", "valkey"))).Forbid("eviction"),
		)
		both := V{"sql_mode": "a", "eviction": "b"}
		check(t, r,
			row{"one fits", nil, with(both, "engine", "valkey"), "failed\n" + `Error: sql_mode: cannot be set unless engine is "mysql"`, nil},
			row{"fits", nil, V{"engine": "mysql", "sql_mode": "a"}, "create", nil},
			row{"unknown", nil, with(both, "engine", unknown), "create", nil},
		)
	})

	t.Run("replace once immutable", func(t *testing.T) {
		r := resource(fields{"immutable": flag(), "data": texts(schema.TypeMap)},
			when(prior("immutable").Is(true)).ForceNew("data", "immutable"),
		)
		frozen := V{"immutable": true, "data": V{"k": "v"}}
		check(t, r,
			row{"being frozen", V{}, frozen, "update", nil},
			row{"data", frozen, with(frozen, "data", V{"k": "w"}), "replace (data)", nil},
			row{"the flag", frozen, with(frozen, "immutable", false), "replace (immutable)", nil},
			row{"unknown", frozen, with(frozen, "data", V{"k": unknown}), "replace (data)", nil},
		)
	})

	t.Run("check a set that changes against an allow-list", func(t *testing.T) {
		r := resource(fields{"logs": texts(schema.TypeSet)},
			when(customdiff.Or(customdiff.Creating(), changed("logs")),
				customdiff.Value(planned("logs.*"), "is not allowed", func(log string) bool { return log != "audit" && log != "error" }),
			).Reject("logs", "each must be audit or error"),
		)
		const refused = "failed\nError: logs: each must be audit or error"
		check(t, r,
			row{"an old value, untouched", V{"logs": L{"old"}}, V{"logs": L{"old"}}, "no-op", nil},
			row{"changed", V{"logs": L{"old"}}, V{"logs": L{"old", "audit"}}, refused, nil},
			row{"unknown", nil, V{"logs": L{"audit", unknown}}, "create", nil},
			row{"wrong beside unknown", nil, V{"logs": L{"old", unknown}}, refused, nil},
		)
	})

	t.Run("publish a version when the code changes", func(t *testing.T) {
		r := resource(fields{"code": text(), "publish": flag(), "version": computed(schema.TypeInt)},
			when(changed("code"), planned("publish").Is(true)).Computed("version"),
		)
		before := V{"code": "a", "publish": true, "version": 1}
		check(t, r,
			row{"published", before, V{"code": "b", "publish": true}, "update", V{"version": unknown}},
			row{"not published", before, V{"code": "b"}, "update", V{"version": 1}},
			row{"unknown", before, V{"code": "b", "publish": unknown}, "update", V{"version": unknown}},
			row{"unknown, with the same code", before, V{"code": "a", "publish": unknown}, "update", V{"version": 1}},
		)
	})

	t.Run("replace on a downgrade", func(t *testing.T) {
		r := resource(fields{"engine": text()},
			when(customdiff.Transition("engine", "goes down", func(from, to string) (bool, error) {
				a, errFrom := version.NewVersion(from)
				b, errTo := version.NewVersion(to)
				if errFrom != nil || errTo != nil {
					return false, errors.New("not a version")
				}
				return b.LessThan(a), nil
			})).ForceNew("engine"),
		)
		before := V{"engine": "9.6"}
		check(t, r,
			row{"up", before, V{"engine": "10.1"}, "update", nil},
			row{"down", before, V{"engine": "9.5"}, "replace (engine)", nil},
			row{"nonsense", before, V{"engine": "new"}, "failed\nError: engine: not a version", nil},
			row{"unknown", before, V{"engine": unknown}, "replace (engine)\nWarning: Replacement over a value that is not known yet (test): " +
				"This resource must be replaced when engine goes down, and that cannot be ruled out until apply. To find out first, apply what it depends on with -target.", nil},
		)
	})

	t.Run("make an output unknown on a real change", func(t *testing.T) {
		r := resource(fields{"image": anyCase(text()), "ports": texts(schema.TypeSet), "revision": computed(schema.TypeString)},
			when(changed("image", "ports")).Computed("revision"),
		)
		before := V{"image": "a", "revision": "1"}
		check(t, r,
			row{"suppressed", before, V{"image": "A"}, "no-op", nil},
			row{"real", before, V{"image": "A", "ports": L{"80"}}, "update", V{"revision": unknown}},
			row{"unknown", before, V{"image": unknown}, "update", V{"revision": unknown}},
		)
	})

	t.Run("replace an object of the wrong kind", func(t *testing.T) {
		r := resource(fields{"name": text(), "kind": computed(schema.TypeString)},
			when(not(prior("kind").IsEmpty()), not(prior("kind").Is("file"))).Recreate("kind"),
		)
		check(t, r,
			row{"right", V{"kind": "file"}, V{}, "no-op", nil},
			row{"wrong", V{"kind": "folder"}, V{}, "replace (kind)", nil},
			row{"right, with an unknown", V{"kind": "file"}, V{"name": unknown}, "update", nil},
		)
	})

	t.Run("replace when a set is emptied", func(t *testing.T) {
		r := resource(fields{"groups": texts(schema.TypeSet)},
			when(customdiff.Cleared("groups")).ForceNew("groups"),
		)
		before := V{"groups": L{"a", "b"}}
		check(t, r,
			row{"emptied", before, V{"groups": L{}}, "replace (groups)", nil},
			row{"shrunk", before, V{"groups": L{"a"}}, "update", nil},
			row{"an unknown member is still a member", before, V{"groups": L{unknown}}, "update", nil},
		)
	})

	t.Run("replace on any change under a block", func(t *testing.T) {
		r := resource(fields{"name": text(), "spec": blocks(schema.TypeList, fields{"port": blocks(schema.TypeSet, fields{"hosts": texts(schema.TypeList)})})},
			when().ForceNew("spec"),
		)
		spec := func(host any) V { return V{"spec": L{V{"port": L{V{"hosts": L{host}}}}}} }
		check(t, r,
			row{"elsewhere", spec("a"), with(spec("a"), "name", "n"), "update", nil},
			row{"three deep", spec("a"), spec("b"), "replace (spec.0.port)", nil},
			row{"unknown", spec("a"), spec(unknown), "replace (spec.0.port)", nil},
		)
	})
}
