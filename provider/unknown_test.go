package provider_test

import (
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
)

func TestUnknownArgumentReplacesNothing(t *testing.T) {
	e := configured(t, "",
		`terraform_data.later input = 11`,
		`@role.picker name = "picker"; password = terraform_data.later.output`,
		`@database.main name = "orchard"; connection_limit = terraform_data.later.output`,
		`@extension.citext name = "citext"; database = @database.main.id`,
		`@grant.read role = @role.picker.id; database = @database.main.id; object_type = "database"; privileges = ["CREATE"]`,
		`@function.weigh name = "weigh"; body = "BEGIN END"; arg {; type = "int"; default = terraform_data.later.output; }`)
	edit(t, e, "11", "12")
	e.Plan().Expect(all(update, "terraform_data.later", pickerRole, mainDatabase, weighFunction)).Converge()
}

func TestDataIsNeverReplacedOverAnUnknownValue(t *testing.T) {
	e := acctest.New(t, acctest.Superuser())
	e.Config(`
		resource "terraform_data" "later" {
			input            = { encoding = "UTF8", database = "postgres" }
			triggers_replace = 1
		}
		resource "postgresql_database" "main" {
			name     = "orchard"
			encoding = terraform_data.later.output.encoding
		}
		resource "postgresql_schema" "barn" {
			name     = "barn"
			database = terraform_data.later.output.database
		}`)
	e.Converge()
	edit(t, e, "= 1", "= 2")
	e.PlanFails().ExpectErrorAt("output.encoding", "known").ExpectErrorAt("output.database", "known")
}
