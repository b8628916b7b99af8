package provider_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider"
)

const generate = "-generate-config-out=generated.tf"

func withQuery() acctest.Option { return acctest.Terraform("terraform=1.15") }

// Terraform writes out the whole state before 1.14, and asks the provider from then on.
func TestGeneratedConfigurationPlansNoChange(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"terraform=1.5", "terraform=1.15", "opentofu"} {
		t.Run(program, func(t *testing.T) {
			e := acctest.New(t, acctest.Superuser(), acctest.Labels(), acctest.Terraform(program))
			e.Estate("hand-made")
			before := e.Dump()
			e.Run("plan", generate).ExpectSuccess().ExpectText("to import, 0 to add, 0 to change, 0 to destroy")
			for name := range provider.New().ResourcesMap {
				if !strings.Contains(e.ReadFile("generated.tf"), fmt.Sprintf("resource %q", name)) {
					t.Errorf("the estate has no %s", name)
				}
			}
			e.Converge()
			expectSameDump(t, before, e.Dump())
			e.Plan("-replace=postgresql_database.orchard", "-target=postgresql_database.orchard") // A create checks every argument.
			e.Run("plan", "-replace=postgresql_user_mapping.crew").ExpectError("none of its options")
			e.Run("plan", "-replace=postgresql_subscription.inflow").ExpectError("needs conninfo")
		})
	}
}

func expectSameDump(t *testing.T, before, after string) {
	t.Helper()
	if before != after {
		t.Errorf("the server has changed from\n%s\nto\n%s", before, after)
	}
}

func TestImportThatCannotBeExpressedFails(t *testing.T) {
	e := acctest.New(t)
	e.SQL(pg, `CREATE ROLE picker; CREATE TABLE apples (kind text); CREATE TABLE pears (); GRANT SELECT ON apples TO picker; GRANT UPDATE (kind) ON apples TO picker;
		ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO picker; ALTER DEFAULT PRIVILEGES GRANT INSERT ON TABLES TO picker WITH GRANT OPTION`)
	var blocks string
	for address, id := range map[string]string{
		"grant.uneven": "picker.postgres.table.public", "grant.missing": "picker.postgres.table.public.plums",
		"access.columns": "postgres.public", "default_privileges.mixed": "picker.postgres." + e.Admin() + ".table",
	} {
		blocks += fmt.Sprintf("import {\n to = postgresql_%s\n id = %q\n}\n", address, id)
	}
	e.Config(blocks)
	e.Run("plan", generate).ExpectError("Import one grant for each set of objects", "no table called plums", "Import postgresql_grant resources instead", "with all its privileges or with none")
}

func TestImportedDatabaseKeepsItsLocaleProvider(t *testing.T) {
	const locale = "SELECT datlocprovider, coalesce(j->>'datlocale', j->>'daticulocale') FROM pg_database d, to_jsonb(d) j WHERE datname = 'wh'"
	e := acctest.New(t)
	e.RequireServer(15)
	e.SQL(pg, "CREATE DATABASE wh TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'de-DE' LOCALE 'C'")
	e.Config("import {\n to = postgresql_database.wh\n id = \"wh\"\n}")
	e.Run("plan", generate).ExpectSuccess()
	e.Apply()
	e.Config("")
	e.Converge("-replace=postgresql_database.wh")
	e.Expect(pg, locale, "i|de-DE")

	e.WriteFile("generated.tf", "")
	e.Config(hcl(`@database.wh name = "wh"; is_template = false; icu_locale = "de_DE"`))
	e.ExpectEmptyPlan()
	edit(t, e, "de_DE", "sv_SE@colStrength=secondary")
	e.Plan().ExpectReplacePaths("postgresql_database.wh", "icu_locale").Converge()
	if e.Major() >= 17 {
		edit(t, e, `icu_locale = "sv_SE@colStrength=secondary"`, `builtin_locale = "C.UTF8"`)
		e.Converge()
		e.Expect(pg, locale, "b|C.UTF-8")
	}
}

func TestServersAndMappingsInAnotherDatabase(t *testing.T) {
	const options = "SELECT srvname, umoptions FROM pg_user_mappings"
	e := acctest.New(t)
	e.SQL(pg, "CREATE FOREIGN DATA WRAPPER w; CREATE DATABASE orchard;\n\\connect orchard\nCREATE FOREIGN DATA WRAPPER w")
	here := `@server.here server_name = "far"; fdw_name = "w"`
	there := `@server.there server_name = "far"; fdw_name = "w"; database = "orchard"`
	mapping := `@user_mapping.there database = "orchard"; server_name = @server.there.server_name; user_name = "picker"`
	e.SQL(pg, "CREATE ROLE picker; GRANT USAGE ON FOREIGN DATA WRAPPER w TO PUBLIC;\n\\connect orchard\nGRANT USAGE ON FOREIGN DATA WRAPPER w TO PUBLIC")
	e.Config(hcl(here, there, mapping+`; options = { user = "remote" }`))
	e.Converge()
	e.ExpectAttr("postgresql_server.here", "id", "far")
	e.Config(hcl(there, mapping+`; options = { user = "remote" }`))
	e.Plan().Expect(changes{"postgresql_server.here": destroy}).Converge()

	// An admin that is no superuser imports the mapping without its options, and a rename must leave them.
	e.Config(hcl(there, mapping))
	reimport(t, e, map[string]string{"postgresql_server.there": "orchard.far", "postgresql_user_mapping.there": "orchard.picker.far"})
	edit(t, e, `"far"`, `"near"`)
	e.Converge()
	e.Expect("orchard", options, "near|{user=remote}")
	e.Destroy()
}

func TestMissingExtensionVersionFailsThePlan(t *testing.T) {
	e := acctest.New(t)
	e.Config(hcl(`@extension.citext name = "citext"; version = "9.9"`))
	e.PlanFails(`no version "9.9" of citext`, "1.6")
}

func TestIdentityFollowsRenamesAndImports(t *testing.T) {
	e := acctest.New(t, withQuery())
	e.SQL(pg, "CREATE TABLE apples ()")
	e.Config(hcl(`@role.picker name = "picker"`,
		`@grant.read role = @role.picker.name; database = "postgres"; schema = "public"; object_type = "table"; objects = ["apples"]; privileges = ["SELECT"]`))
	e.Apply()
	edit(t, e, `name = "picker"`, `name = "packer"`)
	e.Plan().Expect(all(update, pickerRole, readGrant)).Converge()
	if state := e.ReadFile(acctest.StateFile); strings.Count(state, `"role": "packer"`) != 2 || strings.Count(state, `"identity"`) != 2 {
		t.Errorf("the identities do not have the new name:\n%s", state)
	}
	e.WriteFile(acctest.StateFile, "")
	e.WriteFile("import.tf", `
		import {
			to       = postgresql_role.picker
			identity = { name = "packer" }
		}
		import {
			to       = postgresql_grant.read
			identity = { role = "packer", database = "postgres", object_type = "table", schema = "public", objects = ["apples"] }
		}`)
	e.Plan().Expect(changes{}).ExpectText("2 to import").Converge()
}
