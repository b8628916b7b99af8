package executor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// A statement that waits for a lock keeps every later query of that table waiting too. So a write waits only briefly,
// lets go, and tries again.

// sessionQuery returns the server process, and the lock_timeout in milliseconds that the server has set for the admin.
const sessionQuery = `SELECT pg_backend_pid(), (extract(epoch FROM current_setting('lock_timeout')::interval) * 1000)::int8`

var errWaitedTooLong = errors.New("the statement kept other sessions waiting while it waited for its locks")

func isLockTimeout(err error) bool {
	return pgerror.HasCode(err, pgerror.LockNotAvailable) || errors.Is(err, errWaitedTooLong) || errors.Is(err, pgerror.ErrTableLocked)
}

// backend is the server process of a write. transactionID is empty outside a transaction, and until it is known.
type backend struct{ database, pid, transactionID string }

// lockWatch follows one write's waits for locks, over all its attempts.
type lockWatch struct {
	executor *Executor
	// timeout is how long one attempt may wait.
	timeout time.Duration
	// sessionLimit is the admin's own lock_timeout, which bounds all attempts together.
	sessionLimit time.Duration
	firstWait    time.Time
	retrying     bool

	database, object string
	blocker          atomic.Pointer[blocker]
}

func newLockWatch(e *Executor, timeout time.Duration) *lockWatch {
	return &lockWatch{executor: e, timeout: timeout}
}

func (w *lockWatch) noteSession(session Rows) {
	milliseconds, _ := strconv.Atoi(string(session[0][1])) // The query gives a whole number.
	w.sessionLimit = time.Duration(milliseconds) * time.Millisecond
	if w.sessionLimit > 0 {
		w.timeout = min(w.timeout, w.sessionLimit)
	}
}

// describe notes what the statements lock, for a wait that the server attributes to no object.
func (w *lockWatch) describe(statements []statement.Statement) {
	w.object = ""
	for _, s := range statements {
		w.object = cmp.Or(w.object, s.On)
	}
}

// watch runs send while another connection looks at what the server process waits for.
//
// The server's lock_timeout is for each lock alone, so a statement that locks many tables could hold the first one for
// the sum of its waits. watch cancels a transaction that still waits after the timeout and keeps others waiting.
func (w *lockWatch) watch(ctx context.Context, b backend, limited bool, send func() error) error {
	interval, timeout := time.Second, w.timeout
	if limited = limited && timeout > 0; limited {
		interval = min(max(timeout/4, 10*time.Millisecond), interval)
	}
	var cancelled atomic.Bool
	watchCtx, stop := context.WithCancel(ctx)
	start := time.Now()
	timer := time.AfterFunc(interval, func() {
		for watchCtx.Err() == nil {
			found, err := w.executor.findBlocker(watchCtx, b)
			if err == nil && watchCtx.Err() == nil && (found != nil || !limited) {
				w.blocker.Store(found)
			}
			if limited && found != nil && found.OthersWait && b.transactionID != "" && time.Since(start) > timeout {
				cancelled.Store(true)
				w.executor.cancelIfWaiting(watchCtx, b)
			}
			time.Sleep(interval)
		}
	})
	err := send()
	timer.Stop()
	stop()
	if cancelled.Load() && ctx.Err() == nil && pgerror.HasCode(err, pgerror.QueryCanceled) {
		err = errWaitedTooLong
	}
	if w.database = b.database; isLockTimeout(err) && w.firstWait.IsZero() {
		w.firstWait = start
	}
	return err
}

// policy says how to go on after a lock timeout.
func (w *lockWatch) policy() *retryPolicy {
	if w.sessionLimitReached() {
		return nil
	}
	w.retrying = true
	return afterLockTimeout
}

func (w *lockWatch) sessionLimitReached() bool {
	return w.sessionLimit > 0 && !w.firstWait.IsZero() && time.Since(w.firstWait) >= w.sessionLimit
}

// beforeAttempt waits for the write's turn after a lock timeout.
func (w *lockWatch) beforeAttempt(ctx context.Context) error {
	if !w.retrying {
		return nil
	}
	w.retrying = false
	if found := w.blocker.Load(); found != nil && found.Autovacuum {
		w.executor.interruptAutovacuum(ctx, w.database, *found)
	}
	if w.executor.lockRetries.Wait(ctx) != nil { // The turn would come after the deadline.
		<-ctx.Done()
	}
	return ctx.Err()
}

// explain adds to an error who was in the way, if the write ran out of time while it waited for a lock.
func (w *lockWatch) explain(ctx context.Context, err error, timedOut bool) error {
	found := w.blocker.Load()
	if !isLockTimeout(err) && (!timedOut || found == nil && w.firstWait.IsZero()) {
		return err
	}
	if found == nil { // No second connection was free to look during the wait.
		found = w.executor.findLikelyBlocker(ctx, cmp.Or(w.database, w.executor.options.Database))
	}
	message := found.describeWait(w.object)
	if w.sessionLimitReached() {
		message += fmt.Sprintf("; the lock_timeout of %s that the server sets for the admin has passed", w.sessionLimit)
	}
	if errors.Is(err, pgerror.ErrUnconfirmed) {
		return fmt.Errorf("%s: %w", message, err)
	}
	return errors.New(message)
}
