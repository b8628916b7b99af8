package provider_test

import (
	"fmt"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
)

// A plan logs in once for each database, and past the first few objects reads each catalog once.
func TestPlanTrafficDoesNotGrowWithTheEstate(t *testing.T) {
	e := acctest.New(t)
	proxy := e.Proxy()
	const config = `
		resource "postgresql_database" "main" {
			count = 2
			name  = "orchard${count.index}"
		}
		resource "postgresql_role" "tenant" {
			count = %[1]d
			name  = "tenant${count.index}"
		}
		resource "postgresql_schema" "tenant" {
			count    = %[1]d
			name     = "tenant${count.index}"
			database = postgresql_database.main[count.index %% 2].name
		}
		resource "postgresql_grant" "read" {
			count       = %[1]d
			role        = postgresql_role.tenant[count.index].name
			database    = postgresql_schema.tenant[count.index].database
			schema      = postgresql_schema.tenant[count.index].name
			object_type = "table"
			privileges  = ["SELECT"]
		}`
	var queries []int
	for _, tenants := range []int{30, 60} {
		e.Config(fmt.Sprintf(config, tenants))
		e.Apply()
		proxy.Reset()
		e.ExpectEmptyPlan()
		counts := proxy.Counts()
		if counts.Logins != 3 {
			t.Errorf("%d tenants took %d logins", tenants, counts.Logins)
		}
		// Each batch also has one statement that sets the session up.
		queries = append(queries, counts.Statements-counts.Requests)
	}
	if queries[0] == 0 || queries[1] != queries[0] {
		t.Errorf("the two plans made %v queries", queries)
	}
}
