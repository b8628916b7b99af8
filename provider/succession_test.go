package provider_test

import (
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
)

func TestReplacedFunctionKeepsItsOwnerAndSettings(t *testing.T) {
	const function, facts = "postgresql_function.f", "SELECT whoami(), proconfig FROM pg_proc WHERE proname = 'whoami'"
	e := acctest.New(t, acctest.Provider("show_sql", "true"))
	e.Proxy()
	e.SQL(pg, "CREATE ROLE low; REVOKE CREATE ON SCHEMA public FROM PUBLIC; GRANT CREATE ON SCHEMA public TO "+e.Admin())
	e.Config(hcl(`@function.f name = "whoami"; language = "sql"; returns = "text"; security_definer = true; body = "SELECT current_user::text"`))
	e.Apply()
	e.SQL(pg, "ALTER FUNCTION whoami OWNER TO low; ALTER FUNCTION whoami SET search_path = pg_catalog")
	edit(t, e, `"text"`, `"varchar"`)
	applyAsPreviewed(t, e).Expect(changes{function: replace})
	e.ExpectEmptyPlan()
	e.Expect(pg, facts, "low|{search_path=pg_catalog}")
	e.Expect(pg, "SELECT has_schema_privilege('low', 'public', 'CREATE')", "f")

	const settings = `settings = { jit = "off" }`
	edit(t, e, `"varchar"`, `"varchar"`+"\n"+settings)
	e.Plan().Expect(changes{function: update}).Converge()
	edit(t, e, `"varchar"`, `"text"`, settings, "")
	e.Plan().Expect(changes{function: replace}).Converge()
	e.Expect(pg, facts, "low|")
}
