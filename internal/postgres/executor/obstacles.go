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
		if err := awaitObstacles(ctx, *step.Obstacles, func(q statement.Query) ([]Rows, error) { return a.executor.ask(ctx, step.Database, q) }); err != nil {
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
func awaitObstacles(ctx context.Context, obstacles statement.Obstacles, ask func(statement.Query) ([]Rows, error)) error {
	return retry(ctx, func() (*retryPolicy, error) {
		results, err := ask(obstacles.Query)
		if err != nil || len(results[0]) == 0 {
			return nil, err
		}
		return whileInUse, fmt.Errorf("%s %s; %s", obstacles.Problem, strings.Join(Texts(results[0]), ", "), obstacles.Fix)
	})
}
