package main

import (
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/plantest"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/examples/internal/scenariotest"
)

func TestGoneStatus(t *testing.T) {
	t.Parallel()
	scenariotest.GoneStatus(t, programs(t))
}

func TestGoneMachineIsReplacedInProcess(t *testing.T) {
	result, err := plantest.Plan(machineResource(), plantest.Case{
		Prior:  plantest.Values{"name": "web", "status": "gone"},
		Config: plantest.Values{"name": "web"},
	})
	if err != nil {
		t.Fatal(err)
	}
	if result.Action != plantest.Replace || result.Planned["status"] != plantest.Unknown {
		t.Errorf("got %s", result)
	}
}
