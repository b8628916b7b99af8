// Package executor is the only code that has connections to the server, a cache, a retry policy and a lock policy.
//
// A [Reader] queues reads for each database, so that they share round trips, and shares catalog rows between callers until
// the first write. [Executor.Apply] runs a [Write]: it reads, plans and executes, and does so again after a lost connection,
// a clash with another session or a lock that it could not get. [Executor.Preview] only reads and plans.
//
// No call holds one connection while it waits for another, so a pool of one connection cannot deadlock.
package executor

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/sync/semaphore"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// Options says how to reach a server and how to act on it.
type Options struct {
	// Connect opens one connection.
	Connect func(ctx context.Context, database string) (*pgconn.PgConn, error)
	// ConnectForReplication opens a connection that speaks the replication protocol. ConnectToPublisher connects to another server.
	ConnectForReplication func(ctx context.Context, database string) (*pgconn.PgConn, error)
	ConnectToPublisher    func(ctx context.Context, connInfo string) (*pgconn.PgConn, error)
	// ExpectPassword, if set, is told of a password that the admin is about to get.
	ExpectPassword func(password string)
	// Log receives each statement of a write, without its secrets, just before the statement is sent.
	Log func(ctx context.Context, database, sql string)
	// Database is where statements about server-wide objects run.
	Database string
	// Admin and Heir are as in [statement.Server]. An empty Admin means the role that logged in.
	Admin, Heir string
	Hashing     statement.Hashing
	// ReadVerifiers lets a superuser read password verifiers.
	ReadVerifiers bool
	// MaxConnections caps the connections to all databases together. Zero or less is no cap.
	MaxConnections int
	// ExpectedMajor stands in for the server's major version until the first login.
	ExpectedMajor int
	// LockTimeout is how long a statement that blocks others may wait for its locks in one attempt. Zero is no limit.
	LockTimeout time.Duration
}

// Executor is safe for concurrent use. It connects on first use.
type Executor struct {
	options Options
	pool    *pool
	reads   readQueues
	cache   cache
	// steps serializes the steps that have the same Lock and run outside a transaction, where no advisory lock is held.
	steps KeyedMutex[string]
	// lockRetries lets one write at a time retry after a lock timeout.
	lockRetries *semaphore.Weighted
	// writers keeps one connection of the pool free for reads, including the reads that find what blocks a write.
	writers *semaphore.Weighted

	server    atomic.Pointer[firstLogin]
	constants sync.Map // a *request for each query
	// publisherAnswers has a publisherAnswer for each question, and silentPublishers each conninfo whose login has timed out.
	publisherAnswers, silentPublishers sync.Map
	// refusedRoles has the roles that the server has not let the admin borrow, since the last change to any role.
	refusedRoles                                 sync.Map
	behindPooler, adminDemoted, refusesVerifiers atomic.Bool
	sweepOnce                                    sync.Once
}

// New returns an executor without connecting.
func New(options Options) *Executor {
	e := &Executor{
		options:     options,
		reads:       readQueues{waiting: map[string][]*request{}},
		cache:       cache{catalogs: map[cacheKey]cachedCatalog{}, answers: map[cacheKey]*request{}},
		lockRetries: semaphore.NewWeighted(1),
	}
	e.pool = newPool(options.MaxConnections, e.connect)
	e.writers = semaphore.NewWeighted(int64(max(e.pool.limit-1, 1)))
	return e
}

// Close ends the idle connections. The executor stays usable.
func (e *Executor) Close() { e.pool.closeIdle() }

// HasWritten reports whether this run is an apply that has begun to change the server.
func (e *Executor) HasWritten() bool { return e.cache.isRetired() }
