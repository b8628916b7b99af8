package executor

import (
	"context"
	"slices"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/forecast"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// Preview returns the statements that [Executor.Apply] would run once the forecast has come true, with those that borrow
// rights. It takes no lock and changes nothing. A nil forecast previews against the server as it is.
func (e *Executor) Preview(ctx context.Context, write Write, f *forecast.Forecast) (statement.Plan, error) {
	if e.cache.isRetired() {
		f = nil // Terraform plans each resource again during the apply, when the server has what was foreseen.
	}
	r := &Reader{executor: e, previewing: true, forecast: f}
	plan, err := write(ctx, r)
	if err != nil || len(plan.Steps) == 0 {
		return plan, err
	}
	if _, err := r.Server(ctx, r.Database()); err != nil {
		return plan, err
	}
	var steps []statement.Step
	for _, step := range plan.Steps {
		expanded, err := previewBorrowing(ctx, r, step)
		if err != nil {
			return plan, err
		}
		steps = append(steps, expanded...)
	}
	plan.Steps = steps
	return plan, nil
}

func previewBorrowing(ctx context.Context, r *Reader, step statement.Step) ([]statement.Step, error) {
	borrowed, err := planBorrowing(ctx, r, step.Database, step.Statements, TemporaryRolePrefix+sqltext.Unknown)
	if err != nil {
		return nil, err
	}
	// The changes that run first can remove the very objects whose owners' rights such a step needs.
	for _, statements := range [][]statement.Statement{borrowed.borrow, borrowed.giveBack} {
		for i := 0; step.MayBeStale && i < len(statements); i++ {
			statements[i].IfNeeded = true
		}
	}
	if step.Fallback != nil {
		fallback := *step.Fallback
		fallback.Step.Statements, step.Fallback = borrowed.around(fallback.Step.Statements), &fallback
	}
	if step.Done == nil {
		step.Statements = borrowed.around(step.Statements)
		return []statement.Step{step}, nil
	}
	return slices.Concat(
		statement.InTransaction(r.Database(), borrowed.borrow...).Steps, []statement.Step{step},
		statement.InTransaction(r.Database(), borrowed.giveBack...).Steps), nil
}
