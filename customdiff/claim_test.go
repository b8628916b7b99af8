package customdiff_test

import (
	"context"
	"fmt"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/plantest"
)

// port is the claim of a service to a port of a host.
type port struct {
	host, service string
	number        int
}

func (p port) Scope() string { return p.host }

func (p port) Conflict(earlier port) string {
	if p.number != earlier.number || p.service == earlier.service {
		return ""
	}
	return earlier.service + " has that port"
}

// wholeHost is another type of claim in the same scopes.
type wholeHost string

func (h wholeHost) Scope() string           { return string(h) }
func (wholeHost) Conflict(wholeHost) string { return "" }

func service(rules ...rule) *schema.Resource {
	ports := customdiff.From(func(_ context.Context, v *customdiff.Values, _ any) ([]port, error) {
		get := func(key string) string { return customdiff.Get[string](v, customdiff.Planned(key)) }
		return []port{{get("host"), get("name"), customdiff.Get[int](v, customdiff.Planned("port"))}}, nil
	})
	return resource(fields{"name": text(), "host": text(), "port": number()}, append(rules, customdiff.Claim("port", ports))...)
}

func services(rules ...rule) *plantest.Planner {
	return plantest.New(&schema.Provider{ResourcesMap: map[string]*schema.Resource{"service": service(rules...)}})
}

func TestClaimsConflict(t *testing.T) {
	web, mail := V{"name": "web", "host": "h", "port": 80}, V{"name": "mail", "host": "h", "port": 80}
	const conflict = "failed\nError: port: web has that port"
	for _, c := range []struct {
		why    string
		first  plantest.Case
		second V
		want   string
	}{
		{"after a create", plantest.Case{Config: web}, mail, conflict},
		{"after no change", plantest.Case{Prior: web, Config: web}, mail, conflict},
		{"after an update", plantest.Case{Prior: with(web, "port", 81), Config: web}, mail, conflict},
		{"after a replacement", plantest.Case{Prior: web, Config: web, Replace: true}, mail, conflict},
		{"after a destroy", plantest.Case{Prior: web}, mail, "create"},
		{"another port", plantest.Case{Config: web}, with(mail, "port", 25), "create"},
		{"another scope", plantest.Case{Config: web}, with(mail, "host", "i"), "create"},
		{"an unknown claim waits", plantest.Case{Config: with(web, "name", unknown)}, mail, "create"},
	} {
		planner := services()
		if got := planIn(t, planner, "service", c.first); got.Action == plantest.Failed {
			t.Fatalf("%s: %s", c.why, got)
		}
		got := planIn(t, planner, "service", plantest.Case{Config: c.second})
		if expect(t, row{why: c.why, want: c.want}, got); len(got.Errors) > 0 && got.Errors[0].Path != "port" {
			t.Errorf("%s: the error is on the line of %q", c.why, got.Errors[0].Path)
		}
	}
}

func TestClaimWaitsUnderAnUnknownThen(t *testing.T) {
	r := service()
	r.Schema["public"] = flag()
	r.CustomizeDiff = customdiff.When(customdiff.Planned("public").Is(true)).Then(r.CustomizeDiff)
	planner := plantest.New(&schema.Provider{ResourcesMap: map[string]*schema.Resource{"service": r}})
	for _, step := range []row{
		{why: "not recorded", config: V{"name": "a", "public": unknown}, want: "create"},
		{why: "recorded", config: V{"name": "b", "public": true}, want: "create"},
		{why: "not checked", config: V{"name": "c", "public": unknown}, want: "create"},
		{why: "checked", config: V{"name": "d", "public": true}, want: "failed\nError: port: b has that port"},
	} {
		expect(t, step, planIn(t, planner, "service", plantest.Case{Config: step.config}))
	}
}

func TestClaimedInACallback(t *testing.T) {
	planner := services(customdiff.When().WarnWith("Claimed", customdiff.From(func(ctx context.Context, _ *customdiff.Values, _ any) (string, error) {
		clear(customdiff.Claimed[port](ctx, "h")) // This must not reach the ledger.
		return fmt.Sprint(customdiff.Claimed[port](ctx, "h"), customdiff.Claimed[wholeHost](ctx, "h")), nil
	})))
	for _, step := range []row{
		{why: "first", config: V{"name": "web", "host": "h", "port": 80}, want: "create\nWarning: Claimed: [] []"},
		{why: "second", config: V{"name": "dns", "host": "i", "port": 53}, want: "create\nWarning: Claimed: [{h web 80}] []"},
		{why: "another scope is left out", config: V{}, want: "create\nWarning: Claimed: [{h web 80}] []"},
	} {
		expect(t, step, planIn(t, planner, "service", plantest.Case{Config: step.config}))
	}
	if got := customdiff.Claimed[port](context.Background(), "h"); got != nil {
		t.Errorf("outside the server: %v", got)
	}
}

func TestOneOfConcurrentClaimsWins(t *testing.T) {
	planner := services()
	var plans sync.WaitGroup
	var passed atomic.Int32
	for i := range 16 {
		plans.Add(1)
		go func() {
			defer plans.Done()
			got, err := planner.Plan(context.Background(), "service", plantest.Case{Config: V{"name": strconv.Itoa(i), "port": 80}})
			if err == nil && got.Action == plantest.Create {
				passed.Add(1)
			}
		}()
	}
	if plans.Wait(); passed.Load() != 1 {
		t.Errorf("%d plans passed, want 1", passed.Load())
	}
}

func TestADestroyCanClaimFromItsPreview(t *testing.T) {
	claimOnDestroy := customdiff.When(customdiff.Destroying()).Preview(func(ctx context.Context, calls customdiff.Calls, _ any) diag.Diagnostics {
		if conflict := customdiff.AddClaim(ctx, port{"h", calls.Delete.Get("name").(string), 80}); conflict != "" {
			return diag.Errorf("%s", conflict)
		}
		return nil
	})
	web, mail := V{"name": "web", "host": "h", "port": 80}, V{"name": "mail", "host": "h", "port": 80}
	planner := services(claimOnDestroy)
	expect(t, row{why: "the destroy", want: "delete"}, planIn(t, planner, "service", plantest.Case{Prior: web}))
	expect(t, row{why: "a later create", want: "failed\nError: port: web has that port"}, planIn(t, planner, "service", plantest.Case{Config: mail}))
	expect(t, row{why: "a later destroy", want: "failed\nError: web has that port"}, planIn(t, planner, "service", plantest.Case{Prior: mail}))
}
