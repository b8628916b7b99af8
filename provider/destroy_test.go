package provider_test

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/pgserver"
)

func TestDeposedInstanceDropsNothing(t *testing.T) {
	const schema = "postgresql_schema.a"
	e := applied(t, "deposed-schema-dropped")
	e.SQL(pg, "CREATE TABLE s.keep AS SELECT 1 AS id")
	e.Next()
	e.TryApply("-replace=" + schema).ExpectError("local-exec")
	e.WriteFile("ok", "")
	e.ApplyFails("Two instances stand for schema postgres.s", "terraform state rm")
	e.Run("state", "rm", schema).ExpectSuccess()
	e.Import(schema, "postgres.s")
	e.Converge()
	e.Expect(pg, "SELECT id FROM s.keep", "1")
}

func TestDestroyPlanNamesWhatGoesAlong(t *testing.T) {
	e := applied(t, "destroy-hides-what-cascades", acctest.Superuser())
	e.SQL(pg, "CREATE TABLE people (id int, mail citext); CREATE FOREIGN DATA WRAPPER plain")
	e.WriteFile("more.tf", hcl(`@database.d name = "shop"`, `@schema.s name = "s"; drop_cascade = true`,
		`@function.f name = "allowed"; returns = "boolean"; language = "sql"; body = "SELECT true"; drop_cascade = true`,
		`@server.far server_name = "far"; fdw_name = "plain"; drop_cascade = true`))
	e.Apply()
	e.SQL(pg, `CREATE POLICY guard ON people USING (allowed()); CREATE VIEW checked AS SELECT allowed(); CREATE FOREIGN TABLE remote () SERVER far;
		CREATE TABLE s.apples (id serial PRIMARY KEY); CREATE VIEW ripe AS SELECT * FROM s.apples`)
	e.SQL("shop", "CREATE TABLE orders ()")
	e.SQL("shop", "SELECT pg_create_logical_replication_slot('feed', 'pgoutput')")
	e.Plan("-destroy").ExpectWarning("column mail of table public.people", "policy guard on table public.people", "view public.checked", "foreign table public.remote",
		"rows of s.apples", "view public.ripe", "rows of public.orders", "replication slot feed").ExpectNoText("_RETURN", "apples_pkey", "apples_id_seq", "btree")

	e.Run("taint", "postgresql_schema.s").ExpectSuccess()
	e.Plan().ExpectWarning("Replacing a schema loses its data", "rows of s.apples")
	e.Run("untaint", "postgresql_schema.s").ExpectSuccess()

	edit(t, e, `"a"`, `"b"`)
	e.PlanFails("moved block", "column mail")
	e.WriteFile("moved.tf", "moved {\nfrom = postgresql_extension.a\nto = postgresql_extension.b\n}")
	e.Converge()
	e.SQL(pg, "SELECT mail FROM people")
}

func TestDestroyAfterARenameInTerraform(t *testing.T) {
	e := applied(t, "server-rename-keeps-mapping", acctest.Superuser())
	e.Next()
	e.Converge()
	e.Expect(pg, "SELECT count(*) FROM pg_user_mapping", "0")
}

