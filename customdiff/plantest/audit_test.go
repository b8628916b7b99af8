package plantest_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	sdk "github.com/hashicorp/terraform-plugin-sdk/v2/helper/customdiff"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/plantest"
)

type client struct{ quota int }

// database has CRUD functions that no audit may call.
func database(rule schema.CustomizeDiffFunc) *schema.Resource {
	never := func(context.Context, *schema.ResourceData, any) diag.Diagnostics { panic("a CRUD function was called") }
	return &schema.Resource{
		Schema: map[string]*schema.Schema{
			"name":     {Type: schema.TypeString, Required: true, ForceNew: true},
			"engine":   {Type: schema.TypeString, Optional: true, ValidateFunc: validation.StringInSlice([]string{"pg", "mysql"}, false)},
			"sql_mode": {Type: schema.TypeString, Optional: true},
			"size":     {Type: schema.TypeInt, Optional: true, ValidateFunc: validation.IntBetween(500, 900)},
			"zone":     {Type: schema.TypeString, Optional: true, DiffSuppressFunc: customdiff.Suppress(strings.EqualFold)},
			"pools":    {Type: schema.TypeSet, Optional: true, Computed: true, Elem: &schema.Schema{Type: schema.TypeString}},
			"revision": {Type: schema.TypeInt, Computed: true},
			"disk": {Type: schema.TypeList, Optional: true, MaxItems: 1, Elem: &schema.Resource{Schema: map[string]*schema.Schema{
				"network": {Type: schema.TypeString, Required: true, ValidateFunc: validation.IsCIDR},
			}}},
		},
		CustomizeDiff: rule, CreateContext: never, ReadContext: never, UpdateContext: never, DeleteContext: never,
	}
}

func byHand(f func(d *schema.ResourceDiff) error) schema.CustomizeDiffFunc {
	return func(_ context.Context, d *schema.ResourceDiff, _ any) error { return f(d) }
}

func onlyOnMySQL(d *schema.ResourceDiff) error {
	if d.Get("sql_mode") != "" && d.Get("engine") != "mysql" {
		return errors.New("sql_mode needs MySQL")
	}
	return nil
}

func summarize(findings []plantest.Finding) string {
	var lines []string
	for _, f := range findings {
		lines = append(lines, f.Attribute+": "+string(f.Kind))
	}
	return strings.Join(lines, "\n")
}

