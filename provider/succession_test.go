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
