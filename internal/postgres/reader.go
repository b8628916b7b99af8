package postgres

import (
	"context"
	"sync"
)

// readQueues holds the reads that wait for each database. While one batch is on the wire the next one gathers, so any
// number of concurrent reads needs one connection per database.
type readQueues struct {
	mu      sync.Mutex
	waiting map[string][]*request // a database is present while a goroutine serves it
}

type request struct {
	statement statement // empty to ask only for a login
	done      chan struct{}
	rows      rows
	err       error
}

// read runs a query, never from the cache, and decodes its rows.
func read[T any](ctx context.Context, c *Client, database string, s statement) ([]T, error) {
	result, err := c.enqueue(ctx, database, s).wait(ctx)
	if err != nil {
		return nil, err
	}
	return decode[T](result)
}

// enqueue starts a read. Reads enqueued before the first is awaited share a round trip.
func (c *Client) enqueue(ctx context.Context, database string, s statement) *request {
	r := &request{statement: s, done: make(chan struct{})}
	c.reads.mu.Lock()
	defer c.reads.mu.Unlock()
	queue, served := c.reads.waiting[database]
	c.reads.waiting[database] = append(queue, r)
	if !served {
		// The batch belongs to all its callers, so one caller's cancellation must not end it.
		go c.serve(context.WithoutCancel(ctx), database)
	}
	return r
}

func (r *request) wait(ctx context.Context) (rows, error) {
	select {
	case <-r.done:
		return r.rows, r.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (r *request) finish(result rows, err error) {
	r.rows, r.err = result, err
	close(r.done)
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

func (c *Client) serve(ctx context.Context, database string) {
	var batch []*request
	for {
		if batch = append(batch, c.reads.take(database, len(batch) == 0)...); len(batch) == 0 {
			return
		}
		err := retry(ctx, func() error {
			return c.withConnection(ctx, database, func(conn *connection) (err error) {
				batch, err = answer(ctx, conn, append(batch, c.reads.take(database, false)...))
				return err
			})
		})
		if err != nil {
			for _, r := range append(batch, c.reads.take(database, false)...) {
				r.finish(nil, err)
			}
			batch = nil
		}
	}
}

// answer sends a batch and returns the requests still to be answered. A query that the server refuses fails alone.
func answer(ctx context.Context, conn *connection, batch []*request) ([]*request, error) {
	var asked []*request
	statements := []statement{command(setCatalogSettings)}
	for _, r := range batch {
		if r.statement.sql == "" {
			r.finish(nil, nil)
			continue
		}
		asked, statements = append(asked, r), append(statements, r.statement)
	}
	if len(asked) == 0 {
		return nil, nil
	}
	results, err := conn.send(ctx, statements...)
	if len(results) == 0 {
		return asked, err
	}
	for _, result := range results[1:] {
		asked[0].finish(result, nil)
		asked = asked[1:]
	}
	if len(asked) > 0 && !conn.IsClosed() {
		asked[0].finish(nil, err)
		return asked[1:], nil
	}
	return asked, err
}

// readTexts runs a query of one column, never from the cache.
func readTexts(ctx context.Context, c *Client, database string, s statement) ([]string, error) {
	result, err := c.enqueue(ctx, database, s).wait(ctx)
	texts := make([]string, len(result))
	for i, row := range result {
		texts[i] = string(row[0])
	}
	return texts, err
}
