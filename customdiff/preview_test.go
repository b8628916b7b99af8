package customdiff_test

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-log/tflogtest"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/plantest"
)

// sayCalls warns of the calls, each with its ID and the values at the keys.
func sayCalls(keys ...string) customdiff.PreviewFunc {
	return func(ctx context.Context, calls customdiff.Calls, _ any) diag.Diagnostics {
		var parts []string
		for i, d := range []*schema.ResourceData{calls.Delete, calls.Create, calls.Update} {
			if d == nil {
				continue
			}
			part := fmt.Sprintf("%s %q", []string{"delete", "create", "update"}[i], d.Id())
			for _, key := range keys {
				part += fmt.Sprintf(" %s=%v", key, plainValue(d.Get(key)))
			}
			parts = append(parts, part)
		}
		if successor, replaced := customdiff.Successor(ctx); replaced {
			parts = append(parts, fmt.Sprint("successor ", successor))
		}
		if calls.LeftToParent {
			parts = append(parts, "left to parent")
		}
		if customdiff.Restoring(ctx, "owner") {
			parts = append(parts, "restoring")
		}
		if len(calls.Unknown) > 0 {
			parts = append(parts, fmt.Sprint("unknown ", calls.Unknown))
		}
		return diag.Diagnostics{{Severity: diag.Warning, Summary: strings.Join(parts, ", ")}}
	}
}

// plainValue turns the sets in what Get returns into lists.
func plainValue(x any) any {
	switch x := x.(type) {
	case *schema.Set:
		return plainValue(x.List())
	case L:
		items := make(L, len(x))
		for i, item := range x {
			items[i] = plainValue(item)
		}
		return items
	case V:
		entries := V{}
		for name, entry := range x {
			entries[name] = plainValue(entry)
		}
		return entries
	}
	return x
}

// neverApplied makes any call of a real CRUD function fail the test.
func neverApplied(t *testing.T, r *schema.Resource) *schema.Resource {
	fail := func(context.Context, *schema.ResourceData, any) diag.Diagnostics {
		t.Error("a plan has called a CRUD function")
		return nil
	}
	r.CreateContext, r.ReadContext, r.UpdateContext, r.DeleteContext = fail, fail, fail, fail
	return r
}

func TestPreviewOfEachAction(t *testing.T) {
	when := customdiff.When
	r := neverApplied(t, resource(wide(),
		when().Preview(sayCalls("engine", "status", "tier")), // It is listed first, and still sees what the others plan.
		when(customdiff.Changed("name")).SetNew("status", "renamed"),
		when(customdiff.Decreased("size")).ForceNew("size"),
		when(customdiff.Planned("name").Is("bad")).Reject("name", "bad"),
		when(customdiff.Creating(), customdiff.Planned("name").Is("old")).Reject("name", "not for new ones"),
		when(customdiff.Prior("public").Is(true)).PreventDestroy("No."),
	))
	config := V{"engine": "PG", "size": 2}
	prior := V{"engine": "pg", "size": 2, "status": "ok", "tier": "basic"}
	const replacement = "\nWarning: " + `delete "test" engine=pg status=ok tier=basic, create "" engine=PG status= tier=basic`
	check(t, r,
		row{"create", nil, config, "create\nWarning: " + `create "" engine=PG status= tier=basic`, nil},
		row{"no change", prior, config, "no-op", nil},
		row{"update", prior, with(config, "name", "a"), "update\nWarning: " + `update "test" engine=pg status=renamed tier=basic`, nil},
		row{"destroy", with(prior, "name", "bad"), nil, "delete\nWarning: " + `delete "test" engine=pg status=ok tier=basic`, nil},
		row{"replaced by the schema", prior, with(config, "fixed", "x"), "replace (fixed)" + replacement, nil},
		row{"replaced by a rule", prior, with(config, "size", 1), "replace (size)" + replacement, nil},
		row{"an error", prior, with(config, "name", "bad"), "failed\nError: name: bad", nil},
		row{"an error in the new half", prior, with(config, "name", "old", "fixed", "x"), "failed\nError: name: not for new ones", nil},
		row{"a protected destroy", with(prior, "public", true), nil, "failed\nError: Cannot destroy test: it is protected: No.", nil},
		row{"a protected replacement", with(prior, "public", true), with(config, "fixed", "x"), "failed\nError: Cannot replace test: it is protected: No.", nil},
	)
}

