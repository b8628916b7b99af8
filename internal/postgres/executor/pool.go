package executor

import (
	"context"
	"errors"
	"io"
	"math"
	"net"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
)

// longestOutage is how long a server that has answered before may stay away, as in a restart.
const longestOutage = 15 * time.Second

// pool keeps connections to many databases under one cap, which a pool per database could not.
type pool struct {
	connect func(context.Context, string) (*pgconn.PgConn, error)

	mu           sync.Mutex
	changed      chan struct{} // closed and renewed whenever a waiter should look again
	limit        int
	total        int            // idle, lent and logging in
	open         map[string]int // the same, per database
	idle         []*connection  // least recently used first
	disconnected map[string]bool
	loginTime    time.Duration // of the latest login; 0 before the first
	downSince    time.Time
}

type login struct {
	conn *connection
	err  error
}

// disconnectedKey marks the context of the only caller that may connect to a database during withDatabaseDisconnected.
type disconnectedKey struct{ database string }

func newPool(limit int, connect func(context.Context, string) (*pgconn.PgConn, error)) *pool {
	if limit <= 0 {
		limit = math.MaxInt
	}
	return &pool{connect: connect, limit: limit, changed: make(chan struct{}), open: map[string]int{}, disconnected: map[string]bool{}}
}

// acquire returns whichever comes first: a connection that another caller releases, or a new one.
func (p *pool) acquire(ctx context.Context, database string) (*connection, error) {
	var (
		pending        chan login
		loginTimer     <-chan time.Time
		waitedForLogin bool
		full           bool // the database takes no more connections than it has
	)
	abandoned := make(chan struct{})
	defer close(abandoned)
	for {
		p.mu.Lock()
		if !p.disconnected[database] || ctx.Value(disconnectedKey{database}) != nil {
			if conn := p.takeIdle(database); conn != nil {
				p.mu.Unlock()
				return conn, nil
			}
			// At the cap, a busy connection is worth waiting for as long as a login would take.
			if pending == nil && (!full || p.open[database] == 0) && p.reserve(database, waitedForLogin || p.open[database] == 0) {
				pending = make(chan login)
				go p.logIn(context.WithoutCancel(ctx), database, pending, abandoned)
			}
		}
		if loginTimer == nil {
			loginTimer = time.After(p.loginTime)
		}
		changed := p.changed
		p.mu.Unlock()

		select {
		case result := <-pending:
			if !isFull(result.err) || !p.shrinkToServerLimit(database, result.err) {
				return result.conn, result.err
			}
			pending, full = nil, isDatabaseFull(result.err)
		case <-loginTimer:
			waitedForLogin = true
		case <-changed:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (p *pool) takeIdle(database string) *connection {
	for i, conn := range slices.Backward(p.idle) {
		if conn.database == database {
			p.idle = slices.Delete(p.idle, i, i+1)
			return conn
		}
	}
	return nil
}

func (p *pool) reserve(database string, mayEvict bool) bool {
	for mayEvict && p.total >= p.limit && len(p.idle) > 0 {
		p.discard(p.idle[0])
		p.idle = p.idle[1:]
	}
	if p.total >= p.limit {
		return false
	}
	p.total++
	p.open[database]++
	return true
}

// shrinkToServerLimit reports whether the connections already open can serve when the server has no more to give.
func (p *pool) shrinkToServerLimit(database string, refusal error) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if isDatabaseFull(refusal) {
		return p.open[database] > 0
	}
	if p.total > 0 {
		p.limit = min(p.limit, p.total)
	}
	return p.total > 0
}

func (p *pool) logIn(ctx context.Context, database string, result chan<- login, abandoned <-chan struct{}) {
	conn, err := p.dial(ctx, database)
	if err != nil {
		p.mu.Lock()
		p.forget(database)
		p.mu.Unlock()
	}
	select {
	case result <- login{conn, err}:
	case <-abandoned:
		if err == nil {
			p.release(ctx, conn)
		}
	}
}

func (p *pool) dial(ctx context.Context, database string) (conn *connection, _ error) {
	err := retry(ctx, func() (*retryPolicy, error) {
		start := time.Now()
		pg, err := p.connect(ctx, database)
		if err != nil && p.isTransientOutage(err) {
			return polling, err
		} else if err != nil {
			return nil, err
		}
		p.mu.Lock()
		defer p.mu.Unlock()
		conn, p.loginTime, p.downSince = &connection{pg, database}, time.Since(start), time.Time{}
		return nil, nil
	})
	return conn, err
}

// isFull reports whether a login was refused for lack of a free connection. Poolers have no code of their own for that.
func isFull(err error) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && (refusal.Code == pgerror.TooManyConnections ||
		pgerror.HasCode(err, pgerror.InternalError, pgerror.ProtocolViolation) && fullPooler.MatchString(refusal.Message))
}

var fullPooler = regexp.MustCompile(`(?i)max.?(client|conn)|too many|no more connections`)

// isDatabaseFull tells one database's connection limit from the server's and the role's, which have the same code.
func isDatabaseFull(err error) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && refusal.Code == pgerror.TooManyConnections && refusal.Routine == "CheckMyDatabase"
}