func TestAuditFindsEachKindOfBugAndNoneOnceItIsCured(t *testing.T) {
	when := customdiff.When
	sizeGoes := func(sign int) schema.CustomizeDiffFunc {
		return sdk.ForceNewIfChange("size", func(_ context.Context, prior, planned, _ any) bool { return (planned.(int)-prior.(int))*sign > 0 })
	}
	for _, c := range []struct {
		reason    string
		bug, cure schema.CustomizeDiffFunc
		key       string
		kind      plantest.Kind
		shown     plantest.Action
	}{
		{
			"an unknown engine reads as empty", byHand(onlyOnMySQL), when(customdiff.Not(customdiff.Planned("engine").Is("mysql"))).Forbid("sql_mode"),
			"engine", plantest.RejectsUnknown, plantest.Failed,
		},
		{"an unknown size reads as smaller", sizeGoes(-1), when(customdiff.Decreased("size")).ForceNew("size"), "size", plantest.ReplacesUnknown, plantest.Replace},
		{
			"an unknown size never reads as larger", sizeGoes(1),
			when(customdiff.Transition("size", "grows", func(prior, planned int) (bool, error) { return planned > prior, nil })).ForceNew("size"),
			"size", plantest.Inconsistent, plantest.Update,
		},
		{
			"HasChange sees a suppressed change", sdk.ComputedIf("revision", func(_ context.Context, d *schema.ResourceDiff, _ any) bool { return d.HasChange("zone") }),
			when(customdiff.Changed("zone")).Computed("revision"), "zone", plantest.NeverSettles, plantest.Update,
		},
		{
			"a key has a typo", sdk.ComputedIf("revison", func(_ context.Context, d *schema.ResourceDiff, _ any) bool { return d.HasChange("size") }),
			when(customdiff.Changed("size")).Computed("revision"), "revison", plantest.BrokenRule, plantest.Create,
		},
		{
			"an unknown value in a block is parsed", byHand(func(d *schema.ResourceDiff) error {
				if d.Get("disk.#") == 1 {
					_ = strings.Split(d.Get("disk.0.network").(string), "/")[1]
				}
				return nil
			}), customdiff.Validate("disk.*.network", func(network string) error { _ = strings.Split(network, "/")[1]; return nil }),
			"disk.0.network", plantest.Panics, "",
		},
	} {
		t.Run(c.reason, func(t *testing.T) {
			found := plantest.Audit(database(c.bug))
			if got, want := summarize(found), c.key+": "+string(c.kind); got != want {
				t.Fatalf("got %q, want %s", found, want)
			}
			if c.shown != "" {
				if got, err := plantest.Plan(database(c.bug), found[0].Case); err != nil || got.Action != c.shown {
					t.Errorf("the case plans %s, %v:\n%s", got, err, found[0])
				}
			}
			if diff := cmp.Diff(found, plantest.Audit(database(c.bug))); diff != "" {
				t.Errorf("a second audit differs:\n%s", diff)
			}
			if found := plantest.Audit(database(c.cure)); len(found) > 0 {
				t.Errorf("after the cure: %s", found)
			}
		})
	}
}

func TestAFindingHasTheSmallestCaseAsGo(t *testing.T) {
	const want = `test.engine: a valid configuration is rejected because a value is unknown
  The plan fails with: sql_mode needs MySQL
  plantest.Case{Config: plantest.Values{"engine": plantest.Unknown, "name": "second", "sql_mode": "second"}}
  Cure: When(conditions...) with Require, Forbid or Reject, or Validate("engine", f). They wait for a value that is unknown.`
	found := plantest.AuditProvider(&schema.Provider{ResourcesMap: map[string]*schema.Resource{"test": database(byHand(onlyOnMySQL)), "other": database(nil)}}, nil, nil)
	if len(found) != 1 || found[0].String() != want {
		t.Errorf("got %s", found)
	}
}

func TestWhatAuditCannotCheckIsNeitherABugNorAPass(t *testing.T) {
	quota := func(_ context.Context, d *schema.ResourceDiff, meta any) error {
		if d.Get("size").(int) > meta.(*client).quota {
			return errors.New("over the quota")
		}
		return onlyOnMySQL(d)
	}
	if got := summarize(plantest.Audit(database(quota))); got != ": not covered" {
		t.Errorf("without a meta: %s", got)
	}
	withMeta := plantest.Case{Config: plantest.Values{"name": "a"}, Meta: &client{1000}}
	if got := summarize(plantest.Audit(database(quota), withMeta)); got != "engine: "+string(plantest.RejectsUnknown) {
		t.Errorf("with a meta: %s", got)
	}
	if got, err := plantest.Plan(database(quota), plantest.Case{Config: plantest.Values{"name": "a", "size": 600}, Meta: &client{1}}); got.Action != plantest.Failed {
		t.Errorf("a case's meta does not reach the rule: %s, %v", got, err)
	}

	for _, key := range []string{"name", "sql_mode"} {
		r := database(nil)
		r.Schema[key].ValidateFunc = func(v any, _ string) (_ []string, errs []error) {
			return nil, map[bool][]error{true: {errors.New("no")}}[v != "open sesame"]
		}
		if got, want := summarize(plantest.Audit(r)), strings.TrimPrefix(key, "name")+": not covered"; got != want {
			t.Errorf("with no value for %s: %s", key, got)
		}
		if found := plantest.Audit(r, plantest.Case{Config: plantest.Values{"name": "open sesame", "sql_mode": "open sesame"}}); len(found) > 0 {
			t.Errorf("with a seed for %s: %s", key, found)
		}
	}
	if found := plantest.Audit(database(nil), plantest.Case{Config: plantest.Values{"title": "a"}}); summarize(found) != ": not covered" {
		t.Errorf("with a wrong seed: %s", found)
	}
}

