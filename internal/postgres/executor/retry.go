package executor

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
)

// retryPolicy says how often one kind of failure is tried again. A zero limit is no limit.
type retryPolicy struct {
	firstPause, longestPause time.Duration
	maxAttempts              int
	maxTime                  time.Duration
}

const pollInterval = 100 * time.Millisecond

var (
	afterConflict    = &retryPolicy{firstPause: 10 * time.Millisecond, longestPause: time.Second, maxAttempts: 12}
	afterLockTimeout = &retryPolicy{firstPause: 500 * time.Millisecond, longestPause: 4 * time.Second}
	inAnotherWay     = &retryPolicy{maxAttempts: 100}
	onceMore         = &retryPolicy{maxAttempts: 2}
	// whileInUse gives a session that was just closed, or a consumer that was just stopped, the time to go.
	whileInUse = &retryPolicy{firstPause: pollInterval, longestPause: pollInterval, maxTime: 5 * time.Second}
	polling    = &retryPolicy{firstPause: pollInterval, longestPause: pollInterval}
)

// retry repeats attempt for as long as attempt names a policy and that policy allows. Each policy counts for itself.
// The result is the last attempt's error, which says more than a cancellation does.
func retry(ctx context.Context, attempt func() (*retryPolicy, error)) error {
	type history struct {
		pauses   backoff.ExponentialBackOff
		attempts int
		start    time.Time
	}
	histories := map[*retryPolicy]*history{}
	for {
		policy, err := attempt()
		if policy == nil || err == nil {
			return err
		}
		if histories[policy] == nil {
			histories[policy] = &history{start: time.Now(), pauses: backoff.ExponentialBackOff{
				InitialInterval: policy.firstPause, MaxInterval: policy.longestPause, Multiplier: 2, RandomizationFactor: 0.3,
			}}
		}
		h := histories[policy]
		if h.attempts++; h.attempts == policy.maxAttempts || policy.maxTime > 0 && time.Since(h.start) >= policy.maxTime || ctx.Err() != nil {
			return err
		}
		select {
		case <-time.After(h.pauses.NextBackOff()):
		case <-ctx.Done():
			return err
		}
	}
}

func retryIfTransient(ctx context.Context, attempt func() error) error {
	return retry(ctx, func() (*retryPolicy, error) {
		err := attempt()
		if isTransient(err) {
			return afterConflict, err
		}
		return nil, err
	})
}

// isTransient reports whether an attempt failed without effect, because of a lost connection or a concurrent change.
func isTransient(err error) bool {
	if errors.Is(err, pgerror.ErrUnconfirmed) {
		return false
	}
	if errors.Is(err, errConnectionLost) || errors.Is(err, pgerror.ErrRaced) {
		return true
	}
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return false
	}
	switch refusal.Code {
	case pgerror.DeadlockDetected, pgerror.SerializationFailure:
		return true
	case pgerror.UniqueViolation:
		return refusal.SchemaName == "pg_catalog"
	case pgerror.InternalError:
		// These messages are never translated, and have no code of their own.
		return slices.ContainsFunc([]string{"tuple concurrently", "cache lookup failed", "could not open relation with OID"},
			func(start string) bool { return strings.HasPrefix(refusal.Message, start) })
	}
	return false
}

const (
	cleanupTimeout        = 30 * time.Second
	blockedCleanupTimeout = 3 * time.Second
)

// cleanupContext gives clean-up a little time of its own after ctx has been cancelled.
func cleanupContext(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
}

// mayNotEndSession is what DROP DATABASE … WITH (FORCE) also says of an autovacuum worker, which soon ends by itself.
func mayNotEndSession(err error) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && refusal.Routine == "TerminateOtherDBBackends" && refusal.Code == pgerror.InsufficientPrivilege
}
