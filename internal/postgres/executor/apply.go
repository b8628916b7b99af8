package executor

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// Write is one create, update or delete. It reads what it needs and hands that to a pure planner. The executor may call
// it several times, and it changes nothing itself.
type Write func(context.Context, *Reader) (statement.Plan, error)

// Nothing is the write that has no statement.
func Nothing(context.Context, *Reader) (statement.Plan, error) { return statement.Plan{}, nil }

// Result is what a caller may need to know of a write that has succeeded.
type Result struct {
	// Adopted is the plan's Adopts, and Idle says that the plan had no statement.
	Adopted, Idle bool
	OIDs          statement.OIDs
	Warnings      []statement.Warning
	// Refusal is the error that made a step's fallback run.
	Refusal error
}

// Apply reads, plans and executes. Each step takes effect once or not at all.
func (e *Executor) Apply(ctx context.Context, write Write) (Result, error) {
	e.cache.retire()
	a := &application{executor: e, write: write, locks: newLockWatch(e, e.options.LockTimeout)}
	err := a.complete(ctx)
	if err == nil {
		return a.result, nil
	}
	cleanupCtx, cancel := cleanupContext(ctx)
	defer cancel()
	err = a.locks.explain(cleanupCtx, err, errors.Is(ctx.Err(), context.DeadlineExceeded))
	if len(a.steps) > 0 && !errors.Is(err, pgerror.ErrUnconfirmed) {
		undoCtx := cleanupCtx
		if a.locks.blocked.Load() { // Whatever has held the write up is likely to hold its undoing up too.
			undoCtx, cancel = context.WithTimeout(cleanupCtx, blockedCleanupTimeout)
			defer cancel()
		}
		if undoErr := e.runSteps(undoCtx, slices.Concat(a.leftovers, a.steps[0].Undo)); undoErr != nil {
			err = fmt.Errorf("%w\n%w: %s", err, pgerror.ErrLeftBehind, undoErr.Error())
		}
	}
	if a.onFailure != nil {
		err = a.onFailure(cleanupCtx, e.Reader(), err)
	}
	return Result{}, err
}

// runSteps runs steps that need no read.
func (e *Executor) runSteps(ctx context.Context, steps []statement.Step) error {
	if len(steps) == 0 {
		return nil
	}
	a := &application{executor: e, locks: newLockWatch(e, e.options.LockTimeout), steps: steps}
	return a.complete(ctx)
}

// application is the state of one write while the executor applies it.
type application struct {
	executor *Executor
	write    Write // nil if the steps are given
	locks    *lockWatch

	// planned has all the steps of the latest plan, and steps has the steps that are still to run.
	planned, steps []statement.Step
	// leftovers removes what the last failed step has left.
	leftovers []statement.Step
	// staleFailure is the failure of a step that may have been planned from an outdated read.
	staleFailure error
	// losses counts the connections that were lost over the current step's statements.
	losses int
	// tried lists the databases in which a trial has succeeded, so that a retry does not take their locks again.
	tried         []string
	blockedTrials int
	// commitsBorrowing says that SET ROLE to one role was not enough, so later attempts use planCommittedBorrowing.
	commitsBorrowing bool

	onFailure func(context.Context, *Reader, error) error
	result    Result
}

func (a *application) complete(ctx context.Context) error {
	return retry(ctx, func() (*retryPolicy, error) {
		err := a.locks.inTurn(ctx, func() error { return a.attempt(ctx) })
		switch {
		case err == nil, errors.Is(err, pgerror.ErrUnconfirmed), errors.Is(err, errLostTwice):
			return nil, err
		case errors.Is(err, errOtherWay):
			return inAnotherWay, err
		case isLockTimeout(err):
			return a.locks.policy(), err
		case isTransient(err), mayNotEndSession(err), a.staleFailure != nil:
			return afterConflict, err
		case pgerror.HasCode(err, pgerror.InsufficientPrivilege) && a.executor.adminDemoted.Load():
			// The admin may have lost a membership after the attempt had counted on that membership.
			return onceMore, err
		}
		return nil, err
	})
}

func (a *application) attempt(ctx context.Context) error {
	reader := &Reader{executor: a.executor, application: a}
	defer func() { reader.tx.release(ctx) }()
	prepare := a.resume
	if a.write != nil && (len(a.steps) == 0 || !a.steps[0].Continues) {
		prepare = a.plan
	}
	if err := prepare(ctx, reader); err != nil {
		return err
	}
	for ; len(a.steps) > 0; a.steps, a.leftovers = a.steps[1:], nil {
		step := a.steps[0]
		if err := a.runWithFallback(ctx, step, reader); err != nil {
			return a.stepFailed(step, err)
		}
		reader.tx, reader.beforeCommit, a.losses = nil, nil, 0
	}
	return nil
}

