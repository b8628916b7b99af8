// Command demo prints Terraform's real plan for each scenario of the example provider, without the rule and with it.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/examples/internal/scenario"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/toolchain"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/workspace"
)

func main() { workspace.Main(run) }

func run(ctx context.Context, terraform toolchain.Terraform, dir string) error {
	fmt.Printf("Building the example provider for %s\n", terraform)
	provider, err := toolchain.Build(ctx, "./examples/provider", "terraform-provider-example")
	if err != nil {
		return err
	}
	programs := scenario.Programs{Terraform: terraform, Provider: provider}
	for _, s := range stories() {
		fmt.Printf("\n=== %s\n", s.title)
		fmt.Print("\n--- Without the rule\n\n")
		if err := s.tell(ctx, programs, dir, scenario.WithoutRules, s.symptom); err != nil {
			return err
		}
		fmt.Printf("\n--- With %s\n\n", s.rule)
		if err := s.tell(ctx, programs, dir, scenario.WithRules, s.cure); err != nil {
			return err
		}
	}
	return showAudit(ctx, provider)
}

// showAudit fails unless the audit has findings without the rules, and none with them.
func showAudit(ctx context.Context, provider string) error {
	fmt.Print("\n=== plantest.AuditProvider finds such faults by itself\n")
	for _, run := range []struct{ title, rules string }{{"Without the rules", "off"}, {"With the rules", "on"}} {
		audit := exec.CommandContext(ctx, provider, "audit")
		audit.Env = append(os.Environ(), "EXAMPLE_RULES="+run.rules)
		findings, err := audit.Output()
		if err != nil {
			return err
		}
		fmt.Printf("\n--- %s\n\n%s", run.title, cmp.Or(string(findings), "No findings.\n"))
		if (len(findings) > 0) != (run.rules == "off") {
			return errors.New("the demo expected findings without the rules, and none with them")
		}
	}
	return nil
}

// tell prints the plan, what applying it sends to the API, and how the next plan ends. It fails unless that shows want.
func (s story) tell(ctx context.Context, programs scenario.Programs, parent string, rules scenario.Rules, want string) error {
	dir, err := os.MkdirTemp(parent, s.config)
	if err != nil {
		return err
	}
	r, err := programs.Start(ctx, dir, s.config, rules)
	if err != nil {
		return err
	}
	defer r.Close()
	if s.accident != nil {
		if err := s.accident(r, ctx); err != nil {
			return err
		}
	}
	plan, err := r.Plan(ctx, s.edit)
	if err != nil {
		return err
	}
	calls, err := r.Apply(ctx)
	if err != nil {
		return err
	}
	next, err := r.Plan(ctx)
	if err != nil {
		return err
	}
	if _, actions, ok := strings.Cut(plan, "the following actions:\n\n"); ok {
		plan = actions
	}
	told := fmt.Sprintf("%s\n\nThe apply sends: [%s]\nThe next plan:   %s\n", plan, strings.Join(calls, ", "), summary(next))
	fmt.Print(told)
	if !scenario.Shows(told, want) {
		return fmt.Errorf("the demo expected to see %q", want)
	}
	return nil
}

func summary(plan string) string {
	if _, counts, ok := strings.Cut(plan, "\nPlan: "); ok {
		plan = counts
	}
	line, _, _ := strings.Cut(plan, "\n")
	return line
}
