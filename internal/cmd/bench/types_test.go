package main

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/toolchain"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/workspace"
)

func TestEveryTypeIsTimed(t *testing.T) {
	terraform, err := toolchain.FindTerraform(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	provider, err := toolchain.Provider(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	schema, err := workspace.Schema(t.Context(), terraform, t.TempDir(), provider)
	if err != nil {
		t.Fatal(err)
	}
	served, timed := map[string]bool{}, map[string]bool{}
	for name := range schema.ResourceSchemas {
		served[name] = true
	}
	for name := range schema.DataSourceSchemas {
		served["data."+name] = true
	}
	for _, e := range examples() {
		timed[e.address()] = true
	}
	if diff := cmp.Diff(served, timed); diff != "" {
		t.Errorf("examples() must have one entry for each type (-served +timed):\n%s", diff)
	}
}
