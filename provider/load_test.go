package provider_test

import (
	"fmt"
	"regexp"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/pgserver"
)

// startLoad reads and writes every table of the busy estate from several sessions, under a statement timeout. The
// function that it returns stops the load and reports how many transactions have run.
func startLoad(t *testing.T, e *acctest.Env) (stop func() int64) {
	t.Helper()
	var (
		stopped      atomic.Bool
		transactions atomic.Int64
		sessions     sync.WaitGroup
	)
	for _, table := range []string{"hot", "picks", "report"} {
		session := e.Session(pgserver.Superuser, "shop")
		session.Exec(impatient + "SELECT")
		sessions.Go(func() {
			for ; !stopped.Load(); time.Sleep(10 * time.Millisecond) {
				if _, err := session.Try(fmt.Sprintf("INSERT INTO %s (id) VALUES (1); SELECT FROM %[1]s WHERE id = 2 LIMIT 1", table)); err != nil {
					t.Errorf("a query on %s failed: %v", table, err)
					return
				}
				transactions.Add(1)
			}
		})
	}
	stop = sync.OnceValue(func() int64 {
		stopped.Store(true)
		sessions.Wait()
		return transactions.Load()
	})
	t.Cleanup(func() { stop() })
	return stop
}

// Every kind of change that takes a table's lock meets a long transaction, and none of them stalls the load.
func TestChangesUnderLoad(t *testing.T) {
	e := acctest.New(t, acctest.Labels(), acctest.Provider("database", `"shop"`))
	if e.Managed() {
		e.RequireServer(13) // Before that, only a superuser can install citext.
	}
	e.Estate("busy")
	e.Apply()
	e.SQL("shop", e.Fixture("drift.sql"))
	stopLoad := startLoad(t, e)
	long := e.Session(pgserver.Superuser, "shop")
	long.Exec(`BEGIN; INSERT INTO hot (id) VALUES (0); INSERT INTO picks (id) VALUES (0); INSERT INTO report (id) VALUES (0);
		SELECT FROM hot WHERE id = 0; LOCK hot IN SHARE UPDATE EXCLUSIVE MODE`)

	e.Next()
	apply := e.Start("apply", "-auto-approve", "-parallelism=20")
	for _, statement := range []string{
		`CREATE INDEX "picks_new" ON ONLY`, `CREATE INDEX "report_blocking"`, `DROP INDEX IF EXISTS "public"."picks_old"`,
		`DROP INDEX IF EXISTS "public"."report_old"`, `ALTER INDEX "public"."hot_tags" SET`, `REASSIGN OWNED BY "departed"`,
		`REASSIGN OWNED BY "keeper"`, `DROP EXTENSION "citext" CASCADE`, `DROP FUNCTION IF EXISTS "public"."audit"() CASCADE`,
		`DROP SCHEMA IF EXISTS "kinds" CASCADE`, `ALTER PUBLICATION "outflow" ADD TABLE`, `SECURITY LABEL FOR "anylabel" ON TABLE`,
	} {
		e.AwaitServerLog(regexp.MustCompile(`canceling statement due to .*(\n.*CONTEXT.*)?\n.*STATEMENT:  ` + regexp.QuoteMeta(statement)))
	}
	long.Exec("COMMIT")
	apply.Wait().ExpectSuccess()
	if stopLoad() == 0 {
		t.Error("the load did not run")
	}
	e.ExpectEmptyPlan()
	e.Expect("shop", `SELECT string_agg(relname || '=' || relowner::regrole, ' ' ORDER BY relname), to_regrole('departed'), to_regtype('citext'), to_regproc('audit')
		FROM pg_class WHERE relname IN ('picks', 'report')`, "picks=heir report="+e.Admin()+"|||")
}
