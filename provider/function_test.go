package provider_test

import (
	"testing"
)

const weighFunction = "postgresql_function.weigh"

func TestTypesAndDefaultsAreComparedByMeaning(t *testing.T) {
	e := loaded(t, "function-type-alias")
	e.SQL(pg, "CREATE SCHEMA barn; CREATE TYPE barn.kind AS ENUM ('a, b')")
	e.WriteFile("more.tf", `
		resource "postgresql_function" "rows" {
			name       = "Rows (all)"
			language   = "SQL"
			volatility = "stable"
			returns    = "table(N int, label varchar(9))"
			body       = "SELECT 1, $function$ x $function$ || $$ y $$"
			arg { type = "timestamptz" }
			arg {
				name    = "Which kind"
				type    = "barn.kind"
				default = "'a, b'"
			}
			arg {
				type    = "int[]"
				mode    = "variadic"
				default = "array[1,2]"
			}
		}
		resource "postgresql_function" "pair" {
			name     = "pair"
			language = "sql"
			body     = "AS $$ SELECT 1, 2 $$ LANGUAGE sql;"
			dynamic "arg" {
				for_each = ["a", "b"]
				content {
					name = arg.value
					type = "int"
					mode = "OUT"
				}
			}
		}`)
	e.Converge()
	e.ExpectAttr("postgresql_function.price", "id", "postgres.public.price(numeric(8,2))")
	e.ExpectAttr("postgresql_function.pair", "returns", "record")
	e.Expect(pg, `SELECT label, pair() FROM "Rows (all)"(now())`, " x  y |(1,2)")
	reimport(t, e, map[string]string{
		weighFunction: "postgres.public.weigh(varchar)", "postgresql_function.tag": "public.tag(text)", "postgresql_function.pair": "public.pair()",
		"postgresql_function.price": "postgres.public.price(numeric)", "postgresql_function.rows": `public."Rows (all)"(timestamptz, barn.kind, int4[])`,
	})
	edit(t, e, "'ripe'", "'green'", `"varchar"`, `"text"`)
	e.Plan().Expect(changes{"postgresql_function.tag": update, weighFunction: replace}).Converge()
	edit(t, e, `"'green'"`, "null")
	e.Plan().Expect(changes{"postgresql_function.tag": replace}).Converge()
	edit(t, e, `"numeric(8,2)"`, `"int) RETURNS int LANGUAGE sql AS 'SELECT 1' --"`)
	e.ApplyFails("exactly one type")
}

func TestFunctionOwnerAndSettings(t *testing.T) {
	const facts = "SELECT proowner::regrole, proconfig, procost, weigh() FROM pg_proc WHERE proname = 'weigh'"
	e := drifted(t, "function-silent-change")
	e.SQL(pg, "ALTER FUNCTION weigh() COST 7")
	e.ExpectEmptyPlan()
	edit(t, e, "select 1", "select 2")
	e.Plan().Expect(changes{weighFunction: update}).Converge()
	e.Expect(pg, facts, "picker|{search_path=pg_temp}|7|2")
	e.ExpectAttr(weighFunction, "owner", "picker")

	edit(t, e, `"select 2"`, `"select 2"
		owner    = "`+e.Admin()+`"
		settings = { search_path = "pg_catalog,$user", work_mem = "1GB", datestyle = "ISO" }`)
	e.Converge()
	e.Drift()
	e.Plan().Expect(changes{weighFunction: update}).Converge()
	e.SQL(pg, "ALTER FUNCTION weigh() SET work_mem = '1024MB'")
	e.ExpectEmptyPlan()
	e.Expect(pg, facts, e.Admin()+`|{DateStyle=ISO,"search_path=pg_catalog, \"$user\"",work_mem=1024MB}|7|2`)
}

func TestOnlyAnIdenticalFunctionIsAdopted(t *testing.T) {
	e := loaded(t, "function-silent-change")
	e.SQL(pg, "CREATE FUNCTION weigh() RETURNS int LANGUAGE sql AS 'select 1'")
	e.ApplyFails("already exists", "import")
	e.SQL(pg, "ALTER FUNCTION weigh() SECURITY DEFINER")
	e.Converge().ExpectWarning("Took over")
}
