package postgres

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"strconv"
)

// lockSpace keeps this provider's advisory locks apart from an application's.
const lockSpace = "1952870503"

// transaction queues statements and sends them together when an answer is needed, so most writes take two round trips.
type transaction struct {
	conn       *connection
	server     serverFacts
	queued     []statement
	undoJoins  []statement
	id         string // known after the first round trip
	joined     bool
	renames    bool
	committing bool
}

// write runs work in one transaction, which takes effect once or not at all. After a lost connection or a clash with
// another session, work runs again from the start. It must use only the transaction, and no other connection.
func (c *Client) write(ctx context.Context, database string, work func(*transaction) error) error {
	c.beforeWrite(ctx, database)
	return c.despiteDemotion(func() error { return c.transact(ctx, database, work) })
}

// exec runs commands in one transaction.
func (c *Client) exec(ctx context.Context, database string, commands ...string) error {
	return c.write(ctx, database, func(tx *transaction) error {
		for _, sql := range commands {
			tx.exec(sql)
		}
		return nil
	})
}

func (c *Client) beforeWrite(ctx context.Context, database string) {
	c.cache.retire()
	c.swept.Do(func() { c.sweepBridges(ctx, database) })
}

func (c *Client) transact(ctx context.Context, database string, work func(*transaction) error) error {
	return retry(ctx, func() error {
		tx := &transaction{queued: []statement{
			command("BEGIN ISOLATION LEVEL READ COMMITTED, READ WRITE"),
			command("SELECT pg_catalog.txid_current()"),
			command(setCatalogSettings),
		}}
		err := c.withConnection(ctx, database, func(conn *connection) error {
			tx.conn, tx.server = conn, *c.facts.Load()
			if err := work(tx); err != nil {
				return err
			}
			return tx.commit(ctx)
		})
		if tx.joined && hasCode(err, codeCircularGrant) {
			// Another operation has lifted or put back a lender's membership in the admin since this one looked.
			return fmt.Errorf("%w: %w", errRaced, err)
		}
		if tx.committing && errors.Is(err, errConnectionLost) {
			return c.settle(ctx, database, tx.id, err)
		}
		return err
	})
}

// settle finds out what became of a transaction whose COMMIT got no answer. It returns lost if it was rolled back.
func (c *Client) settle(ctx context.Context, database, id string, lost error) error {
	ctx, cancel := detach(ctx)
	defer cancel()
	var status string
	err := poll(ctx, func() (bool, error) {
		// A session that has not noticed the loss would hold the transaction open, so it is ended.
		results, err := c.ask(ctx, database, command(`SELECT txid_status($1), (SELECT count(pg_terminate_backend(pid))
			FROM pg_stat_activity WHERE backend_xid::text = ($1 % 4294967296)::text)`, id))
		if err == nil {
			status = string(results[0][0][0])
		}
		return status != "in progress", err
	})
	switch {
	case status == "committed":
		return nil
	case status == "aborted", hasCode(err, codeInvalidParameter): // A crash forgets the IDs that it never logged.
		return lost
	}
	return fmt.Errorf("%w: %w", ErrUnconfirmed, errors.Join(lost, err))
}

// ask runs queries on a connection of the caller's own, which the shared reader cannot do in a vacated database.
func (c *Client) ask(ctx context.Context, database string, queries ...statement) (results []rows, err error) {
	err = retry(ctx, func() error {
		return c.withConnection(ctx, database, func(conn *connection) (err error) {
			results, err = conn.send(ctx, append([]statement{command(setCatalogSettings)}, queries...)...)
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	return results[1:], nil
}

func (tx *transaction) exec(sql string, args ...string) { tx.queue(command(sql, args...)) }

func (tx *transaction) queue(statements ...statement) { tx.queued = append(tx.queued, statements...) }

// rename queues the command that starts with alter and gives its object a new name.
func (tx *transaction) rename(alter, name string) {
	tx.exec(alter + " RENAME TO " + identifier(name))
	tx.renames = true
}

// flush sends what is queued and then the queries, and returns the queries' results.
func (tx *transaction) flush(ctx context.Context, queries ...statement) ([]rows, error) {
	skipped := len(tx.queued)
	results, err := tx.conn.send(ctx, append(tx.queued, queries...)...)
	tx.queued = nil
	if err != nil {
		return nil, err
	}
	if tx.id == "" {
		tx.id = string(results[1][0][0])
	}
	return results[skipped:], nil
}

// fetch sends what is queued and decodes the rows of one query.
func fetch[T any](ctx context.Context, tx *transaction, s statement) ([]T, error) {
	results, err := tx.flush(ctx, s)
	if err != nil {
		return nil, err
	}
	return decode[T](results[0])
}

// fetchOne reads one object of a catalog inside a transaction, or returns ErrNotFound.
func fetchOne[T any](ctx context.Context, tx *transaction, k catalog[T], kind, key string) (T, error) {
	found, err := fetch[T](ctx, tx, k.where(key))
	return first(found, err, kind, key)
}

// lock queues behind other transactions that take the same lock in this database, whichever process runs them.
// PostgreSQL itself does not lock an object to change its privileges: the second writer just fails.
func (tx *transaction) lock(name string) {
	tx.exec(`SELECT set_config('statement_timeout', '0', true), set_config('lock_timeout', '0', true)`)
	tx.exec(`SELECT pg_advisory_xact_lock(`+lockSpace+`, $1)`, strconv.Itoa(int(crc32.ChecksumIEEE([]byte(name))>>1)))
	tx.exec(`SELECT set_config('statement_timeout', NULL, true), set_config('lock_timeout', NULL, true)`)
}

func (tx *transaction) commit(ctx context.Context) error {
	tx.leave()
	// The ID must be in hand before COMMIT leaves, or a lost answer could not be settled. A rename may wait long for its
	// lock, and must not go through if the provider is killed meanwhile: nothing would know the new name.
	if tx.id == "" || tx.renames {
		if _, err := tx.flush(ctx); err != nil {
			return err
		}
	}
	tx.exec("COMMIT")
	tx.committing = true
	last := len(tx.queued)
	results, err := tx.conn.send(ctx, tx.queued...)
	if len(results) == last {
		return nil
	}
	return err
}
