package provider_test

import (
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
)

func TestGrantsOnTypesLanguagesAndParameters(t *testing.T) {
	e := previewing(t, acctest.Superuser(), acctest.EveryVersion())
	e.SQL(pg, "CREATE ROLE picker; CREATE DOMAIN weight AS int")
	parameter := `@grant.p role = "picker"; database = "postgres"; object_type = "parameter"; objects = ["DateStyle", "orchard.Size"]; privileges = ["alter system"]`
	if e.Major() < 15 {
		e.Config(hcl(parameter))
		e.PlanFails("PostgreSQL 15")
		return
	}
	e.Config(hcl(`@grant.l role = "picker"; database = "postgres"; object_type = "language"; objects = ["c"]; privileges = ["USAGE"]`,
		parameter, `@grant.q role = "picker"; database = "template1"; object_type = "parameter"; objects = ["datestyle"]; privileges = ["SET"]`))
	e.PlanFails("untrusted language", "undo each other")

	e.Config(hcl(parameter, `@grant.t role = "public"; database = "postgres"; schema = "public"; object_type = "type"; privileges = []`))
	applyAsPreviewed(t, e)
	e.ExpectEmptyPlan()
	const held = "SELECT has_parameter_privilege('picker', 'orchard.size', 'ALTER SYSTEM'), has_type_privilege('picker', 'weight[]', 'USAGE')"
	e.Expect(pg, held, "t|f")
	e.SQL(pg, "REVOKE ALL ON PARAMETER orchard.size FROM picker; GRANT USAGE ON TYPE weight TO PUBLIC")
	e.Plan().Expect(all(update, "postgresql_grant.p", "postgresql_grant.t")).Converge()
	e.Expect(pg, held, "t|f")
	e.Run("state", "rm", "postgresql_grant.p").ExpectSuccess()
	e.Import("postgresql_grant.p", `picker.postgres.parameter.DateStyle."orchard.Size"`)
	e.ExpectEmptyPlan()
	e.Destroy()
	e.Expect(pg, "SELECT count(*) FROM pg_parameter_acl", "0")
}
