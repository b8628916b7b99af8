package provider_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/pgserver"
)

const rowsOfT = "SELECT string_agg(id::text, ',' ORDER BY id) FROM t"

// openGap pauses the only subscription, writes on the publisher, and has the slot lost there or drops it.
func openGap(t *testing.T, e *acctest.Env, write string, dropSlot bool) {
	t.Helper()
	e.RequireServer(13)
	publisher, name := e.SecondServer(), e.Value(pg, "SELECT subname FROM pg_subscription")
	e.Await(pg, copiesDone, "t")
	e.SuperSQL(pg, "ALTER SUBSCRIPTION "+name+" DISABLE")
	publisher.Await(pg, "SELECT bool_or(active) FROM pg_replication_slots", "f")
	lose, err := os.ReadFile("testdata/cases/slot-lost-logical/drift.sql")
	if err != nil {
		t.Fatal(err)
	}
	if dropSlot {
		lose = []byte("SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots")
	}
	publisher.SQL(pg, write+";\n"+string(lose))
	e.SuperSQL(pg, "ALTER SUBSCRIPTION "+name+" ENABLE")
}

func TestLostSlotLeavesNoSilentGap(t *testing.T) {
	e, publisher := onTwoServers(t, "lost-slot-silent-gap", acctest.Provider("show_sql", "true"), acctest.EveryVersion())
	publisher.SQL(pg, "INSERT INTO t VALUES (1), (2)")
	e.SQL(pg, "INSERT INTO u VALUES (9)")
	e.Apply()
	openGap(t, e, "INSERT INTO t VALUES (3), (4)", false)
	e.ApplyFails(`on_gap = "recopy"`, `on_gap = "accept"`)
	publisher.Expect(pg, "INSERT INTO t VALUES (5); SELECT wal_status FROM pg_replication_slots", "lost")

	e.Next()
	e.SQL(pg, "CREATE TABLE notes (id int REFERENCES t)")
	e.PlanFails().ExpectErrorAt("on_gap", "public.notes has a foreign key")
	e.SQL(pg, "DROP TABLE notes")
	plan := e.Plan().Expect(all(replace, feedSlot, subscription)).ExpectReplacePaths(subscription, "status")
	plan.ExpectWarning("All rows of public.t are deleted", `TRUNCATE ONLY "public"."t"`).Converge()
	e.Await(pg, rowsOfT, "1,2,3,4,5")
	e.Expect(pg, "SELECT id FROM u", "9")
}

func TestFailedRecopyKeepsItsRowsAndIsFinishedLater(t *testing.T) {
	e, publisher := subscribed(t, "subscription-slot-lost")
	openGap(t, e, "INSERT INTO apples VALUES (2)", true)
	edit(t, e, `["harvest"]`, "[\"harvest\"]\n on_gap = \"recopy\"\n copy_data = false")
	publisher.SQL(pg, "CREATE TABLE pears (id int PRIMARY KEY); ALTER PUBLICATION harvest ADD TABLE pears")
	e.ApplyFails("pears", "does not exist")
	e.Expect(pg, "SELECT count(*), (SELECT subenabled FROM pg_subscription) FROM apples", "1|f")
	publisher.Expect(pg, "SELECT count(*) FROM pg_replication_slots", "0")

	// Even an apply that was killed, and has left no state, does not forget the gap.
	e.WriteFile(acctest.StateFile, "")
	e.SQL(pg, "CREATE TABLE pears (id int PRIMARY KEY)")
	e.Plan().ExpectWarning("All rows of public.apples").Converge()
	e.Await(pg, "SELECT count(*) FROM apples", "2")

	openGap(t, e, "INSERT INTO apples VALUES (3)", false)
	edit(t, e, "recopy", "accept")
	e.Plan().Expect(changes{inflow: replace}).ExpectWarning("rows missing").Converge()
	publisher.SQL(pg, "INSERT INTO apples VALUES (4)")
	e.Await(pg, "SELECT string_agg(id::text, ',' ORDER BY id) FROM apples", "1,2,4")
}

func TestNewSlotIsAGapEvenIfThePublisherIsOutOfReach(t *testing.T) {
	e, publisher := onTwoServers(t, "lost-slot-silent-gap")
	// The subscriber does without a root certificate that is missing, and the provider does not.
	edit(t, e, "dbname=postgres", "dbname=postgres sslrootcert=/nowhere", "create_slot", "slot_start_lsn = postgresql_replication_slot.s.start_lsn\n create_slot")
	e.Apply()
	openGap(t, e, "INSERT INTO t VALUES (1)", false)
	e.PlanFails(`on_gap = "recopy"`)
	edit(t, e, "create_slot", "on_gap = \"recopy\"\n create_slot")
	e.Plan().Expect(all(replace, feedSlot, subscription)).ExpectWarning("All rows of public.t").Converge().ExpectWarning("a slot that the provider cannot check")
	e.Await(pg, rowsOfT, "1")

	e.Await(pg, copiesDone, "t")
	edit(t, e, "slot_start_lsn =", "#", "create_slot  = false", "#", "slot_name ", "#")
	e.Plan().Expect(changes{subscription: replace}).Converge()
	publisher.SQL(pg, "INSERT INTO t VALUES (2)")
	e.Await(pg, rowsOfT, "1,2")
}

