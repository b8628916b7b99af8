package provider_test

import (
	"fmt"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
)

func TestDataSourcesSeeWhatTheSameApplyMade(t *testing.T) {
	e := acctest.New(t)
	e.SQL(pg, "CREATE TABLE pears (id serial); CREATE TABLE apples (); CREATE VIEW ripe AS SELECT 1")
	config := `
		resource "postgresql_schema" "all" {
			for_each = toset([%s])
			name     = each.key
		}
		data "postgresql_schemas" "all" {
			database   = "postgres"
			depends_on = [postgresql_schema.all]
		}
		data "postgresql_tables" "all" {
			database    = "postgres"
			schemas     = ["public"]
			table_types = ["base table"]
		}
		output "tables" { value = data.postgresql_tables.all.tables[*].object_name }`
	e.Config(fmt.Sprintf(config, `"barn"`))
	e.Apply()
	e.Config(fmt.Sprintf(config, `"barn", "pgbouncer"`))
	e.Converge()
	if got := e.Attr("data.postgresql_schemas.all", "schemas") + " " + e.Output("tables"); got != "barn,pgbouncer,public apples,pears" {
		t.Errorf("found %q", got)
	}
	edit(t, e, `table_types = ["base table"]`, `regex_pattern = "("`)
	e.PlanFails("invalid regular expression")
}