func TestWhenAPreviewIsCalled(t *testing.T) {
	when, prior := customdiff.When, V{"tier": "basic", "name": "a"}
	cases := []plantest.Case{
		{Config: prior},
		{Prior: prior, Config: with(prior, "size", 1)},
		{Prior: prior, Config: with(prior, "name", unknown)},
		{Prior: prior, Config: with(prior, "fixed", "x")},
		{Prior: prior, Config: prior, Replace: true},
		{Prior: prior, Config: with(prior, "size", 1), Replace: true},
		{Prior: prior},
	}
	for _, c := range []struct {
		why  string
		rule func(customdiff.PreviewFunc) rule
		// want has the first letters of the calls, for each case.
		want string
	}{
		{"always", when().Preview, "C|U|U|DC|DC|U DC|D"},
		{"never", when(customdiff.Or()).Preview, "||||||"},
		{"destroying", when(customdiff.Destroying()).Preview, "|||DC|||D"},
		{"on a prior value, which the second call lacks", when(customdiff.Prior("name").Is("a")).Preview, "|U|U|DC|DC|U DC|D"},
		{"creating, which only the second call is", when(customdiff.Creating()).Preview, "C|||DC|DC|DC|"},
		{"unknown", when(customdiff.Planned("name").Is("b")).Preview, "||U||||"},
		{"inside Then", func(f customdiff.PreviewFunc) rule { return when(customdiff.Destroying()).Then(when().Preview(f)) }, "|||DC|||D"},
	} {
		var got []string
		for _, planCase := range cases {
			var called []string
			r := resource(wide(), c.rule(func(_ context.Context, calls customdiff.Calls, _ any) diag.Diagnostics {
				letters := ""
				for i, d := range []*schema.ResourceData{calls.Delete, calls.Create, calls.Update} {
					if d != nil {
						letters += "DCU"[i : i+1]
					}
				}
				called = append(called, letters)
				return nil
			}))
			if result, err := plantest.Plan(r, planCase); err != nil || result.Action == plantest.Failed {
				t.Fatal(result, err)
			}
			got = append(got, strings.Join(called, " "))
		}
		if got := strings.Join(got, "|"); got != c.want {
			t.Errorf("%s: got %s, want %s", c.why, got, c.want)
		}
	}
}

func TestAPreviewCanFailThePlan(t *testing.T) {
	refuse := func(context.Context, customdiff.Calls, any) diag.Diagnostics {
		return diag.Diagnostics{{Severity: diag.Error, Summary: "No", Detail: "Never.", AttributePath: cty.GetAttrPath("name")}}
	}
	r, prior := resource(wide(), customdiff.When().Preview(refuse), customdiff.When().Preview(sayCalls())), V{"tier": "basic"}
	for _, c := range []plantest.Case{
		{Config: V{}}, {Prior: prior}, {Prior: prior, Config: V{"size": 1}}, {Prior: prior, Config: V{"fixed": "x"}}, {Prior: prior, Config: V{}, Replace: true},
	} {
		got, err := plantest.Plan(r, c)
		want := plantest.Result{Action: plantest.Failed, Errors: []plantest.Diagnostic{{Path: "name", Summary: "No", Detail: "Never."}}}
		if diff := gocmp.Diff(want, got); diff != "" || err != nil {
			t.Errorf("%+v: %v\n%s", c, err, diff)
		}
	}
}

