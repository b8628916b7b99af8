package executor

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// advisoryLockSpace keeps this provider's advisory locks apart from an application's.
const advisoryLockSpace = "1952870503"

// transaction queues commands and sends them together when an answer is needed. Most writes take two round trips: one to
// begin, lock and read, and one for the statements and COMMIT. The server then holds no table lock across a round trip.
type transaction struct {
	*application
	conn     *connection
	released bool

	queued   []command
	requests []*request
	// mayBlock says that the queued commands may wait for a table's lock.
	mayBlock bool
	// inDDLSettings says that ddlSettings, and not catalogSettings, are in force after the last queued command.
	inDDLSettings bool
	// session is the answer to sessionQuery, which the first round trip brings.
	session Rows
}

func (a *application) begin(ctx context.Context, database string, locks ...string) (*transaction, error) {
	a.executor.sweepTemporaryRoles(ctx, database)
	conn, err := a.executor.acquireForWrite(ctx, database)
	if err != nil {
		return nil, err
	}
	tx := &transaction{application: a, conn: conn}
	abandonment, _ := abandonmentSettings(a.executor.KnownServer(), true)
	tx.queued = []command{
		{sql: "BEGIN ISOLATION LEVEL READ COMMITTED, READ WRITE"}, catalogSettings(0),
		{sql: sessionQuery + ", txid_current(), " + abandonment + ", " + suspendTimeouts, rows: &tx.session},
	}
	// PostgreSQL itself does not lock an object to change its privileges: the second writer just fails. An advisory lock
	// blocks nobody but other writes, so the wait for it has no limit.
	for _, name := range locks {
		if name != "" {
			key := strconv.Itoa(int(crc32.ChecksumIEEE([]byte(name)) >> 1))
			tx.queued = append(tx.queued, command{sql: `SELECT pg_advisory_xact_lock(` + advisoryLockSpace + `, $1)`, args: []string{key}})
		}
	}
	tx.queued = append(tx.queued, resumeTimeouts(a.locks.timeout))
	return tx, nil
}

// start queues a query. Waiting for its answer sends all that is queued.
func (tx *transaction) start(ctx context.Context, q statement.Query) func() (Rows, error) {
	settings := catalogSettings(tx.locks.timeout)
	if tx.inDDLSettings {
		tx.queued, tx.inDDLSettings = append(tx.queued, settings), false
	}
	// A write waits for a table as its statements would.
	tx.mayBlock, q.OpensTables = tx.mayBlock || q.OpensTables, false
	r := newRequest(q)
	commands, _ := queryCommands(q, &r.rows, settings)
	tx.queued, tx.requests = append(tx.queued, commands...), append(tx.requests, r)
	return func() (Rows, error) {
		if !r.finished() {
			_ = tx.flush(ctx) // The request has the error.
		}
		return r.rows, r.err
	}
}

// queueStatements returns the functions that wait for the answers to the statements' Outdated and Raced queries.
func (tx *transaction) queueStatements(ctx context.Context, statements []statement.Statement) (races []func() (Rows, error)) {
	for _, s := range statements {
		if s.Outdated != nil {
			races = append(races, tx.start(ctx, *s.Outdated))
		}
		tx.queueDDLSettings()
		tx.executor.log(ctx, tx.conn.database, s)
		if s.Unlogged {
			tx.queued = append(tx.queued, unloggedCommands(s.SQL)...)
		} else {
			tx.queued = append(tx.queued, command{sql: s.SQL, borrows: s.Borrows})
		}
		if s.Raced != nil {
			races = append(races, tx.start(ctx, *s.Raced))
		}
	}
	tx.mayBlock = true
	return races
}

func (tx *transaction) queueDDLSettings() {
	if !tx.inDDLSettings {
		tx.queued, tx.inDDLSettings = append(tx.queued, ddlSettings(tx.locks.timeout)), true
	}
}

func (tx *transaction) flush(ctx context.Context) error {
	b := backend{database: tx.conn.database, pid: strconv.FormatUint(uint64(tx.conn.PID()), 10)}
	if tx.session != nil {
		b.pid, b.transactionID = string(tx.session[0][0]), tx.id()
	}
	err := tx.locks.watch(ctx, func() backend { return b }, tx.mayBlock, func() error {
		completed, err := tx.conn.send(ctx, tx.queued...)
		if completed == len(tx.queued) {
			return nil
		}
		return tx.executor.noteRefusal(tx.queued[completed].borrows, err)
	})
	if tx.session != nil {
		tx.locks.noteSession(tx.session)
	}
	for _, r := range tx.requests {
		r.finish(err)
	}
	tx.queued, tx.requests, tx.mayBlock = nil, nil, false
	return err
}

