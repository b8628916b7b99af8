package postgres

import (
	"slices"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

func TestPlanFunction(t *testing.T) {
	place := functionPlace{statement.Object{Kind: statement.Function, Database: "orchard", Schema: "barn", Name: "weigh"}, "farmer"}
	plan := func(have *Function, want Function) statement.Plan {
		want.Database, want.Schema, want.Name = "orchard", "barn", "weigh"
		want.Language, want.Volatility, want.Parallel = "sql", "STABLE", "SAFE"
		return planFunction(have, want, place, functionSuccession{})
	}
	stored := &Function{Owner: "author", Tuning: " COST 5 LEAKPROOF", Settings: Pairs{"work_mem": "1GB"}}
	checkPlans(t, []planCase{{
		reason: "a create overwrites nothing, and a function without a result returns void",
		plan:   plan(nil, Function{Body: "SELECT"}),
		script: `-- In database "orchard":
			CREATE FUNCTION "barn"."weigh"() RETURNS void LANGUAGE "sql" STABLE PARALLEL SAFE AS 'SELECT';`,
		rights: []string{"farmer"}, effects: []statement.Effect{place.object.Created("")},
	}, {
		reason: "names and the body are quoted, while types and defaults are SQL",
		plan: plan(nil, Function{
			Arguments: []Argument{{Mode: "IN", Name: `"Kind"`, Type: "text", Default: "'ripe'"}, {Mode: "VARIADIC", Type: "int[]", Default: "'{}'"}},
			Returns:   "SETOF text", Body: `SELECT '\d' || $$'$$`, SecurityDefiner: true, Strict: true,
		}),
		script: `-- In database "orchard":
			CREATE FUNCTION "barn"."weigh"(IN "Kind" text DEFAULT ('ripe'), VARIADIC int[] DEFAULT ('{}')) RETURNS SETOF text LANGUAGE "sql" STABLE PARALLEL SAFE SECURITY DEFINER STRICT AS E'SELECT ''\\d'' || $$''$$';`,
	}, {
		reason: "output arguments give the result, and OUT arguments are no part of the signature",
		plan:   plan(nil, Function{Arguments: []Argument{{Mode: "INOUT", Type: "int"}, {Mode: "OUT", Type: "text"}}, Body: "SELECT 1, ''", Owner: "author"}),
		script: `-- In database "orchard", in one transaction:
			CREATE FUNCTION "barn"."weigh"(INOUT int, OUT text) LANGUAGE "sql" STABLE PARALLEL SAFE AS 'SELECT 1, ''''';
			ALTER FUNCTION "barn"."weigh"(int) OWNER TO "author";`,
		rights: []string{"author", "farmer"}, effects: []statement.Effect{place.object.Created(""), place.object.GivenTo("author")},
	}, {
		reason: "a setting is masked if its name suggests a secret",
		plan:   plan(nil, Function{Body: "SELECT", Settings: Pairs{"search_path": "barn, pg_temp", "app.token": "hunter2"}}),
		script: `-- In database "orchard":
			CREATE FUNCTION "barn"."weigh"() RETURNS void LANGUAGE "sql" STABLE PARALLEL SAFE SET "app"."token" TO '(hidden)' SET "search_path" TO 'barn', 'pg_temp' AS 'SELECT';`,
		sent:    `CREATE FUNCTION "barn"."weigh"() RETURNS void LANGUAGE "sql" STABLE PARALLEL SAFE SET "app"."token" TO 'hunter2' SET "search_path" TO 'barn', 'pg_temp' AS 'SELECT'`,
		secrets: []string{"hunter2"},
	}, {
		reason: "an update repeats what is not managed, because CREATE OR REPLACE would reset it",
		plan:   plan(stored, Function{Body: "SELECT"}),
		script: `-- In database "orchard":
			CREATE OR REPLACE FUNCTION "barn"."weigh"() RETURNS void LANGUAGE "sql" STABLE PARALLEL SAFE COST 5 LEAKPROOF SET "work_mem" TO '1GB' AS 'SELECT';`,
		rights: []string{"author", "farmer"}, effects: []statement.Effect{},
	}, {
		reason: "empty settings clear the stored settings, and a new owner needs both owners",
		plan:   plan(stored, Function{Body: "SELECT", Settings: Pairs{}, Owner: "heir"}),
		script: `-- In database "orchard", in one transaction:
			CREATE OR REPLACE FUNCTION "barn"."weigh"() RETURNS void LANGUAGE "sql" STABLE PARALLEL SAFE COST 5 LEAKPROOF AS 'SELECT';
			ALTER FUNCTION "barn"."weigh"() OWNER TO "heir";`,
		rights: []string{"author", "farmer", "heir"},
	}})
}

func TestPlanFunctionDrop(t *testing.T) {
	place := functionPlace{statement.Object{Kind: statement.Function, Database: "orchard", Schema: "Barn", Name: "Weigh"}, "farmer"}
	have := Function{Database: "orchard", Schema: "Barn", Name: "Weigh", Owner: "author", Arguments: []Argument{
		{Mode: "IN", Name: "kind", Type: "text", Default: "'ripe'"}, {Mode: "OUT", Type: "numeric"}, {Mode: "VARIADIC", Type: "integer[]"},
	}}
	dependents := []string{"view ripe"}
	cascade := planFunctionDrop(have, place, true, dependents)
	checkPlans(t, []planCase{{
		reason: "the input types name one overload",
		plan:   planFunctionDrop(have, place, false, nil),
		script: `-- In database "orchard":
			DROP FUNCTION IF EXISTS "Barn"."Weigh"(text, integer[]) RESTRICT;`,
		rights: []string{"author", "farmer"}, effects: []statement.Effect{place.object.Dropped()},
	}, {
		reason: "a cascade locks the tables that use the function",
		plan:   cascade,
		script: `-- In database "orchard":
			DROP FUNCTION IF EXISTS "Barn"."Weigh"(text, integer[]) CASCADE; -- blocks reads and writes of the tables that depend on function "Weigh"`,
	}})
	if got := cascade.Statements()[0].Cascades; !slices.Equal(got, dependents) {
		t.Errorf("the cascade also drops %q, want %q", got, dependents)
	}
}
