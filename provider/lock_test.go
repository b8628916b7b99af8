package provider_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/pgserver"
)

const impatient = "SET statement_timeout = '2s'; "

func TestPartitionedIndexLetsWritesThrough(t *testing.T) {
	e := loaded(t, "partitioned-index-blocks-writes")
	for _, command := range []string{"apply", "destroy"} {
		writer := e.Session(pgserver.Superuser, pg)
		writer.Exec("BEGIN; INSERT INTO picks VALUES (1, 1)")
		apply := e.Start(command, "-auto-approve")
		e.AwaitLockWait()
		e.SuperSQL(pg, impatient+"INSERT INTO picks VALUES (11, 1); SELECT FROM picks")
		writer.Exec("COMMIT")
		if apply.Wait().ExpectSuccess(); command == "apply" {
			e.Expect(pg, "SELECT indisvalid FROM pg_index WHERE indexrelid = 'by_kind'::regclass", "t")
			e.ExpectEmptyPlan()
		}
	}
	e.Expect(pg, "SELECT count(*) FROM pg_indexes WHERE schemaname = 'public'", "0")
}

func TestRoleDropLetsQueriesThrough(t *testing.T) {
	e := drifted(t, "role-drop-stalls-traffic")
	reader := e.Session(pgserver.Superuser, "shop")
	reader.Exec("BEGIN; SELECT * FROM report")
	destroy := e.Start("destroy", "-auto-approve")
	e.AwaitLockWait()
	e.Expect("shop", impatient+"SELECT (SELECT count(*) FROM hot), count(*) FROM report", "0|0")
	reader.Exec("COMMIT")
	destroy.Wait().ExpectSuccess()
	e.Expect("shop", "SELECT to_regrole('app'), tableowner FROM pg_tables WHERE tablename = 'report'", "|"+e.Admin())
}

// Each wait is shorter than the lock timeout, and together they would hold the first table for over three seconds.
func TestShortWaitsDoNotAddUp(t *testing.T) {
	e := drifted(t, "role-drop-stalls-traffic")
	var readers []*acctest.Session
	for i := range 9 {
		e.SQL("shop", fmt.Sprintf("CREATE TABLE t%d (); ALTER TABLE t%[1]d OWNER TO app", i))
		readers = append(readers, e.Session(pgserver.Superuser, "shop"))
		readers[i].Exec(fmt.Sprintf("BEGIN; SELECT FROM t%d", i))
	}
	application := e.Session(pgserver.Superuser, "shop")
	destroy := e.Start("destroy", "-auto-approve")
	e.AwaitLockWait()
	var released sync.WaitGroup
	released.Go(func() {
		for _, reader := range readers {
			if _, err := reader.Try("COMMIT"); err != nil {
				t.Error(err)
			}
			time.Sleep(400 * time.Millisecond)
		}
	})
	_, err := application.Try(impatient + "SELECT FROM hot")
	if released.Wait(); err != nil {
		t.Error(err)
	}
	destroy.Wait().ExpectSuccess()
}

func TestTimeoutNamesTheBlocker(t *testing.T) {
	e := loaded(t, "timeout-names-nothing")
	holder := e.Session(pgserver.Superuser, pg)
	holder.Exec("SET application_name = 'nightly_report'; BEGIN; LOCK invoices")
	blocker := fmt.Sprintf(`process %d (user "postgres", application "nightly_report")`, holder.PID())
	e.ApplyFails("create timeout of 3s", "table public.invoices", blocker)

	// With one connection, nothing can look at the wait while it lasts.
	e.SetProvider("max_connections", "1")
	e.ApplyFails("create timeout of 3s", "oldest open transaction", blocker)
	holder.Exec("COMMIT")
	e.Converge()
}

// A concurrent build blocks nobody, so it waits in one attempt.
func TestTimeoutOfAConcurrentBuildNamesTheBlocker(t *testing.T) {
	e := acctest.New(t)
	e.SQL(pg, "CREATE TABLE apples (id int)")
	e.Config(`
		resource "postgresql_index" "apples" {
			table = "apples"
			name  = "by_id"
			column { name = "id" }
			timeouts { create = "3s" }
		}`)
	holder := e.Session(pgserver.Superuser, pg)
	holder.Exec("SET application_name = 'nightly_report'; BEGIN; LOCK apples IN SHARE MODE")
	e.ApplyFails("create timeout of 3s", "apples", "nightly_report")
	if strings.Contains(e.ServerLog(), "lock timeout") {
		t.Error("the build gave up its place")
	}
}

