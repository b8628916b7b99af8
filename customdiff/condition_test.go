package customdiff_test

import (
	"context"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/plantest"
)

// truthOf finds a condition's truth from what SetNew plans under it.
func truthOf(t *testing.T, c customdiff.Condition, prior, config V) string {
	t.Helper()
	f := wide()
	f["probe"] = computed(schema.TypeString)
	if prior != nil {
		prior = with(prior, "probe", "false", "tier", "basic")
	}
	r := resource(f, customdiff.When(customdiff.Creating()).SetNew("probe", "false"), customdiff.When(c).SetNew("probe", "true"))
	got, err := plantest.Plan(r, plantest.Case{Prior: prior, Config: config})
	if err != nil || got.Action == plantest.Failed {
		t.Fatalf("%s: %v %v", c, got, err)
	}
	if got.Planned["probe"] == unknown {
		return "unknown"
	}
	return got.Planned["probe"].(string)
}

func TestConditions(t *testing.T) {
	var (
		prior, planned = customdiff.Prior, customdiff.Planned
		changed        = customdiff.Changed
		yes, no, maybe = customdiff.And(), customdiff.Or(), planned("name").Is("x")
		disk           = func(name string, size any) V { return V{"name": name, "size": size} }
		stored         = func(name string, size int) V {
			return V{"name": name, "size": size, "kind": "ssd", "serial": "s-" + name}
		}
		list, set = V{"disk": L{stored("a", 1), stored("b", 2)}}, V{"volume": L{stored("a", 1), stored("b", 2)}}
		sum       = customdiff.Value(planned("disk.*.size"), "sum to 3", func(n []int) bool { return len(n) == 2 && n[0]+n[1] == 3 })
		large     = customdiff.Holds("large", func(_ context.Context, v *customdiff.Values, _ any) (bool, error) {
			return customdiff.Get[int](v, planned("size"))*len(customdiff.Get[[]string](v, planned("members"))) > 3, nil
		})
	)
	for _, c := range []struct {
		why           string
		condition     customdiff.Condition
		prior, config V
		want          string
	}{
		{"a prior value", prior("status").Is("x", "gone"), V{"status": "gone"}, V{}, "true"},
		{"create has no prior value", prior("public").Is(false), nil, V{}, "false"},
		{"an argument that is not set is zero", prior("public").Is(false), V{}, V{}, "true"},
		{"a status that was never read is not zero", prior("retries").Is(0), V{}, V{}, "false"},
		{"the ID", prior("id").Is("test"), V{}, V{}, "true"},
		{"a default is planned", planned("tier").Is("basic"), nil, V{}, "true"},
		{"a suppressed change is not planned", planned("engine").Is("mysql"), V{"engine": "mysql"}, V{"engine": "MySQL"}, "true"},
		{"a removed argument is zero", planned("size").Is(0), V{"size": 3}, V{}, "true"},
		{"an unknown number is not zero", planned("size").Is(0), V{}, V{"size": unknown}, "unknown"},
		{"what the server will choose", planned("region").Is("eu"), nil, V{}, "false"},
		{"a float", planned("ratio").Is(0.1), V{}, V{"ratio": 0.1}, "true"},
		{"a map key with dots", planned("tags.a.b").Is("x"), V{}, V{"tags": V{"a.b": "x"}}, "true"},
		{"a whole set, in any order", planned("members").Is([]string{"b", "a"}), V{"members": L{"a", "c"}}, V{"members": L{"a", "b"}}, "true"},
		{"a known element beside an unknown one", planned("members.*").Is("a"), V{}, V{"members": L{"a", unknown}}, "true"},
		{"an unknown element", planned("members.*").Is("b"), V{}, V{"members": L{"a", unknown}}, "unknown"},
		{"a default inside a set", planned("volume.*.kind").Is("ssd"), nil, V{"volume": L{disk("a", 1)}}, "true"},
		{"a removed element of a set", planned("volume.*.name").Is("b"), set, V{"volume": L{disk("a", 1)}}, "false"},
		{"a missing element", planned("disk.5.size").Is(0), list, V{}, "false"},
		{"a count", planned("disk.#").Is(1), list, V{"disk": L{disk("a", 1)}}, "true"},
		{"unknown blocks", planned("disk.*.size").Is(1), list, V{"disk": unknown}, "unknown"},
		{"empty", planned("tags").IsEmpty(), V{"tags": V{"a": "b"}}, V{}, "true"},
		{"an unknown map", planned("tags").IsEmpty(), V{}, V{"tags": unknown}, "unknown"},

		{"create", customdiff.Creating(), nil, V{}, "true"},
		{"update", customdiff.Creating(), V{}, V{}, "false"},
		{"a configured zero", customdiff.Configured("public"), V{}, V{"public": false}, "true"},
		{"a default is not configured", customdiff.Configured("tier", "disk", "volume"), V{}, V{}, "false"},
		{"unknown may be null", customdiff.Configured("name"), V{}, V{"name": unknown}, "unknown"},
		{"unknown deep in a set", customdiff.Unknown("volume"), V{}, V{"volume": L{disk("a", unknown)}}, "true"},
		{"unknown over a server's value", customdiff.Unknown("region", "retries"), V{"retries": 3}, V{"retries": unknown}, "true"},
		{"a value that is only pending", customdiff.Unknown("region", "disk"), nil, V{"disk": L{disk("a", 1)}}, "false"},

		{"create changes nothing", changed(), nil, V{"name": "a"}, "false"},
		{"null and zero", changed(), V{}, V{"name": "", "size": 0, "zones": L{}}, "false"},
		{"suppressed", changed("engine"), V{"engine": "a"}, V{"engine": "A"}, "false"},
		{"suppressed in a block", changed("disk"), V{"disk": L{with(stored("a", 1), "zone", "x")}}, V{"disk": L{with(disk("a", 1), "zone", "X")}}, "false"},
		{"unknown may be the same", changed("size"), V{"size": 1}, V{"size": unknown}, "unknown"},
		{"a known change beside an unknown", changed("disk"), list, V{"disk": L{disk("a", unknown), disk("b", 3)}}, "true"},
		{"another field of a list", changed("disk.*.name"), list, V{"disk": L{disk("a", 1), disk("b", 3)}}, "false"},
		{"another field of a set", changed("volume.*.name"), set, V{"volume": L{disk("a", 1), disk("b", 3)}}, "false"},
		{"that field of a set", changed("volume.*.size"), set, V{"volume": L{disk("a", 1), disk("b", 3)}}, "true"},
		{"a map in a set", changed("volume.*.labels.k"), set, V{"volume": L{disk("a", 1), with(disk("b", 2), "labels", V{"k": "v"})}}, "true"},
		{"a key with the same prefix", changed("tags.a"), V{"tags": V{"a": "1", "ab": "1"}}, V{"tags": V{"a": "1", "ab": "2"}}, "false"},
		{"cleared", customdiff.Cleared("members"), V{"members": L{"a"}}, V{}, "true"},
		{"already empty", customdiff.Cleared("members"), V{}, V{"members": unknown}, "false"},
		{"decreased", customdiff.Decreased("size"), V{"size": 2}, V{"size": 1}, "true"},
		{"increased", customdiff.Decreased("size"), V{"size": 2}, V{"size": 3}, "false"},
		{"unknown is not a decrease to zero", customdiff.Decreased("size"), V{"size": 2}, V{"size": unknown}, "unknown"},
		{"a removed block has not shrunk", customdiff.Decreased("disk.*.size"), list, V{"disk": L{disk("a", 1)}}, "false"},
		{"fewer blocks", customdiff.Decreased("volume.#"), set, V{"volume": L{disk("a", 1)}}, "true"},

		{"all elements at once", sum, nil, V{"disk": L{disk("a", 1), disk("b", 2)}}, "true"},
		{"all elements, one unknown", sum, nil, V{"disk": L{disk("a", 3), disk("b", unknown)}}, "unknown"},
		{"several values", large, nil, V{"size": 2, "members": L{"a", "b"}}, "true"},
		{"several values, one unknown", large, nil, V{"size": unknown, "members": L{"a", "b"}}, "unknown"},
		{"a bridge", customdiff.Func("f", func(_ context.Context, d *schema.ResourceDiff, _ any) bool { return d.HasChange("size") }), V{}, V{"size": 1}, "true"},

		{"not unknown", customdiff.Not(maybe), V{}, V{"name": unknown}, "unknown"},
		{"unknown and false", customdiff.And(maybe, no), V{}, V{"name": unknown}, "false"},
		{"unknown and true", customdiff.And(maybe, yes), V{}, V{"name": unknown}, "unknown"},
		{"unknown or true", customdiff.Or(maybe, yes), V{}, V{"name": unknown}, "true"},
		{"unknown or false", customdiff.Or(maybe, no), V{}, V{"name": unknown}, "unknown"},
	} {
		if got := truthOf(t, c.condition, c.prior, c.config); got != c.want {
			t.Errorf("%s: %q is %s, want %s", c.why, c.condition, got, c.want)
		}
	}
}

