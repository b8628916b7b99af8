package customdiff_test

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
)

func TestEachReachesBlocksWithoutAKey(t *testing.T) {
	for _, kind := range []schema.ValueType{schema.TypeList, schema.TypeSet} {
		at := map[schema.ValueType]string{schema.TypeList: "volume.1.size:", schema.TypeSet: "volume: size"}[kind]
		f := fields{"volume": blocks(kind, fields{"size": number(), "zone": serverSet(text()), "kind": {Type: schema.TypeString, Optional: true, Default: "ssd"}})}
		check(t, resource(f, customdiff.Each("volume").When(customdiff.Planned("kind").Is("ssd"), customdiff.Planned("zone").IsEmpty()).Require("size")),
			row{"every block is right", nil, V{"volume": L{V{"kind": "hdd"}, V{"size": 1}}}, "create", nil},
			row{"a default counts", nil, V{"volume": L{V{"kind": "hdd"}, V{}}}, "failed\nError: " + at + ` must be set when kind is "ssd" and zone is empty`, nil},
			row{"an unknown kind waits", nil, V{"volume": L{V{"kind": unknown}}}, "create", nil},
			row{"unknown blocks wait", nil, V{"volume": unknown}, "create", nil},
		)
	}
	nested := fields{"rule": blocks(schema.TypeSet, fields{"filter": blocks(schema.TypeSet, fields{"prefix": text(), "tag": text()})})}
	check(t, resource(nested, customdiff.Each("rule.*.filter").When(customdiff.Configured("prefix")).Forbid("tag")),
		row{"in different blocks", nil, V{"rule": L{V{"filter": L{V{"prefix": "a"}, V{"tag": "b"}}}}}, "create", nil},
		row{"in one block", nil, V{"rule": L{V{"filter": L{V{"prefix": "a", "tag": "b"}}}}}, "failed\nError: rule: tag cannot be set when prefix is set", nil},
	)
	check(t, resource(wide(), customdiff.Each("disk").When(customdiff.Decreased("size")).ForceNew("size")),
		row{"a list goes by position", V{"disk": L{V{"size": 2}}}, V{"disk": L{V{"size": 1}}}, "replace (disk.0.size)", nil},
	)
}

func TestExceptions(t *testing.T) {
	prior := V{
		"tier": "basic", "name": "a", "tags": V{"env": "a", "team": "a"},
		"disk": L{V{"name": "a", "size": 1, "kind": "ssd"}}, "volume": L{V{"name": "a", "size": 1, "kind": "ssd"}},
	}
	except := []string{"name", "tags.env", "disk.*.size", "volume.*.size"}
	allowed := with(prior, "name", "b", "tags", V{"team": "a"}, "disk", L{V{"name": "a", "size": 2}}, "volume", L{V{"name": "a", "size": unknown}})
	check(t, resource(wide(), customdiff.When().ForceNewExcept(except...)),
		row{"only exceptions change", prior, allowed, "update", nil},
		row{"another key of the map", prior, with(allowed, "tags", V{"team": "b"}, "volume", prior["volume"]), "replace (tags)", nil},
		row{"another field of the block", prior, with(prior, "disk", L{V{"name": "b", "size": 2}}), "replace (disk.0.name)", nil},
		row{"another field of a set's block", prior, with(prior, "volume", L{V{"name": "b", "size": 1}}), "replace (volume)", nil},
	)
	prior["status"] = "ok"
	check(t, resource(wide(), customdiff.When(customdiff.ChangedExcept(except...)).Computed("status")),
		row{"only exceptions change", prior, allowed, "update", V{"status": "ok"}},
		row{"another argument changes", prior, with(allowed, "size", 1), "update", V{"status": unknown}},
	)
}

func TestIsAnyCase(t *testing.T) {
	check(t, resource(wide(), customdiff.When(customdiff.Planned("name").IsAnyCase("mysql", "mariadb")).Require("size")),
		row{"another case", nil, V{"name": "MySQL"}, "failed\nError: size: must be set when name is \"mysql\" or \"mariadb\" in any case", nil},
		row{"another word", nil, V{"name": "pg"}, "create", nil},
		row{"unknown", nil, V{"name": unknown}, "create", nil},
	)
}

func TestRequireAndForbidWithAMessageAndZeros(t *testing.T) {
	lenient := customdiff.When().ZeroIsUnset()
	check(t, resource(wide(), lenient.Message("give it a name").Require("name"), lenient.Forbid("size", "public", "zones")),
		row{"zeros are not set", nil, V{"name": "a", "size": 0, "public": false, "zones": L{}}, "create", nil},
		row{"an empty name", nil, V{"name": ""}, "failed\nError: name: give it a name", nil},
		row{"a size", nil, V{"name": "a", "size": 1}, "failed\nError: size: cannot be set", nil},
		row{"unknown values wait", nil, V{"name": unknown, "size": unknown}, "create", nil},
	)
}