func TestDestroyRevokesFromRenamedObjects(t *testing.T) {
	e := applied(t, "grant-follows-renamed-table")
	e.SQL(pg, "CREATE TABLE staff (id int); CREATE TABLE gone (); CREATE SCHEMA archive; CREATE FUNCTION weigh(int) RETURNS int LANGUAGE sql AS 'SELECT 1'")
	const onPublic = `role = "app"; database = "postgres"; schema = "public"; `
	e.WriteFile("more.tf", hcl(`@grant.column `+onPublic+`object_type = "column"; objects = ["staff"]; columns = ["id"]; privileges = ["SELECT"]`,
		`@grant.routine `+onPublic+`object_type = "function"; objects = ["weigh"]; privileges = ["EXECUTE"]`,
		`@grant.gone `+onPublic+`object_type = "table"; objects = ["gone"]; privileges = ["SELECT"]`))
	e.Apply()
	const held = "SELECT count(*) FROM pg_shdepend WHERE refobjid = 'app'::regrole"

	// A table that takes the name gets the privileges, and the one that had the name loses them.
	e.SQL(pg, "ALTER TABLE pay RENAME TO old_pay; CREATE TABLE pay ()")
	e.Plan().Expect(changes{"postgresql_grant.g": update}).Converge()
	e.Expect(pg, "SELECT has_table_privilege('app', 'pay', 'SELECT'), has_table_privilege('app', 'old_pay', 'SELECT')", "t|f")

	e.SQL(pg, `ALTER TABLE pay RENAME TO wages; ALTER TABLE staff RENAME id TO number; DROP TABLE gone;
		ALTER FUNCTION weigh RENAME TO "Weigh.it"; ALTER FUNCTION "Weigh.it" SET SCHEMA archive`)
	e.Apply("-refresh-only")
	e.Expect(pg, held, "3")
	e.Destroy()
	e.Expect(pg, held, "0")
}

func TestDestroyFollowsRenamesMadeOutside(t *testing.T) {
	t.Parallel()
	const access = `SELECT (SELECT count(*) FROM pg_shdepend WHERE refobjid = to_regrole('visitor') AND deptype = 'a') + (SELECT count(*) FROM pg_user_mapping)
		+ (SELECT count(*) FROM pg_auth_members WHERE member = to_regrole('visitor')) + (SELECT count(*) FROM pg_publication)
		+ (SELECT count(*) FROM pg_roles WHERE rolname = 'application')`
	for name, destroy := range map[string]func(*acctest.Env, string){
		"before the plan": func(e *acctest.Env, renames string) {
			e.SQL(pg, renames)
			e.Plan().ExpectWarning("guest is now called visitor").ExpectText(`"application" -> "app"`)
			e.Destroy()
		},
		"after the plan": func(e *acctest.Env, renames string) {
			plan := e.Plan("-destroy")
			e.SQL(pg, renames)
			plan.Apply()
		},
	} {
		t.Run(name, func(t *testing.T) {
			e := configured(t, "CREATE ROLE guest; CREATE ROLE crew; CREATE FOREIGN DATA WRAPPER plain; CREATE SERVER far FOREIGN DATA WRAPPER plain;\n"+
				"CREATE DATABASE shop;\n\\c shop\nCREATE SCHEMA barn; CREATE TABLE barn.apples ()",
				`@role.app name = "app"; login = true`, `@publication.p name = "outflow"`, `@grant_role.m role = "guest"; grant_role = "crew"`,
				`@grant.tables role = "guest"; database = "shop"; schema = "barn"; object_type = "table"; privileges = ["SELECT"]`,
				`@grant.database role = "guest"; database = "shop"; object_type = "database"; privileges = ["CREATE"]`,
				`@default_privileges.d role = "guest"; owner = "crew"; database = "shop"; schema = "barn"; object_type = "table"; privileges = ["SELECT"]`,
				`@user_mapping.m user_name = "guest"; server_name = "far"`)
			destroy(e, `ALTER ROLE app RENAME TO application; ALTER ROLE guest RENAME TO visitor; ALTER ROLE crew RENAME TO team; ALTER SERVER far RENAME TO near;
				ALTER PUBLICATION outflow RENAME TO stream; ALTER DATABASE shop RENAME TO store;`+"\n\\c store\nALTER SCHEMA barn RENAME TO shed")
			e.Expect(pg, access, "0")
		})
	}
}

func TestAccessLeavesWhatHasLostItsName(t *testing.T) {
	e := configured(t, "CREATE ROLE guest; CREATE SCHEMA barn", `@grant.g role = "guest"; database = "postgres"; schema = "barn"; object_type = "schema"; privileges = ["USAGE"]`)
	e.SQL(pg, "ALTER ROLE guest RENAME TO old_guest; CREATE ROLE guest; ALTER SCHEMA barn RENAME TO old_barn; CREATE SCHEMA barn")
	e.Plan().Expect(changes{"postgresql_grant.g": replace}).Converge()
	e.Expect(pg, "SELECT has_schema_privilege('guest', 'barn', 'USAGE'), has_schema_privilege('old_guest', 'old_barn', 'USAGE')", "t|f")
}

