package provider_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
)

const inflow = "postgresql_subscription.inflow"

// subscribed applies a case against a publisher that has one row, and waits for the row.
func subscribed(t *testing.T, name string, options ...acctest.Option) (*acctest.Env, *acctest.Server) {
	t.Helper()
	e := loaded(t, name, append(options, acctest.Superuser(), acctest.Setting("wal_retrieve_retry_interval", "200ms"))...)
	publisher := e.SecondServer()
	publisher.SQL(pg, "CREATE TABLE apples (id int PRIMARY KEY); INSERT INTO apples VALUES (1); CREATE PUBLICATION harvest FOR TABLE apples")
	e.Converge()
	e.Await(pg, "SELECT count(*), (SELECT srsubstate IN ('s', 'r') FROM pg_subscription_rel) FROM apples", "1|t")
	return e, publisher
}

func TestSubscriptionChangesInPlaceAndHidesItsPassword(t *testing.T) {
	e, publisher := subscribed(t, "subscription-conninfo-replaces", acctest.Setting("log_statement", "all"), acctest.Log("TRACE"))
	e.Next()
	plan := e.Plan().Expect(changes{inflow: update})
	output := plan.Text() + plan.Converge().Text()
	e.Expect(pg, "SELECT subconninfo ~ '=new$' FROM pg_subscription", "t")

	publisher.SQL(pg, "CREATE TABLE pears AS SELECT 1 AS id; CREATE PUBLICATION more FOR TABLE pears; INSERT INTO apples VALUES (2)")
	e.SQL(pg, "CREATE TABLE pears (id int)")
	edit(t, e, `"harvest"`, `"harvest", "more"`)
	e.Plan().Expect(changes{inflow: update}).Converge()
	e.Await(pg, "SELECT (SELECT count(*) FROM apples), count(*) FROM pears", "2|1")
	reimport(t, e, map[string]string{inflow: "postgres.inflow"})

	edit(t, e, "password=new", "password=two halfSecret")
	output += e.ApplyFails("conninfo", "single quotes").Text()
	places := map[string]string{"the server's log": e.ServerLog(), "the provider's log": e.ProviderLog(), "the output": output}
	for _, secret := range []string{"password=old", "password=new", "halfSecret"} {
		expectNowhere(t, secret, places)
	}
	e.Destroy().ExpectWarning("takes along replication slot inflow on the publisher").ExpectNoText("without its slot")
	publisher.Expect(pg, "SELECT count(*) FROM pg_replication_slots WHERE slot_name = 'inflow'", "0")
}

func TestDisabledSubscriptionWarnsAndIsNeverReplaced(t *testing.T) {
	e, publisher := subscribed(t, "subscription-disabled")
	e.RequireServer(15)
	e.Drift()
	publisher.SQL(pg, "INSERT INTO apples VALUES (2)")
	e.Await(pg, "SELECT subenabled FROM pg_subscription", "f")
	e.ExpectEmptyPlan().ExpectWarning("inflow", "disabled")
	e.SQL(pg, "DELETE FROM apples WHERE id = 2")
	edit(t, e, `["harvest"]`, "[\"harvest\"]\n enabled = true")
	e.Plan().Expect(changes{inflow: update}).Converge()
	e.Await(pg, "SELECT count(*) FROM apples", "2")
	edit(t, e, "enabled = true", "enabled = false")
	e.Apply()
	e.ExpectEmptyPlan().ExpectNoWarnings()
	e.Expect(pg, "SELECT subenabled FROM pg_subscription", "f")
}

func TestSubscriptionOptions(t *testing.T) {
	const stored = "SELECT subbinary, substream::text IN ('t', 'true'), subdisableonerr FROM pg_subscription"
	e, _ := subscribed(t, "subscription-slot-lost", acctest.EveryVersion())
	e.RequireServer(15)
	plain := e.ReadFile("main.tf")
	with := func(arguments string) {
		e.Config(strings.Replace(plain, `["harvest"]`, "[\"harvest\"]\n"+arguments, 1))
	}
	with("binary = true\n streaming = true")
	e.Plan().Expect(changes{inflow: update}).Converge()
	e.SQL(pg, "ALTER SUBSCRIPTION inflow SET (disable_on_error = true, binary = false)")
	with("binary = true")
	e.Plan().Expect(changes{inflow: update}).Converge()
	e.Expect(pg, stored, "t|f|t")

	with(`origin = "NONE"` + "\n failover = true")
	if e.Major() < 17 {
		e.PlanFails().ExpectErrorAt("failover", "needs PostgreSQL 17")
		return
	}
	e.Plan().Expect(changes{inflow: update}).Converge()
	e.Expect(pg, "SELECT subbinary, suborigin, subfailover, subenabled FROM pg_subscription", "f|none|t|t")
	e.SecondServer().Expect(pg, "SELECT failover FROM pg_replication_slots", "t")
}

func TestSubscriptionToItsOwnServer(t *testing.T) {
	e := acctest.New(t, acctest.Superuser())
	e.SQL(pg, `CREATE TABLE apples (id int); CREATE DATABASE meadow;
		\connect meadow
		CREATE TABLE apples AS SELECT 1 AS id; CREATE PUBLICATION harvest FOR TABLE apples`)
	e.Config(hcl(fmt.Sprintf(`@subscription.inflow name = "inflow"; publications = ["harvest"]; conninfo = "host=%s port=%d dbname=meadow user=postgres"`, e.SocketDir(), e.Port)))
	e.Converge()
	e.Await(pg, "SELECT count(*) FROM apples", "1")
	e.Destroy()
	e.Expect(pg, "SELECT count(*) FROM pg_replication_slots", "0")
}

func TestFailedSubscriptionKeepsItsPasswordOutOfALogThatTheAdminCannotMute(t *testing.T) {
	e := acctest.New(t, acctest.Managed(), acctest.Setting("log_statement", "ddl"))
	e.RequireServer(16)
	e.SuperSQL(pg, "GRANT pg_create_subscription TO "+e.Admin())
	publisher := e.SecondServer()
	publisher.SQL(pg, `CREATE ROLE feeder LOGIN REPLICATION PASSWORD 'pub-Secret'; CREATE TABLE apples AS SELECT 1 AS id;
		GRANT SELECT ON apples TO feeder; CREATE PUBLICATION harvest FOR TABLE apples`)
	e.Config(hcl(fmt.Sprintf(`@subscription.inflow name = "inflow"; publications = ["harvest"]; conninfo = "host=127.0.0.1 port=%d dbname=mistyped user=feeder password=pub-Secret"`, publisher.Port)))
	output := e.ApplyFails("mistyped").Text()
	edit(t, e, "mistyped", pg)
	output += e.ApplyFails("apples", "does not exist").Text()
	publisher.SQL(pg, "SELECT pg_create_physical_replication_slot('filler' || n) FROM generate_series(1, current_setting('max_replication_slots')::int) n")
	e.SQL(pg, "CREATE TABLE apples (id int)")
	output += e.ApplyFails("making the slot on the publisher", "all replication slots are in use").Text()
	publisher.SQL(pg, "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots")
	e.Plan().Expect(changes{inflow: create}).Apply()
	e.Await(pg, "SELECT count(*) FROM apples", "1")
	e.ExpectEmptyPlan()
	publisher.Expect(pg, "SELECT count(*) FROM pg_replication_slots WHERE slot_name = 'inflow'", "1")
	expectNowhere(t, "pub-Secret", map[string]string{"the server's log": e.ServerLog(), "the output": output})
}
