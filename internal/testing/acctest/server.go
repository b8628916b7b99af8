package acctest

import (
	"regexp"
	"testing"
	"time"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/pgserver"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/toolchain"
)

// Server is a test's PostgreSQL server.
type Server struct {
	*pgserver.Server

	t *testing.T
}

func startServer(t *testing.T, postgres toolchain.Postgres, options pgserver.Options) *Server {
	t.Helper()
	server, err := pgserver.StartFrom(t.Context(), postgres, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := server.Close(); err != nil {
			t.Errorf("removing the server: %v", err)
		}
	})
	return &Server{Server: server, t: t}
}

// Major returns the server's major version.
func (s *Server) Major() int { return s.Postgres.Major }

// SQL runs a psql script, which may use \connect, as the superuser.
func (s *Server) SQL(database, script string) {
	s.t.Helper()
	s.Value(database, script)
}

// Value runs a query as the superuser and returns its rows, one a line, with "|" between columns.
// A boolean is "t" or "f", and NULL is "".
func (s *Server) Value(database, query string) string {
	s.t.Helper()
	rows, err := s.Server.SQL(s.t.Context(), database, query)
	if err != nil {
		s.t.Fatalf("%v\n%s", err, query)
	}
	return rows
}

// Expect checks a query's [Server.Value].
func (s *Server) Expect(database, query, want string) {
	s.t.Helper()
	if got := s.Value(database, query); got != want {
		s.t.Fatalf("%s\n got: %q\nwant: %q", query, got, want)
	}
}

// Await waits for a query's [Server.Value] to become want.
func (s *Server) Await(database, query, want string) {
	s.t.Helper()
	for deadline := time.Now().Add(commandLimit); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if s.Value(database, query) == want {
			return
		}
	}
	s.Expect(database, query, want)
}

// ServerLog returns all that the server has logged.
func (s *Server) ServerLog() string {
	s.t.Helper()
	log, err := s.Log()
	if err != nil {
		s.t.Fatal(err)
	}
	return log
}

// Restart stops the server, ending its sessions, and starts it again.
func (s *Server) Restart() {
	s.t.Helper()
	if err := s.Server.Restart(s.t.Context()); err != nil {
		s.t.Fatal(err)
	}
}

// AwaitServerLog waits for the server to log something that matches.
func (s *Server) AwaitServerLog(pattern *regexp.Regexp) {
	s.t.Helper()
	for deadline := time.Now().Add(commandLimit); !pattern.MatchString(s.ServerLog()); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("the server has not logged %s:\n%s", pattern, s.ServerLog())
		}
	}
}

// Dump returns what pg_dumpall --schema-only prints, without the random key that newer versions add.
func (s *Server) Dump() string {
	s.t.Helper()
	dump, err := s.Command(s.t.Context(), "pg_dumpall", "--schema-only").Output()
	if err != nil {
		s.t.Fatalf("pg_dumpall: %v", err)
	}
	return regexp.MustCompile(`(?m)^\\(un)?restrict .*$`).ReplaceAllString(string(dump), "")
}
