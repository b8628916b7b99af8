package main

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/examples/internal/scenario"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/examples/internal/scenariotest"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/toolchain"
)

func TestGoneStatus(t *testing.T) {
	provider := filepath.Join(t.TempDir(), "terraform-provider-example")
	build := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", provider)
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	t.Chdir("../..") // Share what the toolchain has installed for the root module.
	terraform, err := toolchain.FindTerraform(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	scenariotest.GoneStatus(t, scenario.Programs{Terraform: terraform, Provider: provider})
}
