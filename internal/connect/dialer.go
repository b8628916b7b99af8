package connect

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgconn"
)

// ErrUnknown is wrapped by the error of a Dialer whose settings are not all known yet.
var ErrUnknown = errors.New("the provider cannot connect yet")

// Dialer opens connections to one server. It is safe for concurrent use.
type Dialer struct {
	settings Settings
	server   cached[*server]
	// nextPassword is a password that the user is about to get, or has got.
	nextPassword    atomic.Pointer[string]
	passwordChanged atomic.Bool
}

// New returns a Dialer. It reads no file and opens no connection, so the
// server and its certificates need not exist until the first Connect.
func New(s Settings) *Dialer {
	return &Dialer{settings: s}
}

// Connect opens a connection to database. When a context passed to the
// connection ends, the server is asked to cancel the statement, so the caller
// still learns whether it took effect.
//
// An error is one line without any secret. It wraps the [*pgconn.PgError] or
// network error behind it.
func (d *Dialer) Connect(ctx context.Context, database string) (*pgconn.PgConn, error) {
	return d.connect(ctx, database, nil)
}

// ConnectForReplication opens a connection that takes the commands of logical replication.
func (d *Dialer) ConnectForReplication(ctx context.Context, database string) (*pgconn.PgConn, error) {
	return d.connect(ctx, database, map[string]string{"replication": "database"})
}

func (d *Dialer) connect(ctx context.Context, database string, parameters map[string]string) (*pgconn.PgConn, error) {
	if unknown := d.settings.Unknown; len(unknown) > 0 {
		return nil, fmt.Errorf("%w: %s will not be known until apply", ErrUnknown, strings.Join(unknown, ", "))
	}
	s, err := d.server.get(func() (*server, error) { return newServer(ctx, d.settings) })
	if err != nil {
		return nil, newFailure(err, "cannot connect to PostgreSQL: "+err.Error())
	}
	password, err := s.password(ctx, database)
	if err != nil {
		return nil, newFailure(err, "cannot connect to PostgreSQL: "+err.Error())
	}
	next := d.nextPassword.Load()
	if next != nil && d.passwordChanged.Load() {
		password = *next
	}
	conn, err := s.connect(ctx, database, password, parameters)
	if next = d.nextPassword.Load(); next == nil || *next == password || s.token != nil || !isAuthenticationFailure(err) {
		return conn, err
	}
	if conn, err = s.connect(ctx, database, *next, parameters); err == nil {
		d.passwordChanged.Store(true)
	}
	return conn, err
}

// ExpectPassword has later logins try this password once the configured one is refused.
func (d *Dialer) ExpectPassword(password string) { d.nextPassword.Store(&password) }

// isAuthenticationFailure also reads the message, because PgBouncer gives all its refusals one code.
func isAuthenticationFailure(err error) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && (strings.HasPrefix(refusal.Code, "28") || strings.Contains(refusal.Message, "authentication failed"))
}
