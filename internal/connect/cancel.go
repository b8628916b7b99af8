package connect

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// cancelGrace is how long a cancelled statement has to report its outcome.
const cancelGrace = 5 * time.Second

// canceller cancels the running statement when its context ends. Unlike pgx's handler, canceller keeps the cancel request's connection
// open until the other side closes it, because PgBouncer 1.18 crashes if the client closes first.
type canceller struct {
	conn *pgconn.PgConn
	sent chan struct{}
}

func (c *canceller) HandleCancel(ctx context.Context) {
	deadline := time.Now().Add(cancelGrace)
	_ = c.conn.Conn().SetDeadline(deadline) // It fails only on a closed connection.
	c.sent = make(chan struct{})
	go func() {
		defer close(c.sent)
		ctx, cancel := context.WithDeadline(context.WithoutCancel(ctx), deadline)
		defer cancel()
		_ = c.conn.CancelRequest(ctx) // If this fails, the deadline ends the wait.
		// The server signals the session a moment after it has answered, which must not hit the next statement.
		time.Sleep(100 * time.Millisecond)
	}()
}

func (c *canceller) HandleUnwatchAfterCancel() {
	<-c.sent
	_ = c.conn.Conn().SetDeadline(time.Time{})
}
