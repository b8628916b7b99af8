package provider_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
)

// pickerHas is a query for whether picker has each "privilege table".
func pickerHas(privileges ...string) string {
	columns := make([]string, len(privileges))
	for i, text := range privileges {
		privilege, table, _ := strings.Cut(text, " ")
		columns[i] = fmt.Sprintf("has_table_privilege('picker', '%s', '%s')", table, privilege)
	}
	return "SELECT " + strings.Join(columns, ", ")
}

func TestAllFollowsTheServersVersion(t *testing.T) {
	e := loaded(t, "grant-all-pg17", acctest.Superuser())
	e.Converge()
	reimport(t, e, map[string]string{"postgresql_grant.t": "picker.postgres.table.public", "postgresql_default_privileges.t": "picker.postgres.postgres.table"})
	edit(t, e, `"ALL"`, `"maintain"`)
	if e.Major() < 17 {
		e.PlanFails().ExpectErrorAt("maintain", "PostgreSQL 17")
		return
	}
	e.Converge()
	e.Expect(pg, pickerHas("MAINTAIN apples", "SELECT apples"), "t|f")
}

func TestEveryKindOfRelationIsChecked(t *testing.T) {
	e := drifted(t, "grant-blind-relkinds")
	e.Plan().Expect(changes{readGrant: update}).Converge()
	e.Expect(pg, pickerHas("SELECT ripe", "SELECT totals", "DELETE crates"), "t|t|f")
}

// Were one table's privileges stored as the grant's, the second refresh would find the other table's, and plan nothing.
func TestUnevenDriftSurvivesARefresh(t *testing.T) {
	e := applied(t, "grant-late-validation")
	e.SQL(pg, "REVOKE SELECT ON apples FROM picker")
	e.Apply("-refresh-only")
	e.Plan().Expect(changes{readGrant: update}).ExpectText(`table \"apples\" has nothing`)
	e.Converge()
	e.Expect(pg, pickerHas("SELECT apples", "SELECT pears"), "t|t")
}

func TestConcurrentGrantsSucceedFirstTimeFromTwoRuns(t *testing.T) {
	e := loaded(t, "grant-concurrent")
	e.WriteFile("variables.tf", `variable "first" { default = 0 }`)
	edit(t, e, "count.index", "var.first + count.index", "= 12", "= 6")
	other := e.Start("apply", "-auto-approve", "-var=first=6", "-state=other.tfstate", "-lock=false")
	e.Converge()
	other.Wait().ExpectSuccess()
	e.Expect(pg, `SELECT count(*) FROM pg_roles r, pg_tables t WHERE rolname ~ '^picker' AND tablename ~ '^crate'
		AND has_table_privilege(r.oid, tablename, 'SELECT')`, "2400")
}

func TestGrantWithCreateBeforeDestroy(t *testing.T) {
	e := applied(t, "grant-create-before-destroy")
	e.Next()
	e.Plan().Expect(changes{readGrant: update}).Converge()
	e.Converge("-replace=" + readGrant)
	e.Expect(pg, pickerHas("SELECT apples", "SELECT pears"), "t|t")
}

func TestDroppedTableIsReportedAndBlocksNothing(t *testing.T) {
	e := drifted(t, "grant-dropped-table")
	e.Plan().Expect(changes{readGrant: update}).ExpectWarning("pears", "does not exist")
	e.Next()
	e.Converge()
	e.Expect(pg, pickerHas("SELECT apples"), "t")
	e.SQL(pg, "DROP TABLE apples")
	e.Destroy()
}

func TestIdenticalGrantsCoexist(t *testing.T) {
	const granted = "SELECT 'picker=C/' || nspowner::regrole = ANY (nspacl::text[]) FROM pg_namespace WHERE nspname = 'public'"
	e := loaded(t, "grant-duplicate-removed", acctest.Superuser())
	e.Converge()
	// Terraform does not consult an unchanged resource during an apply, so the survivor repairs the loss in the next.
	e.Next()
	e.Apply()
	e.Plan().Expect(changes{"postgresql_grant.one": update}).Converge()
	e.Expect(pg, granted, "t")
	// A grant that only moves to another address is consulted, and is never lost.
	edit(t, e, `"one"`, `"moved"`)
	e.Converge()
	e.Expect(pg, granted, "t")
}

func TestEachOverloadIsChecked(t *testing.T) {
	const granted = "SELECT count(*) FROM pg_proc, aclexplode(proacl) WHERE proname = 'weigh' AND grantee = 'picker'::regrole"
	e := drifted(t, "grant-function-overload")
	e.Plan().Expect(changes{"postgresql_grant.run": update}).Converge()
	e.Expect(pg, granted, "2")
	edit(t, e, `["EXECUTE"]`, "[\"execute\"]\n objects = [\"weigh(INT4)\"]")
	e.Plan().Expect(changes{"postgresql_grant.run": update}).Converge()
	e.Expect(pg, granted, "1")
}