func TestEqualities(t *testing.T) {
	for _, c := range []struct {
		same customdiff.Equality
		a, b string
		want bool
	}{
		{customdiff.SameJSON, `{"a":1,"b":[null,true]}`, "{ \"b\": [null, true],\n\"a\": 1.0 }", true},
		{customdiff.SameJSON, `[1,2]`, `[2,1]`, false},
		{customdiff.SameJSON, `9007199254740993`, `9007199254740992`, false},
		{customdiff.SameJSON, `{"a":1}`, `{"a":"1"}`, false},
		{customdiff.SameJSON, `{} x`, `{}`, false},
		{customdiff.SameJSON, `null`, ` null`, true},
		{customdiff.SameDuration, "90s", "1m30s", true},
		{customdiff.SameDuration, "x", "y", false},
		{customdiff.SameTime, "2030-01-01T00:00:00Z", "2030-01-01t01:00:00.000+01:00", true},
		{customdiff.SameTime, "2030-01-01T00:00:00Z", "2030-01-01T00:00:01Z", false},
	} {
		if got := c.same(c.a, c.b); got != c.want {
			t.Errorf("%q and %q: got %t", c.a, c.b, got)
		}
	}
	everything := text()
	everything.DiffSuppressFunc = customdiff.Suppress(func(_, _ string) bool { return true })
	check(t, resource(fields{"a": everything}),
		row{"respelt", V{"a": "x"}, V{"a": "y"}, "no-op", nil},
		row{"unknown", V{"a": "x"}, V{"a": unknown}, "update", nil},
		row{"removed", V{"a": "x"}, V{}, "update", nil},
		row{"created", nil, V{"a": "x"}, "create", V{"a": "x"}},
	)
}
