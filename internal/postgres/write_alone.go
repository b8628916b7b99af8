package postgres

import (
	"context"
	"errors"
	"fmt"
)

// errAlreadyDone is writeAlone's answer when there was nothing to do.
var errAlreadyDone = errors.New("already done")

// writeAlone runs, once, a command that no transaction can hold or undo. done is a query that has a row when the
// command's effect is there: it settles a lost answer, and if it has one from the start the result is errAlreadyDone.
// The command runs under the session's own settings.
func (c *Client) writeAlone(ctx context.Context, database string, s, done statement) error {
	c.beforeWrite(ctx, database)
	return retry(ctx, func() error {
		var backend string
		err := c.withConnection(ctx, database, func(conn *connection) error {
			results, err := conn.send(ctx, command(setCatalogSettings), command("SELECT pg_backend_pid()"), done)
			if err != nil {
				return err
			}
			if len(results[2]) > 0 {
				return errAlreadyDone
			}
			backend = string(results[1][0][0])
			if s.secret {
				return conn.sendMuted(ctx, s.sql)
			}
			_, err = conn.send(ctx, s)
			return err
		})
		if backend != "" && errors.Is(err, errConnectionLost) {
			return c.settleAlone(ctx, database, backend, done, err)
		}
		return err
	})
}

// settleAlone waits for the session that lost its connection to finish its command. It returns lost if that had no effect.
func (c *Client) settleAlone(ctx context.Context, database, backend string, done statement, lost error) error {
	if ctx.Err() != nil {
		var cancel context.CancelFunc
		ctx, cancel = detach(ctx)
		defer cancel()
	}
	running := command(`SELECT FROM pg_stat_activity WHERE pid = $1 AND pid <> pg_backend_pid() AND state = 'active'`, backend)
	var results []rows
	err := poll(ctx, func() (finished bool, err error) {
		results, err = c.ask(ctx, database, running, done)
		return err == nil && len(results[0]) == 0, err
	})
	switch {
	case err != nil:
		return fmt.Errorf("%w: %w", ErrUnconfirmed, errors.Join(lost, err))
	case len(results[1]) == 0:
		return lost
	}
	return nil
}

// createAlone is writeAlone for a command that makes an object; present is a query for that object.
func (c *Client) createAlone(ctx context.Context, database, kind, name string, create, present statement) error {
	err := c.writeAlone(ctx, database, create, present)
	if errors.Is(err, errAlreadyDone) {
		return exists(kind, name)
	}
	return err
}

// dropAlone is writeAlone for a command that removes an object. One that is already gone is fine.
func (c *Client) dropAlone(ctx context.Context, database string, drop, present statement) error {
	err := c.writeAlone(ctx, database, drop, command("SELECT WHERE NOT EXISTS ("+present.sql+")", present.args...))
	if errors.Is(err, errAlreadyDone) {
		return nil
	}
	return err
}
