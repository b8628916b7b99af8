package executor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// A statement that waits for a lock keeps every later query of that table waiting too. So a write waits only briefly,
// lets go, and tries again.

// sessionQuery returns the server process, and the lock_timeout in milliseconds that the server has set for the admin.
const sessionQuery = `SELECT pg_backend_pid(), (extract(epoch FROM current_setting('lock_timeout')::interval) * 1000)::int8`

// retryFactor is how many lock timeouts a retry may wait in all. A statement that locks many tables may wait for a short query on each
// table, and could never finish within one lock timeout.
const retryFactor = 3

var errWaitedTooLong = errors.New("the statement kept other sessions waiting while it waited for its locks")

func isLockTimeout(err error) bool {
	return pgerror.HasCode(err, pgerror.LockNotAvailable) || errors.Is(err, errWaitedTooLong) || errors.Is(err, pgerror.ErrTableLocked)
}

// backend is the server process of a write. transactionID is empty outside a transaction, and until it is known.
type backend struct{ database, pid, transactionID string }

// lockWatch follows one write's waits for locks, over all its attempts.
type lockWatch struct {
	executor *Executor
	// configured is the provider's lock timeout. In the current attempt, timeout limits the wait for each lock, and total all waits together.
	configured, timeout, total time.Duration
	// sessionLimit is the admin's own lock_timeout, which bounds all attempts together.
	sessionLimit time.Duration
	firstWait    time.Time
	retries      int
	retrying     bool

	database, object string
	// blocked says that the write has not got the lock that it last waited for. blocker is the process that was seen to hold that lock.
	blocked atomic.Bool
	blocker atomic.Pointer[blocker]
	// severalLocks says that one attempt has waited for more than one object.
	severalLocks atomic.Bool
}

func newLockWatch(e *Executor, timeout time.Duration) *lockWatch {
	return &lockWatch{executor: e, configured: timeout, timeout: timeout, total: timeout}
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

// watch runs send while another connection looks at what the server process waits for. Behind a pooler, only send
// itself may learn which process that is.
//
// The server's lock_timeout is for each lock alone, so a statement that locks many tables could hold the first one for
// the sum of its waits. watch cancels a transaction that still waits after the total and keeps others waiting.
func (w *lockWatch) watch(ctx context.Context, current func() backend, limited bool, send func() error) error {
	interval, total := time.Second, w.total
	if limited = limited && w.timeout > 0; limited {
		interval = min(max(w.timeout/4, 10*time.Millisecond), interval)
	}
	var cancelled atomic.Bool
	watchCtx, stop := context.WithCancel(ctx)
	start := time.Now()
	timer := time.AfterFunc(interval, func() {
		for object := ""; watchCtx.Err() == nil; time.Sleep(interval) {
			b := current()
			found, err := w.executor.findBlocker(watchCtx, b)
			if err != nil || watchCtx.Err() != nil {
				continue
			}
			if w.blocked.Store(found != nil); found == nil {
				continue
			}
			w.blocker.Store(found)
			if object = cmp.Or(object, found.Object); object != found.Object {
				w.severalLocks.Store(true)
			}
			if limited && found.OthersWait && b.transactionID != "" && time.Since(start) > total {
				cancelled.Store(true)
				w.executor.cancelIfWaiting(watchCtx, b)
			}
		}
	})
	err := send()
	timer.Stop()
	stop()
	if cancelled.Load() && ctx.Err() == nil && pgerror.HasCode(err, pgerror.QueryCanceled) {
		err = errWaitedTooLong
	}
	if w.database = current().database; isLockTimeout(err) {
		w.blocked.Store(true)
		w.firstWait = cmp.Or(w.firstWait, start)
	} else if err == nil && limited {
		w.blocked.Store(false)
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

// inTurn runs an attempt. After a lock timeout, the writes of an apply retry one at a time and pause after each retry that times out, so
// that other sessions' queries can run in between.
func (w *lockWatch) inTurn(ctx context.Context, attempt func() error) error {
	if !w.retrying {
		return attempt()
	}
	w.prepareRetry(ctx)
	if err := w.executor.lockRetries.Acquire(ctx, 1); err != nil {
		return err
	}
	pause := min(2*w.configured, afterLockTimeout.longestPause)
	endTurn := sync.OnceFunc(func() { w.executor.lockRetries.Release(1) })
	time.AfterFunc(w.total+pause, endTurn) // By then the attempt has its locks, and is merely slow.
	err := attempt()
	if isLockTimeout(err) {
		time.AfterFunc(pause, endTurn)
	} else {
		endTurn()
	}
	return err
}

// prepareRetry sets the timeouts for a retry, and interrupts a blocking autovacuum worker, which yields only to a session that has waited
// for deadlock_timeout. If the worker cannot be interrupted, or the blocker is unknown, every third retry may wait retryFactor lock
// timeouts for a single lock.
func (w *lockWatch) prepareRetry(ctx context.Context) {
	w.retries++
	w.retrying, w.timeout, w.total = false, w.configured, retryFactor*w.configured
	found := w.blocker.Load()
	if mayBeVacuum := found == nil || found.Autovacuum && !w.executor.interruptAutovacuum(ctx, w.database, *found); mayBeVacuum && w.retries%3 == 2 {
		w.timeout = w.total
	}
}

// explain adds to an error who was in the way, if the write ran out of time while it waited for a lock.
func (w *lockWatch) explain(ctx context.Context, err error, timedOut bool) error {
	statementTimedOut := !timedOut && pgerror.HasCode(err, pgerror.QueryCanceled)
	if !isLockTimeout(err) && (!w.blocked.Load() || !timedOut && !statementTimedOut) {
		return err
	}
	found := w.blocker.Load()
	if found == nil { // No second connection was free to look during the wait.
		found = w.executor.findLikelyBlocker(ctx, cmp.Or(w.database, w.executor.options.Database))
	}
	message := found.describeWait(w.object)
	switch {
	case w.sessionLimitReached():
		message += fmt.Sprintf("; the lock_timeout of %s that the server sets for the admin has passed", w.sessionLimit)
	case w.severalLocks.Load():
		message += "; the statement needs several busy tables at once, and a higher lock_timeout in the provider block lets it hold their traffic for longer"
	}
	if errors.Is(err, pgerror.ErrUnconfirmed) || statementTimedOut {
		return fmt.Errorf("%s: %w", message, err)
	}
	return errors.New(message)
}
