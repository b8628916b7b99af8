package provider_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/pgserver"
)

// subscribedByFeeder has t and u on both servers and the publication p of t. Its subscription logs in as a role with a password.
func subscribedByFeeder(t *testing.T, arguments string) (*acctest.Env, *acctest.Server) {
	t.Helper()
	const tables = "CREATE TABLE t (id int); CREATE TABLE u (id int);"
	e := acctest.New(t, acctest.Setting("wal_retrieve_retry_interval", "200ms"))
	e.RequireTerraform("1.11")
	if e.Managed() {
		e.RequireServer(16)
		e.SuperSQL(pg, "GRANT pg_create_subscription TO "+e.Admin())
	}
	publisher := e.SecondServer()
	publisher.SQL(pg, tables+`CREATE ROLE feeder LOGIN REPLICATION PASSWORD 'pub-Secret'; INSERT INTO t VALUES (1); GRANT SELECT ON t, u TO feeder; CREATE PUBLICATION p FOR TABLE t`)
	e.SQL(pg, tables)
	e.Config(hcl(`@subscription.s name = "s"; publications = ["p"]; ` +
		strings.ReplaceAll(arguments, "CONNINFO", fmt.Sprintf(`"host=127.0.0.1 port=%d dbname=postgres user=feeder password=pub-Secret"`, publisher.Port))))
	return e, publisher
}

func TestRecopyEmptiesNothingThatItCannotFillAgain(t *testing.T) {
	e, publisher := subscribedByFeeder(t, `conninfo_wo = CONNINFO; conninfo_wo_version = 1; on_gap = "recopy"`)
	e.Apply()
	e.Await(pg, copiesDone, "t")
	e.SuperSQL(pg, "CREATE PUBLICATION onward FOR TABLE t")
	e.SuperSQL(pg, "SELECT pg_create_logical_replication_slot('onward', 'pgoutput')")
	e.Run("plan", "-replace="+subscription).ExpectError(`publication "onward" would empty it on its own subscribers`)
	e.SuperSQL(pg, "DROP PUBLICATION onward; SELECT pg_drop_replication_slot('onward')")

	e.SuperSQL(pg, "ALTER SUBSCRIPTION s SET (synchronous_commit = local)")
	publisher.SQL(pg, "REVOKE SELECT ON t FROM feeder; INSERT INTO t VALUES (2)")
	e.Plan("-replace=" + subscription).ExpectText("all rows of its tables are deleted").TryApply().ExpectError("may not read public.t")
	e.Expect(pg, "SELECT count(*) > 0, (SELECT subenabled FROM pg_subscription) FROM t", "t|f")
	publisher.SQL(pg, "GRANT SELECT ON t TO feeder; INSERT INTO t VALUES (3)")
	e.Converge().ExpectNoText("without its slot")
	e.Await(pg, rowsOfT, "1,2,3")
	if e.Major() >= 14 {
		e.Expect(pg, "SELECT subsynccommit FROM pg_subscription", "local")
	}
}

func TestRecopyRefusesItsOwnDatabase(t *testing.T) {
	e := acctest.New(t, acctest.Superuser())
	e.SQL(pg, "CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1); CREATE PUBLICATION p FOR TABLE t WITH (publish = 'insert')")
	e.Config(hcl(fmt.Sprintf(`@subscription.s name = "s"; publications = ["p"]; on_gap = "recopy"; conninfo = "host=127.0.0.1 port=%d dbname=postgres user=postgres password=%s"`,
		e.Port, pgserver.Password)))
	e.Apply()
	e.Run("plan", "-replace="+subscription).ExpectError("conninfo names their own database")
}

func TestTableThatWasUnpublishedForAWhileIsAGap(t *testing.T) {
	e, publisher := subscribedByFeeder(t, `conninfo = CONNINFO; copy_data = false`)
	e.Apply()
	e.Run("plan", "-replace="+subscription).ExpectError("copy nothing")
	publisher.SQL(pg, "DROP PUBLICATION p; INSERT INTO t VALUES (2)")
	e.Apply().ExpectWarning(`"p" does not exist on the publisher`)
	publisher.SQL(pg, "CREATE PUBLICATION p FOR TABLE t")
	e.PlanFails("unpublished for a while", `on_gap = "recopy"`)
	edit(t, e, "copy_data = false", `on_gap = "recopy"`)
	e.Plan().Expect(changes{subscription: replace}).Converge()
	e.Await(pg, rowsOfT, "1,2")

	openGap(t, e, "ALTER PUBLICATION p ADD TABLE u; INSERT INTO u VALUES (1)", true)
	edit(t, e, "recopy", "accept")
	e.Converge().ExpectWarning("has not copied its new tables", "public.u")
	e.Plan("-replace=" + subscription).ExpectText("can be lost, and no table is copied")
	e.SuperSQL(pg, "ALTER SUBSCRIPTION s DISABLE; ALTER SUBSCRIPTION s SET (slot_name = NONE)")
	e.Destroy().ExpectWarning(`If slot "s" is still on the publisher`).ExpectNoText("takes along")
}

func TestWarningsOfACreateKeepThePasswordOutOfTheLog(t *testing.T) {
	e, publisher := subscribedByFeeder(t, `conninfo = CONNINFO`)
	edit(t, e, `["p"]`, `["later"]`)
	e.WriteFile("more.tf", strings.NewReplacer(`"s"`, `"both"`, `["later"]`, `["p", "later"]`).Replace(e.ReadFile("main.tf")))
	e.Apply().ExpectWarning(`"later" does not exist`)
	e.Expect(pg, "SELECT subname, subenabled, cardinality(subpublications), subconninfo ~ 'feeder' FROM pg_subscription ORDER BY 1", "both|t|2|t\ns|t|1|t")
	publisher.Expect(pg, "SELECT count(*) FROM pg_replication_slots", "2")
	expectNowhere(t, "pub-Secret", map[string]string{"the server's log": e.ServerLog()})
}

func TestPublicationIsNeverMissingDuringAChange(t *testing.T) {
	const publication = "postgresql_publication.p"
	e := acctest.New(t)
	e.SQL(pg, "CREATE TABLE t (id int PRIMARY KEY)")
	e.Config(hcl(`@publication.p name = "p"; tables = ["public.t"]`))
	e.Apply()
	e.SuperSQL(pg, "SELECT pg_create_logical_replication_slot('feed', 'pgoutput')")
	e.Converge("-replace=" + publication)
	edit(t, e, "public.t", "public.missing")
	e.TryApply("-replace=" + publication).ExpectError("stays until an apply succeeds")
	e.Expect(pg, "SELECT pubname, tablename FROM pg_publication_tables", "p|t")
	edit(t, e, "public.missing", "public.t")
	e.Converge()
	if edit(t, e, `name = "p"`, `name = "q"`); e.Major() >= 18 {
		e.PlanFails("silently miss", "subscribe to both")
	}
}
