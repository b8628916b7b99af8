package customdiff_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/plantest"
)

func TestThenAddsItsConditionToEachRule(t *testing.T) {
	when, planned := customdiff.When, customdiff.Planned
	named := when(planned("name").Is("a"))
	prior := V{"tier": "basic", "name": "b", "size": 1, "status": "old"}
	config := func(name any, pairs ...any) V { return with(V{"name": name, "size": 1}, pairs...) }

	check(t, resource(wide(), named.Then(when(planned("size").Is(1)).Then(customdiff.Default("status", "new")))),
		row{"true and true", prior, config("a"), "update", V{"status": "new"}},
		row{"true and false", prior, config("a", "size", 2), "update", V{"status": "old"}},
		row{"false and true", prior, config("b"), "no-op", nil},
		row{"unknown and true", prior, config(unknown), "update", V{"status": unknown}},
		row{"unknown and false", prior, config(unknown, "size", 2), "update", V{"status": "old"}},
		row{"false and unknown", prior, config("b", "size", unknown), "update", V{"status": "old"}},
	)
	check(t, resource(wide(), named.Then(when().ForceNew("size"))),
		row{"a guess names the unknown condition", prior, config(unknown, "size", 2), "replace (size)\nWarning: Replacement over a value that is not known yet (test): " +
			`This resource must be replaced when name is "a", and that cannot be ruled out until apply. To find out first, apply what it depends on with -target.`, nil},
	)

	twice := L{V{"name": "x"}, V{"name": "x"}}
	check(t, resource(wide(), named.Then(
		when().Forbid("size"),
		customdiff.Validate("size", func(int) error { return errors.New("invalid") }),
		customdiff.Keyed("disk", "name").Unique(),
		customdiff.Keyed("disk").When(planned("name").Is("y")).Reject("", "no y"),
		func(context.Context, *schema.ResourceDiff, any) error { return errors.New("from elsewhere") },
	)),
		row{"every error is reported", nil, config("a", "disk", twice), "failed\nError: size: cannot be set\nError: size: invalid\n" +
			"Error: disk.1: another block has the same name; give each its own\nError: from elsewhere", nil},
		row{"false", nil, config("b", "disk", append(twice, V{"name": "y"})), "create", nil},
		row{"checks wait for an unknown", nil, config(unknown, "disk", append(twice, V{"name": "y"})), "create", nil},
	)

	disks := fields{"name": text(), "disk": blocks(schema.TypeList, fields{"name": text(), "serial": computed(schema.TypeString)})}
	two := V{"disk": L{V{"name": "x", "serial": "1"}, V{"name": "y", "serial": "2"}}}
	check(t, resource(disks, named.Then(customdiff.Keyed("disk", "name").CarryComputed())),
		row{"carried", two, V{"name": "a", "disk": L{V{"name": "y"}}}, "update", V{"disk": L{V{"name": "y", "serial": "2"}}}},
		row{"perhaps carried", two, V{"name": unknown, "disk": L{V{"name": "y"}}}, "update", V{"disk": L{V{"name": "y", "serial": unknown}}}},
	)
}

func TestThenKeepsLateRulesLate(t *testing.T) {
	when := customdiff.When
	prior := V{"tier": "basic", "size": 1}
	for _, warn := range []rule{
		when(customdiff.Replacing()).Then(when().Warn("Replaced", "Yes.")),
		when().Then(when(customdiff.Replacing()).Warn("Replaced", "Yes.")),
		when(customdiff.Replacing()).Then(when(customdiff.Replacing()).Warn("Replaced", "Yes.")),
	} {
		check(t, resource(wide(), warn, when().ForceNew("size")),
			row{"replaced by a later rule", prior, V{"size": 2}, "replace (size)\nWarning: Replaced (test): Yes.", nil},
			row{"updated", prior, V{"size": 1, "name": "a"}, "update", nil},
		)
	}
}

