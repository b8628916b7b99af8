package executor

import (
	"cmp"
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
		steps, r.earlier = append(steps, expanded...), append(r.earlier, step.Statements...)
	}
	plan.Steps = steps
	return plan, nil
}

func previewBorrowing(ctx context.Context, r *Reader, step statement.Step) ([]statement.Step, error) {
	lacking, err := findLackingRights(ctx, r, step.Database, step.Statements)
	if err != nil {
		return nil, err
	}
	server, temporary := r.KnownServer(), TemporaryRolePrefix+sqltext.Unknown
	fallback := step.Fallback
	if step.Fallback = nil; step.Done != nil {
		return previewOutsideTransaction(ctx, r, step, lacking, fallback)
	}
	borrowed := planBorrowing(lacking.roles, lacking.currentUser, temporary, server)
	// The changes that run first can remove the very objects whose owners' rights such a step needs.
	for _, statements := range [][]statement.Statement{borrowed.borrow, borrowed.giveBack} {
		for i := 0; step.MayBeStale && i < len(statements); i++ {
			statements[i].IfNeeded = true
		}
	}
	step.Statements = borrowed.around(step.Statements)
	return withFallback(ctx, r, []statement.Step{step}, fallback)
}

func previewOutsideTransaction(ctx context.Context, r *Reader, step statement.Step, lacking lackingRights, fallback *statement.Fallback) ([]statement.Step, error) {
	server, temporary := r.KnownServer(), TemporaryRolePrefix+sqltext.Unknown
	var switched, committed []statement.Step
	enclosed := func(s statement.Statement, rights enclosure, condition string) []statement.Step {
		alone := step
		alone.Statements = []statement.Statement{s}
		steps := slices.Concat(statement.InTransaction(step.Database, rights.before...).Steps, []statement.Step{alone},
			statement.InTransaction(step.Database, rights.after...).Steps)
		for i := range steps {
			steps[i].Condition = cmp.Or(condition, step.Condition)
		}
		return steps
	}
	for _, s := range step.Statements {
		switched = append(switched, enclosed(s, planSwitch(s, lacking, temporary, server), "")...)
		if rights := planCommittedBorrowing(lacking, temporary, server); len(rights.before) > 0 {
			committed = append(committed, enclosed(s, rights, "the server refuses that for lack of rights")...)
		}
	}
	return withFallback(ctx, r, append(switched, committed...), fallback)
}

func withFallback(ctx context.Context, r *Reader, steps []statement.Step, fallback *statement.Fallback) ([]statement.Step, error) {
	if fallback == nil {
		return steps, nil
	}
	second := fallback.Step
	second.Condition = fallback.Reason
	more, err := previewBorrowing(ctx, r, second)
	return append(steps, more...), err
}
