package customdiff_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	sdk "github.com/hashicorp/terraform-plugin-sdk/v2/helper/customdiff"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
)

func TestRecreateForStatusesOfEveryType(t *testing.T) {
	health := func() fields { return fields{"ok": computed(schema.TypeBool), "name": text()} }
	for name, c := range map[string]struct {
		schema       *schema.Schema
		key          string
		is           any
		dead, alive  any
		config, path any
	}{
		"string":       {computed(schema.TypeString), "s", "gone", "gone", "ok", nil, "s"},
		"empty string": {computed(schema.TypeString), "s", "", "", "ok", nil, "s"},
		"false":        {computed(schema.TypeBool), "s", false, false, true, nil, "s"},
		"true":         {computed(schema.TypeBool), "s", true, true, false, nil, "s"},
		"zero":         {computed(schema.TypeInt), "s", 0, 0, 1, nil, "s"},
		"zero float":   {computed(schema.TypeFloat), "s", 0, 0, 0.5, nil, "s"},
		"empty list":   {output(texts(schema.TypeList)), "s", L{}, L{}, L{"a"}, nil, "s"},
		"empty set":    {output(texts(schema.TypeSet)), "s", L{}, L{}, L{"a"}, nil, "s"},
		"empty map":    {output(texts(schema.TypeMap)), "s", V{}, V{}, V{"a": "b"}, nil, "s"},
		"no blocks":    {output(blocks(schema.TypeSet, health())), "s.#", 0, L{}, L{V{"ok": true, "name": ""}}, nil, "s"},
		"map entry":    {output(texts(schema.TypeMap)), "s.state", "gone", V{"state": "gone"}, V{"state": "ok"}, nil, "s"},
		"nested":       {output(blocks(schema.TypeList, health())), "s.0.ok", false, L{V{"ok": false}}, L{V{"ok": true}}, nil, "s"},
		"in a set":     {output(blocks(schema.TypeSet, health())), "s.*.ok", false, L{V{"ok": false}}, L{V{"ok": true}}, nil, "s"},
		"in a configured block": {
			blocks(schema.TypeList, health()), "s.0.ok", false, L{V{"ok": false, "name": "a"}}, L{V{"ok": true, "name": "a"}}, L{V{"name": "a"}}, "s.0.ok",
		},
		"in a configured set": {
			blocks(schema.TypeSet, health()), "s.*.ok", false, L{V{"ok": false, "name": "a"}}, L{V{"ok": true, "name": "a"}}, L{V{"name": "a"}}, "id",
		},
	} {
		key := strings.TrimSuffix(c.key, ".#")
		check(t, resource(fields{"s": c.schema}, customdiff.When(customdiff.Prior(c.key).Is(c.is)).Recreate(key)),
			row{name + ", dead", V{"s": c.dead}, V{"s": c.config}, fmt.Sprintf("replace (%s)", c.path), nil},
			row{name + ", alive", V{"s": c.alive}, V{"s": c.config}, "no-op", nil},
			row{name + ", create", nil, V{"s": c.config}, "create", nil},
		)
	}
}

