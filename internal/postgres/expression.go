package postgres

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// Expressions are SQL. Whether two spellings mean the same is for the server to say.

// SameValue reports whether two expressions give a value of the named type in the same way, as 'ripe' and 'ripe'::text do.
func SameValue(ctx context.Context, r *executor.Reader, database, ofType, a, b string) (bool, error) {
	if a == b || a == "" || b == "" {
		return a == b, nil
	}
	found, err := startType(ctx, r, database, ofType)()
	if found.oid == "" {
		return false, err
	}
	if differ, err := differUnseen(ctx, r, database, a, b); differ || err != nil {
		return false, err
	}
	same, err := sameOutputs(ctx, r, database, fmt.Sprintf("CAST(%s AS %[3]s), CAST(%[2]s AS %[3]s)", sqltext.Expression(a), sqltext.Expression(b), found.unlimited))
	return orSameWords(a, b, same, err)
}

// SameExpression reports whether two expressions over a table's row mean the same, as LOWER( kind ) and lower(kind) do.
func SameExpression(ctx context.Context, r *executor.Reader, database string, over Table, a, b string) (bool, error) {
	if a == b || a == "" || b == "" {
		return a == b, nil
	}
	if differ, err := differUnseen(ctx, r, database, a, b); differ || err != nil {
		return false, err
	}
	both, alias := sqltext.Expression(a)+", "+sqltext.Expression(b), " AS "+sqltext.Identifier(over.Name)
	sameOver := func(from string) (bool, error) {
		if hasSubquery(a) || hasSubquery(b) {
			return samePlans(ctx, r, database, a, b, from)
		}
		return sameOutputs(ctx, r, database, both+from)
	}
	// A row of the table's type stands in for the table, which the admin may have no right to read.
	same, err := sameOver(" FROM pg_catalog.json_populate_record(NULL::" + over.sql() + ", '{}'::pg_catalog.json, false)" + alias)
	if !pgerror.HasCode(err, pgerror.InsufficientPrivilege) {
		return same, err
	}
	// Naming the table's type needs USAGE on its schema, which the admin cannot borrow at plan time. A record of just the columns that the
	// expressions name needs no USAGE.
	columns, err := r.StartShared(ctx, database, statement.Select(`
		SELECT format('%I %s', a.attname, format_type(a.atttypid, a.atttypmod))
		FROM pg_attribute a JOIN pg_class c ON c.oid = a.attrelid JOIN pg_namespace n ON n.oid = c.relnamespace
		WHERE n.nspname = $1 AND c.relname = $2 AND a.attnum > 0 AND NOT a.attisdropped
			AND a.attname = ANY ($3::name[])`, over.Schema, over.Name, sqltext.Array(sqltext.Names(both))))()
	if err != nil {
		return false, err
	}
	same, err = sameOver(" FROM pg_catalog.json_to_record('{}'::pg_catalog.json)" + alias +
		" (" + cmp.Or(strings.Join(executor.Texts(columns), ", "), "unused boolean") + ")")
	return orSameWords(a, b, same, err)
}

// orSameWords returns the server's answer, unless the server has denied the admin a type or a function. Then only the text can be
// compared, which can show that two expressions are the same, but not that they differ.
func orSameWords(a, b string, same bool, err error) (bool, error) {
	switch {
	case !pgerror.HasCode(err, pgerror.InsufficientPrivilege):
		return same, err
	case sqltext.SameWords(a, b):
		return true, nil
	}
	return false, fmt.Errorf("%w: %w", pgerror.ErrIncomparable, err)
}

// differUnseen reports whether two expressions differ in a way that EXPLAIN does not print: in a collation, or in a call of a user's
// function that the server's planner replaces with the function's body or result.
func differUnseen(ctx context.Context, r *executor.Reader, database, a, b string) (bool, error) {
	malformed := func(text string) bool { return sqltext.CheckExpression(text) != nil } // An older state may hold such text.
	if malformed(a) || malformed(b) || !slices.Equal(sqltext.Collations(a), sqltext.Collations(b)) {
		return true, nil
	}
	callsA, callsB := sqltext.Calls(a), sqltext.Calls(b)
	var unshared []string
	for _, call := range slices.Concat(callsA, callsB) {
		if slices.Contains(callsA, call) != slices.Contains(callsB, call) {
			unshared = append(unshared, call.Name)
		}
	}
	if len(unshared) == 0 {
		return false, nil
	}
	functions, err := executor.Read[callable](ctx, r, database, statement.Select(`SELECT n.nspname AS schema, p.proname AS name, pg_function_is_visible(p.oid) AS visible
		FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace WHERE p.proname = ANY ($1::name[])`, sqltext.Array(unshared)).On(statement.AdminPathForValues))
	return callsMore(callsA, callsB, functions) || callsMore(callsB, callsA, functions), err
}

// callable is a function that a call may mean.
type callable struct {
	Schema, Name string
	// Visible says that the admin's search_path finds the function without a schema name.
	Visible bool
}

func (f callable) answers(call sqltext.Call) bool {
	return call.Name == f.Name && (call.Schema == f.Schema || call.Schema == "" && f.Visible)
}

// callsMore reports whether some call in calls must refer to a user's function that no call in others can refer to.
func callsMore(calls, others []sqltext.Call, functions []callable) bool {
	return slices.ContainsFunc(calls, func(call sqltext.Call) bool {
		meant := filter(functions, func(f callable) bool { return f.answers(call) })
		return len(meant) > 0 && !slices.ContainsFunc(meant, func(f callable) bool { return f.Schema == "pg_catalog" || slices.ContainsFunc(others, f.answers) })
	})
}

// sameOutputs reports whether EXPLAIN prints the same text for the two expressions of selectList.
func sameOutputs(ctx context.Context, r *executor.Reader, database, selectList string) (bool, error) {
	found, err := startExplain(ctx, r, database, selectList)()
	if found.Plan == nil {
		return false, err
	}
	var plan struct{ Output []string }
	err = json.Unmarshal(found.Plan, &plan)
	return len(plan.Output) == 2 && plan.Output[0] == plan.Output[1], err
}

// explained is the result of EXPLAIN. Plan is nil if the server rejects the query's text.
type explained struct{ Plan json.RawMessage }

// startExplain starts an EXPLAIN of a SELECT, which the server plans but does not run.
func startExplain(ctx context.Context, r *executor.Reader, database, selectList string) func() (explained, error) {
	await := r.StartShared(ctx, database, statement.Query{
		SQL: "EXPLAIN (VERBOSE, COSTS OFF, FORMAT JSON) SELECT " + selectList, Path: statement.AdminPath, OpensTables: true,
	})
	return func() (explained, error) {
		rows, err := await()
		switch {
		case pgerror.IsUsersMistake(err):
			return explained{}, nil
		case err != nil:
			return explained{}, err
		}
		var plans []explained
		if err := json.Unmarshal(rows[0][0], &plans); err != nil {
			return explained{}, fmt.Errorf("reading the server's plan: %w", err)
		}
		return plans[0], nil
	}
}
