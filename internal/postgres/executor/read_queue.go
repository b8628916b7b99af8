package executor

import (
	"context"
	"sync"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// readQueues holds the reads that wait for each database. While one batch is on the wire the next batch gathers, so any
// number of concurrent reads needs one connection per database.
type readQueues struct {
	mu      sync.Mutex
	waiting map[string][]*request // A database is present while a goroutine serves it.
}

// request is one read and its answer.
type request struct {
	query statement.Query // empty to ask only for a login
	done  chan struct{}
	rows  Rows
	err   error
}

func newRequest(q statement.Query) *request { return &request{query: q, done: make(chan struct{})} }

func (r *request) wait(ctx context.Context) (Rows, error) {
	select {
	case <-r.done:
		return r.rows, r.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (r *request) finish(err error) {
	r.err = err
	close(r.done)
}

func (r *request) finished() bool {
	select {
	case <-r.done:
		return true
	default:
		return false
	}
}

// enqueue starts a read. Reads that are enqueued before the first is awaited share a round trip.
func (e *Executor) enqueue(ctx context.Context, database string, q statement.Query) *request {
	r := newRequest(q)
	e.reads.mu.Lock()
	defer e.reads.mu.Unlock()
	queue, served := e.reads.waiting[database]
	e.reads.waiting[database] = append(queue, r)
	if !served {
		// The batch belongs to all its callers, so one caller's cancellation must not end it.
		go e.serveReads(context.WithoutCancel(ctx), database)
	}
	return r
}

// take empties a database's queue. With last set, an empty queue also ends its service.
func (q *readQueues) take(database string, last bool) []*request {
	q.mu.Lock()
	defer q.mu.Unlock()
	queue := q.waiting[database]
	q.waiting[database] = nil
	if last && len(queue) == 0 {
		delete(q.waiting, database)
	}
	return queue
}

func (e *Executor) serveReads(ctx context.Context, database string) {
	var batch []*request
	for {
		if batch = append(batch, e.reads.take(database, len(batch) == 0)...); len(batch) == 0 {
			return
		}
		err := retryIfTransient(ctx, func() error {
			return e.withConnection(ctx, database, func(conn *connection) (err error) {
				batch, err = conn.answer(ctx, append(batch, e.reads.take(database, false)...))
				return err
			})
		})
		if err != nil {
			for _, r := range append(batch, e.reads.take(database, false)...) {
				r.finish(err)
			}
			batch = nil
		}
	}
}

// answer sends a batch and returns the requests still to be answered. A query that the server refuses fails alone.
func (c *connection) answer(ctx context.Context, batch []*request) ([]*request, error) {
	var (
		asked     []*request
		positions []int
		commands  = []command{readOnlyCatalogSettings()}
	)
	for _, r := range batch {
		if r.query.SQL == "" {
			r.finish(nil)
			continue
		}
		own, position := queryCommands(r.query, &r.rows, commands[0])
		asked, positions, commands = append(asked, r), append(positions, len(commands)+position), append(commands, own...)
	}
	if len(asked) == 0 {
		return nil, nil
	}
	completed, err := c.send(ctx, commands...)
	for len(asked) > 0 && positions[0] < completed {
		asked[0].finish(nil)
		asked, positions = asked[1:], positions[1:]
	}
	if len(asked) == 0 || completed == 0 || c.IsClosed() {
		return asked, err
	}
	if asked[0].query.OpensTables && pgerror.HasCode(err, pgerror.LockNotAvailable) {
		err = pgerror.ErrTableLocked
	}
	asked[0].finish(err)
	return asked[1:], nil
}

// ask runs queries on a connection of the caller's own. The queue cannot do that in a database that the caller has had
// disconnected, nor while the caller's cancellation must end the wait.
func (e *Executor) ask(ctx context.Context, database string, queries ...statement.Query) (results []Rows, err error) {
	err = retryIfTransient(ctx, func() error {
		return e.withConnection(ctx, database, func(conn *connection) (err error) {
			results, err = conn.ask(ctx, queries...)
			return err
		})
	})
	return results, err
}

func (c *connection) ask(ctx context.Context, queries ...statement.Query) ([]Rows, error) {
	results, commands := make([]Rows, len(queries)), []command{readOnlyCatalogSettings()}
	for i, q := range queries {
		own, _ := queryCommands(q, &results[i], commands[0])
		commands = append(commands, own...)
	}
	_, err := c.send(ctx, commands...)
	return results, err
}
