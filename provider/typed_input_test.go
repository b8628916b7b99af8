package provider_test

import (
	"strings"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
)

func TestNamesAsTyped(t *testing.T) {
	e := loaded(t, "names-as-typed", acctest.Superuser())
	e.SQL(pg, `CREATE ROLE "Public"; CREATE TABLE "Pears" (id int); CREATE TABLE "public.plums" (); CREATE TABLE plums ();
		CREATE FUNCTION weigh(int) RETURNS int LANGUAGE sql AS 'SELECT 1'; CREATE FOREIGN DATA WRAPPER plain; CREATE SERVER far FOREIGN DATA WRAPPER plain`)
	const byName = `role = "Public"; database = "postgres"; schema = "public"; `
	e.WriteFile("more.tf", hcl(`@grant.tables `+byName+`object_type = "table"; objects = ["\"Pears\"", "public.\"Pears\"", "public.plums"]; privileges = ["INSERT"]`,
		`@grant.routine `+byName+`object_type = "function"; objects = ["public.weigh(int)"]; privileges = ["EXECUTE"]`,
		`@grant.column `+byName+`object_type = "column"; objects = ["public.apples"]; columns = ["id"]; privileges = ["UPDATE"]`,
		`@default_privileges.d role = "PUBLIC"; owner = "postgres"; database = "postgres"; object_type = "sequence"; privileges = ["USAGE"]`,
		`@schema.barn name = "barn"; policy {; role = "PUBLIC"; usage = true; }`, `@user_mapping.m user_name = "PUBLIC"; server_name = "far"`,
		`@index.i name = "i"; table = "public.apples"; column { name = "id" }`))
	e.Converge()
	const facts = `SELECT has_table_privilege('public', 'apples', 'SELECT'), has_schema_privilege('public', 'barn', 'USAGE'), (SELECT count(*) FROM pg_user_mapping WHERE umuser = 0),
		(SELECT string_agg(relname, ' ' ORDER BY relname) FROM pg_class WHERE relkind = 'r' AND has_table_privilege('Public', oid, 'INSERT')),
		has_table_privilege('public', '"Pears"', 'INSERT'), has_column_privilege('Public', 'apples', 'id', 'UPDATE')`
	e.Expect(pg, facts, "t|t|1|Pears public.plums|f|t")
	e.Destroy()
	e.Expect(pg, `SELECT has_table_privilege('public', 'apples', 'SELECT'), count(*) FROM pg_shdepend WHERE refobjid = '"Public"'::regrole`, "f|0")
}

func TestSearchPathAsTyped(t *testing.T) {
	e := applied(t, "search-path-as-typed")
	e.ExpectEmptyPlan()
	for role, want := range map[string]string{"mira": "{mira,public}", "otto": "{sales,hr}"} {
		if got := e.Session(role, pg).Exec("SELECT current_schemas(false)"); got != want {
			t.Errorf("%s searches %s, want %s", role, got, want)
		}
	}
	edit(t, e, `"sales, hr"`, `"sales", "hr"`)
	e.ExpectEmptyPlan()
}

func TestEmptyListSettings(t *testing.T) {
	e := loaded(t, "setting-empty-list", acctest.Superuser(), acctest.Provider("show_sql", "true"))
	e.Proxy()
	applyAsPreviewed(t, e)
	e.ExpectEmptyPlan()
	if got := e.Session("clerk", pg).Exec("SELECT current_schemas(false)"); got != "{}" {
		t.Errorf("the role searches %s", got)
	}
	// This is a list of one library with no name, which keeps the role from logging in.
	e.SQL(pg, "ALTER ROLE clerk SET session_preload_libraries = ''")
	e.Plan().Expect(changes{"postgresql_setting.libs": update}).Converge()
}

func TestUnmanagedBytesFailNoPlan(t *testing.T) {
	e := loaded(t, "unmanaged-bytes-break-plan")
	e.SQL("legacy", `DO $$BEGIN EXECUTE format('CREATE TABLE %I ()', 'caf' || convert_from('\xe9', 'SQL_ASCII')); END$$`)
	e.WriteFile("grant.tf", hcl(`@grant.g role = "public"; database = "legacy"; schema = "public"; object_type = "table"; privileges = ["SELECT"]`))
	e.Converge()
}

func TestNoErrorEchoesAPieceOfAPassword(t *testing.T) {
	e := acctest.New(t, acctest.Superuser())
	e.Config(`variable "conninfo" {}` + "\n" + hcl(`@subscription.s name = "s"; publications = ["p"]; conninfo = var.conninfo`))
	// Each fails before the server would connect to anything, or at a socket folder that does not exist.
	for _, connInfo := range []string{
		"postgresql://u:first@%2Ft-Secret@x/db", "postgresql://%2Fnowhere:t-Secret/rest@x/db", "postgresql://u:t-Secret%zz@x/db", "host=/nowhere password=first t-Secret",
		"postgresql://%2Fnowhere:t-Secret/db", "postgresql://%2Fnowhere?password=first@%2Fnowhere:t-Secret",
	} {
		e.Setenv("TF_VAR_conninfo", connInfo)
		e.ApplyFails("conninfo").ExpectNoText("t-Secret")
	}
	for _, host := range []string{"host=db password=t-Secret", "user:t-Secret"} {
		e.Setenv("PGHOST", host)
		e.SetProvider("host", "")
		e.ApplyFails("host must be").ExpectNoText("t-Secret")
	}
}

func TestNameListTypedAsInSQL(t *testing.T) {
	for _, resource := range []string{
		`@setting.s database = "postgres"; name = "Search_Path"; value = "'$user', Public"`,
		`@function.f name = "f"; language = "sql"; body = "SELECT"; settings = { search_path = "'$user', Public" }`,
	} {
		t.Run(resource[1:strings.Index(resource, ".")], func(t *testing.T) {
			e := acctest.New(t)
			e.Config(hcl(resource))
			e.PlanFails("single quotes of '$user'")
			edit(t, e, "'$user'", "$user")
			e.PlanFails("Public is not public")
			edit(t, e, "Public", `\"Public\", public`)
			e.Converge()
			e.Expect(pg, `SELECT c[1] FROM (SELECT setconfig FROM pg_db_role_setting WHERE setrole = 0 UNION ALL SELECT proconfig FROM pg_proc WHERE proname = 'f') s (c)`,
				`search_path="$user", "Public", public`)
		})
	}
}