func (a *application) plan(ctx context.Context, reader *Reader) error {
	staleFailure := a.staleFailure
	a.staleFailure = nil
	plan, err := a.write(ctx, reader)
	if err != nil {
		return err
	}
	if staleFailure != nil && slices.EqualFunc(plan.Steps, a.planned, sameWork) {
		return standing(staleFailure)
	}
	a.planned, a.steps, a.leftovers = plan.Steps, plan.Steps, nil
	a.onFailure, a.result = reader.onFailure, Result{Adopted: plan.Adopts, Idle: len(plan.Steps) == 0, OIDs: plan.OIDs, Warnings: plan.Warnings}
	return nil
}

// resume prepares to repeat a step that continues earlier steps. If the write is planned again, only the rights are taken from the new plan.
func (a *application) resume(ctx context.Context, reader *Reader) error {
	if staleFailure := a.staleFailure; staleFailure != nil {
		a.staleFailure = nil
		plan, err := a.write(ctx, reader)
		reader.End(ctx)
		steps := withRightsOf(plan, a.steps)
		if err != nil || sameWork(steps[0], a.steps[0]) {
			return standing(staleFailure)
		}
		a.steps = steps
	}
	err := a.executor.runSteps(ctx, a.leftovers)
	if err == nil {
		a.leftovers = nil
	}
	return err
}

func (a *application) stepFailed(step statement.Step, err error) error {
	if !pgerror.IsDuplicate(err) { // An object that has the name already is somebody else's.
		a.leftovers = step.Cleanup
	}
	if step.Purpose != "" {
		err = fmt.Errorf("%s: %w", step.Purpose, err)
	}
	if a.write != nil && mayBeStale(step, err) {
		a.staleFailure = err
	}
	return err
}

func (a *application) runWithFallback(ctx context.Context, step statement.Step, reader *Reader) error {
	err := a.run(ctx, step, reader)
	if step.Fallback == nil || !pgerror.HasCode(err, step.Fallback.Codes...) || errors.Is(err, errConnectionLost) || errors.Is(err, errOtherWay) {
		return err
	}
	a.result.Refusal = err
	return a.run(ctx, step.Fallback.Step, &Reader{})
}

// run runs one step. The step goes on in the reader's transaction, if the reader has one in the step's database.
func (a *application) run(ctx context.Context, step statement.Step, reader *Reader) (err error) {
	var secrets []string
	for _, s := range step.Statements {
		secrets = append(secrets, s.Secrets...)
		if s.DemotesAdmin {
			a.executor.adminDemoted.Store(true)
		}
		if p := s.Password; p != nil && p.Role == a.executor.KnownServer().Login && a.executor.options.ExpectPassword != nil {
			a.executor.options.ExpectPassword(p.Text)
		}
	}
	if slices.ContainsFunc(step.Statements, changesRole) {
		defer func() {
			if err == nil {
				a.executor.refusedRoles.Clear()
			}
		}()
	}
	if step.Publisher != "" || step.ReplicationProtocol {
		reader.tx.release(ctx)
		return a.executor.runOnOwnConnection(ctx, step)
	}
	if tx := reader.tx; tx != nil && tx.conn.database == step.Database && step.Done == nil && step.Trial == nil && step.Disconnects == "" {
		return redact(tx.complete(ctx, step.Statements, reader.beforeCommit), secrets)
	}
	reader.tx.release(ctx)
	if step.Trial != nil {
		return redact(a.runTrial(ctx, step), secrets)
	}
	if step.Done != nil {
		return redact(a.runOutsideTransaction(ctx, step), secrets)
	}
	return redact(a.whenClear(ctx, step, func(ctx context.Context) error {
		tx, err := a.begin(ctx, step.Database, step.Lock)
		if err != nil {
			return err
		}
		return tx.complete(ctx, step.Statements, nil)
	}), secrets)
}

func changesRole(s statement.Statement) bool {
	return s.Effect.Object.Kind == statement.Role && s.Effect.Verb != statement.HandsOver
}

var errLostTwice = errors.New("the same statements have ended the session twice, and may crash the server, so they were not sent again; see the server's log")

// countLoss counts err if the connection was lost after statements were sent, and adds errLostTwice from the second loss on.
func (a *application) countLoss(err error) error {
	if errors.Is(err, errConnectionLost) {
		if a.losses++; a.losses >= 2 {
			return fmt.Errorf("%w: %w", errLostTwice, err)
		}
	}
	return err
}

func (e *Executor) log(ctx context.Context, database string, s statement.Statement) {
	if e.options.Log != nil {
		e.options.Log(ctx, database, s.String())
	}
}
