package connect

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgconn/ctxwatch"
)

// ErrUnknown is wrapped by the error of a Dialer whose settings are not all known yet.
var ErrUnknown = errors.New("the provider cannot connect yet")

// cancelGrace is how long a cancelled statement has to report its outcome.
const cancelGrace = 5 * time.Second

// Dialer opens connections to one server. It is safe for concurrent use.
type Dialer struct {
	settings Settings
	config   func() (*pgconn.Config, error)
}

// New returns a Dialer. It reads no file and opens no connection, so the
// server and its certificates need not exist until the first Connect.
func New(s Settings) *Dialer {
	return &Dialer{settings: s, config: sync.OnceValues(s.config)}
}

// Connect opens a connection to database.
func (d *Dialer) Connect(ctx context.Context, database string) (*pgconn.PgConn, error) {
	if unknown := d.settings.Unknown; len(unknown) > 0 {
		return nil, fmt.Errorf("%w: %s will not be known until apply", ErrUnknown, strings.Join(unknown, ", "))
	}
	config, err := d.config()
	if err != nil {
		return nil, err
	}
	config = config.Copy()
	config.Database = database
	return pgconn.ConnectConfig(ctx, config)
}

// Close releases what the Dialer holds. It does not close connections.
func (d *Dialer) Close() {}

func (s Settings) config() (*pgconn.Config, error) {
	k, err := s.keywords()
	if err != nil {
		return nil, err
	}
	config, err := pgconn.ParseConfig(k.connString())
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(config.RuntimeParams, func(name, _ string) bool {
		return name != "application_name" && name != "options" && name != "timezone"
	})
	config.RuntimeParams["client_encoding"] = "UTF8"
	config.OnNotice = s.OnNotice
	config.BuildContextWatcherHandler = func(conn *pgconn.PgConn) ctxwatch.Handler {
		return &pgconn.CancelRequestContextWatcherHandler{Conn: conn, DeadlineDelay: cancelGrace}
	}
	return config, nil
}
