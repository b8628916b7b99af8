package provider_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
)

const (
	crewRole         = "postgresql_role.crew"
	keeperRole       = "postgresql_role.keeper"
	citext           = "postgresql_extension.citext"
	connectGrant     = "postgresql_grant.connect"
	usageGrant       = "postgresql_grant.usage"
	readByDefault    = "postgresql_default_privileges.read"
	crewMembership   = "postgresql_grant_role.crew"
	invalidateScript = "UPDATE pg_database SET datconnlimit = -2 WHERE datname = 'orchard'"

	// childrenPresent is true for each child of the database in the replace-* and rename-database cases.
	childrenPresent = `SELECT has_schema_privilege('picker', 'barn', 'USAGE'), to_regtype('citext') IS NOT NULL, (SELECT count(*) = 1 FROM pg_default_acl),
		datacl::text ~ 'picker=c', pg_has_role('picker', 'crew', 'MEMBER') FROM pg_database WHERE datname = current_database()`
	allPresent = "t|t|t|t|t"
)

func databaseChildren() []string {
	return []string{barnSchema, citext, connectGrant, usageGrant, readByDefault}
}

// withExtensions suits the cases that install citext, which only a superuser can before PostgreSQL 13.
func withExtensions(t *testing.T, name string) *acctest.Env {
	t.Helper()
	e := loaded(t, name)
	if e.Managed() {
		e.RequireServer(13)
	}
	e.Apply()
	return e
}

func TestReplacedDatabaseTakesItsChildrenAlong(t *testing.T) {
	t.Parallel()
	everything := all(replace, append(databaseChildren(), mainDatabase)...)
	for _, cause := range []string{"flag", "argument", "reference by id", "drift"} {
		t.Run(cause, func(t *testing.T) {
			e := withExtensions(t, "replace-database")
			for _, saved := range []bool{true, false} {
				e.SQL("orchard", "CREATE TABLE barn.apples (name citext)")
				var flags []string
				want := everything
				switch cause {
				case "argument":
					if saved {
						edit(t, e, `"orchard"`, "\"orchard\"\n encoding = \"LATIN1\"")
					} else {
						edit(t, e, "LATIN1", "LATIN2")
					}
				case "drift":
					e.RequireServer(13) // The 12 that conda-forge has still lets sessions into an invalid database.
					e.SQL(pg, invalidateScript)
					want = all(create, databaseChildren()...)
					want[mainDatabase] = replace
				case "reference by id":
					e.Config(strings.ReplaceAll(e.ReadFile("main.tf"), "main.name", "main.id"))
					fallthrough
				default:
					flags = []string{"-replace=" + mainDatabase}
				}
				if saved {
					e.Plan(flags...).Expect(want).ExpectWarning("orchard").Converge()
				} else {
					e.Converge(flags...)
				}
				e.Expect("orchard", childrenPresent, allPresent)
			}
		})
	}
}

func TestDroppedDatabaseIsRebuiltWithEverything(t *testing.T) {
	e := applied(t, "database-dropped-children", acctest.Superuser())
	children := append(databaseChildren(), mainDatabase, "postgresql_function.one", "postgresql_publication.all", "postgresql_replication_slot.feed")
	e.SQL(pg, "DROP DATABASE orchard")
	e.Plan().Expect(all(create, children...)).Converge()
	e.Plan("-replace=" + mainDatabase).Expect(all(replace, children...)).Converge()
	edit(t, e, `= "orchard"`, `= "grove"`)
	e.Plan().Expect(all(update, children...)).Converge()
	e.Expect("grove", childrenPresent, allPresent)
	e.Expect("grove", "SELECT one(), pubname, database FROM pg_publication, pg_replication_slots", "1|harvest|grove")
}

func TestFailedParentDropLosesNothing(t *testing.T) {
	e := withExtensions(t, "replace-database")
	e.SQL("orchard", "CREATE SUBSCRIPTION inflow CONNECTION 'host=127.0.0.1 port=1 password=x' PUBLICATION harvest WITH (connect = false)")
	e.TryApply("-replace=" + mainDatabase).ExpectError("subscription")
	e.Expect("orchard", childrenPresent, allPresent)
	e.Converge()
}

func TestChildrenOfAnInvalidDatabaseAreGone(t *testing.T) {
	e := drifted(t, "database-invalid-children")
	e.RequireServer(13) // The 12 that conda-forge has still lets sessions into an invalid database.
	e.Plan().Expect(changes{mainDatabase: replace, barnSchema: create}).Converge()
	e.Drift()
	e.Destroy()
	e.Expect(pg, orchardLimit, "")
}

