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

func TestFunctionWhoseOwnerTheAdminCannotActForIsNotReplaced(t *testing.T) {
	e := acctest.New(t, acctest.Managed())
	e.SQL(pg, "CREATE SCHEMA barn")
	e.Config(hcl(`@function.f name = "f"; schema = "barn"; language = "sql"; security_definer = true; body = "SELECT"`))
	e.Apply()
	e.SuperSQL(pg, "CREATE ROLE other SUPERUSER; ALTER FUNCTION barn.f OWNER TO other")
	e.TryApply("-replace=postgresql_function.f").ExpectError("another owner first")
	e.Expect(pg, "SELECT proowner::regrole FROM pg_proc WHERE proname = 'f'", "other")
	e.ExpectEmptyPlan()
}

func TestReplacedPublicationPublishesNoMore(t *testing.T) {
	const publication, facts = "postgresql_publication.p", "SELECT schemaname, attnames, rowfilter, pubdelete FROM pg_publication_tables JOIN pg_publication USING (pubname)"
	e := acctest.New(t)
	e.RequireServer(15)
	e.SQL(pg, "CREATE SCHEMA barn; CREATE TABLE barn.people (id int PRIMARY KEY, ssn text)")
	e.Config(hcl(`@schema.s name = "barn"`, `@publication.p name = "feed"; tables = ["${@schema.s.name}.people"]`))
	e.Apply()
	e.SQL(pg, "ALTER PUBLICATION feed SET TABLE barn.people (id) WHERE (id > 100); ALTER PUBLICATION feed SET (publish = 'insert')")
	e.Plan("-replace=" + publication).Expect(changes{publication: replace}).Converge()
	e.Expect(pg, facts, "barn|{id}|(id > 100)|f")

	edit(t, e, `"barn"`, `"shed"`, `"feed"`, `"stream"`)
	e.Run("taint", publication).ExpectSuccess()
	e.Plan().Expect(changes{publication: replace, "postgresql_schema.s": update}).Converge()
	e.Expect(pg, facts, "shed|{id}|(id > 100)|f")
}

func TestReplacedIndexStaysTheReplicaIdentity(t *testing.T) {
	t.Parallel()
	const index, chosen = "postgresql_index.i", "SELECT indisreplident, indisclustered, indnatts FROM pg_index WHERE indrelid = 'early'::regclass"
	for table, setup := range map[string]string{
		"early":  "CREATE TABLE early (id int NOT NULL, n int)",
		"apples": "CREATE TABLE apples (id int NOT NULL, n int) PARTITION BY RANGE (id); CREATE TABLE early PARTITION OF apples DEFAULT",
	} {
		t.Run(table, func(t *testing.T) {
			e := acctest.New(t)
			e.SQL(pg, setup+"; INSERT INTO early VALUES (1, 1); CREATE PUBLICATION feed FOR TABLE early")
			e.Config(hcl(`@index.i name = "by_id"; table = "` + table + `"; unique = true; column { name = "id" }`))
			e.Apply()
			name := e.Value(pg, "SELECT indexname FROM pg_indexes WHERE tablename = 'early'")
			e.SQL(pg, "ALTER TABLE early REPLICA IDENTITY USING INDEX "+name+", CLUSTER ON "+name)
			edit(t, e, "unique = true", "unique = false")
			e.ApplyFails("another REPLICA IDENTITY", "non-unique", "old index has not been dropped")
			e.Expect(pg, chosen, "t|t|1")

			edit(t, e, "unique = false", "unique = true\ninclude = [\"n\"]")
			e.Plan().Expect(changes{index: replace}).Converge()
			e.Expect(pg, chosen, "t|t|2")

			edit(t, e, "unique = true", "unique = true\nschema = \"shed\"")
			e.ApplyFails("is the replica identity")
			e.SQL(pg, "UPDATE early SET n = 2")
		})
	}
}

func TestReplacedExtensionKeepsItsObjectsClosed(t *testing.T) {
	e := configured(t, "", `@extension.views name = "pg_stat_statements"`, `@extension.types name = "citext"`)
	e.SQL(pg, "REVOKE SELECT ON pg_stat_statements FROM PUBLIC; REVOKE USAGE ON TYPE citext FROM PUBLIC; REVOKE EXECUTE ON FUNCTION max(citext) FROM PUBLIC")
	e.Plan("-replace=postgresql_extension.views", "-replace=postgresql_extension.types").
		Expect(all(replace, "postgresql_extension.views", "postgresql_extension.types")).Converge()
	e.Expect(pg, `SELECT has_table_privilege('public', 'pg_stat_statements', 'SELECT'), has_type_privilege('public', 'citext', 'USAGE'),
		has_function_privilege('public', 'max(citext)', 'EXECUTE'), has_function_privilege('public', 'min(citext)', 'EXECUTE')`, "f|f|f|t")
}

func TestExtensionThatTheAdminCannotCloseIsNotReplaced(t *testing.T) {
	const extension = "postgresql_extension.x"
	e := acctest.New(t, acctest.Managed())
	e.RequireServer(13)
	e.Config(hcl(`@extension.x name = "fuzzystrmatch"`))
	e.Apply()
	e.Plan("-replace=" + extension).Expect(changes{extension: replace}).Converge()
	e.SuperSQL(pg, "REVOKE EXECUTE ON FUNCTION soundex(text) FROM PUBLIC")
	e.TryApply("-replace="+extension).ExpectError("has not been dropped", "soundex")
	e.Expect(pg, "SELECT has_function_privilege('public', 'soundex(text)', 'EXECUTE')", "f")
	e.ExpectEmptyPlan()
	e.Destroy()
}

func TestReplacedDatabaseKeepsItsPublicSchemaClosed(t *testing.T) {
	const database = "postgresql_database.d"
	e := acctest.New(t, acctest.Provider("show_sql", "true"))
	e.Proxy()
	e.SQL(pg, "CREATE ROLE keeper")
	e.Config(hcl(`@database.d name = "shop"; owner = "keeper"; connection_limit = 9`))
	e.Apply()
	e.SuperSQL("shop", "REVOKE ALL ON SCHEMA public FROM PUBLIC")
	if e.Managed() && e.Major() < 15 { // The schema belongs to the superuser.
		e.TryApply("-replace="+database).ExpectError("has not been dropped", "schema public")
	} else {
		e.Run("taint", database).ExpectSuccess()
		applyAsPreviewed(t, e).Expect(changes{database: replace})
		edit(t, e, "connection_limit = 9", "connection_limit = 9\ntemplate = \"template1\"")
		e.Plan("-replace=" + database).Expect(changes{database: replace}).Apply()
	}
	e.ExpectEmptyPlan()
	e.Expect("shop", `SELECT has_schema_privilege('public', 'public', 'USAGE, CREATE'), has_database_privilege('public', oid, 'CONNECT'),
		coalesce(cardinality(datacl), 2), datconnlimit FROM pg_database WHERE datname = 'shop'`, "f|t|2|9")
}
