package postgres

import (
	"context"
	"fmt"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/pgserver"
)

// testServer is a real server and a count of the logins that clients have made to it.
type testServer struct {
	*pgserver.Server
	t      *testing.T
	logins atomic.Int64
}

func startServer(t *testing.T, settings map[string]string) *testServer {
	t.Helper()
	t.Parallel()
	return &testServer{Server: pgserver.ForTest(t, pgserver.Options{Settings: settings}), t: t}
}

func (s *testServer) login(ctx context.Context, user, database string) (*pgconn.PgConn, error) {
	config, err := pgconn.ParseConfig(fmt.Sprintf("postgres://%s@%s/?sslmode=disable", url.UserPassword(user, pgserver.Password), s.Addr()))
	if err != nil {
		return nil, err
	}
	config.Database = database
	return pgconn.ConnectConfig(ctx, config)
}

type testClient struct{ *executor.Executor }

func (c testClient) apply(ctx context.Context, write executor.Write) error {
	_, err := c.Apply(ctx, write)
	return err
}

func noOtherGrants(string) []Grant { return nil }

func (s *testServer) client(user string, maxConnections int) testClient {
	c := executor.New(executor.Options{
		Database: "postgres", ReadVerifiers: true, LockTimeout: 500 * time.Millisecond, MaxConnections: maxConnections,
		Connect: func(ctx context.Context, database string) (*pgconn.PgConn, error) {
			s.logins.Add(1)
			return s.login(ctx, user, database)
		},
	})
	s.t.Cleanup(c.Close)
	return testClient{c}
}

// managedAdmin makes the kind of admin that a managed service gives, and returns its name.
func (s *testServer) managedAdmin() string {
	s.sql("postgres", "CREATE ROLE boss LOGIN CREATEDB CREATEROLE PASSWORD '"+pgserver.Password+"'; ALTER DATABASE postgres OWNER TO boss")
	return "boss"
}

func (s *testServer) sql(database, script string) string {
	s.t.Helper()
	out, err := s.SQL(s.t.Context(), database, script)
	must(s.t, err)
	return strings.TrimSpace(out)
}

func (s *testServer) expect(database, query, want string) {
	s.t.Helper()
	if got := s.sql(database, query); got != want {
		s.t.Fatalf("%s\n got: %q\nwant: %q", query, got, want)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eachAdmin(t *testing.T, test func(t *testing.T, s *testServer, admin string)) {
	t.Helper()
	t.Parallel()
	t.Run("superuser", func(t *testing.T) { test(t, startServer(t, nil), pgserver.Superuser) })
	t.Run("managed", func(t *testing.T) {
		s := startServer(t, nil)
		test(t, s, s.managedAdmin())
	})
}

func plainRole(name string) RoleChange {
	return RoleChange{Role: newRole(name)}
}

func createRoles(t *testing.T, c testClient, names ...string) {
	t.Helper()
	for _, name := range names {
		err := c.apply(t.Context(), CreateRole(plainRole(name)))
		must(t, err)
	}
}

func newDatabase(name, owner string) Database {
	return Database{Name: name, Owner: owner, Template: "template0", AllowConnections: true, ConnectionLimit: -1}
}
