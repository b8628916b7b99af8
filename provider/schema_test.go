package provider_test

import (
	"strings"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
)

const barnPolicies = `SELECT has_schema_privilege('picker', 'barn', 'USAGE'), has_schema_privilege('picker', 'barn', 'CREATE'),
	has_schema_privilege('packer', 'barn', 'USAGE'), has_schema_privilege('packer', 'barn', 'CREATE')`

func TestSchemaIsAdoptedOnlyIfAllowed(t *testing.T) {
	e := loaded(t, "schema-adopts-existing")
	e.ApplyFails().ExpectErrorAt(`"barn"`, "already exists")
	e.Destroy()
	e.Expect(pg, "SELECT count(*) FROM barn.apples", "1")
	edit(t, e, "false", "true")
	e.Converge().ExpectWarning("Took over", "all that it holds")

	// The new instance adopts the schema, so the old one must not then drop it.
	edit(t, e, "drop_cascade ", "lifecycle { create_before_destroy = true }\n drop_cascade ")
	e.Converge("-replace=" + barnSchema)
	e.Expect(pg, "SELECT count(*) FROM barn.apples", "1")
}

func TestSchemaWithADotIsImportedByAQuotedID(t *testing.T) {
	e := loaded(t, "schema-dotted-import")
	e.Run("import", "postgresql_schema.s", "postgres.barn.east").ExpectError("database.name", "double quotes")
	e.Import("postgresql_schema.s", `postgres."barn.east"`)
	e.ExpectEmptyPlan()
}

func TestPolicyDriftIsRepairedAndRemovalRevokes(t *testing.T) {
	e := drifted(t, "schema-policy-drift")
	e.Plan().Expect(changes{barnSchema: update}).Converge()
	e.Expect(pg, barnPolicies, "t|f|t|f")
	e.Next()
	e.Plan().Expect(changes{barnSchema: update}).Converge()
	e.Expect(pg, barnPolicies, "f|f|f|f")
}

func TestPolicyEditSendsOnePrivilege(t *testing.T) {
	e := applied(t, "schema-policy-edit", acctest.Setting("log_statement", "ddl"))
	before := len(e.ServerLog())
	e.Next()
	e.Plan().Expect(changes{barnSchema: update}).Converge()
	e.Expect(pg, barnPolicies, "t|t|t|f")
	if sent := e.ServerLog()[before:]; strings.Count(sent, " ON SCHEMA ") != 1 || !strings.Contains(sent, `GRANT CREATE ON SCHEMA "barn" TO "picker"`) {
		t.Errorf("sent:\n%s", sent)
	}
}

func TestAdoptedExtensionNamesWhatACascadeWouldDrop(t *testing.T) {
	loaded(t, "extension-adopts-existing", acctest.Superuser()).Converge().ExpectWarning("Took over", "column name of table public.labels")
}

func TestExtensionChangesInPlace(t *testing.T) {
	e := acctest.New(t, acctest.Superuser())
	e.Config(`
		resource "postgresql_schema" "barn" { name = "barn" }
		resource "postgresql_extension" "hstore" {
			name    = "hstore"
			version = "1.4"
		}`)
	e.Converge()
	edit(t, e, `"1.4"`, "\"1.5\"\n schema = postgresql_schema.barn.name")
	e.Plan().Expect(changes{"postgresql_extension.hstore": update}).Converge()
	e.Expect(pg, "SELECT extversion, extnamespace::regnamespace FROM pg_extension WHERE extname = 'hstore'", "1.5|barn")
}

func TestSchemaPolicyGoesAfterARenameOutside(t *testing.T) {
	const (
		barn  = "postgresql_schema.s"
		facts = `SELECT string_agg(nspname || ' ' || has_schema_privilege('app', oid, 'CREATE'), ', ' ORDER BY nspname) FROM pg_namespace WHERE nspname ~ '^(barn|shed)'`
	)
	e := acctest.New(t)
	e.SQL(pg, "CREATE ROLE app")
	e.Config(hcl(`@schema.s name = "barn"; drop_cascade = true; policy {; role = "app"; usage = true; create = true; }`))
	e.Apply()
	e.SQL(pg, "ALTER SCHEMA barn RENAME TO shed1")
	e.Plan().Expect(changes{barn: update}).ExpectWarning("renamed outside").Converge()
	e.Expect(pg, facts, "barn true, shed1 false")

	e.SQL(pg, "ALTER SCHEMA barn RENAME TO shed2; CREATE SCHEMA barn")
	e.Plan().Expect(changes{barn: update}).Converge()
	e.Expect(pg, facts, "barn true, shed1 false, shed2 false")

	e.SQL(pg, "ALTER SCHEMA barn RENAME TO barn2")
	edit(t, e, `"barn"`, `"barn2"`)
	e.Plan().Expect(changes{barn: update}).Converge()
	e.Expect(pg, facts, "barn2 true, shed1 false, shed2 false")

	e.SQL(pg, "ALTER SCHEMA barn2 RENAME TO shed3")
	e.Destroy()
	e.Apply()
	plan := e.Plan("-destroy")
	e.SQL(pg, "ALTER SCHEMA barn2 RENAME TO shed4")
	plan.Apply()
	e.Expect(pg, facts, "shed1 false, shed2 false, shed3 false, shed4 false")
}
