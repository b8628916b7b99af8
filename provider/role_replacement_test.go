package provider_test

import (
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/pgserver"
)

const appRole = "postgresql_role.app"

func TestRoleThatCannotBeDroppedKeepsItsLogin(t *testing.T) {
	for name, c := range map[string]struct{ script, refusal string }{
		"a superuser's privilege": {"GRANT EXECUTE ON FUNCTION pg_stat_statements_reset TO app", "pg_stat_statements_reset"},
		"a closed database":       {`\connect ` + acctest.ServiceDatabase + "\nCREATE TABLE t (); GRANT SELECT ON t TO app", acctest.ServiceDatabase},
	} {
		t.Run(name, func(t *testing.T) {
			e := acctest.New(t, acctest.Managed())
			e.Config(hcl(`@role.app name = "app"; login = true; password = "` + pgserver.Password + `"`))
			e.Apply()
			e.SQL(pg, "CREATE TABLE own (); ALTER TABLE own OWNER TO app")
			e.SuperSQL(pg, c.script)
			app := e.Session("app", pg)
			e.TryApply("-replace=" + appRole).ExpectError(c.refusal)
			e.Run("destroy", "-auto-approve").ExpectError(c.refusal)
			app.Exec("SELECT FROM own")
			e.Expect(pg, "SELECT rolname, rolcanlogin FROM pg_roles WHERE rolname ~ '^(app|terraform)'", "app|t")
			e.ExpectEmptyPlan()
		})
	}
}

func TestDroppedRolesTablesRunNoCodeAsTheAdmin(t *testing.T) {
	e := acctest.New(t)
	e.Config(hcl(`@role.app name = "app"`))
	e.Apply()
	e.SQL(pg, `CREATE SCHEMA home AUTHORIZATION app; SET ROLE app; SET search_path = home;
		CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN OLD; END';
		CREATE FUNCTION key(int) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT $1';
		CREATE TABLE parent (id int PRIMARY KEY); CREATE INDEX ON parent (abs(id)); CREATE TRIGGER note BEFORE DELETE ON parent FOR EACH ROW EXECUTE FUNCTION note();
		CREATE TABLE child (id int REFERENCES parent ON DELETE CASCADE); CREATE TRIGGER note BEFORE DELETE ON child FOR EACH ROW EXECUTE FUNCTION note();
		CREATE TABLE indexed (id int); CREATE INDEX ON indexed (key(id))`)
	e.Run("destroy", "-auto-approve").ExpectError("table home.child", "table home.indexed", "reassign_owned_to").ExpectNoText("home.parent")
	e.SQL(pg, "DROP TABLE home.child, home.indexed")
	e.Destroy()
}

func TestFailedReplacementStaysInTheState(t *testing.T) {
	e := acctest.New(t)
	e.SQL(pg, "CREATE ROLE ann; CREATE TABLE pay (); CREATE TABLE docs ()")
	e.Config(hcl(`@role.app name = "app"; roles = []`, `@grant_role.m role = "ann"; grant_role = @role.app.name`))
	e.Apply()
	e.SQL(pg, "ALTER TABLE pay OWNER TO app; CREATE POLICY p ON docs AS RESTRICTIVE TO app USING (false)")
	fail := func() {
		edit(t, e, "[]", `["mistyped"]`)
		e.TryApply("-replace=" + appRole).ExpectError("mistyped")
	}
	fail()
	edit(t, e, `["mistyped"]`, "[]")
	e.Plan().Expect(changes{appRole: replace, "postgresql_grant_role.m": create}).Converge()
	e.Expect(pg, "SELECT tableowner, roles FROM pg_tables, pg_policies WHERE pg_tables.tablename = 'pay'", "app|{app}")
	fail()
	e.Destroy()
	e.Expect(pg, "SELECT has_table_privilege('ann', 'pay', 'SELECT'), ("+temporaryRoles+")", "f|0")
}

func TestReplacedRoleStaysRestrictedThroughItsGroup(t *testing.T) {
	e := acctest.New(t)
	e.SQL(pg, `CREATE ROLE limited; CREATE ROLE team IN ROLE limited; CREATE ROLE unrelated;
		CREATE TABLE docs AS SELECT generate_series(1, 2) AS id; ALTER TABLE docs ENABLE ROW LEVEL SECURITY; GRANT SELECT ON docs TO PUBLIC;
		CREATE POLICY base ON docs USING (true); CREATE POLICY few ON docs AS RESTRICTIVE TO limited USING (id = 1)`)
	e.Config(hcl(`@role.app name = "app"`))
	e.Apply()
	e.SQL(pg, "GRANT team, unrelated TO app; ALTER DEFAULT PRIVILEGES FOR ROLE app REVOKE EXECUTE ON FUNCTIONS FROM PUBLIC")
	e.Plan("-replace=" + appRole).Expect(changes{appRole: replace}).Converge()
	e.Expect(pg, "SET ROLE app; SELECT count(*), pg_has_role('unrelated', 'MEMBER'), (SELECT defaclacl FROM pg_default_acl) FROM docs", "1|f|{app=X/app}")
}

func TestNewAddressThatWouldWidenAccessFailsThePlan(t *testing.T) {
	for name, c := range map[string]struct{ config, script, lost string }{
		"role": {`@role.x name = "app"`, "CREATE ROLE other; CREATE TABLE docs (); CREATE POLICY few ON docs AS RESTRICTIVE TO app, other USING (false)", "its place in policy few"},
		"function": {
			`@function.x name = "payroll"; database = "postgres"; schema = "public"; language = "sql"; body = "SELECT"`,
			"REVOKE EXECUTE ON FUNCTION payroll FROM PUBLIC", "what PUBLIC gets",
		},
	} {
		t.Run(name, func(t *testing.T) {
			e := acctest.New(t)
			e.Config(hcl(c.config))
			e.Apply()
			e.SQL(pg, c.script)
			edit(t, e, `"x"`, `"y"`)
			e.Run("plan").ExpectError(c.lost, "moved block")
		})
	}
}

func TestRoleDropNamesWhatOthersLose(t *testing.T) {
	e := acctest.New(t)
	e.Config(hcl(`@role.a name = "a"`, `@role.b name = "b"`))
	e.Apply()
	e.SQL(pg, `CREATE ROLE analyst; CREATE TABLE docs (); CREATE POLICY few ON docs AS RESTRICTIVE TO a, b USING (false);
		GRANT SELECT ON docs TO a WITH GRANT OPTION; SET ROLE a; GRANT SELECT ON docs TO analyst`)
	e.Plan("-destroy").ExpectWarning("the privileges of analyst on table public.docs").ExpectWarning("policy few on table public.docs").Apply()
	e.Expect(pg, "SELECT has_table_privilege('analyst', 'docs', 'SELECT'), (SELECT count(*) FROM pg_policy)", "f|0")
}

func TestRolesSearchPathInSQLsQuotesFailsThePlan(t *testing.T) {
	e := acctest.New(t)
	e.Config(hcl(`@role.app name = "app"; search_path = ["'$user'", "public"]`))
	e.Run("plan").ExpectError("single quotes")
}
