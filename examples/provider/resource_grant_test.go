package main

import (
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/examples/internal/scenario"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/examples/internal/scenariotest"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/examples/provider/api"
)

func TestGrantsWithoutTheRelationshipNeedASecondApply(t *testing.T) {
	c := start(t, "warehouse", scenario.WithoutRules)
	c.Plans(`region = "us"`).Showing("example_warehouse.sales must be replaced").Lacking("example_grant")
	c.Applies("DELETE /warehouse/warehouse-1", "POST /warehouse")
	scenariotest.Holds(t, c.API.Grants())
	c.Plans().Showing(`example_grant.usage["analyst"] will be created`)
}

func TestGrantsAreReplacedWithTheirWarehouse(t *testing.T) {
	const roles = `roles = ["analyst", "loader"]`
	c := start(t, "warehouse", scenario.WithRules)
	c.Plans(roles).Showing("1 to add, 0 to change, 0 to destroy")
	c.Applies("POST /grant")

	c.Plans(roles, `region = "us"`).Showing("example_warehouse.sales must be replaced",
		`example_grant.usage["analyst"] must be replaced`, `example_grant.usage["loader"] must be replaced`)
	c.Converges("DELETE /warehouse/warehouse-1", "POST /warehouse", "POST /grant", "POST /grant")
	scenariotest.Holds(t, c.API.Warehouses(), api.Warehouse{Object: withID("warehouse-2"), Name: "sales", Region: "us"})
	grants, err := c.API.Grants().List(t.Context())
	if err != nil || len(grants) != 2 || grants[0].Role == grants[1].Role {
		t.Fatalf("the API has the grants %v (%v)", grants, err)
	}
}
