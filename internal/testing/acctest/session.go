package acctest

import (
	"context"
	"fmt"
	"net/url"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/pgserver"
)

// Session is a connection that stays open until the test ends, as an application's does.
type Session struct {
	server *Server
	conn   *pgconn.PgConn
}

// Session logs in as a role whose password is [pgserver.Password].
func (s *Server) Session(role, database string) *Session {
	s.t.Helper()
	conn, err := pgconn.Connect(s.t.Context(),
		fmt.Sprintf("postgres://%s@%s/%s?sslmode=disable", url.UserPassword(role, pgserver.Password), s.Addr(), url.PathEscape(database)))
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { _ = conn.Close(context.WithoutCancel(s.t.Context())) })
	return &Session{s, conn}
}

// PID returns the session's server process.
func (s *Session) PID() uint32 { return s.conn.PID() }

// Exec runs statements, and returns the last one's rows as [Server.Value] does.
func (s *Session) Exec(sql string) string {
	s.server.t.Helper()
	rows, err := s.Try(sql)
	if err != nil {
		s.server.t.Fatalf("%v\n%s", err, sql)
	}
	return rows
}

// Try is [Session.Exec] for statements that may fail. Any goroutine may call it.
func (s *Session) Try(sql string) (string, error) {
	results, err := s.conn.Exec(s.server.t.Context(), sql).ReadAll()
	if err != nil {
		return "", err
	}
	var lines []string
	for _, row := range results[len(results)-1].Rows {
		columns := make([]string, len(row))
		for i, column := range row {
			columns[i] = string(column)
		}
		lines = append(lines, strings.Join(columns, "|"))
	}
	return strings.Join(lines, "\n"), nil
}

// AwaitLockWait returns once the provider waits for a lock.
func (e *Env) AwaitLockWait() {
	e.t.Helper()
	e.Await("postgres", "SELECT count(*) > 0 FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND application_name ~* 'terraform'", "t")
}
