package provider_test

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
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
	e := drifted(t, "role-drop-stalls-traffic", acctest.Provider("max_connections", "2"))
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
	t.Parallel()
	const (
		slowly = " WITH (autovacuum_vacuum_cost_delay = 100, autovacuum_vacuum_cost_limit = 1) AS SELECT generate_series(1, 200000) AS id, '{1}'::int[] AS tags"
		role   = `@role.app name = "app"; reassign_owned_to = "heir"`
		index  = `@index.tags name = "by_tag"; table = "report"; method = "gin"; column { name = "tags" }`
	)
	for name, c := range map[string]struct{ kind, connections, before, after string }{
		"a table":             {"TABLE", "20", hcl(role), ""},
		"an index":            {"TABLE", "20", hcl(role, index), hcl(role, index+`; storage_parameters = { fastupdate = "off" }`)},
		"a materialized view": {"MATERIALIZED VIEW", "20", hcl(role), ""},
		"one connection":      {"TABLE", "1", hcl(role), ""},
	} {
		t.Run(name, func(t *testing.T) {
			e := acctest.New(t, acctest.Setting("autovacuum", "off"), acctest.Setting("autovacuum_naptime", "1s"), acctest.Provider("max_connections", c.connections))
			e.SQL(pg, "CREATE ROLE heir; CREATE "+c.kind+" report"+slowly)
			e.Config(c.before)
			e.Apply()
			if c.kind == "TABLE" {
				e.SQL(pg, "DELETE FROM report")
			}
			e.SQL(pg, "ALTER TABLE report OWNER TO app; GRANT CREATE ON SCHEMA public TO app")
			e.SuperSQL(pg, "ALTER SYSTEM SET autovacuum = on; SELECT pg_reload_conf()")
			e.Await(pg, "SELECT count(*) FROM pg_locks WHERE relation = 'report'::regclass AND mode = 'ShareUpdateExclusiveLock'", "1")
			e.Config(c.after)
			e.Converge()
			if !strings.Contains(e.ServerLog(), "canceling autovacuum task") {
				t.Error("the vacuum was not cancelled")
			}
		})
	}
}

// The waits for the tables add up to more than the lock timeout in every attempt.
func TestManyBusyTablesDoNotStarveAWrite(t *testing.T) {
	e := acctest.New(t)
	e.Config(hcl(`@role.app name = "app"; timeouts { delete = "1m" }`))
	e.Apply()
	var (
		stopped atomic.Bool
		readers sync.WaitGroup
	)
	defer readers.Wait()
	defer stopped.Store(true)
	for i := range 16 {
		e.SQL(pg, fmt.Sprintf("CREATE TABLE t%d AS SELECT 1; ALTER TABLE t%[1]d OWNER TO app", i))
		reader := e.Session(pgserver.Superuser, pg)
		readers.Go(func() {
			for !stopped.Load() {
				if _, err := reader.Try(fmt.Sprintf("SELECT pg_sleep(0.05 + random() / 10) FROM t%d", i)); err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	e.Destroy()
}

// With a fixed interval between turns, the last of these would come after its timeout.
func TestRetriesThatSucceedFollowEachOtherAtOnce(t *testing.T) {
	e := acctest.New(t, acctest.Provider("lock_timeout", `"2s"`))
	e.SQL(pg, "CREATE TABLE apples (id int)")
	e.Config(hcl(`@index.many count = 10; name = "i${count.index}"; table = "apples"; concurrently = false; column { name = "id" }; timeouts { create = "40s" }`))
	holder := e.Session(pgserver.Superuser, pg)
	holder.Exec("BEGIN; INSERT INTO apples VALUES (1)")
	apply := e.Start("apply", "-auto-approve")
	e.AwaitServerLog(regexp.MustCompile(`(?s)(canceling statement.*){10}`))
	holder.Exec("COMMIT")
	apply.Wait().ExpectSuccess()
}

func TestTimeoutBlamesOnlyWhoIsStillInTheWay(t *testing.T) {
	e := acctest.New(t)
	e.SQL(pg, `CREATE TABLE apples AS SELECT 1 AS id;
		CREATE FUNCTION slowly(int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(120); RETURN 1; END'`)
	e.Config(hcl(`@index.apples name = "slow"; table = "apples"; concurrently = false; column { expression = "slowly(id)" }; timeouts { create = "5s" }`))
	holder := e.Session(pgserver.Superuser, pg)
	holder.Exec("SET application_name = 'nightly_report'; BEGIN; INSERT INTO apples VALUES (2)")
	apply := e.Start("apply", "-auto-approve")
	e.AwaitServerLog(regexp.MustCompile("canceling statement"))
	holder.Exec("COMMIT")
	apply.Wait().ExpectError("create timeout of 5s").ExpectNoText("nightly_report")

	e.SuperSQL(pg, "ALTER ROLE "+e.Admin()+" SET statement_timeout = '2s'")
	e.Config(hcl(`@index.apples name = "by_id"; table = "apples"; column { name = "id" }`))
	holder.Exec("BEGIN; LOCK apples IN SHARE MODE")
	e.ApplyFails("statement timeout", "table public.apples", "nightly_report")
}