// A plan with unknown values must be previewed as one whose configuration has the placeholders written out.
func TestPlaceholders(t *testing.T) {
	const someText, someNumber = customdiff.UnknownText, customdiff.UnknownNumber
	upper := func() *schema.Schema {
		return &schema.Schema{Type: schema.TypeString, Optional: true, StateFunc: func(x any) string { return strings.ToUpper(x.(string)) }}
	}
	f := wide()
	f["hashed"], f["pools"], f["labels"] = upper(), serverSet(texts(schema.TypeSet)), serverSet(texts(schema.TypeMap))
	f["rule"] = blocks(schema.TypeSet, fields{"name": text(), "zone": serverSet(text()), "on": flag()})
	config := V{
		"name": "a", "size": 1, "ratio": 0.5, "public": true, "region": "eu", "retries": 3, "tags": V{"k": "v"}, "zones": L{"z"}, "members": L{"m"},
		"hashed": "H", "pools": L{"p"}, "labels": V{"k": "v"}, "disk": L{V{"name": "d", "kind": "ssd"}}, "volume": L{V{"name": "v", "kind": "ssd"}},
	}
	disk := V{"name": someText, "size": someNumber, "zone": someText, "kind": someText, "labels": V{someText: someText}}
	see := func(prior, config V) (seen V, keys []string) {
		r := resource(f, customdiff.When().Preview(func(_ context.Context, calls customdiff.Calls, _ any) diag.Diagnostics {
			d := calls.Update
			if d == nil {
				d = calls.Create
			}
			seen, keys = V{"config": d.GetRawConfig().GoString()}, calls.Unknown
			for key := range f {
				seen[key], seen[key+" changes"] = plainValue(d.Get(key)), d.HasChange(key)
			}
			return nil
		}))
		if got, err := plantest.Plan(r, plantest.Case{Prior: prior, Config: config}); err != nil || seen == nil {
			t.Fatal(config, got, err)
		}
		return seen, keys
	}
	for _, c := range []struct {
		key              string
		unknown, written any
	}{
		{"name", unknown, someText}, {"region", unknown, someText}, {"hashed", unknown, someText}, {"tier", unknown, someText},
		{"size", unknown, someNumber}, {"retries", unknown, someNumber}, {"ratio", unknown, someNumber},
		{"zones", unknown, L{someText}}, {"zones", L{"y", unknown}, L{"y", someText}},
		{"members", unknown, L{someText}}, {"members", L{"m", unknown}, L{"m", someText}}, {"pools", unknown, L{someText}},
		{"tags", unknown, V{someText: someText}}, {"tags", V{"k": "v", "l": unknown}, V{"k": "v", "l": someText}},
		{"labels", unknown, V{someText: someText}}, {"labels", V{"k": unknown}, V{"k": someText}},
		{"disk", unknown, L{disk}}, {"volume", unknown, L{disk}},
		{"disk", L{V{"name": "d", "size": unknown}, V{"labels": V{"k": unknown}}}, L{V{"name": "d", "size": someNumber}, V{"labels": V{"k": someText}}}},
		{"volume", L{V{"name": "v"}, V{"name": "w", "size": unknown}}, L{V{"name": "v"}, V{"name": "w", "size": someNumber}}},
		{"rule", L{V{"name": "a", "on": unknown}, V{"name": "b", "zone": unknown}}, L{V{"name": "a", "on": true}, V{"name": "b", "zone": someText}}},
	} {
		for _, prior := range []V{nil, with(config, "tier", "basic", "engine", "removed")} {
			got, keys := see(prior, with(config, c.key, c.unknown))
			want, _ := see(prior, with(config, c.key, c.written))
			if diff := gocmp.Diff(want, got); diff != "" || fmt.Sprint(keys) != "["+c.key+"]" {
				t.Errorf("%s = %v, creating %t: unknown keys %v (-written +unknown)\n%s", c.key, c.unknown, prior == nil, keys, diff)
			}
		}
	}

	base := V{"tier": "basic"}
	check(t, resource(wide(), customdiff.When(customdiff.Changed()).Computed("status"), customdiff.When().Preview(sayCalls("public", "status"))),
		row{"a bool on create", nil, V{"public": unknown}, "create\nWarning: " + `create "" public=true status=, unknown [public]`, nil},
		row{"a bool that was true", with(base, "public", true), V{"public": unknown}, "update\nWarning: " + `update "test" public=false status=, unknown [public]`, nil},
		row{"sorted keys", with(base, "public", false), V{"size": unknown, "public": unknown, "name": unknown}, "update\nWarning: " + `update "test" public=true status=, unknown [name public size]`, nil},
	)
}

func previewedFamily(t *testing.T) *plantest.Planner {
	preview := func(keys ...string) rule { return customdiff.When().Preview(sayCalls(keys...)) }
	return plantest.New(&schema.Provider{ResourcesMap: map[string]*schema.Resource{
		"site": neverApplied(t, resource(fields{"name": text(), "fixed": forceNew(text())}, customdiff.Parent("site", "name"), preview())),
		"user": neverApplied(t, resource(fields{"name": text(), "fixed": forceNew(text())}, customdiff.Parent("user", "name"))),
		"folder": neverApplied(t, resource(fields{"site": text(), "owner": text()}, preview("site", "owner"),
			customdiff.ChildOf("site", "site").DeletedWithParent().Replace(), customdiff.ChildOf("user", "owner").Movable().Restore())),
	}})
}

func TestPreviewOfRelationships(t *testing.T) {
	folder := plantest.Case{Prior: V{"site": "a", "owner": "u"}, Config: V{"site": "a", "owner": "u"}}
	last := func(r plantest.Result) string { return r.Warnings[len(r.Warnings)-1].Summary }

	planner := previewedFamily(t)
	planIn(t, planner, "user", plantest.Case{Prior: V{"name": "u"}, Config: V{"name": "u", "fixed": "x"}})
	if got := planIn(t, planner, "folder", folder); last(got) != `update "test" site=a owner=u, restoring` || got.Planned["owner"] != unknown {
		t.Errorf("restored: %s", got)
	}
	site := planIn(t, planner, "site", plantest.Case{Prior: V{"name": "a"}, Config: V{"name": "b", "fixed": "x"}})
	if last(site) != `delete "test", create "", successor [b]` || len(site.Dropped) > 0 {
		t.Errorf("the parent: %s, and dropped %v", site, site.Dropped)
	}
	if got := planIn(t, planner, "folder", folder); last(got) != `delete "test" site=a owner=u, create "" site=a owner=u, successor [], left to parent` || len(got.Warnings) != 2 {
		t.Errorf("replaced with the parent: %s", got)
	}
}

