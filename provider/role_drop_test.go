package provider_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/pgserver"
)

const withPassword = " LOGIN PASSWORD '" + pgserver.Password + "'"

// The role makes an object while REASSIGN OWNED, which has passed that kind of object already, waits for a table.
func TestRoleDropLosesNoObjectThatComesMeanwhile(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ create, owner, refusal string }{
		"a table":    {"TABLE second AS SELECT 1", "SELECT tableowner FROM pg_tables WHERE tablename = 'second'", ""},
		"a sequence": {"SEQUENCE second", "SELECT sequenceowner FROM pg_sequences", ""},
		"a function": {"FUNCTION second() RETURNS int LANGUAGE sql AS 'SELECT 1'", "SELECT proowner::regrole FROM pg_proc WHERE proname = 'second'", ""},
		"a view":     {"VIEW second AS SELECT 1", "SELECT viewowner FROM pg_views WHERE viewname = 'second'", "view public.second"},
	} {
		t.Run(name, func(t *testing.T) {
			e := applied(t, "role-drop-loses-table", acctest.Provider("lock_timeout", "0"))
			e.SQL("shop", "GRANT CREATE ON SCHEMA public TO PUBLIC; GRANT app TO worker")
			worker, reader := e.Session("worker", "shop"), e.Session(pgserver.Superuser, "shop")
			worker.Exec("SET ROLE app; CREATE TABLE first (id int)")
			reader.Exec("BEGIN; SELECT FROM first")
			destroy := e.Start("destroy", "-auto-approve")
			// The trial that comes first gives up after half a second.
			e.Await(pg, "SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND now() - query_start > '0.8 s'", "1")
			worker.Exec("CREATE " + c.create)
			reader.Exec("COMMIT")
			if c.refusal != "" {
				destroy.Wait().ExpectError(c.refusal)
				e.Expect("shop", c.owner, "app")
				return
			}
			destroy.Wait().ExpectSuccess()
			e.Expect("shop", c.owner, e.Admin())
		})
	}
}

func TestRoleDropRaisesNobodysRights(t *testing.T) {
	e := drifted(t, "role-drop-raises-rights")
	e.SQL("shop", `CREATE ROLE heir; CREATE TABLE plain (); CREATE TABLE ruled (); CREATE RULE quiet AS ON INSERT TO ruled DO INSTEAD NOTHING;
		CREATE VIEW seen AS SELECT 1; CREATE MATERIALIZED VIEW kept AS SELECT 1;
		ALTER TABLE plain OWNER TO leaver; ALTER TABLE ruled OWNER TO leaver; ALTER TABLE seen OWNER TO leaver; ALTER TABLE kept OWNER TO leaver`)
	privileged := []string{"function public.whoami() in database shop", "table public.ruled", "view public.seen", "materialized view public.kept"}
	config := e.ReadFile("main.tf")
	e.Next()
	e.Plan().ExpectWarning(append(privileged, "That is 1 object")...).ExpectNoText("public.plain")
	e.ApplyFails(append(privileged, "reassign_owned_to")...)
	e.Expect("shop", "SET ROLE visitor; SELECT whoami(), tableowner FROM pg_tables WHERE tablename = 'plain'", "leaver|leaver")

	// The role's own heir comes before the provider's.
	e.SetProvider("reassign_owned_to", `"visitor"`)
	e.Plan().ExpectWarning(`with the rights of "visitor"`, "That is 5 objects")
	e.Config(strings.Replace(config, "}", "reassign_owned_to = \"heir\"\n}", 1))
	e.Converge()
	e.Next()
	e.Converge()
	e.Expect("shop", "SELECT whoami(), to_regrole('leaver')", "heir|")
}

func TestRoleDropPassesOnAViewThatRunsAsItsCaller(t *testing.T) {
	e := applied(t, "role-drop-raises-rights")
	e.RequireServer(15)
	e.SQL(pg, "CREATE VIEW seen WITH (security_invoker = on) AS SELECT 1; ALTER VIEW seen OWNER TO leaver")
	e.Destroy()
	e.Expect(pg, "SELECT viewowner FROM pg_views WHERE viewname = 'seen'", e.Admin())
}

func TestRoleDropEndsItsSessionsAndNamesItsPolicies(t *testing.T) {
	e := applied(t, "role-replace-drops-policy", acctest.Provider("show_sql", "true"))
	e.Proxy()
	e.SQL(pg, "CREATE POLICY only_mine ON docs AS RESTRICTIVE TO app USING (tenant = 'mine')")
	app := e.Session("app", pg)
	applyAsPreviewed(t, e, "-destroy").ExpectWarning("policy only_mine on table public.docs")
	if _, err := app.Try("SELECT 1"); err == nil {
		t.Error("the role's session is still open")
	}
}

func TestRoleDropIsNotHeldUpByItsOwnSession(t *testing.T) {
	e := applied(t, "role-replace-drops-policy")
	e.SQL(pg, "ALTER TABLE docs OWNER TO app")
	e.Session("app", pg).Exec("BEGIN; SELECT FROM docs")
	e.Destroy()
	e.Expect(pg, "SELECT to_regrole('app'), tableowner FROM pg_tables WHERE tablename = 'docs'", "|"+e.Admin())
}

func TestRoleThatStaysKeepsItsPolicies(t *testing.T) {
	e := loaded(t, "role-replace-drops-policy")
	edit(t, e, "login    = true", "skip_drop_role = true")
	e.Apply()
	e.SQL(pg, "CREATE POLICY only_mine ON docs AS RESTRICTIVE TO app USING (tenant = 'mine'); GRANT SELECT ON docs TO PUBLIC")
	e.Destroy()
	e.Expect(pg, "SET ROLE app; SELECT count(*) FROM docs", "1")
}

