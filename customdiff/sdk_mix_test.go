package customdiff_test

import (
	"context"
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