func (tx *transaction) id() string { return string(tx.session[0][2]) }

// complete runs the statements with the rights that they need, commits, and gives the connection back.
func (tx *transaction) complete(ctx context.Context, statements []statement.Statement, beforeCommit func(context.Context) error) error {
	defer tx.release(ctx)
	lacking, err := findLackingRights(ctx, &Reader{executor: tx.executor, tx: tx}, tx.conn.database, statements)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(statements, func(s statement.Statement) bool { return s.Password != nil && s.Unlogged }) {
		if err := tx.checkUnlogged(ctx); err != nil {
			return err
		}
	}
	borrowed := planBorrowing(lacking.roles, lacking.currentUser, temporaryRoleName(), tx.executor.KnownServer())
	return tx.executor.noteVerifierRefusal(statements, tx.commit(ctx, borrowed.around(statements), beforeCommit))
}

func (tx *transaction) commit(ctx context.Context, statements []statement.Statement, beforeCommit func(context.Context) error) error {
	// The transaction's ID must be known before COMMIT is sent, so that settleCommit can ask for the outcome after a lost connection.
	if tx.session == nil {
		if err := tx.flush(ctx); err != nil {
			return err
		}
	}
	tx.locks.describe(statements)
	if err := tx.send(ctx, statements, beforeCommit); err != nil {
		return tx.countLoss(err)
	}
	tx.queueDDLSettings() // Deferred triggers run at the commit.
	tx.queued = append(tx.queued, command{sql: "COMMIT"})
	err := tx.flush(ctx)
	if errors.Is(err, errConnectionLost) {
		tx.release(ctx)
		return tx.executor.settleCommit(ctx, tx.conn.database, tx.id(), tx.countLoss(err))
	}
	return err
}

// send queues the statements, and sends them at once if their outcome must be known before the commit.
func (tx *transaction) send(ctx context.Context, statements []statement.Statement, beforeCommit func(context.Context) error) error {
	for _, await := range tx.queueStatements(ctx, statements) {
		if rows, err := await(); err != nil {
			return err
		} else if len(rows) > 0 {
			return pgerror.ErrRaced
		}
	}
	if beforeCommit != nil {
		return beforeCommit(ctx)
	}
	// A rename must not go through if the provider is killed while it waits for its lock: nothing would know the new name.
	if slices.ContainsFunc(statements, func(s statement.Statement) bool { return s.Effect.Verb == statement.Renames }) {
		return tx.flush(ctx)
	}
	return nil
}

// release rolls back what has not been committed. It does nothing for a nil or released transaction.
func (tx *transaction) release(ctx context.Context) {
	if tx != nil && !tx.released {
		tx.released = true
		tx.executor.releaseAfterWrite(ctx, tx.conn)
	}
}

var errStillRunning = errors.New("the server is still working on it")

// settleCommit finds out the outcome of a transaction whose COMMIT got no answer. It returns the error lost if the transaction was rolled back.
func (e *Executor) settleCommit(ctx context.Context, database, id string, lost error) error {
	ctx, cancel := cleanupContext(ctx)
	defer cancel()
	var status string
	err := retry(ctx, func() (*retryPolicy, error) {
		// A session that has not noticed the loss would hold the transaction open, so that session is ended.
		results, err := e.ask(ctx, database, statement.Select(`SELECT txid_status($1), (SELECT count(pg_terminate_backend(pid))
			FROM pg_stat_activity WHERE backend_xid::text = ($1 % 4294967296)::text)`, id))
		if err != nil {
			return nil, err
		}
		if status = string(results[0][0][0]); status == "in progress" {
			return polling, errStillRunning
		}
		return nil, nil
	})
	switch {
	case status == "committed":
		return nil
	case status == "aborted", pgerror.HasCode(err, pgerror.InvalidParameterValue): // A crash forgets the IDs that it never logged.
		return lost
	}
	return fmt.Errorf("%w: %w", pgerror.ErrUnconfirmed, errors.Join(lost, err))
}
