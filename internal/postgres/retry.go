package postgres

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

const maxAttempts = 12

// errRaced marks a failure that another session caused and a second attempt should not meet.
var errRaced = errors.New("another session changed the same objects")

// retry repeats an attempt that failed without effect because of a lost connection or a concurrent change.
func retry(ctx context.Context, attempt func() error) error {
	var last error
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		if last = attempt(); last != nil && !transient(last) {
			return struct{}{}, backoff.Permanent(last)
		}
		return struct{}{}, last
	}, backoff.WithMaxTries(maxAttempts), backoff.WithMaxElapsedTime(0), backoff.WithBackOff(&backoff.ExponentialBackOff{
		InitialInterval: 10 * time.Millisecond, RandomizationFactor: 0.5, Multiplier: 2, MaxInterval: time.Second,
	}))
	if err != nil {
		// Retry reports a cancellation in place of the attempt's error, which says more.
		return last
	}
	return nil
}

func transient(err error) bool {
	if errors.Is(err, ErrUnconfirmed) {
		return false
	}
	if errors.Is(err, errConnectionLost) || errors.Is(err, errRaced) {
		return true
	}
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return false
	}
	switch refusal.Code {
	case codeDeadlock, codeSerialization:
		return true
	case codeUniqueViolation:
		return refusal.SchemaName == "pg_catalog"
	case codeInternal:
		// These messages are never translated, and have no code of their own.
		return strings.HasPrefix(refusal.Message, "tuple concurrently") || strings.HasPrefix(refusal.Message, "cache lookup failed")
	}
	return false
}

// poll repeats check until it reports that it is done.
func poll(ctx context.Context, check func() (bool, error)) error {
	for {
		if done, err := check(); done || err != nil {
			return err
		}
		select {
		case <-time.After(pollInterval):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
