package provider_test

import (
	"strings"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
)

const orchardLimit = "SELECT datconnlimit, datallowconn FROM pg_database WHERE datname = 'orchard'"

func TestInvalidDatabaseIsReplaced(t *testing.T) {
	e := drifted(t, "database-invalid")
	e.Plan().Expect(changes{mainDatabase: replace}).ExpectReplacePaths(mainDatabase, "status").ExpectWarning("orchard", "interrupted").Converge()
	e.Expect(pg, orchardLimit, "-1|t")
	e.Drift()
	e.Apply("-replace=" + mainDatabase)
	e.Expect(pg, orchardLimit, "-1|t")
	e.Drift()
	e.Destroy()
	e.Expect(pg, orchardLimit, "")
}

func TestDatabaseIsNotReplacedOverASpelling(t *testing.T) {
	e := drifted(t, "database-encoding-spelling")
	e.ExpectEmptyPlan()
	e.ExpectAttr(mainDatabase, "encoding", "UTF8")
	edit(t, e, `"utf8"`, `"Unicode"
		lc_collate      = "POSIX"
		lc_ctype        = "default"
		tablespace_name = "DEFAULT"`)
	e.ExpectEmptyPlan()
	edit(t, e, "Unicode", "UTF-9")
	e.PlanFails().ExpectErrorAt("UTF-9", "no database encoding")
	edit(t, e, "UTF-9", "latin1")
	e.Plan().Expect(changes{mainDatabase: replace}).ExpectReplacePaths(mainDatabase, "encoding").ExpectWarning("orchard", "lost").Converge()
	e.Expect("orchard", "SHOW server_encoding", "LATIN1")
}

func TestImportedDatabaseAcceptsAnyTemplate(t *testing.T) {
	e := loaded(t, "database-import-template")
	e.Import(mainDatabase, "orchard")
	e.ExpectEmptyPlan()
}

func TestFailedDropLeavesTheDatabaseUsable(t *testing.T) {
	e := loaded(t, "database-failed-drop-subscription")
	edit(t, e, `"orchard"`, "\"orchard\"\n is_template = true")
	e.Apply()
	e.Drift()
	e.DestroyFails("subscription")
	e.Expect("orchard", orchardLimit, "-1|t")
	e.ExpectEmptyPlan()
}

func TestPoolOfOne(t *testing.T) {
	e := loaded(t, "pool-of-one-hangs", acctest.Provider("max_connections", "1"))
	e.Converge()
	e.Expect(pg, "SELECT datdba::regrole FROM pg_database WHERE datname = 'orchard'", "keeper")
	e.Destroy()
}

func TestOwnerChangeStaysInItsDatabase(t *testing.T) {
	e := applied(t, "database-owner-change-spills")
	e.SQL("orchard", "CREATE TABLE apples (); ALTER TABLE apples OWNER TO keeper; GRANT CREATE ON DATABASE unrelated TO heir")
	e.Next()
	e.Plan().Expect(changes{mainDatabase: update}).Converge()
	e.Expect("orchard", `SELECT (SELECT relowner::regrole FROM pg_class WHERE relname = 'apples'), has_database_privilege('heir', 'unrelated', 'CREATE'),
		string_agg(datname || '=' || datdba::regrole, ' ' ORDER BY datname) FROM pg_database WHERE datname IN ('orchard', 'unrelated')`,
		"heir|t|orchard=heir unrelated=keeper")
}

func TestDatabaseChangesInPlace(t *testing.T) {
	e := acctest.New(t)
	e.Config(`
		resource "postgresql_role" "keeper" { name = "keeper" }
		resource "postgresql_database" "main" {
			name              = "orchard"
			template          = "default"
			comment           = "it's ripe"
			connection_limit  = 5
			allow_connections = false
		}
		resource "terraform_data" "user" { input = postgresql_database.main.id }`)
	e.Converge()
	e.ExpectAttr(mainDatabase, "template", "default")
	const facts = "SELECT datname, datconnlimit, datallowconn, datistemplate, datdba::regrole, shobj_description(oid, 'pg_database') FROM pg_database WHERE oid > 16383 AND datname <> '" + acctest.ServiceDatabase + "'"
	e.Expect(pg, facts, "orchard|5|f|f|"+e.Admin()+"|it's ripe")
	edit(t, e, `"orchard"`, `"Grove.2"`, `"it's ripe"`, `""`, "= 5", "= -1\n is_template = true\n owner = postgresql_role.keeper.name", "false", "true")
	e.Plan().Expect(all(update, mainDatabase, "terraform_data.user")).Converge()
	e.Expect(pg, facts, "Grove.2|-1|t|t|keeper|")
	e.ExpectAttr("terraform_data.user", "output.value", "Grove.2")
	e.Destroy()
	e.Expect(pg, facts, "")
}

