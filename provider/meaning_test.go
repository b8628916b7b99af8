package provider_test

import (
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
)

func TestChangedDefaultIsSeen(t *testing.T) {
	e := applied(t, "changed-default-ignored")
	e.Next()
	e.Converge()
	e.Expect(pg, "SELECT money_of()", "UAH")

	// The server's planner puts the function's result in its place.
	e.SQL(pg, "CREATE FUNCTION home() RETURNS bpchar IMMUTABLE LANGUAGE sql AS $$SELECT 'UAH'::bpchar$$")
	edit(t, e, "'UAH'", "home()")
	e.Plan().Expect(changes{"postgresql_function.f": update}).Converge()
}

func TestChangedCollationAndClassAreSeen(t *testing.T) {
	e := acctest.New(t, acctest.Superuser())
	e.SQL(pg, `CREATE TABLE people (name text); CREATE SCHEMA mine;
		CREATE OPERATOR CLASS mine.text_pattern_ops FOR TYPE text USING btree AS OPERATOR 1 <, OPERATOR 3 =, FUNCTION 1 bttextcmp(text, text)`)
	for i, arguments := range []string{
		`column { expression = "lower(name) COLLATE \"C\"" }`, `column { expression = "lower(name) COLLATE \"POSIX\"" }`, `column { expression = "lower(name)" }`,
		`where = "name COLLATE \"C\" > 'a'"; column { name = "name" }`, `where = "name COLLATE \"POSIX\" > 'a'"; column { name = "name" }`,
		`column {; name = "name"; operator_class = "pg_catalog.text_pattern_ops"; }`, `column {; name = "name"; operator_class = "mine.text_pattern_ops"; }`,
	} {
		e.Config(hcl(`@index.i name = "i"; table = "people"; ` + arguments))
		e.Plan().Expect(changes{"postgresql_index.i": map[bool]acctest.Action{true: create, false: replace}[i == 0]}).Apply()
	}
	e.ExpectEmptyPlan()
}

func TestExpiryWithoutAZoneIsInTheServers(t *testing.T) {
	e := configured(t, "", `@role.r name = "r"; valid_until = "2040-01-01 00:00:00+05"`)
	edit(t, e, " 00:00:00+05", "")
	e.Plan().Expect(changes{"postgresql_role.r": update}).Converge()
	edit(t, e, "2040-01-01", "2040-01-01 00:00")
	e.ExpectEmptyPlan()
}

func TestSQLStaysInItsPlace(t *testing.T) {
	e := loaded(t, "expression-leaves-its-place")
	e.PlanFails().ExpectErrorAt("where", "exactly one expression", "closes a parenthesis")
	e.Config(hcl(`@index.i name = "i"; table = "t"; where = "a > 0 /*"; column { expression = "a), (a + 1" }`,
		`@function.f name = "f"; body = ""; returns = "int -- and the rest"; arg {; type = "int /**/"; default = "1), b int DEFAULT (2"; }`))
	e.PlanFails().ExpectErrorAt("where", "comment is not closed").ExpectErrorAt("expression", "closes a parenthesis").
		ExpectErrorAt("returns", "has a comment").ExpectErrorAt("type", "has a comment").ExpectErrorAt("default", "closes a parenthesis")
}

func TestStandardBodies(t *testing.T) {
	const function = "postgresql_function.touch"
	e := acctest.New(t)
	e.RequireServer(14)
	e.Case("standard-body-emptied")
	e.PlanFails("BEGIN ATOMIC", "would erase")
	edit(t, e, `""`, `"begin atomic\n insert into visits values (1); -- Once.\nend;"`)
	e.Converge()
	edit(t, e, `"sql"`, `"sql"`+"\nsecurity_definer = true")
	e.Plan().Expect(changes{function: update}).Converge()
	e.SQL(pg, "SELECT touch()")
	e.Expect(pg, "SELECT count(*) FROM visits", "1")

	e.SQL(pg, "CREATE OR REPLACE FUNCTION touch() RETURNS void SECURITY DEFINER LANGUAGE sql BEGIN ATOMIC DELETE FROM visits; END")
	e.Plan().Expect(changes{function: update}).ExpectText("DELETE FROM visits").Converge()
	e.Config(hcl(`@function.one name = "one"; language = "SQL"; returns = "int"; body = "RETURN 0+1"`))
	e.Converge()
	e.Expect(pg, "SELECT one()", "1")
}

func TestArgumentNamesFold(t *testing.T) {
	const function, names = "postgresql_function.doubled", "SELECT proargnames FROM pg_proc WHERE proname = 'doubled'"
	e := applied(t, "function-argument-case")
	e.ExpectEmptyPlan()
	e.Expect(pg, "SELECT doubled(4)", "8")

	edit(t, e, `"itemCount"`, `"\"itemCount\""`, "itemCount * 2", `\"itemCount\" * 2`)
	e.Plan().Expect(changes{function: replace}).Converge()
	e.Expect(pg, names, "{itemCount}")

	// A function that has the name as it is written keeps it.
	edit(t, e, `name = "\"itemCount\""`, `name = "itemCount"`)
	e.ExpectEmptyPlan()
	edit(t, e, "* 2", "* 3")
	e.Plan().Expect(changes{function: update}).Converge()
	e.Converge("-replace=" + function)
	e.Expect(pg, "SELECT doubled(4)", "12")
}

func TestCallMovesToAnotherSchemasFunction(t *testing.T) {
	const norm = ".norm(text) RETURNS text IMMUTABLE LANGUAGE sql AS 'SELECT lower($1)';"
	e := configured(t, "CREATE SCHEMA v1; CREATE SCHEMA v2; CREATE TABLE t (a text); CREATE FUNCTION v1"+norm+"CREATE FUNCTION v2"+norm+"CREATE FUNCTION public"+norm,
		`@index.i name = "i"; table = "t"; column { expression = "v1.norm(a)" }`,
		`@function.f name = "f"; language = "sql"; returns = "text"; body = "SELECT $1"; arg {; type = "text"; default = "v1.norm('A')"; }`)
	for _, move := range [][2]string{{"v1.norm", "v2.norm"}, {"v2.norm", "norm"}} {
		edit(t, e, move[0], move[1])
		e.Plan().Expect(changes{"postgresql_index.i": replace, "postgresql_function.f": update}).Converge()
		e.Expect(pg, "SELECT pg_get_indexdef('i'::regclass, 1, true), pg_get_function_arg_default('f'::regproc, 1)", move[1]+"(a)|"+move[1]+"('A'::text)")
	}
	edit(t, e, "norm", "public.norm")
	e.ExpectEmptyPlan()
}