func TestForceNew(t *testing.T) {
	disk := V{"name": "a", "size": 1, "kind": "ssd"}
	prior := V{"tier": "basic", "engine": "a", "size": 2, "tags": V{"k": "v"}, "disk": L{with(disk, "serial", "1")}, "volume": L{with(disk, "serial", "1")}}
	config := with(prior, "disk", L{disk}, "volume", L{disk})
	check(t, resource(wide(), customdiff.When().ForceNew()),
		row{"no change", prior, config, "no-op", nil},
		row{"create", nil, config, "create", nil},
		row{"suppressed", prior, with(config, "engine", "A"), "no-op", nil},
		row{"removed", prior, with(config, "size", nil), "replace (size)", nil},
		row{"unknown", prior, with(config, "name", unknown), "replace (name)", nil},
		row{"in a map", prior, with(config, "tags", V{"k": "w"}), "replace (tags)", nil},
		row{"in a list", prior, with(config, "disk", L{with(disk, "size", 2)}), "replace (disk.0.size)", nil},
		row{"in a map in a list", prior, with(config, "disk", L{with(disk, "labels", V{"k": "v"})}), "replace (disk.0.labels)", nil},
		row{"in a set", prior, with(config, "volume", L{with(disk, "size", 2)}), "replace (volume)", nil},
		row{"unknown blocks", prior, with(config, "volume", unknown), "replace (volume)", nil},
	)
	check(t, resource(wide(), customdiff.When().ForceNew("disk.*.name", "volume.*.name")),
		row{"another field", prior, with(config, "disk", L{with(disk, "size", 2)}, "volume", L{with(disk, "size", 2)}), "update", nil},
		row{"a block removed", prior, with(config, "disk", nil), "replace (disk.0.name)", nil},
		row{"that field of a set", prior, with(config, "volume", L{with(disk, "name", "b")}), "replace (volume)", nil},
	)
	check(t, resource(wide(), customdiff.When(customdiff.Decreased("size")).ForceNew("size")),
		row{"grows", prior, with(config, "size", 3), "update", nil},
		row{"may shrink", prior, with(config, "size", unknown), "replace (size)\nWarning: Replacement over a value that is not known yet (test): " +
			"This resource must be replaced when size decreases, and that cannot be ruled out until apply. To find out first, apply what it depends on with -target.", nil},
	)
	check(t, resource(wide(), customdiff.Default("region", "eu"), customdiff.When(customdiff.Configured("retries")).ForceNew("retries"), customdiff.When().ForceNew("region")),
		row{"what an earlier rule planned", with(prior, "region", "us"), config, "replace (region)", V{"region": "eu"}},
		row{"only when configured", with(prior, "region", "eu", "retries", 1), with(config, "retries", 2), "replace (retries)", nil},
	)
	check(t, resource(fields{"name": text(), "unread": serverSet(texts(schema.TypeList))}, customdiff.When().ForceNew()),
		row{"a list that Read never sets is no change", V{}, V{}, "update", V{"unread": unknown}},
	)
}

func TestForceNewLeavesASharedSchemaAlone(t *testing.T) {
	shared := fields{"size": number()}
	r := resource(fields{"disk": {Type: schema.TypeList, Optional: true, Computed: true, Elem: &schema.Resource{SchemaFunc: func() fields { return shared }}}},
		customdiff.When(customdiff.Decreased("disk.*.size")).ForceNew("disk.*.size"))
	var plans sync.WaitGroup
	for range 4 {
		plans.Add(1)
		go func() {
			defer plans.Done()
			check(t, r,
				row{"shrinks", V{"disk": L{V{"size": 2}}}, V{"disk": L{V{"size": 1}}}, "replace (disk.0.size)", nil},
				row{"grows afterwards", V{"disk": L{V{"size": 2}}}, V{"disk": L{V{"size": 3}}}, "update", nil},
			)
		}()
	}
	plans.Wait()
}

