package executor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// KnownServer returns what is known of the server without connecting.
func (e *Executor) KnownServer() statement.Server {
	server := statement.Server{
		Major: e.options.ExpectedMajor, Admin: e.options.Admin, Heir: e.options.Heir, Database: e.options.Database,
		Hashing: e.options.Hashing, RefusesVerifiers: e.refusesVerifiers.Load(),
	}
	if first := e.server.Load(); first != nil {
		server.Major, server.Login, server.Admin = first.major, first.login, cmp.Or(server.Admin, first.login)
		server.Superuser, server.ReadsVerifiers = first.superuser, first.superuser && e.options.ReadVerifiers
	}
	return server
}

// firstLogin is what the first connection has learnt.
type firstLogin struct {
	major     int
	login     string
	superuser bool
}

// longestFirstAnswer is how long the first query may take before a pooler is suspected of holding it back.
const longestFirstAnswer = 2 * time.Second

var errHeldBack = errors.New("the login was accepted, and the first query got no answer")

func (e *Executor) connect(ctx context.Context, database string) (*pgconn.PgConn, error) {
	pg, err := e.options.Connect(ctx, database)
	if err != nil {
		return nil, err
	}
	if e.server.Load() == nil {
		err = e.meetServer(ctx, pg, database)
	}
	// Such a database takes any bytes, and would refuse to send one object's stray byte, or anything along with it, as UTF-8.
	if err == nil && pg.ParameterStatus("server_encoding") == "SQL_ASCII" {
		err = pg.Exec(ctx, "SET client_encoding = 'SQL_ASCII'").Close()
	}
	if err != nil {
		_ = pg.Close(ctx)
		return nil, err
	}
	return pg, nil
}

// meetServer queries the server instead of trusting what the login reports. A pooler makes up those reports, including the process ID, so
// a process ID that differs from the server's reveals a pooler.
func (e *Executor) meetServer(ctx context.Context, pg *pgconn.PgConn, database string) error {
	if database != e.options.Database && !e.behindPooler.Load() {
		_ = pg.Conn().SetReadDeadline(time.Now().Add(longestFirstAnswer)) // It fails only on a closed connection.
		defer func() { _ = pg.Conn().SetReadDeadline(time.Time{}) }()
	}
	result := pg.ExecParams(ctx, `SELECT pg_catalog.current_setting('server_version_num'), session_user,
		pg_catalog.current_setting('is_superuser'), pg_catalog.pg_backend_pid()`, nil, nil, nil, nil).Read()
	if errors.Is(result.Err, os.ErrDeadlineExceeded) {
		e.behindPooler.Store(true)
		return errHeldBack
	} else if result.Err != nil {
		return (&connection{PgConn: pg}).markLost(result.Err)
	}
	row := result.Rows[0]
	version, err := strconv.Atoi(string(row[0]))
	if err != nil {
		return fmt.Errorf("the server reports the unreadable version %q", row[0])
	}
	if string(row[3]) != strconv.FormatUint(uint64(pg.PID()), 10) {
		e.behindPooler.Store(true)
	}
	e.server.CompareAndSwap(nil, &firstLogin{major: version / 10000, login: string(row[1]), superuser: string(row[2]) == "on"})
	return nil
}

// StartConstant is [Reader.Start] for a question about the server whose answer, or refusal, holds for the whole run. It is
// asked in any database, and for the first time outside a transaction.
func (r *Reader) StartConstant(ctx context.Context, database string, q statement.Query) func() (Rows, error) {
	if known, ok := r.executor.constants.Load(q.SQL); ok {
		return func() (Rows, error) { return known.(*request).wait(ctx) }
	}
	if r.forecast != nil {
		database = r.Database()
	}
	if !r.forecast.HasServer() {
		return func() (Rows, error) { return nil, nil }
	}
	asked := r.executor.enqueueShared(ctx, database, q)
	return func() (Rows, error) {
		rows, err := asked.wait(ctx)
		if err == nil || pgerror.HasCode(err, pgerror.InsufficientPrivilege) || pgerror.IsUsersMistake(err) {
			r.executor.constants.Store(q.SQL, asked)
		}
		return rows, err
	}
}
