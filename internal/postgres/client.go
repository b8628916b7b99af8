// Package postgres reads and changes the objects of one PostgreSQL server. It knows nothing of Terraform.
//
// Reads are queued per database and share round trips (reader.go), and catalog rows are shared between callers until
// the first write (catalog.go). Writes are pipelined transactions that survive a lost connection (write.go). No call
// holds one connection while it waits for another, so a pool of one cannot deadlock.
package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgconn"
)

// highestProcessID is Linux's. A login that reports a higher one was answered by a pooler, which makes its IDs up.
const highestProcessID = 1 << 22

// Options says how to reach a server and how to act on it.
type Options struct {
	// Connect opens one connection.
	Connect func(ctx context.Context, database string) (*pgconn.PgConn, error)
	// Database is where statements about server-wide objects run.
	Database string
	// Admin is the default owner of databases and the heir of a dropped role. Empty means the role that logged in.
	Admin string
	// ReadPasswords lets a superuser read password verifiers.
	ReadPasswords bool
	// MaxConnections caps the connections to all databases together. Zero or less is no cap.
	MaxConnections int
	// ExpectedMajor stands in for the server's major version until the first login.
	ExpectedMajor int
}

// Client is safe for concurrent use. It connects on first use.
type Client struct {
	options Options
	pool    *pool
	reads   readQueues
	cache   cache
	claims  claims
	facts   atomic.Pointer[serverFacts]
	pooled  atomic.Bool // a pooler has answered a login
	demoted atomic.Bool // this run may have revoked one of the admin's memberships
	swept   sync.Once
	turns   turns
}

// serverFacts is what the server announces at login, so it costs no round trip.
type serverFacts struct {
	major     int
	superuser bool
	admin     string
}

// New returns a client without connecting.
func New(options Options) *Client {
	c := &Client{
		options: options,
		reads:   readQueues{waiting: map[string][]*request{}},
		cache:   cache{shelves: map[shelfKey]cached{}, answers: map[shelfKey]*request{}},
		claims:  claims{byScope: map[claimScope][]Grant{}},
	}
	c.pool = newPool(options.MaxConnections, c.connect)
	return c
}

// Database is the database that holds objects which name none.
func (c *Client) Database() string { return c.options.Database }

// KnownMajor is the server's major version, or 0 if finding out would take a connection.
func (c *Client) KnownMajor() int {
	if facts := c.facts.Load(); facts != nil {
		return facts.major
	}
	return c.options.ExpectedMajor
}

// Close ends the idle connections. The client stays usable.
func (c *Client) Close() { c.pool.closeIdle() }

func (c *Client) connect(ctx context.Context, database string) (*pgconn.PgConn, error) {
	pg, err := c.options.Connect(ctx, database)
	if err != nil {
		return nil, err
	}
	version := pg.ParameterStatus("server_version")
	major, err := strconv.Atoi(version[:len(version)-len(strings.TrimLeft(version, "0123456789"))])
	if err != nil {
		return nil, errors.Join(fmt.Errorf("the server reports the unreadable version %q", version), pg.Close(ctx))
	}
	facts := &serverFacts{major: major, superuser: pg.ParameterStatus("is_superuser") == "on", admin: c.options.Admin}
	if facts.admin == "" {
		facts.admin = pg.ParameterStatus("session_authorization")
	}
	c.facts.CompareAndSwap(nil, facts)
	if pg.PID() > highestProcessID {
		c.pooled.Store(true)
	}
	return pg, nil
}

// server returns the server's facts, logging in to the database that the caller needs next if nobody has yet.
func (c *Client) server(ctx context.Context, database string) (serverFacts, error) {
	if c.facts.Load() == nil {
		if _, err := c.enqueue(ctx, database, statement{}).wait(ctx); err != nil {
			return serverFacts{}, err
		}
	}
	return *c.facts.Load(), nil
}

// require fails if the server is older than the version that brought a feature.
func (s serverFacts) require(major int, feature string) error {
	return RequireVersion(s.major, major, feature)
}

// withConnection lends work one connection. If the connection breaks, the error is errConnectionLost.
func (c *Client) withConnection(ctx context.Context, database string, work func(*connection) error) error {
	conn, err := c.enter(ctx, database)
	if err != nil {
		return err
	}
	defer c.pool.release(ctx, conn)
	err = work(conn)
	if err != nil && conn.IsClosed() {
		// Whatever ended this connection has probably ended the idle ones too.
		c.pool.closeIdle()
		return fmt.Errorf("%w: %w", errConnectionLost, err)
	}
	return err
}

// enter acquires a connection. PgBouncer accepts a login to a database that it has seen before, even if that is gone or
// closed now, and then keeps the first query waiting for minutes. So behind a pooler the catalog is asked first.
func (c *Client) enter(ctx context.Context, database string) (*connection, error) {
	checked := database == c.options.Database
	for {
		if !checked && c.pooled.Load() {
			if err := c.obstacle(ctx, database); err != nil {
				return nil, err
			}
			checked = true
		}
		conn, err := c.pool.acquire(ctx, database)
		if err != nil {
			return nil, c.explainRefusal(ctx, database, err)
		}
		if checked || !c.pooled.Load() {
			return conn, nil
		}
		c.pool.release(ctx, conn)
	}
}

// explainRefusal asks the catalog why a database refused a login. Only the catalog's word makes a database "gone".
func (c *Client) explainRefusal(ctx context.Context, database string, refusal error) error {
	if database == c.options.Database || !hasCode(refusal, codeNoDatabase, codeWrongState, codeProtocolViolation, codeTooManyConnections) {
		return refusal
	}
	return cmp.Or(c.obstacle(ctx, database), refusal)
}

// obstacle returns the catalog's reason why a database cannot be entered, or nil if it gives none.
func (c *Client) obstacle(ctx context.Context, database string) error {
	found, err := c.ReadDatabase(ctx, database)
	if errors.Is(err, ErrNotFound) { // It may be newer than the cache.
		fresh, unread := read[Database](ctx, c, c.options.Database, databases().where(database))
		found, err = first(fresh, unread, "database", database)
	}
	switch {
	case errors.Is(err, ErrNotFound):
		return err
	case err == nil && found.Invalid():
		return found.invalidError()
	case err == nil && (!found.AllowConnections || found.ConnectionLimit == 0 && !c.facts.Load().superuser):
		return &ClosedError{Database: database}
	}
	return nil
}
