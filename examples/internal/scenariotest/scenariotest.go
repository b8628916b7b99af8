// Package scenariotest makes assertions about a scenario.
package scenariotest

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/examples/internal/scenario"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/examples/provider/api"
)

// A Check is a scenario whose errors end the test.
type Check struct {
	*scenario.Run
	t *testing.T
}

// Start applies a configuration, as [scenario.Programs.Start] does.
func Start(t *testing.T, programs scenario.Programs, config string, rules scenario.Rules, vars ...string) Check {
	t.Helper()
	run, err := programs.Start(t.Context(), t.TempDir(), config, rules, vars...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(run.Close)
	return Check{run, t}
}

// A Plan is the text of a saved plan.
type Plan struct {
	text string
	t    *testing.T
}

// Plans saves a plan, as [scenario.Run.Plan] does.
func (c Check) Plans(vars ...string) Plan {
	c.t.Helper()
	text, err := c.Plan(c.t.Context(), vars...)
	if err != nil {
		c.t.Fatal(err)
	}
	return Plan{text, c.t}
}

// Showing asserts that the plan has each of the texts.
func (p Plan) Showing(texts ...string) Plan {
	p.t.Helper()
	for _, text := range texts {
		if !scenario.Shows(p.text, text) {
			p.t.Fatalf("the plan lacks %q:\n%s", text, p.text)
		}
	}
	return p
}

// Lacking asserts that the plan has none of the texts.
func (p Plan) Lacking(texts ...string) {
	p.t.Helper()
	for _, text := range texts {
		if scenario.Shows(p.text, text) {
			p.t.Fatalf("the plan has %q:\n%s", text, p.text)
		}
	}
}

// PlansNothing asserts that the plan is empty.
func (c Check) PlansNothing(vars ...string) {
	c.t.Helper()
	c.Plans(vars...).Showing("No changes.")
}

// Applies applies the saved plan, and asserts that the API got exactly these calls other than GET, in order.
func (c Check) Applies(calls ...string) {
	c.t.Helper()
	got, err := c.Apply(c.t.Context())
	if err != nil {
		c.t.Fatal(err)
	}
	if !slices.Equal(got, calls) {
		c.t.Fatalf("the API got %q, want %q", got, calls)
	}
}

// Converges is [Check.Applies], after which the next plan must be empty.
func (c Check) Converges(calls ...string) {
	c.t.Helper()
	c.Applies(calls...)
	c.PlansNothing()
}

// Holds asserts that a collection has exactly these objects.
func Holds[T any](t *testing.T, collection api.Collection[T], want ...T) {
	t.Helper()
	got, err := collection.List(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("the API's objects (-want +got):\n%s", diff)
	}
}

// GoneStatus is the test of scenario 1, which the providers on both SDKs must pass.
func GoneStatus(t *testing.T, programs scenario.Programs) {
	lose := func(t *testing.T, rules scenario.Rules) Check {
		c := Start(t, programs, "machine", rules)
		c.PlansNothing()
		if err := c.LoseMachine(t.Context()); err != nil {
			t.Fatal(err)
		}
		return c
	}
	t.Run("without the rule the machine stays dead", func(t *testing.T) {
		c := lose(t, scenario.WithoutRules)
		c.PlansNothing()
		Holds(t, c.API.Machines(), api.Machine{Object: api.Object{ID: "machine-1"}, Name: "web", Status: "gone"})
	})
	t.Run("with the rule it is replaced", func(t *testing.T) {
		c := lose(t, scenario.WithRules)
		c.Plans().Showing("example_machine.web must be replaced", `status = "gone" -> (known after apply) # forces replacement`)
		c.Converges("DELETE /machine/machine-1", "POST /machine")
		Holds(t, c.API.Machines(), api.Machine{Object: api.Object{ID: "machine-2"}, Name: "web", Status: "running"})
	})
}
