package provider_test

import (
	"regexp"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
)

func TestRenamesKeepEverythingInPlace(t *testing.T) {
	e := withExtensions(t, "rename-database")
	e.Drift()
	e.SQL("orchard", "CREATE TABLE barn.apples AS SELECT 1")
	e.Next()
	e.Plan().Expect(all(update, append(databaseChildren(), mainDatabase)...)).Converge()
	e.Expect("grove", childrenPresent, allPresent)
	e.ExpectAttr(barnSchema, "id", "grove.barn")

	edit(t, e, `= "grove"`, `= "copse"`, `= "barn"`, `= "shed"`, `= "keeper"`, `= "warden"`, `= "crew"`, `= "gang"`)
	e.Plan().Expect(all(update, append(databaseChildren(), mainDatabase, crewRole, crewMembership, "postgresql_role.keeper")...)).Converge()
	e.Expect("copse", "SELECT count(*), has_schema_privilege('picker', 'shed', 'USAGE'), pg_has_role('picker', 'gang', 'MEMBER') FROM shed.apples", "1|t|t")
}

func TestRenamedRoleNeverLosesAccess(t *testing.T) {
	e := applied(t, "rename-role", acctest.Setting("log_statement", "ddl"))
	e.Next()
	e.Plan().Expect(all(update, pickerRole, readGrant)).Converge()
	e.Expect(pg, "SELECT has_table_privilege('gatherer', 'apples', 'SELECT')", "t")
	if regexp.MustCompile(`REVOKE.*(picker|gatherer)`).MatchString(e.ServerLog()) {
		t.Error("something was revoked")
	}

	// Another role is another parent.
	edit(t, e, "postgresql_role.picker.name", `"public"`)
	e.Plan().Expect(changes{readGrant: replace}).ExpectReplacePaths(readGrant, "role").Converge()
	e.Expect(pg, "SELECT relacl::text ~ 'gatherer' FROM pg_class WHERE relname = 'apples'", "f")
}

func TestRenamedTemplateKeepsItsCopies(t *testing.T) {
	const pattern = "postgresql_database.pattern"
	e := configured(t, "", `@database.pattern name = "pattern"`, `@database.main name = "orchard"; template = @database.pattern.name`)
	edit(t, e, `= "pattern"`, `= "model"`)
	e.Plan().Expect(all(update, pattern, mainDatabase)).Converge()
	e.Plan("-replace=" + pattern).Expect(changes{pattern: replace})
	edit(t, e, "postgresql_database.pattern.name", `"template1"`)
	e.Plan().Expect(changes{mainDatabase: replace}).ExpectWarning("loses its data")
}

func TestPublishedTablesFollowTheirSchemasRename(t *testing.T) {
	e := configured(t, "CREATE SCHEMA barn; CREATE TABLE barn.apples ()",
		`@schema.barn name = "barn"`, `@publication.p name = "harvest"; tables = ["${@schema.barn.name}.apples"]`)
	edit(t, e, `= "barn"`, `= "shed"`)
	e.Plan().Expect(all(update, barnSchema, harvest)).Converge()
	e.Expect(pg, "SELECT schemaname FROM pg_publication_tables", "shed")
}

func TestGrantThatIsDeletedAfterARenameIsRevoked(t *testing.T) {
	parents := []string{`@role.picker name = "picker"`, `@database.main name = "orchard"`, `@schema.barn name = "barn"; database = @database.main.name`}
	e := configured(t, "", append(parents, `@grant.read role = @role.picker.name; database = @database.main.name; schema = @schema.barn.name; `+
		`object_type = "schema"; privileges = ["CREATE"]`+createBeforeDestroy)...)
	e.Config(hcl(parents...))
	edit(t, e, `= "picker"`, `= "gatherer"`, `= "orchard"`, `= "grove"`, `= "barn"`, `= "shed"`)
	e.Converge()
	e.Expect("grove", "SELECT has_schema_privilege('gatherer', 'shed', 'CREATE')", "f")
}

func TestDatabaseIsRenamedAndClosedAtOnce(t *testing.T) {
	e := configured(t, "", `@database.main name = "orchard"; allow_connections = true`, `@schema.barn name = "barn"; database = @database.main.name`)
	edit(t, e, "true", "false", `"orchard"`, `"archive"`)
	e.Converge()
	e.ExpectAttr(barnSchema, "id", "archive.barn")
}

func TestRoleIsReplacedWhileItsDatabasesAreRenamed(t *testing.T) {
	e := configured(t, "", `@role.picker name = "picker"`, `@database.main count = 4; name = "orchard${count.index}"`,
		`@grant.read count = 4; role = @role.picker.name; database = @database.main[count.index].name; schema = "public"; `+
			`object_type = "schema"; privileges = ["CREATE"]`)
	edit(t, e, "orchard", "grove")
	e.Converge("-replace=" + pickerRole)
	e.Expect(pg, temporaryRoles, "0")
}