func TestWriteOnlyConnInfoFindsTheGapForAnyAdmin(t *testing.T) {
	e := acctest.New(t, acctest.Setting("wal_retrieve_retry_interval", "200ms"), acctest.Setting("log_statement", "ddl"))
	e.RequireTerraform("1.11")
	if e.Managed() {
		e.RequireServer(16)
		e.SuperSQL(pg, "GRANT pg_create_subscription TO "+e.Admin())
	}
	publisher := e.SecondServer()
	publisher.SQL(pg, `CREATE ROLE feeder LOGIN REPLICATION PASSWORD 'pub-Secret'; CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1);
		GRANT SELECT ON t TO feeder; CREATE PUBLICATION p FOR TABLE t`)
	e.SQL(pg, "CREATE TABLE t (id int PRIMARY KEY)")
	e.Config(hcl(fmt.Sprintf(`@subscription.s name = "s"; publications = ["p"]; conninfo_wo_version = 1
		conninfo_wo = "postgresql://feeder:pub-Secret\u0040127.0.0.1:%d/postgres"`, publisher.Port)))
	e.Converge()
	openGap(t, e, "INSERT INTO t VALUES (2)", false)
	e.PlanFails(`on_gap = "recopy"`)
	edit(t, e, "conninfo_wo_version", "on_gap = \"recopy\"\n conninfo_wo_version")
	e.Plan().Expect(changes{subscription: replace}).Converge()
	e.Await(pg, rowsOfT, "1,2")

	publisher.SQL(pg, "ALTER ROLE feeder PASSWORD 'pub-Secret-2'")
	edit(t, e, "pub-Secret", "pub-Secret-2", "version = 1", "version = 2")
	e.Plan().Expect(changes{subscription: update}).Apply()
	e.Expect(pg, "SELECT subconninfo ~ 'Secret-2' FROM pg_subscription", "t")
	expectNowhere(t, "pub-Secret", map[string]string{"the state": e.ReadFile(acctest.StateFile), "the server's log": e.ServerLog()})
}

func TestSlotsLostAtRandomUnderWrites(t *testing.T) {
	const (
		seed     = 16
		contents = "SELECT (SELECT md5(string_agg(t::text, '' ORDER BY id)) FROM t), (SELECT md5(string_agg(u::text, '' ORDER BY id)) FROM u)"
	)
	e, publisher := onTwoServers(t, "lost-slot-silent-gap")
	e.Next()
	for _, server := range []*acctest.Server{e.Server, publisher} {
		server.SQL(pg, "ALTER TABLE t ADD weight int; ALTER TABLE u ADD weight int")
	}
	edit(t, e, `"public.t"`, `"public.t", "public.u"`)
	e.Apply()
	random, writer := rand.New(rand.NewPCG(seed, 0)), publisher.Session(pgserver.Superuser, pg)
	for round := range 4 {
		if round == 2 { // From here on the subscription makes its own slot.
			edit(t, e, "create_slot  = false", "#", "slot_name ", "#")
		}
		var (
			writing sync.WaitGroup
			stop    = make(chan struct{})
			writes  = rand.New(rand.NewPCG(seed, uint64(round+1)))
		)
		writing.Go(func() {
			for {
				sql := fmt.Sprintf("INSERT INTO %[1]s VALUES (%[2]d, %[3]d) ON CONFLICT (id) DO UPDATE SET weight = %[3]d; DELETE FROM %[1]s WHERE id = %[4]d",
					[]string{"t", "u"}[writes.IntN(2)], writes.IntN(300), writes.Int32(), writes.IntN(900))
				if _, err := writer.Try(sql); err != nil {
					t.Error(err)
					return
				}
				select {
				case <-stop:
					return
				case <-time.After(5 * time.Millisecond):
				}
			}
		})
		func() {
			defer writing.Wait()
			defer close(stop)
			openGap(t, e, fmt.Sprintf("INSERT INTO t VALUES (%d, 0)", 1000+round), random.IntN(2) == 0)
			plan := e.Plan()
			if got := plan.Changes()[subscription]; got != replace {
				t.Fatalf("round %d of seed %d plans %q", round, seed, got)
			}
			plan.Apply()
		}()
		e.Await(pg, contents, publisher.Value(pg, contents))
	}
	e.ExpectEmptyPlan()
}
