package provider_test

import (
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
)

// withOthersSchema starts a test whose admin is no superuser, and may not use the schema app.
func withOthersSchema(t *testing.T) *acctest.Env {
	t.Helper()
	e := acctest.New(t, acctest.Managed())
	e.SQL(pg, `CREATE ROLE app; CREATE ROLE reader; CREATE SCHEMA mine; CREATE SCHEMA app AUTHORIZATION app; CREATE TYPE app.mood AS ENUM ('ok', 'sad');
		CREATE FUNCTION mine.ours(app.mood) RETURNS int LANGUAGE sql AS 'SELECT 1'; ALTER TYPE app.mood OWNER TO app; SET ROLE app;
		CREATE TABLE app.t (id int PRIMARY KEY, m app.mood); CREATE FUNCTION app.theirs(app.mood) RETURNS int LANGUAGE sql AS 'SELECT 1'`)
	e.Expect(pg, "SELECT has_schema_privilege('"+e.Admin()+"', 'app', 'USAGE')", "f")
	return e
}

func TestRoutinesOverAnotherRolesType(t *testing.T) {
	const (
		grant    = `role = "reader"; database = "postgres"; object_type = "function"; privileges = ["EXECUTE"]; `
		function = `name = "f"; language = "sql"; returns = "APP.mood"; body = "SELECT $1"; arg {; type = "App.Mood"; default = "'ok'"; }; `
		facts    = `SELECT string_agg(pg_get_function_arg_default(oid, 1), ' '), count(*) FILTER (WHERE proacl::text ~ 'reader')
			FROM pg_proc WHERE proname IN ('f', 'ours', 'theirs')`
	)
	e := withOthersSchema(t)
	e.Config(hcl(`@grant.theirs `+grant+`schema = "app"; objects = ["theirs(app.mood)"]`, `@grant.ours `+grant+`schema = "mine"; objects = ["ours(m app.mood)"]`,
		`@function.theirs `+function+`schema = "app"; owner = "app"`, `@function.ours `+function+`schema = "mine"; arg {; type = "app.mood ARRAY"; default = "'{}'"; }`))
	e.Apply()
	e.ExpectEmptyPlan().ExpectNoWarnings()
	edit(t, e, "'ok'", "'sad'")
	e.Plan().Expect(all(update, "postgresql_function.theirs", "postgresql_function.ours")).Converge()
	e.Expect(pg, facts, "'sad'::app.mood 'sad'::app.mood|2")
	e.Destroy()
	e.Expect(pg, facts, "|0")
}

func TestIndexOverAnotherRolesType(t *testing.T) {
	const index, filter = "postgresql_index.i", "SELECT pg_get_expr(indpred, indrelid, true) FROM pg_index WHERE indrelid = 'app.t'::regclass AND NOT indisprimary"
	e := withOthersSchema(t)
	e.Config(hcl(`@index.i name = "i"; schema = "app"; table = "t"; where = "m = 'ok'"; column { expression = "APP.key( id )" }`))
	e.SQL(pg, "SET ROLE app; CREATE FUNCTION app.key(int) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT $1'")
	e.Apply()
	edit(t, e, "m = 'ok'", "M='ok'")
	e.ExpectEmptyPlan().ExpectNoWarnings()

	edit(t, e, "M='ok'", "m IN ('ok', 'sad')")
	e.Plan().Expect(changes{index: replace}).Apply()
	e.ExpectEmptyPlan().ExpectWarning("cannot be compared", "permission denied for schema app")
	e.Expect(pg, filter, "m = ANY (ARRAY['ok'::app.mood, 'sad'::app.mood])")
	e.Destroy()
	e.Expect(pg, filter, "")
}

func TestPublicationOfAnotherRolesTable(t *testing.T) {
	e := withOthersSchema(t)
	e.RequireServer(15)
	e.Config(hcl(`@publication.p name = "p"; table {; name = "app.t"; where = "id>1"; }`))
	e.Converge()
	e.SQL(pg, "ALTER PUBLICATION p SET TABLE app.t WHERE (id > 0)")
	e.Plan().Expect(changes{"postgresql_publication.p": update}).Converge()
	e.Expect(pg, "SELECT rowfilter FROM pg_publication_tables", "(id > 1)")
	edit(t, e, `table {
name = "app.t"
where = "id>1"
}`, "tables = []")
	e.Plan().Expect(changes{"postgresql_publication.p": update}).Converge()
	e.Expect(pg, "SELECT count(*) FROM pg_publication_tables", "0")
	e.Destroy()
}