func TestProceduresAreNotFunctions(t *testing.T) {
	e := loaded(t, "grant-function-with-procedure")
	e.Converge()
	e.Expect(pg, "SELECT proname FROM pg_proc, aclexplode(proacl) WHERE grantee = 'picker'::regrole", "weigh")
}

func TestMistakesFailThePlanOnTheirLine(t *testing.T) {
	e := applied(t, "grant-late-validation")
	e.Next()
	e.ApplyFails().ExpectErrorAt("SELEKT", "SELEKT", "SELECT")
	e.Expect(pg, pickerHas("SELECT apples"), "t")

	var config strings.Builder
	mistakes := [][2]string{
		{`object_type = "database"` + "\n privileges = []", `objects = ["d"]`},
		{`object_type = "schema"` + "\n schema = \"s\"", `privileges = ["CONNECT"]`},
		{`object_type = "foreign_server"` + "\n privileges = []", `objects = ["a", "b"]`},
		{`object_type = "table"` + "\n schema = \"t\"\n privileges = []", `columns = ["c"]`},
		{`object_type = "column"` + "\n schema = \"c\"\n objects = [\"t\"]\n columns = [\"c\"]", `privileges = ["SELECT", "INSERT"]`},
		{`object_type = "sequence"` + "\n schema = \"q\"\n privileges = [\"ALL\"]", `with_grant_option = true`},
	}
	for i, mistake := range mistakes {
		fmt.Fprintf(&config, "resource \"postgresql_grant\" \"g%d\" {\n role = \"public\"\n database = \"d\"\n %s\n %s\n}\n", i, mistake[0], mistake[1])
	}
	e.Config(config.String() + `
		resource "postgresql_grant" "nowhere" {
			role        = "picker"
			database    = "d"
			object_type = "table"
			privileges  = []
		}
		resource "postgresql_default_privileges" "nested" {
			role        = "picker"
			owner       = "o"
			database    = "d"
			object_type = "schema"
			schema      = "inner"
			privileges  = []
		}`)
	result := e.PlanFails("nowhere").ExpectErrorAt("inner")
	for _, mistake := range mistakes {
		result.ExpectErrorAt(mistake[1])
	}
}

func TestGrantsImport(t *testing.T) {
	e := acctest.New(t, acctest.Superuser())
	e.Case("grant-no-import")
	e.SQL(pg, `ALTER ROLE picker RENAME TO "mira.o@example.com"`)
	edit(t, e, `"picker"`, `"mira.o@example.com"`)
	e.Import(readGrant, `"mira.o@example.com".postgres.table.public`)
	e.Import("postgresql_grant_role.m", `"mira.o@example.com".pg_monitor`)
	e.Import("postgresql_default_privileges.read", `"mira.o@example.com".postgres.postgres.table`)
	e.ExpectEmptyPlan()
}

func TestFailedChangeOfObjectsTouchesNothing(t *testing.T) {
	e := applied(t, "grant-objects-gap")
	e.Next()
	e.Plan().Expect(changes{readGrant: update}).TryApply().ExpectErrorAt("plums", `"plums" does not exist`)
	e.Expect(pg, pickerHas("SELECT apples"), "t")
	e.ExpectAttr(readGrant, "objects", "apples")
}

func TestGrantOptionDriftIsRepaired(t *testing.T) {
	e := drifted(t, "grant-option-drift", acctest.Superuser())
	e.Plan().Expect(all(update, readGrant, "postgresql_default_privileges.read")).Converge()
	e.SQL(pg, "CREATE TABLE plums ()")
	e.Expect(pg, `SELECT has_table_privilege('picker', t, 'SELECT WITH GRANT OPTION') FROM unnest(ARRAY['apples', 'plums']) t`, "f\nt")
}

func TestGrantsThatUndoEachOtherFailThePlan(t *testing.T) {
	e := loaded(t, "grant-overlap")
	e.ApplyFails("SELECT on all tables", `INSERT on table "apples"`, "exclusive = false")
	e.Expect(pg, pickerHas("SELECT apples"), "f")
	edit(t, e, `"table"`, "\"table\"\n exclusive = false")
	e.Converge()
	e.Expect(pg, pickerHas("SELECT apples", "INSERT apples", "SELECT pears", "INSERT pears"), "t|t|t|f")
	e.SQL(pg, "REVOKE SELECT ON pears FROM picker; GRANT DELETE ON pears TO picker")
	e.Plan().Expect(changes{"postgresql_grant.all": update}).Converge()
	e.Destroy()
	e.Expect(pg, pickerHas("SELECT apples", "INSERT apples", "DELETE pears"), "f|f|t")
}

