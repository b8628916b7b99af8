package provider_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider"
)

const queryFile = "server.tfquery.hcl"

// adopt runs the ready query, and imports all that it finds with no change to the server.
func adopt(t *testing.T, e *acctest.Env, query string) *acctest.Result {
	t.Helper()
	before := e.Dump()
	e.WriteFile(queryFile, query)
	found := e.Run("query", generate).ExpectSuccess()
	e.Plan().Expect(changes{}).Converge()
	expectSameDump(t, before, e.Dump())
	return found
}

func TestQueryFindsEveryResource(t *testing.T) {
	e := acctest.New(t, acctest.Superuser(), acctest.EveryVersion(), acctest.Labels(), withQuery())
	e.Estate("hand-made")
	e.Config("")
	e.SQL("orchard", "CREATE FUNCTION barn.handler() RETURNS fdw_handler LANGUAGE c AS '$libdir/postgres_fdw', 'postgres_fdw_handler'; REVOKE ALL ON FUNCTION barn.handler FROM PUBLIC")
	withAccess := regexp.MustCompile(`(?m)^# (list |  provider|  limit|}$)`).ReplaceAllString(readExample(t, "query", queryFile), "$1")
	adopt(t, e, withAccess).ExpectWarning("orchard.barn.handler", "a function in C")
	counts := map[string]int{}
	for address := range e.State() {
		name, _, _ := strings.Cut(address, ".")
		counts[strings.TrimPrefix(name, "postgresql_")]++
	}
	for name := range provider.New().ResourcesMap {
		name = strings.TrimPrefix(name, "postgresql_")
		if want := max(1, map[string]int{"role": 2, "publication": 2, "access": 2, "grant": 6, "schema": 2}[name]); counts[name] != want {
			t.Errorf("the query found %d of %s, want %d:\n%s", counts[name], name, want, e.ReadFile("generated.tf"))
		}
	}
}

func TestQueryLeavesOutWhatNoUserHasMade(t *testing.T) {
	e := acctest.New(t, withQuery())
	e.SuperSQL(pg, `CREATE ROLE supabase_admin SUPERUSER; CREATE ROLE anon; CREATE SCHEMA auth AUTHORIZATION supabase_admin; CREATE TABLE auth.users (id int);
		CREATE INDEX ON auth.users (id); GRANT SELECT ON auth.users TO anon; CREATE DATABASE _supabase OWNER supabase_admin;
		CREATE TABLE apples (id serial PRIMARY KEY); CREATE TYPE span AS RANGE (subtype = int); DROP EXTENSION IF EXISTS pg_stat_statements; CREATE EXTENSION pg_buffercache`)
	e.WriteFile(queryFile, readExample(t, "query", queryFile))
	printed := e.Run("query").ExpectSuccess().Stdout
	if lines := regexp.MustCompile(`(?m)^list\.\S+   .*`).FindAllString(printed, -1); len(lines) != 1 || !strings.Contains(lines[0], "pg_buffercache") {
		t.Errorf("the query found more than the extension:\n%s", printed)
	}
}

func TestQueryFiltersAndSaysWhenItIsCutShort(t *testing.T) {
	e := acctest.New(t, withQuery())
	e.SQL(pg, "CREATE ROLE app_a; CREATE ROLE app_b; CREATE ROLE other; CREATE SCHEMA here; CREATE DATABASE orchard;\n\\connect orchard\nCREATE SCHEMA there")
	list := func(name, label, body string) string {
		return fmt.Sprintf("list \"postgresql_%s\" %q {\n provider = postgresql\n %s\n}\n", name, label, body)
	}
	e.WriteFile(queryFile, list("role", "apps", `config { name_regex = "^app_" }`)+list("schema", "orchard", `config { database = "orchard" }`)+list("role", "one", "limit = 1"))
	e.Run("query").ExpectSuccess().ExpectText("app_b", "orchard.there").ExpectNoText("other", "postgres.here").ExpectWarning("The server has 3")
	e.WriteFile(queryFile, list("schema", "typo", `config { database = "orchad" }`))
	e.Run("query").ExpectError("can enter only orchard, postgres")
	e.WriteFile(queryFile, list("role", "apps", `config { name_regex = "(" }`))
	e.Run("query").ExpectError("name_regex is not a regular expression")
}

func TestQueryNamesWhatItLeavesOutAndWidensNothing(t *testing.T) {
	e := acctest.New(t, withQuery())
	e.SQL(pg, `CREATE ROLE cloudsql_app; CREATE ROLE wr; ALTER ROLE wr SET statement_timeout = 0; ALTER ROLE wr SET app.jwt_secret = 'set-Secret';
		CREATE PUBLICATION nothing WITH (publish = ''); CREATE DATABASE closed ALLOW_CONNECTIONS false;
		CREATE SCHEMA a; CREATE TABLE a.t (); GRANT SELECT ON a.t TO wr; ALTER DEFAULT PRIVILEGES IN SCHEMA a GRANT SELECT, INSERT ON TABLES TO wr;
		CREATE SCHEMA k; CREATE TABLE k.own (); ALTER TABLE k.own OWNER TO wr; CREATE TABLE k.shared (); GRANT ALL ON k.shared TO wr;
		ALTER DATABASE postgres SET search_path = a, public; CREATE FUNCTION a.f(a.t) RETURNS SETOF a.t LANGUAGE sql COST 5 ROWS 7 AS 'SELECT $1'`)
	e.SuperSQL(pg, `CREATE EXTENSION pg_buffercache SCHEMA public; GRANT SELECT ON public.pg_buffercache TO cloudsql_app;
		CREATE SUBSCRIPTION detached CONNECTION 'host=127.0.0.1 port=1' PUBLICATION p WITH (connect = false, slot_name = NONE)`)
	found := adopt(t, e, readExample(t, "query", queryFile))
	found.ExpectWarning("wr.statement_timeout", "app.jwt_secret looks like a secret", "publishes no operation", "postgres.detached", `"closed" does not accept`)
	found.ExpectText("name=cloudsql_app", "objects=[pg_buffercache]")
	expectNowhere(t, "set-Secret", map[string]string{"the generated configuration": e.ReadFile("generated.tf")})
	e.SQL(pg, "CREATE TABLE a.later (); CREATE TABLE k.payroll (); ALTER DATABASE postgres SET search_path = public")
	if got := e.Plan().Changes(); len(got) != 1 {
		t.Errorf("more changes than that of the search_path: %v", got)
	}
	e.Converge("-replace=postgresql_function.all_0")
	e.Expect(pg, "SELECT procost, prorows FROM pg_proc WHERE proname = 'f'", "5|7")
}
