package customdiff_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-log/tflogtest"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	sdk "github.com/hashicorp/terraform-plugin-sdk/v2/helper/customdiff"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/plantest"
)

func TestEachErrorKeepsItsPath(t *testing.T) {
	fail := func(err error) rule { return func(context.Context, *schema.ResourceDiff, any) error { return err } }
	r := resource(wide())
	r.CustomizeDiff = sdk.All(
		customdiff.All(customdiff.When().Require("name", "size")),
		fail(fmt.Errorf("quota: %w", errors.Join(customdiff.ErrorAt("disk.0.size", errors.New("too big")), errors.New("unreachable")))),
		fail(fmt.Errorf("%w and %w", errors.New("one"), errors.New("two"))),
		fail(customdiff.ErrorAt("name", nil)),
		func(ctx context.Context, _ *schema.ResourceDiff, _ any) error {
			return customdiff.AddWarning(ctx, "tier", "Slow", "Very.")
		},
	)
	got, err := plantest.Plan(r, plantest.Case{Config: V{}})
	want := plantest.Result{
		Action: plantest.Failed,
		Errors: []plantest.Diagnostic{
			{Path: "name", Summary: "name: must be set"}, {Path: "size", Summary: "size: must be set"},
			{Path: "disk.0.size", Summary: "quota: too big"}, {Summary: "quota: unreachable"}, {Summary: "one and two"},
		},
		Warnings: []plantest.Diagnostic{{Path: "tier", Summary: "Slow", Detail: "Very."}},
	}
	if diff := gocmp.Diff(want, got); diff != "" || err != nil {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestLogSaysWhyAPlanIsNotEmpty(t *testing.T) {
	t.Setenv("TF_LOG", "debug")
	var output bytes.Buffer
	ctx := tflogtest.RootLogger(context.Background(), &output)
	planner := plantest.New(&schema.Provider{ResourcesMap: map[string]*schema.Resource{
		"r": resource(wide(), customdiff.When(customdiff.Changed("name")).Computed("status")),
	}})
	prior := V{"tier": "basic", "name": "secret1", "status": "secret2", "zones": L{"secret3"}}
	for _, config := range []V{with(prior, "status", nil), {"name": "secret4", "zones": L{"secret5"}, "tags": V{"secret6": "secret7"}}} {
		if _, err := planner.Plan(ctx, "r", plantest.Case{Prior: prior, Config: config}); err != nil {
			t.Fatal(err)
		}
	}
	if strings.Contains(output.String(), "secret") {
		t.Errorf("the log has a value:\n%s", &output)
	}
	got, err := tflogtest.MultilineJSONDecode(&output)
	const fired = `When(name changes).Computed("status")`
	want := []V{
		{"@level": "debug", "@module": "provider", "@message": "Plan rule fired", "id": "test", "rule": fired},
		{
			"@level": "debug", "@module": "provider", "@message": "Plan is not empty", "id": "test", "replace": false,
			"paths": L{"name", "status (known after apply)", "tags", "zones.0"}, "rules": L{fired},
		},
	}
	if diff := gocmp.Diff(want, got); diff != "" || err != nil {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestServingAProviderTwice(t *testing.T) {
	provider := &schema.Provider{ResourcesMap: map[string]*schema.Resource{
		"r": resource(fields{"name": text()}, customdiff.When().PreventDestroy("No."), customdiff.When(customdiff.Not(customdiff.Replacing())).Reject("", "once")),
	}}
	plantest.New(provider)
	planner := plantest.New(provider)
	expect(t, row{why: "a plan", want: "failed\nError: once"}, planIn(t, planner, "r", plantest.Case{Config: V{}}))
	expect(t, row{why: "a destroy", want: "failed\nError: Cannot destroy test: it is protected: No."}, planIn(t, planner, "r", plantest.Case{Prior: V{}}))
}

func TestDestroyPlansAreAskedForOnlyIfNeeded(t *testing.T) {
	for _, c := range []struct {
		rule rule
		want bool
	}{
		{customdiff.When().ForceNew(), false},
		{customdiff.When().PreventDestroy("No."), true},
		{customdiff.When().Then(customdiff.When().Preview(sayCalls())), true},
	} {
		server, want := customdiff.NewServer(&schema.Provider{ResourcesMap: map[string]*schema.Resource{"r": resource(wide(), c.rule)}}), c.want
		if resp, err := server.GetMetadata(context.Background(), &tfprotov5.GetMetadataRequest{}); err != nil || resp.ServerCapabilities.PlanDestroy != want {
			t.Errorf("PlanDestroy is not %t: %v", want, err)
		}
	}
}

func TestAProtectedDeleteIsRefusedAtApplyToo(t *testing.T) {
	r := resource(fields{"protected": flag()}, customdiff.When(customdiff.Prior("protected").Is(true)).PreventDestroy("No."))
	deleted := false
	r.DeleteContext = func(context.Context, *schema.ResourceData, any) diag.Diagnostics { deleted = true; return nil }
	server, null := customdiff.NewServer(&schema.Provider{ResourcesMap: map[string]*schema.Resource{"r": r}}), &tfprotov5.DynamicValue{MsgPack: []byte{0xc0}}
	for _, protected := range []bool{true, false} {
		resp, err := server.ApplyResourceChange(context.Background(), &tfprotov5.ApplyResourceChangeRequest{
			TypeName: "r", PriorState: encoded(t, r, V{"protected": protected}, V{}).PriorState, PlannedState: null, Config: null,
		})
		if err != nil || deleted == protected || (len(resp.Diagnostics) > 0) != protected {
			t.Errorf("protected %t: deleted %t, %v, %v", protected, deleted, resp.Diagnostics, err)
		}
	}
}

func TestConfiguringForgetsReplacements(t *testing.T) {
	parent, child := resource(fields{"name": text()}, customdiff.Parent("p", "name")), resource(fields{"name": text()}, customdiff.ChildOf("p", "name").Replace())
	server := customdiff.NewServer(&schema.Provider{ResourcesMap: map[string]*schema.Resource{"parent": parent, "child": child}})
	plan := func(typeName string, earlier *tfprotov5.PlanResourceChangeResponse) *tfprotov5.PlanResourceChangeResponse {
		req := encoded(t, parent, V{"name": "a"}, V{"name": "a"})
		if req.TypeName = typeName; earlier != nil {
			req.PriorState, req.PriorPrivate = &tfprotov5.DynamicValue{MsgPack: []byte{0xc0}}, earlier.PlannedPrivate
		}
		resp, err := server.PlanResourceChange(context.Background(), req)
		if err != nil {
			t.Error(err)
		}
		return resp
	}
	var plans sync.WaitGroup
	for range 4 {
		plans.Add(1)
		go func() {
			defer plans.Done()
			plan("parent", plan("parent", nil))
			if len(plan("child", nil).RequiresReplace) == 0 {
				t.Error("the child is not replaced")
			}
		}()
	}
	plans.Wait()
	if _, err := server.ConfigureProvider(context.Background(), &tfprotov5.ConfigureProviderRequest{Config: &tfprotov5.DynamicValue{MsgPack: []byte{0x80}}}); err != nil {
		t.Fatal(err)
	}
	if len(plan("child", nil).RequiresReplace) > 0 {
		t.Error("the child is still replaced")
	}
}
