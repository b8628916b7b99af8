package provider_test

import (
	"strings"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/pgserver"
)

func TestSavedPlanSparesARestoredDatabase(t *testing.T) {
	e := applied(t, "saved-plan-drops-restored-database")
	e.SuperSQL(pg, "UPDATE pg_database SET datconnlimit = -2 WHERE datname = 'shop'")
	plan := e.Plan().Expect(changes{"postgresql_database.d": replace})
	e.SQL(pg, e.Fixture("restore.sql"))
	plan.TryApply().ExpectError("no longer holds", "invalid")
	e.Expect("shop", "SELECT count(*) FROM restored", "1000")

	e.Apply("-refresh-only")
	e.Run("taint", "postgresql_database.d").ExpectSuccess()
	e.PlanFails("deletion_protection is on", "untaint")
	e.Run("untaint", "postgresql_database.d").ExpectSuccess()

	edit(t, e, "true", "false")
	e.Converge()
	plan = e.Plan("-destroy")
	e.SQL(pg, e.Fixture("restore.sql"))
	plan.TryApply().ExpectError("is now another one")
	e.Expect("shop", "SELECT count(*) FROM restored", "1000")
}

func TestSavedPlanSparesARebuiltIndex(t *testing.T) {
	e := applied(t, "unique-index-dropped-first")
	e.SuperSQL(pg, "UPDATE pg_index SET indisvalid = false WHERE indexrelid = 'people_mail'::regclass")
	plan := e.Plan().Expect(changes{"postgresql_index.i": replace})
	e.SQL(pg, "REINDEX INDEX people_mail")
	plan.TryApply().ExpectError("no longer holds")
	e.ExpectEmptyPlan()
}

// noteOpenFunctions has the server record each commit after which PUBLIC can run as_admin.
const noteOpenFunctions = `
	CREATE TABLE openings (open bool); CREATE TABLE ddl ();
	CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$ BEGIN
		INSERT INTO public.openings SELECT true FROM pg_proc WHERE proname = 'as_admin' AND has_function_privilege('visitor', oid, 'EXECUTE');
		RETURN NULL; END $$;
	CREATE CONSTRAINT TRIGGER at_commit AFTER INSERT ON ddl INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION note();
	CREATE FUNCTION on_ddl() RETURNS event_trigger LANGUAGE plpgsql SECURITY DEFINER AS 'BEGIN INSERT INTO public.ddl DEFAULT VALUES; END';
	CREATE EVENT TRIGGER on_ddl ON ddl_command_end EXECUTE FUNCTION on_ddl()`

func TestReplacedFunctionIsNeverOpen(t *testing.T) {
	const function = "postgresql_function.f"
	e := loaded(t, "tainted-function-opens-to-public", acctest.Provider("show_sql", "true"))
	e.Proxy()
	edit(t, e, `"public"
  object_type`, "postgresql_schema.s.name\nobject_type", "security_definer = true", "security_definer = true\nschema = postgresql_schema.s.name")
	e.WriteFile("schema.tf", hcl(`@schema.s name = "s"; drop_cascade = true`))
	e.Apply()
	e.SuperSQL(pg, noteOpenFunctions)
	e.SQL(pg, "ALTER DEFAULT PRIVILEGES GRANT EXECUTE ON FUNCTIONS TO visitor")
	e.Run("taint", function).ExpectSuccess()
	applyAsPreviewed(t, e)
	e.ExpectEmptyPlan()
	e.Converge("-replace=postgresql_schema.s")
	edit(t, e, "security_definer = true", "security_definer = true\narg { type = \"int\" }")
	e.Converge()
	e.Expect(pg, "SELECT count(*), (SELECT count(*) > 3 FROM ddl) FROM openings", "0|t")
}

