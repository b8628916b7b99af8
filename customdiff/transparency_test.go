package customdiff_test

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/hashicorp/go-cty/cty"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	sdk "github.com/hashicorp/terraform-plugin-sdk/v2/helper/customdiff"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/plantest"
)

func providerWithoutRules(defers bool) *schema.Provider {
	r := resource(fields{"name": text(), "fixed": forceNew(text())})
	refuse := sdk.ValidateValue("name", func(_ context.Context, name, _ any) error {
		return map[any]error{"bad": cty.GetAttrPath("name").NewErrorf("a bad name")}[name]
	})
	r.CustomizeDiff, r.CreateContext = sdk.All(refuse, refuse), createAs("x")
	r.Importer = &schema.ResourceImporter{StateContext: schema.ImportStatePassthroughContext}
	r.UpdateContext = func(_ context.Context, _ *schema.ResourceData, meta any) diag.Diagnostics {
		return diag.Errorf("meta is %v", meta)
	}
	p := &schema.Provider{
		ResourcesMap:   map[string]*schema.Resource{"r": r},
		DataSourcesMap: map[string]*schema.Resource{"r": {Schema: fields{"name": text(), "fixed": text()}, ReadContext: schema.ReadContextFunc(createAs("x"))}},
	}
	p.ConfigureProvider = func(_ context.Context, _ schema.ConfigureProviderRequest, resp *schema.ConfigureProviderResponse) {
		if resp.Meta = "for Terraform " + p.TerraformVersion; defers {
			resp.Deferred = &schema.Deferred{Reason: schema.DeferredReasonProviderConfigUnknown}
		}
	}
	return p
}

// call fills whichever of the values a method's request has a field for. A panic is an answer too.
func call(server tfprotov5.ProviderServer, method string, values V) (answer []any) {
	defer func() {
		if failure := recover(); failure != nil {
			answer = []any{fmt.Sprint(failure)}
		}
	}()
	f := reflect.ValueOf(server).MethodByName(method)
	req := reflect.New(f.Type().In(1).Elem())
	for name, value := range values {
		if field := req.Elem().FieldByName(name); field.IsValid() && field.Type() == reflect.TypeOf(value) {
			field.Set(reflect.ValueOf(value))
		}
	}
	results := f.Call([]reflect.Value{reflect.ValueOf(context.Background()), req})
	if plan, ok := results[0].Interface().(*tfprotov5.PlanResourceChangeResponse); ok { // The SDK's order is random.
		slices.SortFunc(plan.RequiresReplace, func(a, b *tftypes.AttributePath) int { return strings.Compare(a.String(), b.String()) })
	}
	if resp := results[0]; !resp.IsNil() && resp.Elem().NumField() == 1 && resp.Elem().Field(0).Kind() == reflect.Func { // A stream.
		for event := range resp.Elem().Field(0).Seq() {
			answer = append(answer, event.Interface())
		}
		return answer
	}
	return []any{results[0].Interface(), fmt.Sprint(results[1].Interface())}
}

