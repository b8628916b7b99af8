package executor

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// blocker is a server process that holds a lock for which a write waits.
type blocker struct {
	PID               int
	User, Application string
	// Object describes what is locked. It is empty if the write waits for the process's whole transaction.
	Object string
	// OthersWait says that other sessions wait for the write in turn.
	OthersWait bool
	// Guessed says that the process merely has the oldest transaction that holds a lock.
	Guessed bool

	// Autovacuum says that the process is an autovacuum worker. The rest describes the table that it works on.
	Autovacuum        bool
	Table, TableOwner string
	// DeadlockTimeout is in milliseconds.
	DeadlockTimeout int
}

// findBlocker returns nil if the process waits for nobody. It prefers a session that holds the lock to one that also waits.
// Only the columns of pg_stat_activity that every role may see are used.
func (e *Executor) findBlocker(ctx context.Context, b backend) (*blocker, error) {
	found, err := Read[blocker](ctx, e.Reader(), b.database, statement.Select(`
		SELECT holder.pid, a.usename AS user, a.application_name AS application,
			CASE wanted.locktype WHEN 'relation' THEN pg_describe_object('pg_class'::regclass, wanted.relation, 0)
				WHEN 'object' THEN pg_describe_object(wanted.classid, wanted.objid, 0) END AS object,
			EXISTS (SELECT FROM pg_locks other WHERE NOT other.granted AND other.locktype <> 'advisory'
				AND wanted.pid = ANY (pg_blocking_pids(other.pid))) AS otherswait,
			a.pid IS NOT NULL AND a.usesysid IS NULL AND c.oid IS NOT NULL AS autovacuum,
			c.oid::regclass::text AS table, pg_get_userbyid(c.relowner) AS tableowner,
			(extract(epoch FROM current_setting('deadlock_timeout')::interval) * 1000)::int8 AS deadlocktimeout
		FROM unnest(pg_blocking_pids($1)) holder (pid)
		JOIN pg_locks wanted ON wanted.pid = $1 AND NOT wanted.granted
		LEFT JOIN pg_stat_activity a ON a.pid = holder.pid
		LEFT JOIN pg_class c ON c.oid = coalesce((SELECT indrelid FROM pg_index WHERE indexrelid = wanted.relation), wanted.relation)
		ORDER BY cardinality(pg_blocking_pids(holder.pid)), autovacuum, a.xact_start LIMIT 1`, b.pid))
	if len(found) == 0 {
		return nil, err
	}
	return &found[0], nil
}

// findLikelyBlocker returns nil if no other transaction holds a lock in the database.
func (e *Executor) findLikelyBlocker(ctx context.Context, database string) *blocker {
	found, _ := Read[blocker](ctx, e.Reader(), database, statement.Select(`
		SELECT pid, usename AS user, application_name AS application, true AS guessed FROM pg_stat_activity
		WHERE datname = current_database() AND usesysid IS NOT NULL AND pid <> pg_backend_pid() AND pid IN (SELECT pid FROM pg_locks WHERE granted)
		ORDER BY xact_start, age(coalesce(backend_xid, backend_xmin)) DESC LIMIT 1`))
	if len(found) == 0 {
		return nil
	}
	return &found[0]
}

// describeWait completes an error. object is what the write's statements say that they lock. A nil blocker is unknown.
func (b *blocker) describeWait(object string) string {
	wait := "gave up waiting for a lock"
	if b != nil {
		object = cmp.Or(b.Object, object)
	}
	if object != "" {
		wait += " on " + object
	}
	switch {
	case b == nil:
		return wait
	case b.PID == 0:
		return wait + ", which a prepared transaction holds; see pg_prepared_xacts"
	case b.Autovacuum:
		return fmt.Sprintf("%s, which autovacuum holds in process %d", wait, b.PID)
	case b.Guessed:
		return fmt.Sprintf("%s; the oldest open transaction is that of process %d (user %q, application %q)", wait, b.PID, b.User, b.Application)
	}
	return fmt.Sprintf("%s, which process %d (user %q, application %q) holds up", wait, b.PID, b.User, b.Application)
}

// cancelIfWaiting cancels a write that waits for a lock. It matches the transaction ID as well as the process ID, because a pooler may
// have given the process to another client since.
func (e *Executor) cancelIfWaiting(ctx context.Context, b backend) {
	_, _ = e.enqueue(ctx, b.database, statement.Select(`SELECT pg_cancel_backend(pid) FROM pg_stat_activity
		WHERE pid = $1 AND backend_xid::text = ($2::int8 % 4294967296)::text AND pg_blocking_pids(pid) <> '{}'`,
		b.pid, b.transactionID)).wait(ctx) // If this fails, the server's lock_timeout still ends the wait.
}

// interruptAutovacuum makes a worker give a table up. The server does that only for a session that has waited for
// deadlock_timeout, which is too long for a lock that blocks traffic. The lock that is asked for here blocks none.
func (e *Executor) interruptAutovacuum(ctx context.Context, database string, worker blocker) (interrupted bool) {
	wait := time.Duration(worker.DeadlockTimeout)*time.Millisecond + time.Second
	a := &application{executor: e, locks: newLockWatch(e, wait)}
	lock := statement.New("LOCK TABLE ONLY "+worker.Table+" IN SHARE UPDATE EXCLUSIVE MODE", worker.TableOwner)
	// This fails for a materialized view, a TOAST table, and a worker that prevents wraparound.
	return a.run(ctx, statement.InTransaction(database, lock).Steps[0], &Reader{}) == nil
}
