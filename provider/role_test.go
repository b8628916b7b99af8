package provider_test

import (
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
)

func canLogIn(t *testing.T, e *acctest.Env, role, password string) bool {
	t.Helper()
	login := e.Command(t.Context(), "psql", "-h", "127.0.0.1", "-U", role, "-d", pg, "-wc", "SELECT")
	login.Env = append(login.Environ(), "PGPASSWORD="+password)
	return login.Run() == nil
}

func TestPasswordDriftIsRepairedAndNeverShown(t *testing.T) {
	e := loaded(t, "password-drift", acctest.Superuser(), acctest.Setting("log_statement", "all"), acctest.Log("TRACE"))
	output := e.Converge().Text()
	e.Drift()
	plan := e.Plan().Expect(changes{pickerRole: update})
	output += plan.Text() + plan.Converge().Text()
	if !canLogIn(t, e, "picker", "first-Secret") {
		t.Error("the password was not put back")
	}
	expectNowhere(t, "first-Secret", map[string]string{"the server's log": e.ServerLog(), "the provider's log": e.ProviderLog(), "the output": output})
}

func TestRemovingThePasswordClearsIt(t *testing.T) {
	e := applied(t, "password-removed")
	if !canLogIn(t, e, "picker", "first-Secret") {
		t.Fatal("the password does not work")
	}
	e.Next()
	e.Plan().Expect(changes{pickerRole: update}).Converge()
	const cleared = "SELECT rolpassword IS NULL FROM pg_authid WHERE rolname = 'picker'"
	e.Expect(pg, cleared, "t")
	edit(t, e, "true", "true\n password = \"null\"")
	e.Converge()
	e.Expect(pg, cleared, "t")
}

func TestWriteOnlyPassword(t *testing.T) {
	e := loaded(t, "password-removed", acctest.Superuser(), acctest.Setting("log_statement", "ddl"))
	e.RequireTerraform("1.11")
	edit(t, e, "first-Secret", "older")
	e.Apply()
	e.Case("password-wo-in-log")
	e.Converge()
	e.Drift()
	e.Plan().Expect(changes{pickerRole: update}).Converge()
	if !canLogIn(t, e, "picker", "first-Secret") {
		t.Error("the removed password was not put back")
	}
	expectNowhere(t, "first-Secret", map[string]string{"the server's log": e.ServerLog(), "the state": e.ReadFile(acctest.StateFile)})

	// A rename keeps a SCRAM verifier, so a value that is new on each run must not be sent. It voids an md5 hash.
	edit(t, e, `= "picker"`, `= "gatherer"`, "first-Secret", "second-Secret")
	e.Converge()
	if !canLogIn(t, e, "gatherer", "first-Secret") {
		t.Error("a rename changed the password")
	}
	e.SQL(pg, "SET password_encryption = md5; ALTER ROLE gatherer PASSWORD 'second-Secret'")
	edit(t, e, `= "gatherer"`, `= "packer"`)
	e.Converge()
	if !canLogIn(t, e, "packer", "second-Secret") {
		t.Error("a rename lost the password")
	}
}

func TestTimeoutInOtherUnitsIsNoChange(t *testing.T) {
	e := drifted(t, "role-timeout-units")
	e.ExpectEmptyPlan()
	e.SQL(pg, "ALTER ROLE picker SET statement_timeout = '1min'")
	e.Plan().Expect(changes{pickerRole: update})
	e.Destroy()
}

func TestExpiryIsComparedAsATime(t *testing.T) {
	e := loaded(t, "role-valid-until", acctest.Setting("timezone", "Asia/Kolkata"))
	e.Converge()
	e.ExpectAttr(pickerRole, "valid_until", "2031-05-01T00:00:00Z")
	reimport(t, e, map[string]string{pickerRole: "picker"})
	edit(t, e, "2031-05-01T00:00:00Z", "May 2 2031 12:00 CET")
	e.Plan().Expect(changes{pickerRole: update}).Converge()
	e.Expect(pg, "SELECT rolvaliduntil = '2031-05-02 11:00Z' FROM pg_roles WHERE rolname = 'picker'", "t")
	e.SQL(pg, "ALTER ROLE picker VALID UNTIL '2032-01-01'")
	e.Plan().Expect(changes{pickerRole: update})
}

func TestRoleChangesInPlace(t *testing.T) {
	e := acctest.New(t)
	e.Config(`
		resource "postgresql_role" "crew" { name = "crew" }
		resource "postgresql_role" "picker" {
			name        = "picker"
			roles       = [postgresql_role.crew.name]
			assume_role = postgresql_role.crew.name
			search_path = ["$user", "\"a, b\"", "Sales"]
			comment     = "picks"
			login       = true
			inherit     = false

			idle_in_transaction_session_timeout = 5
		}`)
	e.Converge()
	const facts = `SELECT rolcanlogin, rolinherit, rolconfig, pg_has_role(oid, 'crew', 'MEMBER'), shobj_description(oid, 'pg_authid')
		FROM pg_roles WHERE rolname = 'picker'`
	e.Expect(pg, facts, `t|f|{"search_path=\"$user\", \"a, b\", \"Sales\"",role=crew,idle_in_transaction_session_timeout=5}|t|picks`)
	e.Config(`
		resource "postgresql_role" "crew" { name = "crew" }
		resource "postgresql_role" "picker" {
			name  = "picker"
			roles = []
		}`)
	e.Plan().Expect(changes{pickerRole: update}).Converge()
	e.Expect(pg, facts, "f|t||f|picks")
}

func TestRoleIsDroppedAcrossDatabases(t *testing.T) {
	e := drifted(t, "role-drop-other-database")
	e.SQL("orchard", "CREATE TABLE pears AS SELECT 1; ALTER TABLE pears OWNER TO picker; ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO picker")
	e.Destroy()
	e.Expect("orchard", "SELECT to_regrole('picker'), count(*), (SELECT tableowner FROM pg_tables WHERE tablename = 'pears') FROM pears", "|1|"+e.Admin())
}

func TestRoleThatTheAdminCannotClearNamesTheObstacle(t *testing.T) {
	e := applied(t, "role-drop-other-database", acctest.Managed())
	e.SuperSQL(pg, e.Fixture("drift.sql"))
	e.DestroyFails("orchard", "apples")
	e.ExpectEmptyPlan()
}
