package customdiff_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
)

func TestKeyedRules(t *testing.T) {
	a, b, c := V{"name": "a", "size": 5, "zone": "x"}, V{"name": "b", "size": 2, "zone": "y"}, V{"name": "c", "size": 1}
	for _, key := range []string{"disk", "volume"} {
		keyed := customdiff.Keyed(key, "name", "kind")
		prior := V{"tier": "basic", key: L{with(a, "kind", "ssd", "serial", "1"), with(b, "kind", "ssd", "serial", "2")}}
		r := resource(wide(), keyed.Unique(), keyed.When().ForceNew("zone"), keyed.When(customdiff.Decreased("size")).Reject("size", "cannot shrink"),
			keyed.When(customdiff.Creating(), customdiff.Root(customdiff.Planned("public").Is(true))).Require("zone"))
		pick := func(list, set string) string { return map[string]string{"disk": list, "volume": set}[key] }
		check(t, r,
			row{"no change", prior, V{key: L{a, b}}, "no-op", nil},
			row{"inserted and removed", prior, V{key: L{c, a}}, "update", nil},
			row{"moved and respelt", prior, V{key: L{c, with(a, "zone", "X")}}, "update", nil},
			row{"grown", prior, V{key: L{with(b, "size", 3), a}}, "update", nil},
			row{"shrunk", prior, V{key: L{b, with(a, "size", 4)}}, "failed\nError: " + pick("disk.1.size", "volume") + ": cannot shrink", nil},
			row{"a fixed field", prior, V{key: L{a, with(b, "zone", "z")}}, "replace (" + pick("disk.1.zone", "volume") + ")", nil},
			row{"a fixed field takes its predecessor's value", prior, V{key: L{with(b, "zone", "x"), a}}, "replace (" + pick("disk.0.name, disk.0.size", "volume") + ")", nil},
			row{"an unknown key that can only be new", prior, V{key: L{a, b, with(c, "name", unknown)}}, "update", nil},
			row{"an unknown key that may be an old one", prior, V{key: L{a, with(b, "name", unknown)}}, "replace (" + pick("disk.1.name", "volume") + ")", nil},
			row{"unknown blocks", prior, V{key: unknown}, "replace (" + key + ")", nil},
			row{"a new block", prior, V{"public": true, key: L{a, b, c}}, "failed\nError: " + pick("disk.2.zone:", "volume: zone") + " must be set on create when public is true", nil},
			row{"a duplicate", nil, V{key: L{a, with(a, "size", 9)}}, "failed\nError: " + pick("disk.1", "volume") + ": another block has the same name and kind; give each its own", nil},
			row{"unknown keys wait", nil, V{key: L{with(a, "name", unknown), with(b, "name", unknown)}}, "create", nil},
		)
	}
}

func TestCarryComputed(t *testing.T) {
	f := fields{"node": blocks(schema.TypeList, fields{
		"name": text(), "uid": computed(schema.TypeString), "zone": serverSet(text()), "ips": output(texts(schema.TypeList)),
	})}
	nodes := customdiff.Keyed("node", "name")
	a, b := V{"name": "a", "uid": "1", "zone": "x", "ips": L{"i", "j"}}, V{"name": "b", "uid": "2", "zone": "y", "ips": L{"k"}}
	fresh := func(name any) V { return V{"name": name, "uid": unknown, "zone": unknown, "ips": unknown} }
	named := func(names ...any) (config V) {
		var list L
		for _, name := range names {
			list = append(list, V{"name": name})
		}
		return V{"node": list}
	}
	prior := V{"node": L{a, b}}
	check(t, resource(f, nodes.CarryComputed()),
		row{"untouched", prior, named("a", "b"), "no-op", nil},
		row{"inserted", prior, named("c", "a", "b"), "update", V{"node": L{fresh("c"), a, b}}},
		row{"removed", prior, named("b"), "update", V{"node": L{b}}},
		row{"swapped", prior, named("b", "a"), "update", V{"node": L{b, a}}},
		row{"an unknown key", prior, named(unknown, "b"), "update", V{"node": L{fresh(unknown), b}}},
		row{"configured", prior, V{"node": L{V{"name": "b", "zone": "z"}}}, "update", V{"node": L{with(b, "zone", "z")}}},
	)
	check(t, resource(f, nodes.When().ForceNew("zone")),
		row{"a value that the server chose does not change with a move", prior, named("b", "a"), "update", nil},
	)
}

func TestSetKeepsTheOrder(t *testing.T) {
	d := schema.TestResourceDataRaw(t, wide(), V{"disk": L{V{"name": "c"}, V{"name": "gone"}, V{"name": "a"}}})
	if err := customdiff.Keyed("disk", "name").Set(d, []V{{"name": "a"}, {"name": "new"}, {"name": "c"}}); err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprintln(d.Get("disk.#"), d.Get("disk.0.name"), d.Get("disk.1.name"), d.Get("disk.2.name")); got != "3 c a new\n" {
		t.Errorf("got %q", got)
	}
	if _, err := customdiff.Keyed("disk", "nme").Changes(d); err == nil || !strings.Contains(err.Error(), `the closest is "name"`) {
		t.Errorf("a mistyped key: got %v", err)
	}
}
