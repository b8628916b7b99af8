package executor

import (
	"context"
	"errors"
	"fmt"
	"slices"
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
	lacking, err := findLackingRights(ctx, a.executor.Reader(), step.Database, step.Statements)
	if err != nil {
		return err
	}
	err = a.whenClear(ctx, step, func(ctx context.Context) error {
		conn, err := a.executor.acquireForWrite(ctx, step.Database)
		if err != nil {
			return err
		}
		pid, err := a.sendUnlessDone(ctx, conn, step, lacking)
		a.executor.releaseAfterWrite(ctx, conn)
		if pid == "" || !errors.Is(err, errConnectionLost) {
			return err
		}
		if err = a.executor.settleStatement(ctx, step, pid, a.countLoss(err)); a.commitsBorrowing {
			a.executor.dropTemporaryRoles(ctx, step.Database)
		}
		return err
	})
	// One role may lack a right that the statement needs, or a schema on the search path.
	if !a.commitsBorrowing && len(planCommittedBorrowing(lacking, "", a.executor.KnownServer()).before) > 0 &&
		pgerror.HasCode(err, pgerror.InsufficientPrivilege, pgerror.UndefinedFunction, pgerror.UndefinedObject) {
		a.commitsBorrowing = true
		return fmt.Errorf("%w: %w", errOtherWay, err)
	}
	return err
}

// sendUnlessDone returns the process that got the statements, if any did.
func (a *application) sendUnlessDone(ctx context.Context, conn *connection, step statement.Step, lacking lackingRights) (pid string, err error) {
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
		err = a.locks.watch(ctx, current, s.Blocks != statement.Nothing, func() error {
			return a.sendAlone(ctx, conn, s, lacking, func(pid string) { process.Store(&pid) })
		})
	}
	return current().pid, err
}

// sendAlone sends a statement together with the settings and the rights that it runs under.
func (a *application) sendAlone(ctx context.Context, conn *connection, s statement.Statement, lacking lackingRights, started func(pid string)) error {
	server := a.executor.KnownServer()
	rights := planSwitch(s, lacking, temporaryRoleName(), server)
	settings := a.settingsFor(s)
	if a.commitsBorrowing {
		rights = planCommittedBorrowing(lacking, temporaryRoleName(), server)
	} else if len(rights.before) > 0 {
		settings = append(settings, keepSearchPath())
	}
	for _, logged := range slices.Concat(rights.before, []statement.Statement{s}, rights.after) {
		a.executor.log(ctx, conn.database, logged)
	}
	var before, after []statement.Statement
	if len(rights.before) > 0 {
		before = slices.Concat([]statement.Statement{statement.New("BEGIN")}, rights.before, []statement.Statement{statement.New("COMMIT")})
	}
	for _, setting := range settings {
		before, after = slices.Insert(before, 0, statement.New(setting.set)), append(after, statement.New(setting.reset))
	}
	parts := slices.Concat(before, []statement.Statement{s}, rights.after, after)
	failures := conn.sendEach(ctx, parts, started)
	if failures[len(before)] == nil {
		return nil
	}
	// If the rights could not be had, that is why the statement has failed.
	first := slices.IndexFunc(failures, func(err error) bool { return err != nil })
	if !pgerror.HasCode(failures[len(before)], pgerror.InsufficientPrivilege) {
		first = len(before)
	}
	return a.executor.noteRefusal(parts[first].Borrows, failures[first])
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
		settings = append(settings, sessionSetting{muteServerLog("SESSION"), "RESET ALL"})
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