func TestWithoutRulesEveryCallIsTheSDKs(t *testing.T) {
	null, served := &tfprotov5.DynamicValue{MsgPack: []byte{0xc0}}, reflect.TypeFor[*schema.GRPCProviderServer]()
	for _, defers := range []bool{false, true} {
		theirs, ours := providerWithoutRules(defers).GRPCProvider(), customdiff.NewServer(providerWithoutRules(defers))
		compare := func(method, why string, values V) []any {
			want := call(theirs, method, values)
			if diff := gocmp.Diff(want, call(ours, method, values)); diff != "" {
				t.Errorf("%s of %s, deferring %t (-SDK +NewServer):\n%s", method, why, defers, diff)
			}
			return want
		}
		compare("ConfigureProvider", "the provider", V{
			"TerraformVersion": "1.9.0", "Config": &tfprotov5.DynamicValue{MsgPack: []byte{0x80}},
			"ClientCapabilities": &tfprotov5.ConfigureProviderClientCapabilities{DeferralAllowed: true},
		})
		for why, config := range map[string]V{
			"no change": {"name": "a"}, "an update": {"name": "b"}, "a replacement": {"fixed": "b"}, "errors": {"name": "bad"},
			"a create": {"name": "a"}, "a destroy": {}, "another type": {},
		} {
			plan := encoded(t, providerWithoutRules(false).ResourcesMap["r"], V{"name": "a"}, config)
			switch why {
			case "a create":
				plan.PriorState, plan.ProposedNewState = null, plan.Config
			case "a destroy":
				plan.ProposedNewState, plan.Config = null, null
			case "another type":
				plan.TypeName = "other"
			}
			private := []byte(`{"note":"mine"}`)
			values := V{
				"TypeName": plan.TypeName, "ID": "x", "Config": plan.Config, "PriorState": plan.PriorState, "CurrentState": plan.PriorState,
				"ProposedNewState": plan.ProposedNewState, "PlannedState": plan.ProposedNewState, "PriorPrivate": private, "PlannedPrivate": private,
				"Private": private, "RawState": &tfprotov5.RawState{JSON: []byte(`{"id":"x"}`)},
			}
			for i := range served.NumMethod() {
				if method := served.Method(i); method.Type.NumIn() == 3 && method.Name != "ConfigureProvider" {
					compare(method.Name, why, values)
				}
			}
			if answer, _ := compare("PlanResourceChange", why, values)[0].(*tfprotov5.PlanResourceChangeResponse); why == "a destroy" && (answer.Deferred != nil) != defers {
				t.Errorf("the SDK's destroy has Deferred %v", answer.Deferred)
			}
		}
	}
}

func TestOneProviderServesParallelTests(t *testing.T) {
	r := resource(fields{"size": number()}, customdiff.When(customdiff.Decreased("size")).ForceNew("size"))
	provider := &schema.Provider{ResourcesMap: map[string]*schema.Resource{"r": r}}
	var tests sync.WaitGroup
	for range 8 {
		tests.Add(1)
		go func() {
			defer tests.Done()
			got, err := plantest.New(provider).Plan(context.Background(), "r", plantest.Case{Prior: V{"size": 2}, Config: V{"size": 1}})
			if got.Action != plantest.Replace {
				t.Error(got, err)
			}
		}()
	}
	tests.Wait()
	if provider.ResourcesMap["r"] != r {
		t.Error("the provider has another resource")
	}
}

func TestWrappedRulesWorkOrFailLoudly(t *testing.T) {
	wrap := func(inner rule) rule {
		return func(ctx context.Context, d *schema.ResourceDiff, meta any) error { return inner(ctx, d, meta) }
	}
	named, same := func(rules ...rule) *schema.Resource { return resource(fields{"name": text()}, rules...) }, plantest.Case{Prior: V{"name": "a"}, Config: V{"name": "a"}}
	replaced := plantest.Case{Prior: same.Prior, Config: same.Config, Replace: true}
	resources := map[string]*schema.Resource{
		"parent": named(wrap(customdiff.Parent("p", "name"))), "child": named(wrap(customdiff.ChildOf("p", "name").Replace())),
		"protected": named(wrap(customdiff.When().PreventDestroy("No."))),
	}
	planner := plantest.New(&schema.Provider{ResourcesMap: resources})
	planIn(t, planner, "parent", replaced)
	if got := planIn(t, planner, "child", same); got.Action != plantest.Replace {
		t.Errorf("the child of a wrapped parent: %s", got)
	}
	// Beside a Parent that it can see, the server would take the wrapped one's kind for a typo.
	resources["other"] = named(customdiff.Parent("o", "name"))
	planner = plantest.New(&schema.Provider{ResourcesMap: resources})
	for _, name := range []string{"parent", "protected"} {
		for _, c := range []plantest.Case{{Config: same.Config}, same, replaced} {
			if got := planIn(t, planner, name, c); !strings.Contains(got.String(), "cannot find it inside another function") {
				t.Errorf("%s: %s", name, got)
			}
		}
	}
}
