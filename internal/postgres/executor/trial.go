package executor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

const (
	mostBlockedTrials = 3
	// trialLockTimeout applies if the provider block has turned the lock timeout off.
	trialLockTimeout = 500 * time.Millisecond
)

var (
	errTrialOver   = errors.New("the trial has succeeded")
	errTrialFailed = errors.New("a trial has failed")
)

// runTrial finds out whether statements would work, before other steps commit what cannot be undone.
func (a *application) runTrial(ctx context.Context, step statement.Step) error {
	if slices.Contains(a.tried, step.Database) {
		return nil
	}
	mayRetry := a.locks.configured > 0
	if w := a.locks; !mayRetry {
		defer func(timeout, total time.Duration) { w.timeout, w.total = timeout, total }(w.timeout, w.total)
		w.timeout, w.total = trialLockTimeout, trialLockTimeout
	}
	tx, err := a.begin(ctx, step.Database, step.Lock)
	if err != nil {
		return err
	}
	err = tx.complete(ctx, step.Statements, func(ctx context.Context) error {
		rows, err := tx.start(ctx, step.Trial.Query)()
		if len(rows) > 0 {
			return fmt.Errorf("%w: %s %s; %s", errTrialFailed, step.Trial.Problem, sqltext.SomeOf(Texts(rows)), step.Trial.Fix)
		}
		return cmp.Or(err, errTrialOver)
	})
	// A later step may be what frees the lock, as by ending a role's sessions, so the trial is given up in the end.
	if isLockTimeout(err) {
		a.blockedTrials++
	}
	if errors.Is(err, errTrialOver) || isLockTimeout(err) && (!mayRetry || a.blockedTrials >= mostBlockedTrials) {
		a.tried = append(a.tried, step.Database)
		return nil
	}
	return err
}