func TestDatabaseRecreatedOutsideIsReported(t *testing.T) {
	drifted(t, "database-recreated-outside").ExpectEmptyPlan().ExpectWarning("orchard was recreated outside", "OID")
}

func TestDestroyEndsSessionsUnlessProtected(t *testing.T) {
	e := loaded(t, "database-destroy-in-use", acctest.Superuser())
	config := e.ReadFile("main.tf")
	e.Config(strings.Replace(config, `"orchard"`, "\"orchard\"\n deletion_protection = true\n encoding = \"UTF8\"", 1) + `
		resource "postgresql_schema" "barn" {
			name     = "barn"
			database = postgresql_database.main.name
		}`)
	e.Apply()
	e.Drift()
	session := e.Command(t.Context(), "psql", "-d", "orchard", "-c", "SELECT pg_sleep(120)")
	if err := session.Start(); err != nil {
		t.Fatal(err)
	}
	e.Await(pg, "SELECT count(*) FROM pg_stat_activity WHERE datname = 'orchard' AND wait_event = 'PgSleep'", "1")

	protected := e.ReadFile("main.tf")
	e.DestroyFails("deletion_protection")
	e.TryApply("-replace=" + mainDatabase).ExpectError("deletion_protection")
	edit(t, e, "UTF8", "LATIN1", "deletion_protection = true", "")
	e.ApplyFails("deletion_protection")
	e.Config("")
	e.ApplyFails("deletion_protection")
	e.Expect("orchard", "SELECT count(*), to_regnamespace('barn') FROM apples", "1|barn")

	e.Config(strings.Replace(protected, "deletion_protection = true", "", 1))
	e.Plan().Expect(changes{mainDatabase: update}).Apply()
	e.Destroy()
	e.Expect(pg, orchardLimit, "")
	if session.Wait() == nil {
		t.Error("the session was not ended")
	}
}

func TestNamesThatTheServerWouldCutOrRefuseFailThePlan(t *testing.T) {
	e := loaded(t, "name-too-long")
	if errors := e.PlanFails("63 bytes").Errors(); len(errors) != 3 || !strings.Contains(errors[0].Source, "orchard_xxx") {
		t.Errorf("want an error on each of three names, got %v", errors)
	}
	e.Config(`
		resource "postgresql_database" "wide" { name = "` + strings.Repeat("果", 22) + `" }
		resource "postgresql_role" "reserved" { name = "pg_picker" }
		resource "postgresql_role" "everyone" { name = "public" }
		resource "postgresql_schema" "reserved" { name = "pg_barn" }
		resource "postgresql_database" "empty" { name = "" }
		resource "postgresql_database" "nul" { name = "a\u0000b" }`)
	e.PlanFails().ExpectErrorAt("果", "63 bytes").ExpectErrorAt("pg_picker", "reserve").ExpectErrorAt(`"public"`, "reserve").
		ExpectErrorAt("pg_barn", "reserve").ExpectErrorAt(`""`, "empty").ExpectErrorAt("u0000", "NUL")
}

func TestProtectionDoesNotKeepAnInvalidDatabase(t *testing.T) {
	e := configured(t, "", `@database.main name = "orchard"; deletion_protection = true`)
	e.SQL(pg, invalidateScript)
	e.Plan().Expect(changes{mainDatabase: replace}).Converge()
}

func TestAdminKeepsItsObjectsWhenTheOldOwnerGoes(t *testing.T) {
	e := acctest.New(t)
	e.Config(hcl(`@role.keeper name = "keeper"`, `@database.main name = "orchard"; owner = @role.keeper.name; alter_object_ownership = true`))
	e.Apply()
	e.SQL("orchard", "CREATE TABLE apples ()")
	edit(t, e, "keeper", "heir")
	e.Converge()
	e.Expect("orchard", "SELECT tableowner FROM pg_tables WHERE tablename = 'apples'", e.Admin())
}

func TestConnectionLimitOfZeroIsRepaired(t *testing.T) {
	e := acctest.New(t, acctest.Managed())
	e.Config(hcl(`@database.main name = "orchard"; connection_limit = 2; tablespace_name = "pg_default"`,
		`@schema.barn count = 8; name = "barn${count.index}"; database = @database.main.name`))
	e.Apply()
	e.SuperSQL(pg, "ALTER DATABASE orchard CONNECTION LIMIT 0")
	e.Plan().Expect(changes{mainDatabase: update}).ExpectWarning("orchard is closed").Converge()
}