// isTransientOutage reports whether a failed login looks like a short outage. All callers share one deadline, so a server that
// stays down delays a run once. A server that never answered fails at once, unless it hung up in mid-login.
func (p *pool) isTransientOutage(err error) bool {
	_, unreachable := errors.AsType[*net.OpError](err)
	hungUp := errors.Is(err, errConnectionLost) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
	p.mu.Lock()
	defer p.mu.Unlock()
	// A connection that was just closed keeps its place on the server for a moment.
	lingering := isFull(err) && !isDatabaseFull(err) && p.total == 1
	if !unreachable && !hungUp && !lingering && !pgerror.HasCode(err, pgerror.CannotConnectNow, pgerror.AdminShutdown) {
		return false
	}
	if p.downSince.IsZero() {
		p.downSince = time.Now()
	}
	if p.loginTime == 0 {
		return hungUp && time.Since(p.downSince) < 3*pollInterval
	}
	return time.Since(p.downSince) < longestOutage
}

func (p *pool) release(ctx context.Context, conn *connection) {
	reusable := !conn.IsClosed()
	if !reusable {
		p.closeIdle() // Whatever ended this connection has probably ended the idle connections too.
	}
	if reusable && conn.TxStatus() != 'I' {
		ctx, cancel := cleanupContext(ctx)
		defer cancel()
		reusable = conn.Exec(ctx, "ROLLBACK").Close() == nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if !reusable || p.disconnected[conn.database] {
		p.discard(conn)
		return
	}
	p.idle = append(p.idle, conn)
	p.notify()
}

// withDatabaseDisconnected runs work while the pool has no connection to a database, apart from one that work itself takes. A database
// must be empty of sessions to be dropped, renamed, moved or copied.
func (p *pool) withDatabaseDisconnected(ctx context.Context, database string, work func(context.Context) error) error {
	err := p.await(ctx, func() bool {
		taken := p.disconnected[database]
		p.disconnected[database] = true
		return !taken
	})
	if err != nil {
		return err
	}
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.disconnected, database)
		p.notify()
	}()
	err = p.await(ctx, func() bool {
		for conn := p.takeIdle(database); conn != nil; conn = p.takeIdle(database) {
			p.discard(conn)
		}
		return p.open[database] == 0
	})
	if err != nil {
		return err
	}
	return work(context.WithValue(ctx, disconnectedKey{database}, true))
}

// await calls ready with p.mu held, again after each change to the pool, until ready returns true.
func (p *pool) await(ctx context.Context, ready func() bool) error {
	for {
		p.mu.Lock()
		done, changed := ready(), p.changed
		p.mu.Unlock()
		if done {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (p *pool) closeIdle() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, conn := range p.idle {
		p.discard(conn)
	}
	p.idle = nil
}

func (p *pool) discard(conn *connection) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = conn.Close(ctx) // The socket is closed even if the goodbye fails.
	p.forget(conn.database)
}

func (p *pool) forget(database string) {
	p.total--
	p.open[database]--
	p.notify()
}

func (p *pool) notify() {
	close(p.changed)
	p.changed = make(chan struct{})
}