func TestClosedDatabaseKeepsItsChildrenAndIsReopened(t *testing.T) {
	e := drifted(t, "database-no-connections")
	e.Plan().Expect(changes{mainDatabase: update}).ExpectWarning("orchard is closed").Converge()
	e.Expect("orchard", "SELECT to_regnamespace('barn')", "barn")
}

func TestReplacedRoleGetsEverythingBack(t *testing.T) {
	e := applied(t, "replace-role", acctest.Superuser())
	e.SQL(pg, "CREATE TABLE barn.pears AS SELECT 1; ALTER TABLE barn.pears OWNER TO crew")
	const facts = `SELECT has_table_privilege('crew', 'apples', 'SELECT'), pg_has_role('picker', 'crew', 'MEMBER'), (SELECT count(*) FROM pg_default_acl),
		nspowner::regrole, relowner::regrole, (SELECT count(*) FROM pg_roles WHERE rolname ~ '^terraform')
		FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace WHERE relname = 'pears'`
	before := e.Value(pg, "SELECT 'crew'::regrole::oid")
	e.Plan("-replace=" + crewRole).Expect(changes{crewRole: replace, readGrant: replace, readByDefault: replace, pickerRole: update, barnSchema: update}).
		ExpectWarning("crew").Converge()
	e.Expect(pg, facts, "t|t|1|crew|crew|0")
	e.Expect(pg, "SELECT 'crew'::regrole::oid = "+before, "f")
	e.Converge("-replace=" + crewRole)
	e.Expect(pg, facts, "t|t|1|crew|crew|0")

	// Under another name it is another role, which gets only what the configuration gives it.
	edit(t, e, `= "crew"`, `= "gang"`)
	e.Converge("-replace=" + crewRole)
	e.Expect(pg, strings.ReplaceAll(facts, "'crew'", "'gang'"), "t|t|1|gang|postgres|0")
}

func TestRoleWithPrivilegesInAnotherDatabaseIsReplaced(t *testing.T) {
	e := withExtensions(t, "replace-role-other-database")
	e.Plan("-replace=" + pickerRole).Expect(all(replace, pickerRole, connectGrant, usageGrant, readByDefault, crewMembership)).Converge()
	e.Converge("-replace=" + crewRole)
	e.Converge("-replace=" + keeperRole)
	e.Expect("orchard", childrenPresent, allPresent)

	// Such a role's drop removes nothing, so its dependants must go first.
	edit(t, e, `= "picker"`, "= \"picker\"\n skip_reassign_owned = true")
	e.Apply()
	e.Converge("-replace=" + pickerRole)
	e.Expect("orchard", childrenPresent, allPresent)
}

func TestReplacedFunctionKeepsPublicLockedOut(t *testing.T) {
	const closed = "postgresql_grant.closed"
	e := applied(t, "function-replace-loses-grant")
	e.Next()
	if e.Major() < 13 { // It does not cast a result.
		edit(t, e, "select 1", "select 1::bigint")
	}
	e.Plan().Expect(changes{weighFunction: replace, closed: update}).Converge()
	for _, objects := range []string{`objects = ["${postgresql_function.weigh.name}()"]`, "depends_on = [postgresql_function.weigh]"} {
		e.Config(regexp.MustCompile(`objects += .*`).ReplaceAllLiteralString(e.ReadFile("main.tf"), objects))
		e.Apply()
		e.Converge("-replace=" + weighFunction)
		e.Expect(pg, "SELECT has_function_privilege('public', 'weigh()', 'EXECUTE')", "f")
	}
}