func TestOIDsOfAnotherServerAreNotFollowed(t *testing.T) {
	e := configured(t, "", `@role.app name = "app"`)
	e.SQL(pg, "ALTER ROLE app RENAME TO somebody")
	e.WriteFile(acctest.StateFile, strings.ReplaceAll(e.ReadFile(acctest.StateFile), "system=", "system=1"))
	e.Plan().Expect(changes{"postgresql_role.app": create}).Converge()
}

func TestRevokeNamesWhoHasItPassedOn(t *testing.T) {
	e := applied(t, "grant-passed-on")
	e.SQL(pg, "SET ROLE lead; GRANT SELECT ON invoices TO intern")
	e.DestroyFails(`"intern" on table "invoices"`, "drop_cascade = true").ExpectNoText("Use CASCADE")
	edit(t, e, "with_grant_option = true", "with_grant_option = true\ndrop_cascade = true")
	e.Converge()
	e.Plan("-destroy").ExpectWarning(`privileges of "intern"`).Apply()
	e.Expect(pg, "SELECT has_table_privilege('lead', 'invoices', 'SELECT') OR has_table_privilege('intern', 'invoices', 'SELECT')", "f")
}

func TestGrantOnAllTablesWhileTablesComeAndGo(t *testing.T) {
	e := acctest.New(t)
	e.SQL(pg, "CREATE SCHEMA barn; SELECT format('CREATE TABLE barn.t%s ()', i) FROM generate_series(1, 200) i \\gexec")
	e.Config(hcl(`@role.r count = 8; name = "r${count.index}"`,
		`@grant.g count = 8; role = @role.r[count.index].name; database = "postgres"; schema = "barn"; object_type = "table"; privileges = ["SELECT"]`))
	var (
		stopped atomic.Bool
		churn   sync.WaitGroup
	)
	defer churn.Wait()
	defer stopped.Store(true)
	for i := range 2 {
		session := e.Session(pgserver.Superuser, pg)
		session.Exec("SET ROLE " + e.Admin())
		churn.Go(func() {
			// Either statement can lose a race with a GRANT, and is then simply sent again.
			for n := 0; !stopped.Load(); n++ {
				_, _ = session.Try(fmt.Sprintf("CREATE TABLE barn.brief%d_%d ()", i, n%50))
				_, _ = session.Try(fmt.Sprintf("DROP TABLE IF EXISTS barn.brief%d_%d", i, (n+47)%50))
			}
		})
	}
	const granted = "SELECT count(*) FROM pg_class, aclexplode(relacl) WHERE relname ~ '^t[0-9]' AND grantee <> relowner AND privilege_type = 'SELECT'"
	e.Apply()
	e.Expect(pg, granted, "1600")
	edit(t, e, `"SELECT"`, `"INSERT"`)
	e.Apply()
	e.Expect(pg, granted, "0")
	e.Destroy("-target=postgresql_grant.g")
}

func TestGrantLeftToASchemaThatHasBeenRenamedIsRevoked(t *testing.T) {
	e := acctest.New(t)
	e.Config(hcl(`@role.app name = "app"`, `@schema.s name = "barn"; database = "postgres"; drop_cascade = true`,
		`@grant.g role = @role.app.name; database = "postgres"; schema = @schema.s.name; object_type = "schema"; privileges = ["USAGE"]`))
	e.Apply()
	plan := e.Plan("-replace=postgresql_schema.s")
	e.SQL(pg, "ALTER SCHEMA barn RENAME TO shed")
	plan.Converge()
	e.Expect(pg, "SELECT has_schema_privilege('app', 'shed', 'USAGE'), has_schema_privilege('app', 'barn', 'USAGE')", "f|t")
}
