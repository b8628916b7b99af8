package customdiff_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	sdk "github.com/hashicorp/terraform-plugin-sdk/v2/helper/customdiff"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/plantest"
)

func always(context.Context, any, any, any) bool { return true }

func TestTheSDKsForceNewErasesNoRule(t *testing.T) {
	theirs := customdiff.ForceNewIfChange("disk", always)
	disk := func(size int, name string) V {
		return V{"tier": "basic", "disk": L{V{"size": size, "name": name, "kind": "ssd"}}}
	}
	shrinks := customdiff.When(customdiff.Decreased("disk.0.size")).ForceNew("disk.0.size")
	keeps := customdiff.When(customdiff.Equivalent("disk.0.name", strings.EqualFold)).Keep("disk.0.name")
	for _, all := range []func(...rule) rule{customdiff.All, sdk.All} {
		for _, rules := range [][]rule{{shrinks, keeps, theirs}, {theirs, shrinks, keeps}} {
			r := resource(wide())
			r.CustomizeDiff = all(rules...)
			check(t, r,
				row{"a smaller disk", disk(2, "a"), disk(1, "a"), "replace (disk.0.size)", nil},
				row{"a larger disk", disk(1, "a"), disk(2, "a"), "update", nil},
				row{"a kept name", disk(1, "a"), disk(1, "A"), "no-op", nil},
				row{"what the SDK's call does replace", disk(1, "a"), V{}, "replace (disk)", nil},
			)
			req := encoded(t, r, disk(2, "a"), disk(1, "a"))
			if resp, err := plain(&schema.Provider{ResourcesMap: map[string]*schema.Resource{"r": r}}).PlanResourceChange(context.Background(), req); err != nil || len(resp.RequiresReplace) == 0 {
				t.Errorf("a smaller disk is not replaced without NewServer: %v", err)
			}
		}
	}
}

func TestReplacingGoesByWhatTheSDKsForceNewDoes(t *testing.T) {
	r := resource(wide(), customdiff.ForceNewIfChange("disk", always), customdiff.When(customdiff.Replacing()).Warn("Replaced", "So it is."))
	prior := V{"tier": "basic", "disk": L{V{"size": 1, "kind": "ssd"}}}
	check(t, r,
		row{"ForceNew on blocks covers only their number", prior, V{"disk": L{V{"size": 2}}}, "update", nil},
		row{"one block fewer", prior, V{}, "replace (disk)\nWarning: Replaced (test): So it is.", nil},
	)
}

func TestALeftOutArgumentIsNotUnknown(t *testing.T) {
	f := func() fields {
		f := wide()
		f["pools"] = serverSet(texts(schema.TypeSet))
		return f
	}
	check(t, resource(f(), customdiff.When(customdiff.Not(customdiff.Planned("region").Is("eu"))).Forbid("size")),
		row{"left out on create", nil, V{"size": 1}, "failed\nError: size: cannot be set unless region is \"eu\"", nil},
		row{"left out, with a prior value", V{"region": "eu"}, V{"size": 1}, "update", nil},
		row{"unknown in the configuration", nil, V{"size": 1, "region": unknown}, "create", nil},
	)
	check(t, resource(f(), customdiff.When(customdiff.Planned("pools.*").Is("fast")).ForceNew("name")),
		row{"a set that was never read", V{"name": "a"}, V{"name": "b"}, "update", nil},
		row{"a set that is written", V{"name": "a"}, V{"name": "b", "pools": L{"fast"}}, "replace (name)", nil},
	)
	copied := customdiff.From(func(_ context.Context, v *customdiff.Values, _ any) (string, error) {
		return "in " + customdiff.Get[string](v, customdiff.Planned("region")), nil
	})
	got, err := plantest.Plan(resource(f(), customdiff.When().SetNew("status", copied)), plantest.Case{Config: V{}})
	if err != nil || got.Planned["status"] != unknown {
		t.Errorf("a value is planned from one that the provider has yet to choose: %v, %v", got.Planned, err)
	}
}