func TestOwnerKeepsItsNaturalPrivileges(t *testing.T) {
	e := drifted(t, "grant-owner-implicit-acl")
	e.ExpectEmptyPlan()
	e.Destroy()
	e.Expect(pg, pickerHas("SELECT apples"), "t")
}

func TestBuiltInDefaultPrivilegesAreSeen(t *testing.T) {
	e := drifted(t, "default-privileges-public-reset", acctest.Superuser())
	e.Plan().Expect(changes{"postgresql_default_privileges.closed": update}).Converge()
	e.SQL(pg, "CREATE FUNCTION weigh() RETURNS int LANGUAGE sql AS 'SELECT 1'")
	e.Expect(pg, "SELECT has_function_privilege('public', 'weigh()', 'EXECUTE')", "f")
}

func TestAdminJoinsOnlyTheOwnersThatItNeeds(t *testing.T) {
	e := loaded(t, "nonsuper-foreign-owner-pg16", acctest.Login("boss"))
	e.Converge()
	e.Expect(pg, pickerHas("SELECT apples")+", (SELECT count(*) FROM pg_auth_members WHERE member = 'boss'::regrole)", "t|0")
}

func TestAdminGrantsAsTheDatabasesOwner(t *testing.T) {
	e := loaded(t, "nonsuper-silent-grant", acctest.Login("boss"))
	e.Converge()
	e.Expect(pg, "SELECT has_database_privilege('picker', 'orchard', 'CREATE'), pg_has_role('boss', 'keeper', 'USAGE')", "t|f")
	e.Destroy()
}

func TestPrivilegesAreComparedByMeaning(t *testing.T) {
	e := acctest.New(t)
	e.SQL(pg, "CREATE TABLE apples (id int, kind text)")
	e.Config(`
		resource "postgresql_grant" "database" {
			role        = "public"
			database    = "postgres"
			object_type = "database"
			privileges  = ["temp", "Connect"]
		}
		resource "postgresql_grant" "columns" {
			role        = "public"
			database    = "postgres"
			schema      = "public"
			object_type = "column"
			objects     = ["apples"]
			columns     = ["kind"]
			privileges  = ["ALL"]
		}`)
	e.Converge()
	e.ExpectAttr("postgresql_grant.database", "privileges", "Connect,temp")
	e.Expect(pg, "SELECT has_column_privilege('public', 'apples', c, 'UPDATE') FROM unnest(ARRAY['id', 'kind']) c", "f\nt")
	reimport(t, e, map[string]string{"postgresql_grant.database": "public.postgres.database", "postgresql_grant.columns": "public.postgres.column.public.apples.ALL.kind"})
}

func TestTableGrantMayNameASequence(t *testing.T) {
	const sequence = "SELECT has_sequence_privilege('picker', 'apples_id_seq', p) FROM unnest(ARRAY['SELECT', 'USAGE']) p"
	e := configured(t, "CREATE ROLE picker; CREATE TABLE apples (id serial); GRANT USAGE ON apples_id_seq TO picker",
		`@grant.read role = "picker"; database = "postgres"; schema = "public"; object_type = "table"; `+
			`objects = ["apples", "apples_id_seq"]; privileges = ["SELECT", "INSERT"]`)
	e.ExpectEmptyPlan()
	e.Expect(pg, sequence, "t\nt")
	e.Destroy()
	e.Expect(pg, sequence, "f\nt")
}

// The new list has as many objects as the schema has tables, and is still not all of them.
func TestListedSequenceDoesNotStandInForATable(t *testing.T) {
	e := acctest.New(t)
	e.SQL(pg, "CREATE ROLE picker; CREATE TABLE apples (); CREATE TABLE secret (); CREATE SEQUENCE ids")
	const config = `
		resource "postgresql_grant" "read" {
			role        = "picker"
			database    = "postgres"
			schema      = "public"
			object_type = "table"
			objects     = %s
			privileges  = [%q]
		}`
	e.Config(fmt.Sprintf(config, "[]", "INSERT"))
	e.Apply()
	e.Config(fmt.Sprintf(config, `["apples", "ids"]`, "SELECT"))
	e.Plan().Expect(changes{readGrant: update}).Converge()
	e.Expect(pg, "SELECT has_table_privilege('picker', 'secret', 'SELECT'), has_sequence_privilege('picker', 'ids', 'SELECT')", "f|t")
}