func TestComputedAndSetNew(t *testing.T) {
	prior := V{"tier": "basic", "name": "a", "status": "ok", "region": "eu", "retries": 3, "disk": L{V{"name": "d", "kind": "ssd", "serial": "1"}}}
	config := V{"name": "a", "disk": L{V{"name": "d"}}}
	renamed := customdiff.When(customdiff.Changed("name"))
	check(t, resource(wide(), renamed.Computed("status", "region", "disk.*.serial")),
		row{"no change", prior, config, "no-op", nil},
		row{"a change", prior, with(config, "name", "b"), "update", V{"status": unknown, "region": unknown, "disk": L{V{"name": "d", "kind": "ssd", "serial": unknown, "labels": V{}, "size": 0, "zone": ""}}}},
		row{"an unknown change", prior, with(config, "name", unknown), "update", V{"status": unknown}},
		row{"the configuration wins", prior, with(config, "name", "b", "region", "eu"), "update", V{"region": "eu"}},
	)
	check(t, resource(wide(), renamed.SetNew("status", "renaming"), renamed.SetNew("disk.0.serial", "2"), customdiff.When(customdiff.Planned("disk.0.serial").Is("2")).SetNew("region", "us")),
		row{"later rules see it", prior, with(config, "name", "b"), "update", V{"status": "renaming", "region": "us"}},
		row{"unknown", prior, with(config, "name", unknown), "update", V{"status": unknown, "region": unknown}},
	)
	check(t, resource(fields{"n": serverSet(number()), "b": serverSet(flag()), "l": serverSet(texts(schema.TypeSet))},
		customdiff.Default("n", 0), customdiff.Default("b", false), customdiff.Default("l", []string{"x"})),
		row{"removed", V{"n": 3, "b": true, "l": L{"y", "z"}}, V{}, "update", V{"n": 0, "b": false, "l": L{"x"}}},
		row{"already there", V{"n": 0, "b": false, "l": L{"x"}}, V{}, "no-op", nil},
		row{"create", nil, V{}, "create", V{"n": 0, "b": false, "l": L{"x"}}},
		row{"configured", nil, V{"n": 2, "b": unknown}, "create", V{"n": 2, "b": unknown}},
	)
}

func TestKeep(t *testing.T) {
	f := fields{"policy": forceNew(text()), "unread": output(texts(schema.TypeList)), "step": blocks(schema.TypeList, fields{"wait": text(), "name": text()})}
	prior := V{"policy": `{"a":1}`, "step": L{V{"wait": "60s", "name": "a"}}}
	check(t, resource(f,
		customdiff.When(customdiff.Equivalent("policy", customdiff.SameJSON)).Keep("policy"),
		customdiff.When(customdiff.Equivalent("step.*.wait", customdiff.SameDuration)).Keep("step.*.wait"),
		customdiff.When().Keep("unread")),
		row{"respelt", prior, V{"policy": `{ "a": 1 }`, "step": L{V{"wait": "1m", "name": "a"}}}, "no-op", nil},
		row{"beside a change", prior, with(prior, "step", L{V{"wait": "1m", "name": "b"}}), "update", V{"step": L{V{"wait": "60s", "name": "b"}}}},
		row{"changed", prior, with(prior, "policy", `{"a":2}`), "replace (policy)", nil},
		row{"unknown", prior, with(prior, "policy", unknown), "replace (policy)", nil},
		row{"create", nil, prior, "create", V{"policy": `{"a":1}`, "unread": unknown}},
	)
	check(t, resource(f, customdiff.When().Keep("step.*.wait")),
		row{"not the rest of an unknown list", prior, with(prior, "step", unknown), "update", V{"step": unknown}},
	)
	check(t, resource(fields{"name": text(), "arn": computed(schema.TypeString)}, customdiff.When().Computed("arn"), customdiff.When().Keep("arn")),
		row{"an earlier rule's unknown", V{"arn": "x"}, V{"name": "a"}, "update", V{"arn": "x"}},
	)
}

func TestRejections(t *testing.T) {
	public := customdiff.When(customdiff.Planned("public").Is(true))
	short := func(s string) error {
		if len(s) != 1 {
			return errors.New("not one letter")
		}
		return nil
	}
	check(t, resource(wide(), public.Require("name", "disk.*.size"), public.Forbid("volume.*.zone"), customdiff.Validate("zones.*", short), customdiff.Validate("volume.*.zone", short)),
		row{"each error on its own path", nil, V{"public": true, "disk": L{V{"size": 0}, V{"name": "b"}}, "volume": L{V{"zone": "a"}}, "zones": L{"a", "bb", unknown}},
			"failed\nError: name: must be set when public is true\nError: disk.1.size: must be set when public is true\n" +
				"Error: volume: zone cannot be set when public is true\nError: zones.1: not one letter", nil},
		row{"an unknown condition waits", nil, V{"public": unknown}, "create", nil},
		row{"unknown values wait", nil, V{"public": true, "name": unknown, "disk": unknown, "volume": L{V{"zone": unknown}}}, "create", nil},
		row{"the SDK's zero is not validated", nil, V{"volume": L{V{"name": "a"}}}, "create", nil},
		row{"a written zero is", nil, V{"volume": L{V{"zone": ""}}}, "failed\nError: volume: not one letter", nil},
	)
}

