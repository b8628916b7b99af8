package netproxy_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/netproxy"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/pgserver"
)

func connect(t *testing.T, server *pgserver.Server, roundTrip time.Duration, sslmode string) (*netproxy.Proxy, *pgconn.PgConn) {
	t.Helper()
	proxy, err := netproxy.Start(t.Context(), server.Addr(), roundTrip)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(proxy.Close)
	conn, err := pgconn.Connect(t.Context(), fmt.Sprintf("host=127.0.0.1 port=%d user=postgres dbname=postgres password=%s sslmode=%s",
		proxy.Port, pgserver.Password, sslmode))
	if err != nil {
		t.Fatal(err)
	}
	return proxy, conn
}

func TestCutLosesTheRequestOrOnlyItsReply(t *testing.T) {
	server := pgserver.ForTest(t, pgserver.Options{})
	for moment, wantRows := range map[netproxy.Moment]string{netproxy.Before: "0", netproxy.After: "2"} {
		proxy, conn := connect(t, server, 0, "prefer")
		proxy.CutAt(2, moment)
		if _, err := conn.Exec(t.Context(), fmt.Sprintf("CREATE TABLE %s_cut ()", moment)).ReadAll(); err != nil {
			t.Fatal(err)
		}
		var batch pgconn.Batch
		for range 2 {
			batch.ExecParams(fmt.Sprintf("INSERT INTO %s_cut SELECT FROM pg_sleep(0.02)", moment), nil, nil, nil, nil)
		}
		if _, err := conn.ExecBatch(t.Context(), &batch).ReadAll(); err == nil || !proxy.DidCut() {
			t.Errorf("%s: the batch was not cut", moment)
		}
		if rows, err := server.SQL(t.Context(), "postgres", fmt.Sprintf("SELECT count(*) FROM %s_cut", moment)); rows != wantRows {
			t.Errorf("%s: %s rows, %v; want %s", moment, rows, err, wantRows)
		}
	}
}

func TestDelaysAndCounts(t *testing.T) {
	const roundTrip = 20 * time.Millisecond
	server := pgserver.ForTest(t, pgserver.Options{TLS: true})
	for sslmode, want := range map[string]netproxy.Counts{
		"disable": {Logins: 1, Requests: 1, Statements: 2},
		"require": {Logins: 1},
	} {
		proxy, conn := connect(t, server, roundTrip, sslmode)
		large := strings.Repeat("orchard", 100_000)
		var batch pgconn.Batch
		batch.ExecParams("SELECT 1", nil, nil, nil, nil)
		batch.ExecParams("SELECT $1::text", [][]byte{[]byte(large)}, nil, nil, nil)
		start := time.Now()
		results, err := conn.ExecBatch(t.Context(), &batch).ReadAll()
		if err != nil || string(results[1].Rows[0][0]) != large {
			t.Fatalf("%s: a large value did not come back: %v", sslmode, err)
		}
		if took := time.Since(start); took < roundTrip {
			t.Errorf("%s: an exchange took only %s", sslmode, took)
		}
		if got := proxy.Counts(); got != want {
			t.Errorf("%s: counts = %+v, want %+v", sslmode, got, want)
		}
	}
}
