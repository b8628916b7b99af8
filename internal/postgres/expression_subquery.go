package postgres

import (
	"bytes"
	"cmp"
	"context"
	"regexp"
	"slices"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

func hasSubquery(expression string) bool {
	return slices.ContainsFunc(sqltext.Names(expression), func(name string) bool { return name == "select" || name == "values" || name == "table" })
}

// The planner evaluates a constant call of current_setting to estimate rows, and fails on a parameter that only the
// application's sessions have. A subquery in the argument keeps the call from being constant.
var settingCall = regexp.MustCompile(`(?i)\bcurrent_setting\s*\(`)

// samePlans compares two expressions with subqueries, which the server prints only as parts of a whole plan.
func samePlans(ctx context.Context, r *executor.Reader, database, a, b, from string) (bool, error) {
	if differ, err := differInViews(ctx, r, database, a, b); differ || err != nil {
		return false, err
	}
	start := func(expression string) func() (explained, error) {
		return startExplain(ctx, r, database, sqltext.Expression(settingCall.ReplaceAllString(expression, "${0}(SELECT NULL::pg_catalog.text) || "))+from)
	}
	awaitA, awaitB := start(a), start(b)
	planA, errA := awaitA()
	planB, errB := awaitB()
	return planA.Plan != nil && bytes.Equal(planA.Plan, planB.Plan), cmp.Or(errA, errB)
}

// differInViews finds a view that only one of the expressions names. A plan shows a view's tables in its place, but a view
// reads them with its owner's rights.
func differInViews(ctx context.Context, r *executor.Reader, database, a, b string) (bool, error) {
	namesA, namesB := sqltext.Names(a), sqltext.Names(b)
	unshared := filter(slices.Concat(namesA, namesB), func(name string) bool { return slices.Contains(namesA, name) != slices.Contains(namesB, name) })
	views, err := r.StartShared(ctx, database, statement.Select(`SELECT FROM pg_class WHERE relkind = 'v' AND relname = ANY ($1::name[])
		AND relnamespace <> 'information_schema'::regnamespace`, sqltext.Array(unshared)))()
	return len(views) > 0, err
}
