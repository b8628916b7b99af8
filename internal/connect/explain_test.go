package connect

import (
	"errors"
	"io"
	"net"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/pgserver"
)

func TestFailuresNameTheSetting(t *testing.T) {
	server := pgserver.ForTest(t, pgserver.Options{TLS: true, HBA: []string{"hostnossl all all 127.0.0.1/32 reject"}})
	must(server.SQL(t.Context(), "postgres", "CREATE ROLE busy LOGIN PASSWORD 'busy-secret' CONNECTION LIMIT 0"))
	isolate(t)
	silent := listen(t, func(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) })
	rude := listen(t, func(net.Conn) {})

	for name, c := range map[string]struct {
		change func(*Settings)
		advice string
		code   string
		cause  error
	}{
		"wrong password":  {change: func(s *Settings) { s.Password = "wrong-secret" }, advice: "check username and password", code: "28P01"},
		"no password":     {change: func(s *Settings) { s.Password = "" }, advice: "set password", code: "28P01"},
		"TLS is demanded": {change: func(s *Settings) { s.SSLMode = "disable" }, advice: "check sslmode", code: "28000"},
		"too many":        {change: func(s *Settings) { s.Username, s.Password = "busy", "busy-secret" }, advice: "max_connections", code: "53300"},
		"closed port":     {change: func(s *Settings) { s.Port = must(pgserver.FreePort(t.Context())) }, advice: "check host and port", cause: syscall.ECONNREFUSED},
		"no socket":       {change: func(s *Settings) { s.Host = server.SocketDir() + "/absent" }, advice: "check host and port", cause: syscall.ENOENT},
		"no answer":       {change: func(s *Settings) { s.Port, s.TimeoutSeconds = silent.Port, 1 }, advice: "connect_timeout"},
		"hangs up":        {change: func(s *Settings) { s.Port = rude.Port }, advice: "check host and port"},
		"not known yet":   {change: func(s *Settings) { s.Unknown = []string{"host"} }, advice: "host will not be known", cause: ErrUnknown},
	} {
		t.Run(name, func(t *testing.T) {
			err := wantFailure(t, superuser(server, c.change), c.advice)
			if refusal, ok := errors.AsType[*pgconn.PgError](err); ok != (c.code != "") || ok && refusal.Code != c.code {
				t.Errorf("wraps %v, want SQLSTATE %q", refusal, c.code)
			}
			if c.cause != nil && !errors.Is(err, c.cause) {
				t.Errorf("does not wrap %v", c.cause)
			}
		})
	}

	t.Run("a mask does not give away a password that equals the user", func(t *testing.T) {
		_, err := New(superuser(server, func(s *Settings) { s.Password = "postgres" })).Connect(t.Context(), "postgres")
		if err == nil || strings.Contains(err.Error(), "***") {
			t.Errorf("got %v", err)
		}
	})
	t.Run("concurrent logins each get their own database", func(t *testing.T) {
		d := New(superuser(server))
		var group sync.WaitGroup
		for database, code := range map[string]string{"absent": "3D000", "template0": "55000"} {
			group.Go(func() {
				_, err := d.Connect(t.Context(), database)
				if refusal, ok := errors.AsType[*pgconn.PgError](err); !ok || refusal.Code != code {
					t.Errorf("%s: got %v, want SQLSTATE %s", database, err, code)
				}
			})
		}
		logIn(t, d, 2)
		group.Wait()
	})
}
