package postgres

import (
	"cmp"
	"slices"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

func TestPlanFunction(t *testing.T) {
	place := functionPlace{object: statement.Object{Kind: statement.Function, Database: "orchard", Schema: "barn", Name: "weigh"}, schemaOwner: "farmer"}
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

func TestPlanFunctionBodiesAndSuccessors(t *testing.T) {
	place := functionPlace{object: statement.Object{Kind: statement.Function, Database: "orchard", Schema: "barn", Name: "weigh"}}
	plan := func(have *Function, want Function, predecessors ...Predecessor) statement.Plan {
		want.Database, want.Schema, want.Name = "orchard", "barn", "weigh"
		want.Language, want.Volatility, want.Parallel = cmp.Or(want.Language, "sql"), "STABLE", "SAFE"
		return planFunction(have, want, place, functionSuccession{predecessors: predecessors, fresh: acl.Builtin(acl.OnFunction, "admin", 16), creator: "admin"})
	}
	kind, open := []Argument{{Mode: "IN", Name: "Kind", Type: "text"}}, predecessorGiving(acl.Public, acl.Execute)
	open.Function.Arguments = kind
	checkPlans(t, []planCase{{
		reason: "a standard body is no string",
		plan:   plan(nil, Function{Body: "BEGIN ATOMIC SELECT 'a'; END"}),
		script: `-- In database "orchard":
			CREATE FUNCTION "barn"."weigh"() RETURNS void LANGUAGE "sql" STABLE PARALLEL SAFE BEGIN ATOMIC SELECT 'a'; END;`,
	}, {
		reason: "a standard body comes after every option, and a new argument's name folds",
		plan:   plan(nil, Function{Arguments: kind, Returns: "text", Body: "return Kind", Strict: true, Settings: Pairs{"jit": "off"}}),
		script: `-- In database "orchard":
			CREATE FUNCTION "barn"."weigh"(IN "kind" text) RETURNS text LANGUAGE "sql" STABLE PARALLEL SAFE STRICT SET "jit" TO 'off' return Kind;`,
	}, {
		reason: "another language's return is part of a string",
		plan:   plan(nil, Function{Language: "plpython3u", Body: "return None"}),
		script: `-- In database "orchard":
			CREATE FUNCTION "barn"."weigh"() RETURNS void LANGUAGE "plpython3u" STABLE PARALLEL SAFE AS 'return None';`,
	}, {
		reason: "an empty list of libraries is taken from the transaction",
		plan:   plan(nil, Function{Body: "SELECT", Settings: Pairs{"local_preload_libraries": "", "search_path": ""}}),
		script: `-- In database "orchard", in one transaction:
			SELECT pg_catalog.set_config('local_preload_libraries', '', true);
			CREATE FUNCTION "barn"."weigh"() RETURNS void LANGUAGE "sql" STABLE PARALLEL SAFE SET "local_preload_libraries" FROM CURRENT SET "search_path" TO '' AS 'SELECT';`,
	}, {
		reason: "CREATE OR REPLACE cannot rename an argument",
		plan:   plan(&open.Function, Function{Arguments: kind, Body: "SELECT"}),
		script: `-- In database "orchard":
			CREATE OR REPLACE FUNCTION "barn"."weigh"(IN "Kind" text) RETURNS void LANGUAGE "sql" STABLE PARALLEL SAFE AS 'SELECT';`,
	}, {
		reason: "a successor keeps the names that callers use, and is as open as before",
		plan:   plan(nil, Function{Arguments: kind, Body: "SELECT"}, open),
		script: `-- In database "orchard":
			CREATE FUNCTION "barn"."weigh"(IN "Kind" text) RETURNS void LANGUAGE "sql" STABLE PARALLEL SAFE AS 'SELECT';`,
	}, {
		reason: "a closed function's successor is closed in the same transaction, while its creator still owns it",
		plan:   plan(nil, Function{Body: "SELECT", Owner: "author"}, predecessorGiving("picker", acl.Execute)),
		script: `-- In database "orchard", in one transaction:
			CREATE FUNCTION "barn"."weigh"() RETURNS void LANGUAGE "sql" STABLE PARALLEL SAFE AS 'SELECT';
			REVOKE EXECUTE ON FUNCTION "barn"."weigh"() FROM "public";
			ALTER FUNCTION "barn"."weigh"() OWNER TO "author";`,
		effects: []statement.Effect{place.object.Created(""), {Verb: statement.Closes, Object: place.object, Privileges: acl.Execute}, place.object.GivenTo("author")},
	}})
}

func TestWithStoredNames(t *testing.T) {
	earlier := &Function{Arguments: []Argument{{Name: "Kept"}, {Name: "folded"}}}
	for _, c := range []struct {
		reason        string
		earlier       *Function
		written, want string
	}{
		{"a new function's names fold", nil, "Kept", "kept"},
		{"quotes keep the case", nil, `"Kept"`, "Kept"},
		{"an argument needs no name", earlier, "", ""},
		{"a name that was stored as written stays", earlier, "Kept", "Kept"},
		{"a name that was folded folds again", earlier, "Folded", "folded"},
		{"a new argument of an old function folds", earlier, "Added", "added"},
	} {
		written := []Argument{{Name: c.written}}
		if got := withStoredNames(written, c.earlier)[0].Name; got != c.want || written[0].Name != c.written {
			t.Errorf("%s: got %q, want %q, and the caller is left with %q", c.reason, got, c.want, written[0].Name)
		}
	}
}

func TestPlanFunctionDrop(t *testing.T) {
	place := functionPlace{object: statement.Object{Kind: statement.Function, Database: "orchard", Schema: "Barn", Name: "Weigh"}, schemaOwner: "farmer"}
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

func TestPlanFunctionKeepsWhatItsSuccessorLeavesOpen(t *testing.T) {
	place := functionPlace{object: statement.Object{Kind: statement.Function, Database: "orchard", Schema: "barn", Name: "weigh"}}
	old := []Predecessor{{Function: Function{Owner: "author", Settings: Pairs{"jit": "off"}}}}
	plan := func(want Function, owner string, lendsCreate bool) statement.Plan {
		want.Database, want.Schema, want.Name, want.Body = "orchard", "barn", "weigh", "SELECT"
		want.Language, want.Volatility, want.Parallel, want.SecurityDefiner = "sql", "STABLE", "SAFE", true
		return planFunction(nil, want, place, functionSuccession{predecessors: old, creator: "admin", owner: owner, lendsCreate: lendsCreate})
	}
	const create = `-- In database "orchard", in one transaction:
		CREATE FUNCTION "barn"."weigh"() RETURNS void LANGUAGE "sql" STABLE PARALLEL SAFE SECURITY DEFINER `
	checkPlans(t, []planCase{{
		reason: "the owner and the settings pass on",
		plan:   plan(Function{}, "author", false),
		script: create + `SET "jit" TO 'off' AS 'SELECT';
			ALTER FUNCTION "barn"."weigh"() OWNER TO "author";`,
		rights: []string{"author"},
	}, {
		reason: "the configuration comes first",
		plan:   plan(Function{Owner: "heir", Settings: Pairs{}}, "", false),
		script: create + `AS 'SELECT';
			ALTER FUNCTION "barn"."weigh"() OWNER TO "heir";`,
	}, {
		reason: "an owner that may not create in the schema may do so only inside the transaction",
		plan:   plan(Function{Settings: Pairs{}}, "author", true),
		script: create + `AS 'SELECT';
			GRANT CREATE ON SCHEMA "barn" TO "author";
			ALTER FUNCTION "barn"."weigh"() OWNER TO "author";
			REVOKE CREATE ON SCHEMA "barn" FROM "author";`,
	}, {
		reason: "a trial of the owner's rights changes nothing",
		plan:   statement.Plan{Steps: []statement.Step{planOwnerTrial(Function{Database: "orchard", Schema: "barn", Name: "weigh", Volatility: "STABLE"}, []string{"author"})}},
		script: `-- In database "orchard":
			ALTER FUNCTION "barn"."weigh"() STABLE;`,
		rights: []string{"author"},
	}})
	if gone, kept := plan(Function{}, "", false).Warnings, plan(Function{}, "author", false).Warnings; len(gone) != 1 || len(kept) != 0 {
		t.Errorf("the warnings are %v if the owner is gone, and %v if not", gone, kept)
	}
}