func TestTheServerSeesThroughThen(t *testing.T) {
	managed := customdiff.When(customdiff.Prior("managed").Is(true))
	unrelated := customdiff.When().Reject("", "an unrelated rule ran")
	check(t, resource(fields{"managed": flag()}, unrelated, managed.Then(unrelated, customdiff.When().PreventDestroy("No."))),
		row{"protected", V{"managed": true}, nil, "failed\nError: Cannot destroy test: it is protected: No.", nil},
		row{"not protected", V{"managed": false}, nil, "delete", nil},
	)

	for _, c := range []struct {
		parent, child bool
		want          plantest.Action
	}{{true, true, plantest.Replace}, {false, true, plantest.NoOp}, {true, false, plantest.NoOp}} {
		f := fields{"name": text(), "managed": flag()}
		planner := plantest.New(&schema.Provider{ResourcesMap: map[string]*schema.Resource{
			"other":  resource(f, customdiff.Parent("other", "name")), // With any kind in sight, a hidden kind is an error.
			"parent": resource(f, managed.Then(customdiff.Parent("site", "name"))),
			"child":  resource(f, managed.Then(customdiff.ChildOf("site", "name").Replace())),
		}})
		parent, child := V{"name": "a", "managed": c.parent}, V{"name": "a", "managed": c.child}
		planIn(t, planner, "parent", plantest.Case{Prior: parent, Config: parent, Replace: true})
		if got := planIn(t, planner, "child", plantest.Case{Prior: child, Config: child}); got.Action != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

// schemaReads counts how often a plan of no change looks into a block's schema, which binding and reading both do.
func schemaReads(t *testing.T, r rule) int {
	t.Helper()
	reads := 0
	disk := &schema.Schema{Type: schema.TypeList, Optional: true, Elem: &schema.Resource{SchemaFunc: func() fields {
		reads++
		return fields{"size": number()}
	}}}
	same := V{"disk": L{V{"size": 1}}}
	check(t, resource(fields{"disk": disk}, r), row{"no change", same, same, "no-op", nil})
	return reads
}

func TestNestedRulesAreBoundOnce(t *testing.T) {
	inner := customdiff.When(customdiff.Or()).ForceNew("disk.*.size")
	want := schemaReads(t, inner)
	if want == schemaReads(t, customdiff.All()) {
		t.Fatal("binding does not read the schema, so this test shows nothing")
	}
	always := func(context.Context, *schema.ResourceDiff, any) bool { return true }
	for name, nested := range map[string]rule{
		"a true Then": customdiff.When().Then(inner), "a false Then": customdiff.When(customdiff.Or()).Then(inner), "If": customdiff.If(always, inner),
	} {
		if got := schemaReads(t, nested); got != want {
			t.Errorf("%s: %d reads of the schema, want %d", name, got, want)
		}
	}
}

func TestChangedReadsNothingOfAnEmptyDiff(t *testing.T) {
	if got, want := schemaReads(t, customdiff.When(customdiff.Changed()).Then()), schemaReads(t, customdiff.All()); got != want {
		t.Errorf("%d reads of the schema, want %d", got, want)
	}
	prior := V{"tier": "basic", "region": "eu"}
	check(t, resource(wide(), customdiff.Default("region", "us"), customdiff.When(customdiff.Changed()).Warn("Changed", "Yes.")),
		row{"a change that only a rule makes", prior, V{}, "update\nWarning: Changed (test): Yes.", nil},
	)
}

func TestAnErrorInTheConditionOfThenFailsThePlan(t *testing.T) {
	broken := customdiff.Holds("it can be asked", func(context.Context, *customdiff.Values, any) (bool, error) { return true, errors.New("unreachable") })
	got, err := plantest.Plan(resource(wide(), customdiff.When(broken).Then(customdiff.When().Require("name"))), plantest.Case{Config: V{}})
	if err != nil || len(got.Errors) != 1 || !strings.Contains(got.String(), "unreachable") {
		t.Errorf("got %s, %v", got, err)
	}
}