func TestLockTimeoutChangesTheWait(t *testing.T) {
	e := loaded(t, "timeout-names-nothing", acctest.Provider("lock_timeout", `"1min"`))
	e.Session(pgserver.Superuser, pg).Exec("BEGIN; LOCK invoices")
	e.ApplyFails("create timeout of 3s", "invoices")
	if strings.Contains(e.ServerLog(), "lock timeout") {
		t.Error("the statement gave up before its minute")
	}
	e.SetProvider("lock_timeout", `"soon"`)
	e.PlanFails().ExpectErrorAt("lock_timeout", "500ms")
}

// The server cancels a vacuum only for a session that has waited for a second, which is longer than the lock timeout.
func TestAutovacuumGivesWay(t *testing.T) {
	e := drifted(t, "role-drop-stalls-traffic", acctest.Setting("autovacuum", "on"), acctest.Setting("autovacuum_naptime", "1s"))
	e.SQL("shop", `ALTER TABLE report SET (autovacuum_vacuum_cost_delay = 100, autovacuum_vacuum_cost_limit = 1);
		INSERT INTO report SELECT generate_series(1, 400000); DELETE FROM report`)
	e.Await("shop", "SELECT count(*) FROM pg_stat_progress_vacuum WHERE relid = 'report'::regclass", "1")
	e.Destroy()
	if !strings.Contains(e.ServerLog(), "canceling autovacuum task") {
		t.Error("the vacuum was not cancelled")
	}
}

func TestPlanWaitsForNoTable(t *testing.T) {
	e := loaded(t, "plan-waits-on-unrelated-lock", acctest.Labels())
	e.WriteFile("more.tf", `
		resource "postgresql_index" "partial" {
			name  = "positive"
			table = "t"
			where = "a>0"
			column { expression = "a+1" }
		}
		resource "postgresql_security_label" "column" {
			label_provider = "anylabel"
			object_type    = "column"
			object_name    = "t.a"
			label          = "MASKED"
		}`)
	if !e.Managed() {
		e.WriteFile("all.tf", `resource "postgresql_publication" "all" {
			name       = "everything"
			all_tables = true
		}`)
	}
	e.Apply()
	holder := e.Session(pgserver.Superuser, pg)
	holder.Exec("BEGIN; LOCK other")
	logged := len(e.ServerLog())
	e.ExpectEmptyPlan().ExpectNoWarnings()
	holder.Exec("LOCK t")
	e.ExpectEmptyPlan().ExpectWarning("postgresql_index.partial", "locked by another session")
	if strings.Contains(e.ServerLog()[logged:], "lock timeout") {
		t.Error("a plan waited for a lock")
	}
}

// The transaction is cut off while it holds a lock that blocks the table's readers.
func TestAbandonedTransactionFreesItsLocks(t *testing.T) {
	e := acctest.New(t)
	e.SQL(pg, "CREATE TABLE apples (tags int[])")
	const config = `
		resource "postgresql_index" "apples" {
			table              = "apples"
			name               = %q
			method             = "gin"
			storage_parameters = { fastupdate = %q }
			column { name = "tags" }
		}`
	e.Config(fmt.Sprintf(config, "by_tag", "on"))
	e.Apply()
	e.Config(fmt.Sprintf(config, "tagged", "off"))
	e.Proxy().SilenceAfter("RENAME TO")
	apply := e.Start("apply", "-auto-approve")
	const held = "SELECT count(*) FROM pg_locks WHERE relation = 'by_tag'::regclass AND mode = 'AccessExclusiveLock' AND granted"
	e.Await(pg, held, "1")
	e.SuperSQL(pg, "SET statement_timeout = '30s'; SELECT FROM apples WHERE tags @> '{1}'")
	apply.Wait().ExpectSuccess()
	e.Expect(pg, "SELECT reloptions FROM pg_class WHERE relname = 'tagged'", "{fastupdate=off}")
}

func TestKilledProviderFreesItsLocksDuringAStatement(t *testing.T) {
	e := acctest.New(t)
	e.RequireServer(14)
	e.SQL(pg, `CREATE TABLE apples AS SELECT 1 AS id;
		CREATE FUNCTION slowly(int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(120); RETURN 1; END'`)
	e.Config(`
		resource "postgresql_index" "apples" {
			table        = "apples"
			name         = "slow"
			concurrently = false
			column { expression = "slowly(id)" }
		}`)
	apply := e.Start("apply", "-auto-approve")
	e.Await(pg, "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'", "1")
	apply.KillProvider()
	apply.Wait()
	e.Expect(pg, "SET statement_timeout = '30s'; INSERT INTO apples VALUES (2); SELECT to_regclass('slow')", "")
}
