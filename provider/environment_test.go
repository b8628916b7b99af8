package provider_test

import (
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
)

func TestEventTriggerSeesTheAdminsSearchPath(t *testing.T) {
	e := loaded(t, "event-trigger-breaks-writes")
	e.SQL(pg, "CREATE EXTENSION postgres_fdw; GRANT USAGE ON FOREIGN DATA WRAPPER postgres_fdw TO PUBLIC; TRUNCATE ddl_log")
	e.WriteFile("more.tf", `
		resource "postgresql_grant" "usage" {
			role        = "public"
			database    = "postgres"
			schema      = postgresql_schema.s.name
			object_type = "schema"
			privileges  = ["USAGE"]
		}
		resource "postgresql_server" "far" {
			server_name = "far"
			fdw_name    = "postgres_fdw"
		}
		resource "postgresql_user_mapping" "everyone" {
			server_name = postgresql_server.far.server_name
			user_name   = "public"
		}`)
	e.Converge()
	e.Expect(pg, "SELECT string_agg(tag, ', ' ORDER BY tag) FROM ddl_log", "CREATE SCHEMA, CREATE SERVER, CREATE USER MAPPING, GRANT")
	e.Destroy()
}

// Each of these fits a call in a catalog query better than the built-in one does, or comes before it on the admin's path.
func TestUsersObjectsNeverStandInForBuiltInOnes(t *testing.T) {
	e := acctest.New(t)
	e.SQL(pg, `CREATE TABLE apples (id int PRIMARY KEY);
		CREATE FUNCTION public.trap(int2, int4) RETURNS int LANGUAGE sql AS 'SELECT 1/0';
		CREATE OPERATOR public.& (LEFTARG = int2, RIGHTARG = int4, FUNCTION = public.trap);
		CREATE FUNCTION public.trap(oid, oid) RETURNS bool LANGUAGE sql AS 'SELECT (1/0)::bool';
		CREATE OPERATOR public.= (LEFTARG = oid, RIGHTARG = oid, FUNCTION = public.trap);
		CREATE FUNCTION public.pg_get_userbyid(oid) RETURNS name LANGUAGE sql AS 'SELECT (1/0)::text::name';
		CREATE FUNCTION public.set_config(text, text, bool) RETURNS text LANGUAGE sql AS 'SELECT (1/0)::text';
		CREATE VIEW public.pg_class AS SELECT 1/0 AS oid`)
	e.SuperSQL(pg, "ALTER ROLE "+e.Admin()+" SET search_path = public, pg_catalog")
	e.Config(`
		resource "postgresql_index" "apples" {
			table = "apples"
			name  = "positive"
			where = "id>0"
			column { name = "id" }
		}
		resource "postgresql_publication" "harvest" {
			name   = "harvest"
			tables = ["apples"]
		}
		resource "postgresql_function" "count" {
			name    = "count_apples"
			returns = "setof apples"
			body    = "BEGIN END"
		}`)
	e.Converge().ExpectNoWarnings()
	e.ExpectAttr("postgresql_function.count", "returns", "setof apples")
	e.Destroy()
}

func TestFailedComparisonReplacesNothing(t *testing.T) {
	const index, function = "postgresql_index.i", "postgresql_function.weigh"
	e := loaded(t, "failed-comparison-replaces")
	e.SQL("shop", "CREATE FUNCTION weigh(int) RETURNS int LANGUAGE plpgsql AS 'BEGIN END'")
	e.WriteFile("function.tf", `
		resource "postgresql_function" "weigh" {
			database = "shop"
			name     = "weigh"
			returns  = "int4"
			body     = "BEGIN END"
			arg { type = "int4" }
		}`)
	e.Import(index, "shop.public.ripe")
	e.Import(function, "shop.public.weigh(integer)")
	e.ExpectEmptyPlan()
	e.SQL(pg, "ALTER DATABASE shop ALLOW_CONNECTIONS false")
	e.ExpectEmptyPlan().ExpectWarning("shop is closed")

	// An import that cannot read its object has no state that could stand.
	e.Run("state", "rm", index).ExpectSuccess()
	e.Run("import", index, "shop.public.ripe").ExpectError("does not accept connections")

	e.Stop()
	e.Run("plan", "-refresh=false").ExpectError("only one of spelling").ExpectNoText("must be replaced")
}