func TestReplacingSeesEveryCause(t *testing.T) {
	const warning = "\nWarning: Data is lost (test): All of it."
	prior := V{"tier": "basic", "fixed": "a", "size": 2, "status": "ok"}
	config := with(prior, "status", nil)
	check(t, resource(wide(),
		customdiff.When(customdiff.Replacing()).Warn("Data is lost", "All of it."),
		customdiff.When(customdiff.Decreased("size")).ForceNew("size"),
		customdiff.When(customdiff.Prior("status").Is("gone")).Recreate("status"),
		sdk.ForceNewIfChange("name", func(context.Context, any, any, any) bool { return true })),
		row{"the schema", prior, with(config, "fixed", "b"), "replace (fixed)" + warning, nil},
		row{"a later rule", prior, with(config, "size", 1), "replace (size)" + warning, nil},
		row{"drift", with(prior, "status", "gone"), config, "replace (status)" + warning, nil},
		row{"the SDK's ForceNew", prior, with(config, "name", "b"), "replace (name)" + warning, nil},
		row{"an update", prior, with(config, "size", 3), "update", nil},
		row{"a create", nil, config, "create", nil},
	)
}

func nameAsID() rule {
	return customdiff.When().SetID(customdiff.From(func(_ context.Context, v *customdiff.Values, _ any) (string, error) {
		return customdiff.Get[string](v, customdiff.Planned("name")), nil
	}))
}

func TestSetID(t *testing.T) {
	prior := V{"id": "a", "name": "a"}
	check(t, resource(fields{"name": text(), "size": number(), "fixed": forceNew(text())}, nameAsID()),
		row{"renamed", prior, V{"name": "b"}, "update", V{"id": "b"}},
		row{"renamed to unknown", prior, V{"name": unknown}, "update", V{"id": unknown}},
		row{"another change", prior, V{"name": "a", "size": unknown}, "update", V{"id": "a"}},
		row{"replaced", prior, V{"name": "b", "fixed": "x"}, "replace (fixed)", V{"id": unknown}},
		row{"created", nil, V{"name": "b"}, "create", V{"id": unknown}},
		row{"an old form of ID, untouched", with(prior, "id", "old"), V{"name": "a"}, "no-op", nil},
		row{"an old form of ID, updated", with(prior, "id", "old"), V{"name": "a", "size": 1}, "update", V{"id": "a"}},
		row{"an old form of ID, and an update that may vanish", with(prior, "id", "old"), V{"name": "a", "size": unknown}, "update", V{"id": unknown}},
	)
}

func TestPreventDestroy(t *testing.T) {
	calls := 0
	r := resource(fields{"protected": flag(), "fixed": forceNew(text()), "bad": flag()},
		func(context.Context, *schema.ResourceDiff, any) error { calls++; return nil },
		customdiff.Sequence(
			customdiff.When(customdiff.Prior("bad").Is(true)).Reject("bad", "no"),
			customdiff.When(customdiff.Prior("protected").Is(true)).PreventDestroy("Turn it off."),
		))
	on := V{"protected": true}
	check(t, r,
		row{"destroy", with(on, "bad", true), nil, "failed\nError: Cannot destroy test: it is protected: Turn it off.", nil},
		row{"a rejecting rule does not block a destroy", V{"bad": true}, nil, "delete", nil},
	)
	if calls != 0 {
		t.Errorf("a destroy ran a hand-written function %d times", calls)
	}
	check(t, r,
		row{"replace", on, V{"fixed": "b"}, "failed\nError: Cannot replace test: it is protected: Turn it off.", nil},
		row{"turn off", on, V{}, "update", nil},
		row{"turn on and replace", V{}, with(on, "fixed", "b"), "replace (fixed)", nil},
		row{"create", nil, on, "create", nil},
	)
}
