package provider_test

import (
	"strings"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/pgserver"
)

const allMemberships = "SELECT string_agg(concat(roleid::regrole, member::regrole, admin_option), ' ' ORDER BY roleid, member) FROM pg_auth_members"

func TestBorrowingCommitsNothing(t *testing.T) {
	e := acctest.New(t, acctest.Managed())
	if e.Major() >= 16 && e.Service() != acctest.RDS {
		t.Skip("the admin is a member of every role that it may join, so no such role can be a member of the admin")
	}
	e.Case("borrowing-revokes-membership")
	before := e.Value(pg, allMemberships)
	writer := e.Session(pgserver.Superuser, pg)
	writer.Exec("BEGIN; INSERT INTO t VALUES (1)")
	apply := e.Start("apply", "-auto-approve")
	e.AwaitLockWait()
	e.Expect(pg, allMemberships, before)
	apply.KillProvider()
	apply.Wait()
	writer.Exec("COMMIT")
	e.Await(pg, "SELECT count(*) FROM pg_stat_activity WHERE usename = '"+e.Admin()+"'", "0")
	e.Converge()
	e.Expect(pg, allMemberships, before)
	e.Expect(pg, temporaryRoles, "0")
}

// The table's owner may not create an index in the admin's schema, so the build needs the rights of both at once.
func TestBorrowingIsCommittedOnlyWhereNobodyCanTell(t *testing.T) {
	e := previewing(t, acctest.Managed())
	e.SQL(pg, "CREATE ROLE app; CREATE SCHEMA barn; CREATE TABLE barn.apples (id int); ALTER TABLE barn.apples OWNER TO app")
	e.Config(hcl(`@index.i name = "by_id"; schema = "barn"; table = "apples"; column { name = "id" }`))
	e.Plan().ExpectWarning(`SET ROLE "app"`, "only if the server refuses that for lack of rights").Converge()
	e.Destroy()
	e.Expect(pg, temporaryRoles, "0")

	// What a killed provider leaves, the next apply clears, whoever else is logged in.
	e.Session(e.Admin(), pg)
	writer := e.Session(pgserver.Superuser, pg)
	writer.Exec("BEGIN; INSERT INTO barn.apples VALUES (1)")
	apply := e.Start("apply", "-auto-approve")
	e.AwaitLockWait()
	apply.KillProvider()
	apply.Wait()
	e.Expect(pg, temporaryRoles, "1")
	e.SuperSQL(pg, "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE query ~ '^CREATE INDEX'")
	writer.Exec("COMMIT")
	e.Converge()
	e.Destroy()
	e.Expect(pg, temporaryRoles, "0")

	e.SuperSQL(pg, "CREATE ROLE deputy IN ROLE "+e.Admin())
	e.ApplyFails("permission denied for schema barn")
}

func TestRoleThatCannotBeBorrowedIsPassedOver(t *testing.T) {
	e := acctest.New(t, acctest.Service(""))
	e.RequireServer(16)
	e.SuperSQL(pg, "CREATE ROLE stranger; CREATE SCHEMA barn AUTHORIZATION stranger; GRANT ALL ON SCHEMA barn TO "+e.Admin())
	e.SQL(pg, "CREATE ROLE app; CREATE TABLE barn.apples (id int); ALTER TABLE barn.apples OWNER TO app")
	e.Config(hcl(`@grant.g role = "public"; database = "postgres"; schema = "barn"; object_type = "table"; privileges = ["SELECT"]`,
		`@index.i name = "by_id"; schema = "barn"; table = "apples"; column { name = "id" }`))
	e.Converge()
	e.WriteFile("more.tf", hcl(`@schema.s name = "theirs"; owner = "stranger"`))
	e.ApplyFails(`must be able to SET ROLE "stranger"`)
}

func TestRDSNeedsNoAdminOption(t *testing.T) {
	e := applied(t, "rds-no-admin-option", acctest.Service(acctest.RDS))
	e.ExpectEmptyPlan()
	e.Expect(pg, "SELECT datdba::regrole, nspowner::regrole FROM pg_database, pg_namespace WHERE datname = 'app' AND nspname = 'app'", "app|app")
	e.Destroy()
	e.Expect(pg, "SELECT to_regrole('app')", "")
}

func TestRDSRevokesAMembership(t *testing.T) {
	e := applied(t, "rds-revoke-membership", acctest.Service(acctest.RDS))
	e.Setenv("TF_VAR_member", "false")
	e.Converge()
	e.Expect(pg, "SELECT pg_has_role('ann', 'team', 'MEMBER') OR pg_has_role('bob', 'team', 'MEMBER')", "f")
}

func TestRevokeThatDoesNothingFails(t *testing.T) {
	e := applied(t, "rds-revoke-membership", acctest.Service(""))
	e.RequireServer(16)
	e.SuperSQL(pg, "GRANT team TO ann, bob")
	e.TryApply("-var=member=false").ExpectError(`REVOKE "team" FROM "ann" had no effect`, `REVOKE "team" FROM "bob" had no effect`)
}

func TestRDSAdminKeepsItsLogin(t *testing.T) {
	e := loaded(t, "rds-iam-locks-admin-out", acctest.Service(acctest.RDS))
	e.Converge()
	e.Session(e.Admin(), "app0") // The owner alone may not end this session.
	e.Destroy()
	if log := e.ServerLog(); strings.Contains(log, "PAM authentication failed") {
		t.Error("a login of the admin was refused")
	}
}

func TestSupabaseIsSentNoKeyword(t *testing.T) {
	e := applied(t, "supabase-current-user", acctest.Service(acctest.Supabase))
	e.Destroy()
	if strings.Contains(e.ServerLog(), "would have crashed") {
		t.Error("the server was sent CURRENT_USER")
	}
}

func TestStatementThatEndsTheSessionIsSentTwiceAtMost(t *testing.T) {
	e := acctest.New(t)
	e.SQL(pg, `CREATE TABLE apples (id int); CREATE SEQUENCE sent;
		CREATE FUNCTION crash() RETURNS event_trigger SECURITY DEFINER LANGUAGE plpgsql AS $$BEGIN RAISE LOG 'ending over %', tg_tag;
			PERFORM pg_terminate_backend(pg_backend_pid()); END$$;
		CREATE EVENT TRIGGER crash ON ddl_command_start WHEN TAG IN ('CREATE SCHEMA', 'CREATE INDEX') EXECUTE FUNCTION crash()`)
	e.Config(hcl(`@schema.s name = "barn"`, `@index.i name = "by_id"; table = "apples"; column { name = "id" }`))
	e.ApplyFails("ended the session twice")
	for _, tag := range []string{"CREATE SCHEMA", "CREATE INDEX"} {
		if sent := strings.Count(e.ServerLog(), "ending over "+tag); sent != 2 {
			t.Errorf("%s was sent %d times", tag, sent)
		}
	}
}