func TestWarningsThatTerraformDropsAreLoggedAndPassedOn(t *testing.T) {
	const warning = `delete "site", create "", successor [a]`
	var log bytes.Buffer
	planner := previewedFamily(t)
	site, err := planner.Plan(tflogtest.RootLogger(context.Background(), &log), "site", plantest.Case{Prior: V{"id": "site", "name": "a"}, Config: V{"name": "a"}, Replace: true})
	if err != nil || len(site.Warnings) > 0 || fmt.Sprint(site.Dropped) != "["+warning+"]" {
		t.Errorf("the parent: %s, and dropped %v, %v", site, site.Dropped, err)
	}
	if lines, err := tflogtest.MultilineJSONDecode(&log); err != nil || len(lines) != 1 || lines[0]["@level"] != "warn" || lines[0]["@message"] != warning {
		t.Errorf("the log has %v, %v", lines, err)
	}
	for i, step := range []struct {
		site string
		want bool
	}{{"other", false}, {"a", true}, {"a", false}} {
		got := planIn(t, planner, "folder", plantest.Case{Prior: V{"site": step.site}, Config: V{"site": step.site}})
		if strings.Contains(got.String(), warning) != step.want {
			t.Errorf("dependant %d: %s", i, got)
		}
	}
}

func TestAPreviewSeesTheClaimsAndAddsNone(t *testing.T) {
	r := service(customdiff.When().ForceNew("port"), customdiff.When().Preview(func(ctx context.Context, _ customdiff.Calls, _ any) diag.Diagnostics {
		return diag.Diagnostics{{Severity: diag.Warning, Summary: fmt.Sprint(customdiff.Claimed[port](ctx, "h"))}}
	}))
	web := V{"name": "web", "host": "h", "port": 80}
	check(t, r, row{"a replacement", web, with(web, "port", 81), "replace (port)\nWarning: [{h web 81}]", nil})
}

func TestWhatADestroyPaysForAPreview(t *testing.T) {
	diffs, conditions := 0, 0
	f := fields{"name": {Type: schema.TypeString, Optional: true, DefaultFunc: func() (any, error) { diffs++; return nil, nil }}}
	counted := customdiff.Holds("counted", func(context.Context, *customdiff.Values, any) (bool, error) { conditions++; return false, nil })
	destroy := func(rules ...rule) (planDiffs, applyDiffs int) {
		r, null := resource(f, rules...), &tfprotov5.DynamicValue{MsgPack: []byte{0xc0}}
		server, prior := customdiff.NewServer(&schema.Provider{ResourcesMap: map[string]*schema.Resource{"r": r}}), encoded(t, r, V{}, V{}).PriorState
		plan := func() {
			if resp, err := server.PlanResourceChange(context.Background(), &tfprotov5.PlanResourceChangeRequest{TypeName: "r", PriorState: prior, ProposedNewState: null}); err != nil || len(resp.Diagnostics) > 0 {
				t.Fatal(resp.Diagnostics, err)
			}
		}
		diffs = 0
		plan()
		planDiffs, diffs = diffs, 0
		if _, err := server.ApplyResourceChange(context.Background(), &tfprotov5.ApplyResourceChangeRequest{TypeName: "r", PriorState: prior, PlannedState: null, Config: null}); err != nil {
			t.Fatal(err)
		}
		plan() // Terraform does this during the apply, under create_before_destroy.
		return planDiffs, diffs
	}
	guard, preview := customdiff.When(customdiff.Or()).PreventDestroy("No."), customdiff.When(counted).Preview(sayCalls())
	guardPlan, _ := destroy(guard)
	if bothPlan, _ := destroy(guard, preview, customdiff.When(counted).ForceNew()); bothPlan != guardPlan || guardPlan == 0 || conditions != 1 {
		t.Errorf("the plan reads the default %d times, and %d without the preview; %d conditions ran", bothPlan, guardPlan, conditions)
	}
	_, bareApply := destroy()
	if _, previewApply := destroy(preview); previewApply != bareApply {
		t.Errorf("the apply reads the default %d times, and %d without the preview", previewApply, bareApply)
	}
}