func TestReplacedDatabaseAndExtensionStayClosed(t *testing.T) {
	e := acctest.New(t)
	e.RequireServer(13)
	e.Config(hcl(`@role.keeper name = "keeper"`, `@database.d name = "shop"; owner = @role.keeper.name`,
		`@extension.e name = "fuzzystrmatch"; database = @database.d.name`))
	e.Apply()
	e.SuperSQL("shop", "GRANT CONNECT ON DATABASE shop TO "+e.Admin()+"; REVOKE ALL ON DATABASE shop FROM PUBLIC")
	e.Converge("-replace=postgresql_database.d")
	e.Expect(pg, "SELECT has_database_privilege('public', 'shop', 'CONNECT, TEMP')", "f")
	if !e.Managed() { // A trusted extension's routines belong to the superuser.
		e.SuperSQL("shop", "REVOKE ALL ON FUNCTION soundex FROM PUBLIC")
		e.SQL("shop", "CREATE SCHEMA sounds")
		edit(t, e, `"fuzzystrmatch"`, `"fuzzystrmatch"`+"\nschema = \"sounds\"")
		e.Converge("-replace=postgresql_extension.e")
		e.Expect("shop", "SELECT has_function_privilege('public', 'sounds.soundex(text)', 'EXECUTE'), has_function_privilege('public', 'sounds.dmetaphone(text)', 'EXECUTE')", "f|t")
	}
}

func TestReplacedRestrictionNeverLapses(t *testing.T) {
	e := acctest.New(t, acctest.Labels())
	e.Config(hcl(`@role.r name = "r"`, `@setting.s role = @role.r.name; name = "default_transaction_read_only"; value = "on"`,
		`@security_label.l label_provider = "anylabel"; object_type = "role"; object_name = @role.r.name; label = "MASKED"`))
	e.Apply()
	e.Proxy().Record()
	e.Converge("-replace=postgresql_setting.s", "-replace=postgresql_security_label.l")
	writes := writesAmong(e.Proxy().Received())
	for _, s := range writes {
		if len(writes) != 2 || strings.Contains(s.SQL, "RESET") || strings.Contains(s.SQL, "IS NULL") {
			t.Errorf("the server received %s", s.SQL)
		}
	}
}

func TestValidIndexStaysUntilItsSuccessorIsValid(t *testing.T) {
	t.Parallel()
	const index, indexes = "postgresql_index.i", "SELECT string_agg(indexrelid::regclass || ' ' || indisvalid, ', ') FROM pg_index WHERE indrelid = 'people'::regclass"
	for _, concurrently := range []string{"true", "false"} {
		t.Run("concurrently "+concurrently, func(t *testing.T) {
			e := applied(t, "unique-index-dropped-first", acctest.Provider("show_sql", "true"))
			e.Proxy()
			config := e.ReadFile("main.tf")
			next := strings.Replace(e.Fixture("next.tf"), "unique = true", "unique = true\nconcurrently = "+concurrently, 1)
			e.Config(next)
			for range 2 {
				e.ApplyFails("could not create unique index", "old index has not been dropped")
				e.Expect(pg, indexes, "people_mail true")
			}
			e.Config(config)
			e.Converge()

			e.SQL(pg, "DELETE FROM people WHERE mail = 'B'")
			e.Config(next)
			applyAsPreviewed(t, e).Expect(changes{index: replace})
			if writes := writesAmong(e.Proxy().Received()); !e.Managed() && !strings.HasPrefix(writes[len(writes)-1].SQL, "DROP INDEX") {
				t.Errorf("the drop is not last in %v", writes)
			}
			e.ExpectEmptyPlan()
			e.Expect(pg, indexes, "people_mail true")
		})
	}
}

func TestIndexReplacementThatTimesOutLeavesNothingToDestroy(t *testing.T) {
	e := applied(t, "unique-index-dropped-first")
	edit(t, e, "unique = true", "unique = true\nwhere = \"mail <> ''\"\ntimeouts { create = \"2s\" }")
	writer := e.Session(pgserver.Superuser, pg)
	writer.Exec("BEGIN; INSERT INTO people VALUES ('c')")
	e.ApplyFails("create timeout")
	writer.Exec("COMMIT")
	if _, err := writer.Try("INSERT INTO people VALUES ('b')"); err == nil {
		t.Error("the table took a duplicate")
	}
	e.Destroy()
	e.Expect(pg, "SELECT count(*) FROM pg_index WHERE indrelid = 'people'::regclass", "0")
}

func TestPartitionedIndexTakesAnOldName(t *testing.T) {
	e := applied(t, "partitioned-index-name-reuse")
	e.Next()
	e.Converge()
	e.Converge("-replace=postgresql_index.y")
	e.Expect(pg, "SELECT count(*), bool_and(indisvalid) FROM pg_index WHERE indrelid IN ('picks'::regclass, 'early'::regclass, 'late'::regclass)", "6|t")
}
