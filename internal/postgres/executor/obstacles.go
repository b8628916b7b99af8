package executor

import (
	"context"
	"fmt"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// whenClear runs work once the executor has left the database that the step disconnects, and the step's obstacles have gone.
func (a *application) whenClear(ctx context.Context, step statement.Step, work func(context.Context) error) error {
	clearAndWork := func(ctx context.Context) error {
		if step.Obstacles == nil {
			return work(ctx)
		}
		if err := a.executor.awaitObstacles(ctx, step.Database, *step.Obstacles); err != nil {
			return err
		}
		err := work(ctx)
		if pgerror.HasCode(err, pgerror.ObjectInUse) {
			return fmt.Errorf("%w; %s", err, step.Obstacles.Fix)
		}
		return err
	}
	if step.Disconnects == "" {
		return clearAndWork(ctx)
	}
	return a.executor.pool.withDatabaseDisconnected(ctx, step.Disconnects, clearAndWork)
}

// awaitObstacles waits here rather than in the statement, where the server would keep logins waiting meanwhile.
func (e *Executor) awaitObstacles(ctx context.Context, database string, obstacles statement.Obstacles) error {
	return retry(ctx, func() (*retryPolicy, error) {
		results, err := e.ask(ctx, database, obstacles.Query)
		if err != nil || len(results[0]) == 0 {
			return nil, err
		}
		return whileInUse, fmt.Errorf("%s %s; %s", obstacles.Problem, strings.Join(Texts(results[0]), ", "), obstacles.Fix)
	})
}
