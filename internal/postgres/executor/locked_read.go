package executor

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
)

// longestTableWait is how long [WhenUnlocked] goes on.
const longestTableWait = time.Minute

// WhenUnlocked repeats a read for as long as it fails with [pgerror.ErrTableLocked]. It never queues for the lock.
func WhenUnlocked(ctx context.Context, r *Reader, read func(*Reader) error) error {
	whileLocked := &retryPolicy{firstPause: pollInterval, longestPause: time.Second, maxTime: longestTableWait}
	err := retry(ctx, func() (*retryPolicy, error) {
		err := read(r)
		if r = (&Reader{executor: r.executor, uncached: true}); errors.Is(err, pgerror.ErrTableLocked) {
			return whileLocked, err
		}
		return nil, err
	})
	if errors.Is(err, pgerror.ErrTableLocked) {
		return fmt.Errorf("%s for %s, and PostgreSQL needs a lock to read an expression over a table; try again once that session is done", err.Error(), longestTableWait)
	}
	return err
}