func TestReplacedSchemaAndExtensionTakeTheirChildrenAlong(t *testing.T) {
	e := acctest.New(t, acctest.Superuser())
	e.Config(`
		resource "postgresql_schema" "barn" {
			name         = "barn"
			drop_cascade = false
		}
		resource "postgresql_extension" "fdw" {
			name         = "postgres_fdw"
			schema       = postgresql_schema.barn.name
			drop_cascade = false
		}
		resource "postgresql_function" "weigh" {
			name   = "weigh"
			schema = postgresql_schema.barn.name
			body   = "BEGIN END"
		}
		resource "postgresql_server" "far" {
			server_name = "far"
			fdw_name    = postgresql_extension.fdw.name
		}
		resource "postgresql_user_mapping" "me" {
			server_name = postgresql_server.far.server_name
			user_name   = "public"
		}
		resource "postgresql_grant" "usage" {
			for_each    = { foreign_server = postgresql_server.far.server_name, foreign_data_wrapper = postgresql_extension.fdw.name }
			role        = "public"
			database    = "postgres"
			object_type = each.key
			objects     = [each.value]
			privileges  = ["USAGE"]
		}`)
	e.Apply()
	const fdw, onServer, onWrapper = "postgresql_extension.fdw", `postgresql_grant.usage["foreign_server"]`, `postgresql_grant.usage["foreign_data_wrapper"]`
	for _, cascade := range []string{"false", "true"} {
		edit(t, e, "= false", "= "+cascade)
		e.Apply()
		want := changes{fdw: replace, farServer: replace, myMapping: replace, onServer: update, onWrapper: update}
		e.Plan("-replace=" + fdw).Expect(want).Converge()
		want[barnSchema], want[weighFunction] = replace, replace
		e.Plan("-replace=" + barnSchema).Expect(want).Converge()
		e.Expect(pg, "SELECT has_server_privilege('public', 'far', 'USAGE'), to_regproc('barn.weigh'), count(*) FROM pg_user_mapping", "t|barn.weigh|1")
	}
}

func TestClosedDatabaseStopsAReplacementBeforeItBegins(t *testing.T) {
	e := configured(t, "CREATE DATABASE east; CREATE DATABASE west", `@role.crew name = "crew"`)
	for _, database := range []string{"east", "west"} {
		e.SQL(database, "CREATE TABLE apples (); ALTER TABLE apples OWNER TO crew")
	}
	e.SQL(pg, "ALTER DATABASE west ALLOW_CONNECTIONS false")
	e.TryApply("-replace="+crewRole).ExpectError("west", "does not accept connections")
	e.ExpectEmptyPlan()
	e.SQL(pg, "ALTER DATABASE west ALLOW_CONNECTIONS true")
	e.Converge("-replace=" + crewRole)
	for _, database := range []string{"east", "west"} {
		e.Expect(database, "SELECT tableowner, ("+temporaryRoles+") FROM pg_tables WHERE tablename = 'apples'", "crew|0")
	}
}

func TestKeptRoleLosesItsMembershipsAndKeepsOtherDatabases(t *testing.T) {
	e := configured(t, "CREATE DATABASE orchard", `@role.picker name = "picker"; skip_drop_role = true`,
		`@grant_role.m role = @role.picker.name; grant_role = "pg_monitor"`)
	e.SQL("orchard", "CREATE TABLE apples (); ALTER TABLE apples OWNER TO picker")
	edit(t, e, `= "picker"`, `= "gatherer"`)
	e.Converge("-replace=" + pickerRole)
	e.Expect("orchard", "SELECT pg_has_role('picker', 'pg_monitor', 'MEMBER'), tableowner FROM pg_tables WHERE tablename = 'apples'", "f|picker")
}

func TestCascadeNamesWhatItTakes(t *testing.T) {
	e := configured(t, "", `@schema.barn name = "barn"; drop_cascade = true`, `@extension.citext name = "citext"; schema = @schema.barn.name`,
		`@function.weigh name = "weigh"; returns = "int"; body = "BEGIN RETURN 1;END"; drop_cascade = true`)
	e.SQL(pg, "CREATE DATABASE orchard; CREATE TABLE labels (name barn.citext); CREATE VIEW weights AS SELECT weigh()")
	edit(t, e, `name = "barn"`, "name = \"barn\"\n database = \"orchard\"", `"int"`, `"bigint"`)
	e.Plan().ExpectWarning("along column name of table public.labels", "view public.weights")
}

func TestCreateBeforeDestroyKeepsWhatItHasJustMade(t *testing.T) {
	e := configured(t, "CREATE ROLE picker; CREATE ROLE crew; CREATE TABLE apples (id int)",
		`@index.apples name = "by_id"; table = "apples"; column { name = "id" }`+createBeforeDestroy,
		`@grant_role.crew role = "picker"; grant_role = "crew"; with_admin_option = false`+createBeforeDestroy)
	e.SQL(pg, "UPDATE pg_index SET indisvalid = false WHERE indexrelid = 'by_id'::regclass")
	edit(t, e, "= false", "= true")
	e.Plan("-replace=" + crewMembership).Expect(all(replace, applesIndex, crewMembership)).Converge()
	e.Expect(pg, pickerInCrew, "1|t")
}