func TestARebuiltDiffKeepsWhatRulesHaveDone(t *testing.T) {
	shared := fields{"size": number()}
	f := fields{"disk": {Type: schema.TypeList, Optional: true, Computed: true, Elem: &schema.Resource{SchemaFunc: func() fields { return shared }}}}
	set := func(_ context.Context, d *schema.ResourceDiff, _ any) error { return d.SetNew("disk", d.Get("disk")) }
	shrinks := customdiff.When(customdiff.Decreased("disk.0.size")).ForceNew("disk.0.size")
	for _, r := range []*schema.Resource{resource(f, shrinks, set), resource(f, set, shrinks)} {
		check(t, r,
			row{"a block with a SchemaFunc", V{"disk": L{V{"size": 2}}}, V{"disk": L{V{"size": 1}}}, "replace (disk.0.size)", nil},
			row{"the next plan is not affected", V{"disk": L{V{"size": 1}}}, V{"disk": L{V{"size": 2}}}, "update", nil},
		)
	}

	f = fields{"disk": blocks(schema.TypeList, fields{"name": forceNew(text()), "labels": texts(schema.TypeMap)})}
	check(t, resource(f, customdiff.When().Keep("disk.*.name"), customdiff.ForceNewIfChange("disk", always)),
		row{"a kept field with ForceNew", V{"disk": L{V{"name": "a"}}}, V{"disk": L{V{"name": "A"}}}, "no-op", nil},
		row{"a kept field that is unknown", V{"disk": L{V{"name": "a"}}}, V{"disk": L{V{"name": unknown}}}, "no-op", nil},
	)
	r := resource(f)
	r.CustomizeDiff = sdk.All(customdiff.When().ForceNew("disk.0.labels"), sdk.ForceNewIfChange("disk", always))
	req := encoded(t, r, V{"disk": L{V{"labels": V{"a": "1"}}}}, V{"disk": L{V{"labels": V{"a": "2"}}}})
	if resp, err := plain(&schema.Provider{ResourcesMap: map[string]*schema.Resource{"r": r}}).PlanResourceChange(context.Background(), req); err != nil || len(resp.RequiresReplace) == 0 {
		t.Errorf("a nested map forces nothing without NewServer: %v", err)
	}
}

func TestAnEmptyStringInAComputedMapIsKnown(t *testing.T) {
	check(t, resource(fields{"tags": serverSet(texts(schema.TypeMap))}, customdiff.When(customdiff.Unknown("tags")).Reject("", "unknown")),
		row{"an empty string", nil, V{"tags": V{"a": ""}}, "create", nil},
		row{"an unknown string", nil, V{"tags": V{"a": unknown}}, "failed\nError: unknown", nil},
	)
}

func TestKeepAnElementOfAMap(t *testing.T) {
	prior := V{"tags": V{"a": "1", "owner": "x", "hash": "y"}}
	check(t, resource(fields{"tags": texts(schema.TypeMap)}, customdiff.When().Keep("tags.owner", "tags.hash")),
		row{"left out", prior, V{"tags": V{"a": "1"}}, "no-op", nil},
		row{"with all the others", prior, V{}, "update", V{"tags": V{"owner": "x", "hash": "y"}}},
	)
}

func TestRulesHeedStateFuncAndDiffSuppressFunc(t *testing.T) {
	lower := func(s *schema.Schema) *schema.Schema {
		s.StateFunc = func(v any) string { return strings.ToLower(v.(string)) }
		return s
	}
	f := fields{"kind": serverSet(anyCase(text())), "zones": serverSet(anyCase(texts(schema.TypeList))), "name": serverSet(lower(text()))}
	check(t, resource(f, customdiff.Default("kind", "gp2"), customdiff.Default("zones", L{"eu"}), customdiff.Default("name", "Main"), customdiff.When().ForceNew()),
		row{"the defaults in the server's spelling", V{"kind": "GP2", "zones": L{"EU"}, "name": "main"}, V{}, "no-op", nil},
		row{"another value", V{"kind": "GP2", "zones": L{"EU"}, "name": "other"}, V{}, "replace (name)", V{"name": "main"}},
	)
	show := func(v any) error { return fmt.Errorf("got %v", v) }
	check(t, resource(f, customdiff.Default("name", "Main"), customdiff.Validate("name", show)), row{"a default", nil, V{}, "failed\nError: name: got Main", nil})
	f = fields{"names": {Type: schema.TypeList, Optional: true, Elem: lower(&schema.Schema{Type: schema.TypeString})}}
	check(t, resource(f, customdiff.Validate("names", show)), row{"two spellings of one value", nil, V{"names": L{"Bob", "bob"}}, "failed\nError: names: got [Bob bob]", nil})
}