func thirtyAttributes() *schema.Resource {
	r := database(sdk.All(byHand(onlyOnMySQL), customdiff.When(customdiff.Decreased("size")).ForceNew("size")))
	for i := len(r.Schema); i < 30; i++ {
		s := &schema.Schema{Type: []schema.ValueType{schema.TypeString, schema.TypeInt, schema.TypeBool, schema.TypeString, schema.TypeList, schema.TypeMap}[i%6], Optional: true}
		if s.Type == schema.TypeList || s.Type == schema.TypeMap {
			s.Elem = &schema.Schema{Type: schema.TypeString}
		}
		r.Schema[fmt.Sprint("extra_", i)] = s
	}
	return r
}

func BenchmarkAuditOf30Attributes(b *testing.B) {
	for range b.N {
		if found := plantest.Audit(thirtyAttributes()); len(found) != 1 {
			b.Fatal(found)
		}
	}
}

func BenchmarkAuditOf100Resources(b *testing.B) {
	provider := &schema.Provider{ResourcesMap: map[string]*schema.Resource{}}
	for i := range 100 {
		provider.ResourcesMap[fmt.Sprint("r", i)] = thirtyAttributes()
	}
	for range b.N {
		if found := plantest.AuditProvider(provider, nil, nil); len(found) != 100 {
			b.Fatal(len(found))
		}
	}
}

func TestAuditOfRulesAsProvidersWriteThem(t *testing.T) {
	changes := func(d *schema.ResourceDiff) bool { return d.Id() != "" && d.HasChange("size") }
	for reason, c := range map[string]struct {
		rule schema.CustomizeDiffFunc
		want plantest.Kind
	}{
		"a typo that only an existing resource reaches": {byHand(func(d *schema.ResourceDiff) error {
			if d.Id() != "" {
				_ = d.Get("typo").(string)
			}
			return nil
		}), plantest.Panics},
		"a typo in a call whose error is returned": {byHand(func(d *schema.ResourceDiff) error {
			if changes(d) {
				return d.SetNewComputed("typo")
			}
			return nil
		}), plantest.BrokenRule},
		"an ID that is split": {byHand(func(d *schema.ResourceDiff) error {
			if changes(d) {
				_ = strings.Split(d.Id(), "/")[1]
			}
			return nil
		}), ""},
		"a value that may never change": {byHand(func(d *schema.ResourceDiff) error {
			return map[bool]error{true: errors.New("the size is fixed")}[changes(d)]
		}), ""},
		"a state that cannot be made up": {byHand(func(d *schema.ResourceDiff) error {
			return map[bool]error{true: errors.New("a wrong ID")}[d.Id() != "" && d.Id() != "db-1"]
		}), plantest.NotCovered},
		"a meta that is checked": {func(_ context.Context, d *schema.ResourceDiff, meta any) error {
			_, ok := meta.(*client)
			return map[bool]error{true: errors.New("the provider is not configured")}[changes(d) && !ok]
		}, plantest.NotCovered},
		"blocks that are taken to be known": {byHand(func(d *schema.ResourceDiff) error {
			d.GetRawConfig().GetAttr("disk").AsValueSlice()
			return nil
		}), plantest.Panics},
	} {
		found := plantest.Audit(database(c.rule))
		if c.want == "" && len(found) > 0 || c.want != "" && (len(found) != 1 || found[0].Kind != c.want) {
			t.Errorf("%s: got %s, want %q", reason, found, c.want)
		}
	}
}
