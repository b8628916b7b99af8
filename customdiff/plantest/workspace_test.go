package plantest_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	sdk "github.com/hashicorp/terraform-plugin-sdk/v2/helper/customdiff"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/plantest"
)

// cloud is a fake API. Its objects have a status, and it refuses the call that is named in refuses.
type cloud struct {
	status  map[string]string
	calls   []string
	refuses string
}

func (c *cloud) take() string {
	calls := strings.Join(c.calls, ", ")
	c.calls = nil
	return calls
}

func machine(rules ...schema.CustomizeDiffFunc) *schema.Resource {
	call := func(verb string) func(context.Context, *schema.ResourceData, any) diag.Diagnostics {
		return func(_ context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			c := meta.(*cloud)
			if verb == "create" {
				d.SetId(fmt.Sprint(d.Get("name"), len(c.status)))
				c.status[d.Id()] = "up"
			}
			if verb != "read" {
				c.calls = append(c.calls, verb+" "+d.Id())
			} else if c.status[d.Id()] == "" {
				d.SetId("")
			}
			if verb == c.refuses {
				return diag.Errorf("refused")
			}
			return diag.FromErr(d.Set("status", c.status[d.Id()]))
		}
	}
	return &schema.Resource{
		Schema: map[string]*schema.Schema{
			"name": {Type: schema.TypeString, Required: true}, "peer": {Type: schema.TypeString, Optional: true},
			"size": {Type: schema.TypeInt, Optional: true}, "status": {Type: schema.TypeString, Computed: true},
		},
		CustomizeDiff: customdiff.All(rules...), CreateContext: call("create"), ReadContext: call("read"), UpdateContext: call("update"), DeleteContext: call("delete"),
	}
}

func start(rules ...schema.CustomizeDiffFunc) (*plantest.Workspace, *cloud) {
	provider, fake := &schema.Provider{ResourcesMap: map[string]*schema.Resource{"machine": machine(rules...)}}, &cloud{status: map[string]string{}}
	provider.SetMeta(fake)
	return plantest.NewWorkspace(provider), fake
}

func pair(createBeforeDestroy bool) plantest.Configuration {
	return plantest.Configuration{
		"machine.web": {Values: plantest.Values{"name": "web", "peer": plantest.Ref("machine.db", "id")}},
		"machine.db":  {Values: plantest.Values{"name": "db"}, CreateBeforeDestroy: createBeforeDestroy},
	}
}

func ExampleWorkspace() {
	ctx := context.Background()
	w, fake := start(customdiff.When(customdiff.Prior("status").Is("gone")).Recreate("status"))
	config := plantest.Configuration{"machine.web": {Values: plantest.Values{"name": "web"}}}
	fmt.Println(w.Converge(ctx, config))
	fake.status["web0"] = "gone"
	fmt.Println(w.Converge(ctx, config))
	// Output:
	// machine.web create <nil>
	// machine.web replace <nil>
}

func TestStepsComeInTerraformsOrder(t *testing.T) {
	for createBeforeDestroy, want := range map[bool]string{false: "delete db0, create db2, update web1", true: "create db2, update web1, delete db0"} {
		ctx := context.Background()
		w, fake := start()
		if _, err := w.Converge(ctx, pair(createBeforeDestroy)); err != nil || fake.take() != "create db0, create web1" {
			t.Fatal(err)
		}
		changes, err := w.Converge(ctx, pair(createBeforeDestroy), "machine.db")
		if got := fake.take(); err != nil || got != want || changes["machine.web"].Planned["peer"] != plantest.Unknown || w.State("machine.web")["peer"] != "db2" {
			t.Errorf("got %s, %v, and the plan %v", got, err, changes)
		}
		if err := w.Destroy(ctx); err != nil || fake.take() != "delete web1, delete db2" || w.State("machine.db") != nil {
			t.Errorf("the destroy: %v", err)
		}
	}
}

func TestFailuresLeaveWhatTerraformWould(t *testing.T) {
	ctx := context.Background()
	w, fake := start()
	expect := func(why, refuses, wantPlan, wantCalls string, replace ...string) {
		t.Helper()
		fake.refuses = refuses
		changes, err := w.Apply(ctx, pair(true), replace...)
		if calls := fake.take(); (err != nil) != (refuses != "") || changes.String() != wantPlan || calls != wantCalls {
			t.Errorf("%s: planned %q, called %q, %v", why, changes, calls, err)
		}
	}
	expect("a failed create stops its dependants", "create", "machine.db create, machine.web create", "create db0")
	expect("and is tainted", "", "machine.db replace, machine.web create", "create db1, create web2, delete db0")
	expect("a failed delete", "delete", "machine.db replace, machine.web update", "create db3, update web2, delete db1", "machine.db")
	expect("leaves a deposed object", "", "machine.db (deposed) delete", "delete db1")
	delete(fake.status, "web2")
	if err := w.Refresh(ctx); err != nil || w.State("machine.web") != nil {
		t.Errorf("a refresh keeps an object that is gone: %v", err)
	}
}

func TestWrongPlansAreErrors(t *testing.T) {
	sized := func(size any) plantest.Configuration {
		return plantest.Configuration{
			"machine.db":  {Values: plantest.Values{"name": "db", "size": 2}},
			"machine.web": {Values: plantest.Values{"name": "web", "peer": size}},
		}
	}
	always := func(context.Context, *schema.ResourceDiff, any) bool { return true }
	for want, c := range map[string]struct {
		rule   schema.CustomizeDiffFunc
		config plantest.Configuration
	}{
		"inconsistent final plan: the update becomes a replacement": {
			sdk.ForceNewIfChange("peer", func(_ context.Context, _, planned, _ any) bool { return planned != "" }), sized(plantest.Ref("machine.db", "id")),
		},
		"the next plan has machine.db update":      {sdk.ComputedIf("status", always), sized(nil)},
		`machine.db has no "title"`:                {sdk.All(), sized(plantest.Ref("machine.db", "title"))},
		"machine.x, which is not in the config":    {sdk.All(), sized(plantest.Ref("machine.x", "id"))},
		`machine.db has no "name.first"`:           {sdk.All(), sized(plantest.Ref("machine.db", "name.first"))},
		"cannot take Unknown":                      {sdk.All(), sized(plantest.Unknown)},
		"in a cycle":                               {sdk.All(), sized(plantest.Ref("machine.web", "id"))},
		`IgnoreChanges: the schema has no "title"`: {sdk.All(), plantest.Configuration{"machine.db": {IgnoreChanges: []string{"title"}}}},
	} {
		w, _ := start(c.rule)
		if _, err := w.Apply(context.Background(), sized(nil)); err != nil {
			t.Fatal(err)
		}
		if _, err := w.Converge(context.Background(), c.config, "machine.db"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
