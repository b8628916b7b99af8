package toolkit

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	tftest "github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/plantest"
)

// generator makes configurations of the wide schema from a few values each, so that many repeat.
type generator struct {
	*rand.Rand
	unknowns bool
}

func (g generator) pick(choices ...any) any {
	if g.unknowns && g.IntN(8) == 0 {
		return unknown
	}
	return choices[g.IntN(len(choices))]
}

func (g generator) attribute(name string) any {
	switch name {
	case "size", "retries":
		return g.pick(nil, 0, 1, 2)
	case "ratio":
		return g.pick(nil, 0.1, 2.5)
	case "public":
		return g.pick(nil, true, false)
	case "tags", "labels":
		return g.pick(nil, V{"k": "a"}, V{"k": g.pick("b"), "l": "a"})
	case "zones", "members":
		return g.pick(nil, L{}, L{"a"}, L{"b", g.pick("a", "c")})
	case "disk", "volume":
		items := L{}
		for _, i := range g.Perm(3)[:g.IntN(4)] {
			item := V{"name": strconv.Itoa(i), "size": g.attribute("size"), "kind": g.pick(nil, "hdd")}
			if name == "disk" {
				item["zone"], item["labels"] = g.attribute("zone"), g.attribute("labels")
			}
			items = append(items, item)
		}
		return items
	}
	return g.pick(nil, "a", "A", "b")
}

// hcl writes a value. Every unknown turns out to be "1", which is also a number, or what stands for it in another type.
func hcl(name string, v any) string {
	switch v := v.(type) {
	case nil:
		return "null"
	case L, V:
		var parts []string
		if list, ok := v.(L); ok {
			for _, item := range list {
				parts = append(parts, hcl("", item))
			}
			return "[" + strings.Join(parts, ", ") + "]"
		}
		for key, entry := range v.(V) {
			parts = append(parts, key+" = "+hcl("", entry))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	if v != unknown {
		return fmt.Sprintf("%#v", v)
	}
	const out = "toy_later.l.out"
	const list, mapping = `split(",", ` + out + ")", `zipmap(split(",", ` + out + `), ["x"])`
	return cmp.Or(map[string]string{"public": out + ` == "1"`, "zones": list, "members": list, "tags": mapping, "labels": mapping}[name], out)
}

func body(values V) (text string) {
	for name, v := range values {
		if name != "disk" && name != "volume" {
			text += name + " = " + hcl(name, v) + "\n"
			continue
		}
		for _, item := range v.(L) {
			text += name + " {\n" + body(item.(V)) + "}\n"
		}
	}
	return text
}

// fromPlan turns a value of Terraform's JSON plan into plantest's form.
func fromPlan(v, isUnknown any) any {
	if isUnknown == true {
		return unknown
	}
	switch v := v.(type) {
	case json.Number:
		if whole, err := strconv.Atoi(v.String()); err == nil {
			return whole
		}
		fraction, _ := v.Float64()
		return fraction
	case L:
		marks, _ := isUnknown.(L)
		items := make(L, len(v))
		for i, item := range v {
			items[i] = fromPlan(item, append(marks, make(L, len(v))...)[i])
		}
		return items
	case V:
		marks, _ := isUnknown.(V)
		values := V{}
		for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(v)), maps.Keys(marks)) {
			if field := fromPlan(v[name], marks[name]); field != nil {
				values[name] = field
			}
		}
		return values
	}
	return v
}

func ruledThing() *schema.Resource {
	when, disks := customdiff.When, customdiff.Keyed("disk", "name")
	r := resource(wide(),
		customdiff.Default("retries", 2),
		when(customdiff.Prior("status").Is("gone")).Recreate("status"),
		when(customdiff.Decreased("size")).ForceNew("size"),
		when(customdiff.Cleared("members")).ForceNew("members"),
		when(customdiff.Equivalent("name", strings.EqualFold)).Keep("name"),
		when(customdiff.Changed("name", "tags", "volume.*.size")).Computed("status"),
		disks.When(customdiff.Decreased("size")).ForceNew("size"), disks.CarryComputed(),
		customdiff.Keyed("volume", "name").When().ForceNew("kind"),
	)
	write := func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		dead := d.IsNewResource() && d.Get("engine") == "b" && d.Get("public") == true
		d.SetId("thing")
		disks := d.Get("disk").(L)
		for _, disk := range disks {
			disk.(V)["serial"] = "s" + disk.(V)["name"].(string)
		}
		return diag.FromErr(errors.Join(d.Set("status", map[bool]string{true: "gone", false: "ok"}[dead]), d.Set("disk", disks)))
	}
	r.CreateContext, r.UpdateContext = write, write
	return r
}

