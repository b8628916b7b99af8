package toolkit

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
)

// keyedThing keeps blocks on a remote that gives each an ID and returns them sorted.
func keyedThing(kind schema.ValueType, remote *journal) *schema.Resource {
	keyed := customdiff.Keyed("item", "name")
	r := resource(fields{"item": blocks(kind, fields{"name": text(), "value": text(), "uid": computed(schema.TypeString), "tags": texts(schema.TypeSet)})},
		keyed.Unique(), keyed.CarryComputed())
	write := func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		changes, err := keyed.Changes(d)
		if err != nil {
			return diag.FromErr(err)
		}
		stored := map[string]V{}
		prior, _ := d.GetChange("item")
		if set, ok := prior.(*schema.Set); ok {
			prior = set.List()
		}
		for _, item := range prior.(L) {
			stored[item.(V)["name"].(string)] = item.(V)
		}
		for _, item := range changes.Removed {
			remote.add("remove %s", item["uid"])
			delete(stored, item["name"].(string))
		}
		for _, change := range changes.Changed {
			remote.add("change %s", change.Planned["uid"])
			stored[change.Planned["name"].(string)] = change.Planned
		}
		for _, item := range changes.Added {
			remote.add("add %s%s", item["name"], item["uid"])
			stored[item["name"].(string)] = with(item, "uid", "#"+item["name"].(string))
		}
		var sorted []V
		for _, name := range slices.Sorted(maps.Keys(stored)) {
			sorted = append(sorted, stored[name])
		}
		d.SetId("thing")
		return diag.FromErr(keyed.Set(d, sorted))
	}
	r.CreateContext, r.UpdateContext = write, write
	return r
}

// unmarked returns what Terraform would print of a value.
func unmarked(v, marks any) string {
	var shown string
	switch marks := marks.(type) {
	case bool:
		if marks {
			return ""
		}
	case V:
		for name, field := range v.(V) {
			shown += unmarked(field, marks[name])
		}
		return shown
	case L:
		for i, item := range v.(L) {
			shown += unmarked(item, marks[i])
		}
		return shown
	}
	return fmt.Sprint(v)
}

func TestKeyedBlocksUnderTerraform(t *testing.T) {
	t.Parallel()
	for name, kind := range map[string]schema.ValueType{"list": schema.TypeList, "set": schema.TypeSet} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var remote journal
			config := func(items ...string) string {
				text := "resource \"toy_thing\" \"t\" {\n"
				for _, item := range items {
					name, value, _ := strings.Cut(item, "=")
					text += fmt.Sprintf("item {\n name = %s\n value = %s\n tags = [\"t\"]\n}\n", name, value)
				}
				return text + "}\n"
			}
			hidden := planCheck(func(plan *tfjson.Plan) error {
				change := plan.ResourceChanges[len(plan.ResourceChanges)-1].Change
				if shown := unmarked(change.Before, change.BeforeSensitive) + unmarked(change.After, change.AfterSensitive); strings.Contains(shown, "hunter2") {
					return fmt.Errorf("the plan shows a secret: %s", shown)
				}
				if !strings.Contains(fmt.Sprint(change.After), "hunter2") {
					return errors.New("the plan has no secret to hide")
				}
				return nil
			})
			const a, b, secret, update = `"a"="1"`, `"b"="2"`, `"s"=sensitive("hunter2")`, "toy_thing.t update"
			reordered := map[string]string{"list": update}[name]
			underTerraform(t, func() map[string]*schema.Resource {
				return map[string]*schema.Resource{"toy_thing": keyedThing(kind, &remote)}
			},
				remote.step(config(secret, a), "toy_thing.t create", "add a, add s"),
				remote.step(config(a, secret), reordered, "", hidden),
				remote.step(config(b, `"a"="3"`, secret), update, "add b, change #a", hidden),
				remote.step(config(secret, `toy_later.l.out="2"`)+`resource "toy_later" "l" { in = "b" }`, update, "remove #a", hidden),
			)
		})
	}
}
