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

// SamePolicyExpression is [SameExpression] for a policy. Rewriting a policy costs nothing, while a missed change exposes rows. So only the
// text is compared wherever the server's planner could hide a difference: the planner replaces a view with the view's tables, and a call
// of a user's immutable function with the result.
func SamePolicyExpression(ctx context.Context, r *executor.Reader, database string, over Table, a, b string) (bool, error) {
	if a == b || a == "" || b == "" {
		return a == b, nil
	}
	namesA, namesB := sqltext.Names(a), sqltext.Names(b)
	hiding, err := r.StartShared(ctx, database, statement.Select(`
		SELECT FROM pg_class WHERE relkind = 'v' AND oid >= 16384 AND relname = ANY ($1::name[])
		UNION ALL SELECT FROM pg_proc WHERE provolatile = 'i' AND oid >= 16384 AND proname = ANY ($1::name[])`, sqltext.Array(slices.Concat(namesA, namesB))))()
	if err != nil || len(hiding) > 0 || slices.Contains(namesA, "only") != slices.Contains(namesB, "only") {
		return sqltext.SameWords(a, b), err
	}
	return SameExpression(ctx, r, database, over, a, b)
}

func hasSubquery(expression string) bool {
	return slices.ContainsFunc(sqltext.Names(expression), func(name string) bool { return name == "select" || name == "values" || name == "table" })
}

var (
	// The planner evaluates a constant call of current_setting to estimate rows, and fails on a parameter that only the
	// application's sessions have. A subquery in the argument keeps the call from being constant.
	settingCall = regexp.MustCompile(`(?i)\bcurrent_setting\s*\(`)
	// A plan leaves out the conditions on a table that can have no rows today, such as one without partitions.
	prunedPlan = regexp.MustCompile(`"One-Time Filter": "false"`)
)

// samePlans compares two expressions with subqueries, which the server prints only as parts of a whole plan.
func samePlans(ctx context.Context, r *executor.Reader, database, a, b, from string) (bool, error) {
	start := func(expression string) func() (explained, error) {
		return startExplain(ctx, r, database, sqltext.Expression(settingCall.ReplaceAllString(expression, "${0}(SELECT NULL::pg_catalog.text) || "))+from)
	}
	awaitA, awaitB := start(a), start(b)
	planA, errA := awaitA()
	planB, errB := awaitB()
	return planA.Plan != nil && bytes.Equal(planA.Plan, planB.Plan) && !prunedPlan.Match(planA.Plan), cmp.Or(errA, errB)
}