// TestPlantestAgreesWithTerraform also applies each plan, so Terraform checks that no rule contradicts itself once the
// unknown values are known. AGREEMENT_SEED picks other cases.
func TestPlantestAgreesWithTerraform(t *testing.T) {
	t.Parallel()
	seed, _ := strconv.ParseUint(os.Getenv("AGREEMENT_SEED"), 10, 64)
	random := rand.New(rand.NewPCG(seed, 1))
	arguments := slices.DeleteFunc(slices.Sorted(maps.Keys(wide())), func(name string) bool { return name == "status" })
	configs := map[string]V{}
	first, second := "", `resource "toy_later" "l" { in = "1" }`+"\n"
	for i := range 120 {
		label, config := "t"+strconv.Itoa(i), V{}
		for _, name := range arguments {
			config[name] = generator{random, false}.attribute(name)
		}
		if i%20 != 0 {
			first += fmt.Sprintf("resource \"toy_thing\" %q {\n%s}\n", label, body(config))
		}
		for range random.IntN(4) {
			name := cmp.Or([]string{"disk", "volume", "", "", ""}[random.IntN(5)], arguments[random.IntN(len(arguments))])
			config[name] = generator{random, true}.attribute(name)
		}
		if i%20 != 1 {
			configs[label] = config
			second += fmt.Sprintf("resource \"toy_thing\" %q {\n%s}\n", label, body(config))
		}
	}
	seen := map[plantest.Action]int{}
	agree := planCheck(func(plan *tfjson.Plan) (errs error) {
		for _, r := range plan.ResourceChanges {
			if r.Type != "toy_thing" {
				continue
			}
			prior, _ := fromPlan(r.Change.Before, nil).(V)
			got, err := plantest.Plan(ruledThing(), plantest.Case{Prior: prior, Config: configs[r.Name]})
			want := plantest.Result{Action: actionOf(r.Change), Warnings: got.Warnings, Dropped: got.Dropped} // A JSON plan has no warnings.
			want.Planned, _ = fromPlan(r.Change.After, r.Change.AfterUnknown).(V)
			for _, path := range r.Change.ReplacePaths {
				want.ReplacePaths = append(want.ReplacePaths, strings.ReplaceAll(strings.Trim(fmt.Sprint(path), "[]"), " ", "."))
			}
			slices.Sort(want.ReplacePaths)
			for _, planned := range []V{want.Planned, got.Planned} {
				if volumes, ok := planned["volume"].(L); ok {
					slices.SortFunc(volumes, func(a, b any) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
				}
			}
			if diff := gocmp.Diff(want, got); diff != "" || err != nil {
				errs = errors.Join(errs, err, fmt.Errorf("%s from %v to %v (-Terraform +plantest):\n%s", r.Name, prior, configs[r.Name], diff))
			}
			seen[got.Action]++
		}
		return errs
	})
	settled := []plancheck.PlanCheck{planCheck(func(plan *tfjson.Plan) (errs error) {
		for _, r := range plan.ResourceChanges {
			if prior, _ := r.Change.Before.(V); !r.Change.Actions.NoOp() && prior["status"] != "gone" {
				errs = errors.Join(errs, fmt.Errorf("%s has not settled:\n%s", r.Name, gocmp.Diff(r.Change.Before, r.Change.After)))
			}
		}
		return errs
	})}
	checks := before(agree)
	checks.PostApplyPostRefresh = settled
	underTerraform(t, func() map[string]*schema.Resource { return map[string]*schema.Resource{"toy_thing": ruledThing()} },
		// The things that are made dead keep both plans from being empty.
		tftest.TestStep{Config: first, ExpectNonEmptyPlan: true},
		tftest.TestStep{Config: second, ConfigPlanChecks: checks, ExpectNonEmptyPlan: true},
	)
	if t.Log(seen); len(seen) != 5 {
		t.Errorf("the cases do not cover every action: %v", seen)
	}
}
