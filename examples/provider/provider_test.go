package main

import (
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/examples/internal/scenario"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/examples/internal/scenariotest"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/examples/provider/api"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/toolchain"
)

func programs(t *testing.T) scenario.Programs {
	t.Helper()
	terraform, err := toolchain.FindTerraform(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	provider, err := toolchain.Build(t.Context(), "./examples/provider", "terraform-provider-example")
	if err != nil {
		t.Fatal(err)
	}
	return scenario.Programs{Terraform: terraform, Provider: provider}
}

func start(t *testing.T, config string, rules scenario.Rules, vars ...string) scenariotest.Check {
	t.Helper()
	t.Parallel()
	return scenariotest.Start(t, programs(t), config, rules, vars...)
}

func withID(id string) api.Object { return api.Object{ID: id} }

func TestProviderIsValid(t *testing.T) {
	if err := newProvider().InternalValidate(); err != nil {
		t.Fatal(err)
	}
}
