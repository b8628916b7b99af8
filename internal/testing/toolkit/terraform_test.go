package toolkit

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-mux/tf5muxserver"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	tftest "github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	tfstate "github.com/hashicorp/terraform-plugin-testing/terraform"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/plantest"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/toolchain"
)

func TestMain(m *testing.M) {
	found, err := toolchain.FindTerraform(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	settings := map[string]string{"TF_ACC_TERRAFORM_PATH": found.Path, "CHECKPOINT_DISABLE": "1", "GOGC": "400"}
	if found.Name == "OpenTofu" {
		settings["TF_ACC_PROVIDER_HOST"], settings["TF_ACC_PROVIDER_NAMESPACE"] = "registry.opentofu.org", "hashicorp"
	}
	for name, value := range settings {
		if err := os.Setenv(name, value); err != nil {
			log.Fatal(err)
		}
	}
	m.Run()
}

// underTerraform serves the provider "toy" under terraform-plugin-mux. The check for stamps ends every test.
func underTerraform(t testing.TB, resources func() map[string]*schema.Resource, steps ...tftest.TestStep) {
	t.Helper()
	if testing.Short() {
		t.Skip("runs Terraform")
	}
	dir := t.TempDir()
	for i, step := range steps {
		if !step.PlanOnly && step.ExpectError == nil {
			steps[i].PostApplyFunc = func() { expectNoStamps(t, dir) }
		}
	}
	tftest.UnitTest(serial{t}, tftest.TestCase{WorkingDir: dir, Steps: steps, ProtoV5ProviderFactories: map[string]func() (tfprotov5.ProviderServer, error){
		"toy": func() (tfprotov5.ProviderServer, error) {
			mux, err := tf5muxserver.NewMuxServer(t.Context(),
				func() tfprotov5.ProviderServer {
					return customdiff.NewServer(&schema.Provider{ResourcesMap: resources()})
				},
				(&schema.Provider{ResourcesMap: map[string]*schema.Resource{"toy_later": later()}}).GRPCProvider)
			if err != nil {
				return nil, err
			}
			return mux.ProviderServer(), nil
		},
	}})
}

func expectNoStamps(t testing.TB, dir string) {
	files, err := filepath.Glob(filepath.Join(dir, "*", "terraform.tfstate"))
	if err != nil || len(files) != 1 {
		t.Fatalf("state files: %v, %v", files, err)
	}
	var state struct {
		Resources []struct{ Instances []struct{ Private []byte } }
	}
	content, err := os.ReadFile(files[0])
	if err := errors.Join(err, json.Unmarshal(content, &state)); err != nil {
		t.Fatal(err)
	}
	for _, r := range state.Resources {
		for _, instance := range r.Instances {
			if bytes.Contains(instance.Private, []byte("customdiff")) {
				t.Errorf("a stamp has stayed in the state: %s", instance.Private)
			}
		}
	}
}

// later is a source of unknown values: out is in, after the apply.
func later() *schema.Resource {
	return &schema.Resource{
		Schema: fields{"in": forceNew(text()), "out": computed(schema.TypeString)},
		CreateContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			d.SetId("later")
			return diag.FromErr(d.Set("out", d.Get("in")))
		},
		ReadContext: schema.NoopContext, DeleteContext: schema.NoopContext,
	}
}

type planCheck func(*tfjson.Plan) error

func (f planCheck) CheckPlan(_ context.Context, req plancheck.CheckPlanRequest, resp *plancheck.CheckPlanResponse) {
	resp.Error = f(req.Plan)
}

func before(checks ...plancheck.PlanCheck) tftest.ConfigPlanChecks {
	return tftest.ConfigPlanChecks{PreApply: checks}
}

func actionOf(change *tfjson.Change) plantest.Action {
	if change.Actions.Replace() {
		return plantest.Replace
	}
	return plantest.Action(change.Actions[0])
}

// plans checks everything that a plan does, as in "toy_a.x replace, toy_b.y update".
func plans(want string) planCheck {
	return func(plan *tfjson.Plan) error {
		var changes []string
		for _, r := range plan.ResourceChanges {
			if !r.Change.Actions.NoOp() && r.Type != "toy_later" {
				changes = append(changes, r.Address+" "+string(actionOf(r.Change)))
			}
		}
		slices.Sort(changes)
		if got := strings.Join(changes, ", "); got != want {
			return fmt.Errorf("the plan has %q, want %q", got, want)
		}
		return nil
	}
}

// journal records the calls that a remote API gets.
type journal struct {
	mu    sync.Mutex
	calls []string
}

func (j *journal) add(format string, arguments ...any) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.calls = append(j.calls, fmt.Sprintf(format, arguments...))
}

func (j *journal) take() string {
	j.mu.Lock()
	defer j.mu.Unlock()
	calls := slices.Sorted(slices.Values(j.calls))
	j.calls = nil
	return strings.Join(calls, ", ")
}

// step applies a configuration, and checks the plan and the calls. The test framework checks that the next plan is empty.
func (j *journal) step(config, plan, calls string, checks ...plancheck.PlanCheck) tftest.TestStep {
	return tftest.TestStep{
		Config: config, ConfigPlanChecks: before(append(checks, plans(plan))...),
		Check: func(*tfstate.State) error {
			if got := j.take(); got != calls {
				return fmt.Errorf("the remote got %q, want %q", got, calls)
			}
			return nil
		},
	}
}

// serial lets a benchmark use the test framework.
type serial struct{ testing.TB }

func (serial) Parallel() {}

func requireTerraform(t *testing.T, version string) {
	t.Helper()
	if found, err := toolchain.FindTerraform(t.Context()); err != nil {
		t.Fatal(err)
	} else if !found.AtLeast(version) {
		t.Skipf("%s is older than %s", found, version)
	}
}
