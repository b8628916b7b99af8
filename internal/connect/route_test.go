package connect

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/pgserver"
)

func TestRoutes(t *testing.T) {
	server := pgserver.ForTest(t, pgserver.Options{TLS: true})
	isolate(t)
	closed := must(pgserver.FreePort(t.Context()))

	t.Run("Unix socket, which no proxy carries", func(t *testing.T) {
		t.Setenv("ALL_PROXY", fmt.Sprintf("socks5://127.0.0.1:%d", closed))
		wantAnswer(t, Settings{Host: server.SocketDir(), Port: server.Port}, "SELECT inet_client_addr() IS NULL", "t")
	})
	t.Run("IPv6", func(t *testing.T) {
		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "[::1]:0")
		if err != nil {
			t.Skipf("this machine has no IPv6 loopback: %v", err)
		}
		port := serve(t, listener, func(conn net.Conn) { relay(t, conn, server.Addr()) }).Port
		for _, host := range []string{"::1", "[::1]"} {
			wantAnswer(t, superuser(server, func(s *Settings) { s.Host, s.Port = host, port }), encrypted, "t")
		}
	})
	t.Run("cancel", func(t *testing.T) { wantCancel(t, superuser(server)) })

	for _, variable := range []string{"ALL_PROXY", "all_proxy"} {
		t.Run(variable+" resolves the name and carries the cancel request", func(t *testing.T) {
			url, asked := socksTo(t, server.Addr())
			t.Setenv(variable, url)
			wantCancel(t, superuser(server, func(s *Settings) { s.Host, s.Port = "localhost", closed }))
			address := fmt.Sprintf("localhost:%d", closed)
			if got := asked.all(); !slices.Equal(got, []string{address, address}) {
				t.Errorf("the proxy was asked for %q, want %s twice", got, address)
			}
		})
	}
	t.Run("PGHOSTADDR is dialled, host is verified", func(t *testing.T) {
		url, asked := socksTo(t, server.Addr())
		t.Setenv("ALL_PROXY", url)
		t.Setenv("PGHOSTADDR", "127.0.0.2")
		logIn(t, New(superuser(server, func(s *Settings) { s.Host, s.SSLMode, s.RootCert = "localhost", "verify-full", server.RootCert() })), 1)
		if got, want := asked.all(), fmt.Sprintf("127.0.0.2:%d", server.Port); !slices.Equal(got, []string{want}) {
			t.Errorf("the proxy was asked for %q, want %s", got, want)
		}
	})
	t.Run("a dead proxy is not bypassed, except by NO_PROXY", func(t *testing.T) {
		t.Setenv("ALL_PROXY", fmt.Sprintf("socks5://me:proxy-secret@127.0.0.1:%d", closed))
		wantHidden(t, wantFailure(t, superuser(server), "check ALL_PROXY"), "proxy-secret")
		for _, exceptions := range []string{"localhost, 127.0.0.0/8", "*"} {
			t.Setenv("no_proxy", exceptions)
			logIn(t, New(superuser(server)), 1)
		}
	})
	t.Run("a mistyped proxy is not bypassed", func(t *testing.T) {
		t.Setenv("ALL_PROXY", "socks5://me:proxy-secret@127.0.0.1:port")
		wantHidden(t, wantFailure(t, superuser(server), "ALL_PROXY must"), "proxy-secret")
	})
	t.Run("an HTTP proxy is not for PostgreSQL", func(t *testing.T) {
		t.Setenv("ALL_PROXY", fmt.Sprintf("http://127.0.0.1:%d", closed))
		logIn(t, New(superuser(server)), 1)
	})
}

// wantCancel checks that ending a context cancels the statement on the server
// and leaves the connection usable.
func wantCancel(t *testing.T, s Settings) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	conn := must(New(s).Connect(t.Context(), "postgres"))
	defer func() { _ = conn.Close(t.Context()) }()
	// The notice flushes the first result, which shows that the server is running the second statement.
	results := conn.Exec(ctx, "SELECT; DO $$ BEGIN RAISE NOTICE 'running'; PERFORM pg_sleep(60); END $$")
	results.NextResult()
	cancel()
	err := results.Close()
	if refusal, ok := errors.AsType[*pgconn.PgError](err); !ok || refusal.Code != "57014" {
		t.Fatalf("got %v, want the server's query_canceled", err)
	}
	if err := conn.Ping(t.Context()); err != nil {
		t.Error(err)
	}
}
