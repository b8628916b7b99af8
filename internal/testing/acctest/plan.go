package acctest

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	tfjson "github.com/hashicorp/terraform-json"
)

// Action is what a plan does to a resource.
type Action = string

// The actions. Replace is either order of delete and create.
const (
	Create  Action = "create"
	Update  Action = "update"
	Replace Action = "replace"
	Delete  Action = "delete"
)

// Changes gives the action for each resource address.
type Changes = map[string]Action

// Plan is a saved plan, and what making it printed.
type Plan struct {
	*Result

	env  *Env
	file string
	json *tfjson.Plan
}

// Plan makes and saves a plan.
func (e *Env) Plan(args ...string) *Plan {
	e.t.Helper()
	e.plans++
	file := fmt.Sprintf("%d.tfplan", e.plans)
	return &Plan{Result: e.Run(slices.Concat([]string{"plan", "-out=" + file}, args)...).ExpectSuccess(), env: e, file: file}
}

// JSON returns the whole plan. The first call runs Terraform.
func (p *Plan) JSON() *tfjson.Plan {
	p.t.Helper()
	if p.json == nil {
		p.env.check(json.Unmarshal([]byte(p.env.Run("show", "-json", p.file).ExpectSuccess().Stdout), &p.json))
	}
	return p.json
}

// Changes returns the resources that the plan changes. Reading a data source is no change.
func (p *Plan) Changes() Changes {
	p.t.Helper()
	changes := Changes{}
	for _, resource := range p.JSON().ResourceChanges {
		switch actions := resource.Change.Actions; {
		case actions.Replace():
			changes[resource.Address] = Replace
		case !actions.NoOp() && !actions.Read():
			changes[resource.Address] = string(actions[0])
		}
	}
	return changes
}

// Expect checks that the plan has exactly these changes.
func (p *Plan) Expect(want Changes) *Plan {
	p.t.Helper()
	if diff := cmp.Diff(want, p.Changes(), cmpopts.EquateEmpty()); diff != "" {
		p.fatalf("wrong changes (-want +got):\n%s", diff)
	}
	return p
}

// ReplacePaths returns, sorted and in dotted form, the attributes that force a replacement.
func (p *Plan) ReplacePaths(address string) []string {
	p.t.Helper()
	var paths []string
	for _, resource := range p.JSON().ResourceChanges {
		if resource.Address != address {
			continue
		}
		for _, path := range resource.Change.ReplacePaths {
			var steps []string
			for _, step := range path.([]any) {
				steps = append(steps, fmt.Sprint(step))
			}
			paths = append(paths, strings.Join(steps, "."))
		}
	}
	slices.Sort(paths)
	return paths
}

// ExpectReplacePaths checks that exactly these attributes force a replacement.
func (p *Plan) ExpectReplacePaths(address string, want ...string) *Plan {
	p.t.Helper()
	if got := p.ReplacePaths(address); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		p.fatalf("%s is replaced over %q, want %q", address, got, want)
	}
	return p
}

// ExpectText is [Result.ExpectText].
func (p *Plan) ExpectText(texts ...string) *Plan {
	p.t.Helper()
	p.Result.ExpectText(texts...)
	return p
}

// ExpectWarning is [Result.ExpectWarning].
func (p *Plan) ExpectWarning(texts ...string) *Plan {
	p.t.Helper()
	p.Result.ExpectWarning(texts...)
	return p
}

// Apply applies the saved plan.
func (p *Plan) Apply() *Result {
	p.t.Helper()
	return p.TryApply().ExpectSuccess()
}

// TryApply is [Plan.Apply], but accepts failure.
func (p *Plan) TryApply(args ...string) *Result {
	p.t.Helper()
	return p.env.Run(slices.Concat([]string{"apply"}, args, []string{p.file})...)
}

// Converge applies the saved plan and checks that the next plan is empty.
func (p *Plan) Converge() *Result {
	p.t.Helper()
	applied := p.Apply()
	p.env.ExpectEmptyPlan()
	return applied
}
