package executor

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// Replication needs two kinds of connection that the pool cannot lend: one to a subscription's publisher, and one that speaks
// the replication protocol. Each is opened for one use.

// publisherTimeout bounds a login to a publisher, and a whole question to it.
const publisherTimeout = 3 * time.Second

// publisherAnswer is the answer to [Reader.AskPublisher], which callers share until the first write.
type publisherAnswer func() ([]Rows, error)

// AskPublisher runs queries on the server that a subscription's conninfo names. With an error, the results have the rows of
// the queries before the one that failed.
func (r *Reader) AskPublisher(ctx context.Context, connInfo string, queries ...statement.Query) ([]Rows, error) {
	e := r.executor
	ask := func() ([]Rows, error) {
		ctx, cancel := context.WithTimeout(ctx, publisherTimeout)
		defer cancel()
		conn, err := e.connectToPublisher(ctx, connInfo)
		if err != nil {
			return make([]Rows, len(queries)), err
		}
		defer func() { _ = conn.Close(ctx) }()
		return conn.ask(ctx, queries...)
	}
	if e.cache.isRetired() {
		return ask()
	}
	question := sqltext.Join(queries, "", func(q statement.Query) string { return q.SQL + sqltext.Array(q.Args) })
	answer, _ := e.publisherAnswers.LoadOrStore([2]string{connInfo, question}, publisherAnswer(sync.OnceValues(ask)))
	return answer.(publisherAnswer)()
}

// connectToPublisher waits for a silent publisher only once in a run.
func (e *Executor) connectToPublisher(ctx context.Context, connInfo string) (*connection, error) {
	if _, silent := e.silentPublishers.Load(connInfo); !silent {
		ctx, cancel := context.WithTimeout(ctx, publisherTimeout)
		defer cancel()
		pg, err := e.options.ConnectToPublisher(ctx, connInfo)
		if !errors.Is(err, context.DeadlineExceeded) {
			return &connection{PgConn: pg}, err
		}
		e.silentPublishers.Store(connInfo, true)
	}
	return nil, fmt.Errorf("it gives no answer within %s", publisherTimeout)
}

// runOnOwnConnection runs a step that has Publisher or ReplicationProtocol set.
func (e *Executor) runOnOwnConnection(ctx context.Context, step statement.Step) error {
	conn, err := e.connectFor(ctx, step)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	if step.Obstacles != nil {
		err = awaitObstacles(ctx, *step.Obstacles, func(q statement.Query) ([]Rows, error) { return conn.ask(ctx, q) })
	}
	for i := 0; err == nil && i < len(step.Statements); i++ {
		e.log(ctx, step.Database, step.Statements[i])
		err = conn.Exec(ctx, step.Statements[i].SQL).Close()
	}
	return err
}

func (e *Executor) connectFor(ctx context.Context, step statement.Step) (conn *connection, err error) {
	if step.Publisher == "" {
		var pg *pgconn.PgConn
		pg, err = e.options.ConnectForReplication(ctx, step.Database)
		return &connection{PgConn: pg}, err
	}
	if conn, err = e.connectToPublisher(ctx, step.Publisher); err != nil {
		return nil, fmt.Errorf("the publisher cannot be reached from here: %w", err)
	}
	return conn, nil
}

// Pause waits between two looks at something that may not last.
func Pause(ctx context.Context, seconds float64) {
	select {
	case <-time.After(time.Duration(seconds * float64(time.Second))):
	case <-ctx.Done():
	}
}
