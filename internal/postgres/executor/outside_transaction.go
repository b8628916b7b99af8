package executor

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// runOutsideTransaction runs, once, statements that no transaction can hold or undo.
func (a *application) runOutsideTransaction(ctx context.Context, step statement.Step) error {
	a.executor.sweepTemporaryRoles(ctx, step.Database)
	if step.Lock != "" {
		unlock, err := a.executor.steps.Lock(ctx, step.Lock)
		if err != nil {
			return fmt.Errorf("waiting for this apply's other change to %s: %w", step.Lock, err)
		}
		defer unlock()
	}
	return a.executor.withCommittedRights(ctx, step, func() error {
		return a.whenClear(ctx, step, func(ctx context.Context) error {
			conn, err := a.executor.acquireForWrite(ctx, step.Database)
			if err != nil {
				return err
			}
			pid, err := a.sendUnlessDone(ctx, conn, step)
			a.executor.releaseAfterWrite(ctx, conn)
			if pid != "" && errors.Is(err, errConnectionLost) {
				return a.executor.settleStatement(ctx, step, pid, err)
			}
			return err
		})
	})
}

// sendUnlessDone returns the process that got the statements, if any did.
func (a *application) sendUnlessDone(ctx context.Context, conn *connection, step statement.Step) (pid string, err error) {
	results, err := conn.ask(ctx, statement.Select(sessionQuery), *step.Done)
	if err != nil {
		return "", err
	}
	if len(results[1]) > 0 {
		if effect := step.Statements[0].Effect; effect.Verb == statement.Creates {
			return "", pgerror.Exists(string(effect.Object.Kind), effect.Object.Name)
		}
		return "", nil
	}
	var process atomic.Pointer[string]
	process.Store(new(string(results[0][0][0])))
	current := func() backend { return backend{database: step.Database, pid: *process.Load()} }
	a.locks.noteSession(results[0])
	a.locks.describe(step.Statements)
	for i := 0; i < len(step.Statements) && err == nil; i++ {
		s := step.Statements[i]
		a.executor.log(ctx, step.Database, s)
		err = a.locks.watch(ctx, current, s.Blocks != statement.Nothing, func() error {
			return conn.sendWithSettings(ctx, s.SQL, a.settingsFor(s), func(pid string) { process.Store(&pid) })
		})
	}
	return current().pid, err
}

func (a *application) settingsFor(s statement.Statement) []sessionSetting {
	var settings []sessionSetting
	switch {
	case s.Blocks != statement.Nothing && a.locks.timeout > 0:
		settings = append(settings, sessionSetting{fmt.Sprintf("SET lock_timeout = %d", a.locks.timeout.Milliseconds()), "RESET lock_timeout"})
	case s.Blocks == statement.Nothing && s.On != "": // It lets traffic through, and keeps vacuum and other DDL off its table.
		set, reset := abandonmentSettings(a.executor.KnownServer(), false)
		settings = append(settings, sessionSetting{"SELECT " + set, "SELECT " + reset})
	}
	if s.Unlogged {
		settings = append(settings, sessionSetting{muteServerLog(false), "RESET ALL"})
	}
	return settings
}

// settleStatement waits for the session that lost its connection to finish. It returns lost if the step had no effect.
func (e *Executor) settleStatement(ctx context.Context, step statement.Step, pid string, lost error) error {
	if ctx.Err() != nil {
		var cancel context.CancelFunc
		ctx, cancel = cleanupContext(ctx)
		defer cancel()
	}
	running := statement.Select(`SELECT FROM pg_stat_activity WHERE pid = $1 AND pid <> pg_backend_pid() AND state = 'active'`, pid)
	var results []Rows
	err := retry(ctx, func() (_ *retryPolicy, err error) {
		if results, err = e.ask(ctx, step.Database, running, *step.Done); err == nil && len(results[0]) > 0 {
			return polling, errStillRunning
		}
		return nil, err
	})
	switch {
	case err != nil:
		return fmt.Errorf("%w: %w", pgerror.ErrUnconfirmed, errors.Join(lost, err))
	case len(results[1]) == 0:
		return lost
	}
	return nil
}
