// Package scenario runs one of the configurations in configs/ under real Terraform, with an example provider and an API
// server of its own.
package scenario

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"net/http/httptest"
	"slices"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/examples/provider/api"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/toolchain"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/workspace"
)

//go:embed configs
var configs embed.FS

const (
	source        = "example.com/customdiff/example"
	providerBlock = `
terraform {
  required_providers {
    example = { source = %q }
  }
}

provider "example" {
  endpoint = %q
}
`
)

// Rules says whether the provider runs with its rules.
type Rules string

// The values of the providers' switch, EXAMPLE_RULES.
const (
	WithRules    Rules = "on"
	WithoutRules Rules = "off"
)

// Programs is what runs a scenario.
type Programs struct {
	Terraform toolchain.Terraform
	Provider  string
}

// A Run is a configuration that has been applied.
type Run struct {
	*workspace.Workspace
	API    api.Client
	Server *api.Server
	// Close stops the server.
	Close func()
}

// Start applies configs/config.tf in dir. Each of vars is a line of a tfvars file.
func (p Programs) Start(ctx context.Context, dir, config string, rules Rules, vars ...string) (*Run, error) {
	w, err := workspace.New(p.Terraform, dir)
	if err != nil {
		return nil, err
	}
	w.Env["EXAMPLE_RULES"], w.Env["TF_CLI_ARGS"] = string(rules), "-no-color"
	w.Env["TF_DISABLE_PLUGIN_TLS"] = "1" // Making its keys would take half of the time.
	server := api.NewServer()
	listener := httptest.NewServer(server)
	r := &Run{Workspace: w, API: api.Client(listener.URL), Server: server, Close: listener.Close}
	if err := r.create(ctx, p.Provider, config, vars); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func (r *Run) create(ctx context.Context, provider, config string, vars []string) error {
	resources, err := configs.ReadFile("configs/" + config + ".tf")
	main := fmt.Sprintf(providerBlock, source, r.API) + string(resources)
	if err := errors.Join(err, r.Write("main.tf", main), r.Mirror(source, "0.1.0", provider), r.setVariables(vars)); err != nil {
		return err
	}
	if _, err := r.Run(ctx, "init"); err != nil {
		return err
	}
	_, err = r.Run(ctx, "apply", "-auto-approve")
	return err
}

// Plan saves a plan and returns its text, without the progress lines and the advice on applying it. If vars are given
// they take the place of all earlier ones.
func (r *Run) Plan(ctx context.Context, vars ...string) (string, error) {
	if err := r.setVariables(vars); err != nil {
		return "", err
	}
	printed, err := r.Run(ctx, "plan", "-out=saved.tfplan")
	printed, _, _ = strings.Cut(printed, "\n──")
	lines := slices.DeleteFunc(strings.Split(printed, "\n"), func(line string) bool { return strings.Contains(line, ": Refreshing state") })
	return strings.TrimSpace(strings.Join(lines, "\n")), err
}

// Apply applies the saved plan, and returns the calls other than GET that the API got from it.
func (r *Run) Apply(ctx context.Context) ([]string, error) {
	r.Server.TakeWrites()
	_, err := r.Run(ctx, "apply", "saved.tfplan")
	return r.Server.TakeWrites(), err
}

// LoseMachine makes the machine of configs/machine.tf die behind Terraform's back.
func (r *Run) LoseMachine(ctx context.Context) error {
	_, err := r.API.Machines().Update(ctx, "machine-1", api.Machine{Status: "gone"})
	return err
}

func (r *Run) setVariables(vars []string) error {
	if len(vars) == 0 {
		return nil
	}
	return r.Write("terraform.tfvars", strings.Join(vars, "\n")+"\n")
}

// Shows reports whether Terraform's output has the text, however it is aligned and wrapped.
func Shows(output, text string) bool {
	output = strings.ReplaceAll(output, "# forces replacement ->", "->") // Terraform 1.5 and OpenTofu say it twice.
	return strings.Contains(strings.Join(strings.Fields(output), " "), text)
}