func TestReplacedRoleKeepsItsPolicies(t *testing.T) {
	const role, visible = "postgresql_role.app", "SELECT count(*) FROM docs"
	e := applied(t, "role-replace-drops-policy", acctest.Provider("show_sql", "true"))
	e.Proxy()
	e.SQL(pg, `CREATE POLICY only_mine ON docs AS RESTRICTIVE TO app USING (tenant = 'mine');
		CREATE ROLE member`+withPassword+`; GRANT app TO member; GRANT SELECT ON docs TO member`)
	member := e.Session("member", pg)
	expectRestricted := func(name string) {
		t.Helper()
		e.ExpectEmptyPlan()
		if own, members := e.Session(name, pg).Exec(visible), member.Exec(visible); own != "1" || members != "1" {
			t.Errorf("the role sees %s rows and its member %s", own, members)
		}
		e.Expect(pg, temporaryRoles, "0")
	}
	applyAsPreviewed(t, e, "-replace="+role)
	expectRestricted("app")

	e.Run("taint", role).ExpectSuccess()
	e.Apply()
	e.Apply() // Terraform does not tell the grant of the taint.
	expectRestricted("app")

	edit(t, e, `name     = "app"`, `name = "application"`+"\nroles = [\"mistyped\"]")
	e.TryApply("-replace="+role).ExpectError("mistyped", "keeps its place")
	if seen := member.Exec(visible); seen != "1" {
		t.Errorf("the member sees %s rows after a failed replacement", seen)
	}
	edit(t, e, `"mistyped"`, "")
	e.Apply()
	expectRestricted("application")
}

func TestFailedReplacementLeavesNoAccess(t *testing.T) {
	e := applied(t, "retired-role-keeps-access")
	config := e.ReadFile("main.tf")
	e.Next()
	e.TryApply("-replace=postgresql_role.r").ExpectError("mistyped")
	e.Config(config)
	e.Destroy()
	e.Expect(pg, "SELECT count(*) FROM pg_roles WHERE NOT rolsuper AND rolname !~ '^pg_' AND rolname <> '"+e.Admin()+"' AND has_table_privilege(oid, 'pay', 'SELECT')", "0")
}

func TestReplacementThatIsCutShortIsFinished(t *testing.T) {
	const role = "postgresql_role.app"
	e := acctest.New(t, acctest.Provider("lock_timeout", "0"))
	e.Config(hcl(`@role.app name = "app"; login = true; timeouts { delete = "2s" }`))
	e.Apply()
	e.SQL(pg, "CREATE VIEW seen AS SELECT 1; ALTER VIEW seen OWNER TO app")
	reader := e.Session(pgserver.Superuser, pg)
	reader.Exec("BEGIN; SELECT FROM seen")
	e.TryApply("-replace=" + role).ExpectError("delete timeout")
	reader.Exec("COMMIT")
	e.Plan().Expect(changes{role: replace}).Converge()
	e.Expect(pg, "SELECT viewowner, ("+temporaryRoles+") FROM pg_views WHERE viewname = 'seen'", "app|0")
}

func TestCreateTakesNoRoleThatSomebodyElseControls(t *testing.T) {
	e := acctest.New(t)
	e.SQL(pg, `CREATE ROLE intruder; SELECT 'terraform_creating_' || left(encode(sha256('app'), 'hex'), 16) AS interim \gset
		CREATE ROLE :interim; GRANT :interim TO intruder WITH ADMIN OPTION`)
	e.Config(hcl(`@role.app name = "app"`))
	e.ApplyFails(`"intruder" has the admin option`)
}

func TestRoleWithARoutineInAnothersSchemaIsReplacedAndDropped(t *testing.T) {
	const role, state = "postgresql_role.author", `SELECT string_agg(DISTINCT proowner::regrole::text, ' '), bool_or(has_schema_privilege(proowner, 'shared', 'CREATE'))
		FROM pg_proc WHERE proname = 'weigh'`
	e := acctest.New(t, acctest.Managed())
	e.Config(hcl(`@role.author name = "author"; reassign_owned_to = "heir"`))
	e.SQL(pg, "CREATE ROLE heir; CREATE ROLE landlord; CREATE SCHEMA shared AUTHORIZATION landlord; CREATE SCHEMA own")
	e.Apply()
	for _, schema := range []string{"shared", "own", "public"} {
		e.SQL(pg, "CREATE FUNCTION "+schema+".weigh() RETURNS int LANGUAGE sql AS 'SELECT 1'; ALTER FUNCTION "+schema+".weigh OWNER TO author")
	}
	e.SQL(pg, "ALTER SCHEMA own OWNER TO author")
	e.Plan("-replace=" + role).Converge()
	e.Expect(pg, state, "author|f")
	e.Destroy()
	e.Expect(pg, state, "heir|f")
	e.Expect(pg, "SELECT has_schema_privilege('heir', 'own', 'CREATE')", "t")
}

func TestRolesReplacedTogetherAllKeepAPolicy(t *testing.T) {
	e := acctest.New(t)
	e.Config(hcl(`@role.r count = 6; name = "r${count.index}"`))
	e.Apply()
	e.SQL(pg, `CREATE TABLE docs (); CREATE POLICY first ON docs AS RESTRICTIVE TO r0, r1, r2, r3, r4, r5 USING (false);
		CREATE POLICY second ON docs TO r0, r1, r2, r3, r4, r5 USING (true)`)
	var flags []string
	for i := range 6 {
		flags = append(flags, fmt.Sprintf("-replace=postgresql_role.r[%d]", i))
	}
	e.Plan(flags...).Converge()
	e.Expect(pg, "SELECT roles FROM pg_policies", "{r0,r1,r2,r3,r4,r5}\n{r0,r1,r2,r3,r4,r5}")
}
