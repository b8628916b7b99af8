package provider_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
)

const (
	subscription = "postgresql_subscription.s"
	feedSlot     = "postgresql_replication_slot.s"
	copiesDone   = "SELECT bool_and(srsubstate IN ('s', 'r')) FROM pg_subscription_rel"
)

// onTwoServers loads a case whose setup.sql is for the publisher too.
func onTwoServers(t *testing.T, name string, options ...acctest.Option) (*acctest.Env, *acctest.Server) {
	t.Helper()
	e := loaded(t, name, append([]acctest.Option{acctest.Superuser(), acctest.Setting("wal_retrieve_retry_interval", "200ms")}, options...)...)
	e.SecondServer().SQL(pg, e.Fixture("setup.sql"))
	return e, e.SecondServer()
}

func TestPlanNamesAStuckCopyAndAFailingWorker(t *testing.T) {
	e, publisher := onTwoServers(t, "copy-fails-unseen")
	e.Apply()
	e.Await(pg, "SELECT srsubstate FROM pg_subscription_rel", "d")
	e.RequireServer(15) // Earlier versions count no errors, so a plan that meets the copy at work sees nothing wrong.
	e.Await(pg, "SELECT sync_error_count > 0 FROM pg_stat_subscription_stats", "t")
	e.ExpectEmptyPlan().ExpectWarning("cannot copy", "public.harvest")

	edit(t, e, "publications =", "on_gap = \"recopy\"\n publications =")
	e.Apply("-replace=" + subscription)
	e.Await(pg, copiesDone, "t")
	e.ExpectEmptyPlan().ExpectNoWarnings()

	e.SQL(pg, "INSERT INTO harvest VALUES (2)")
	publisher.SQL(pg, "INSERT INTO harvest VALUES (2)")
	e.Await(pg, "SELECT apply_error_count > 0 FROM pg_stat_subscription_stats", "t")
	e.ExpectEmptyPlan().ExpectWarning("has stopped", "worker keeps failing")

	publisher.Stop()
	e.Config(hcl(fmt.Sprintf(`@subscription.s name = "s"; on_gap = "recopy"; publications = ["p"]; conninfo = %q`, e.Attr(subscription, "conninfo"))))
	e.Run("state", "rm", "postgresql_publication.p").ExpectSuccess()
	e.ExpectEmptyPlan().ExpectWarning("is stopped, and its publisher cannot be reached")
	e.Destroy().ExpectWarning("without its slot")
	e.Expect(pg, "SELECT count(*) FROM pg_subscription", "0")
}

func TestMissingPublicationIsNamed(t *testing.T) {
	e := loaded(t, "subscription-unknown-publication", acctest.Superuser())
	e.SecondServer().SQL(pg, e.Fixture("publisher.sql"))
	e.Apply().ExpectWarning(`"outflow" does not exist on the publisher`)
	e.ExpectEmptyPlan().ExpectWarning(`"outflow" does not exist on the publisher`)
	e.ExpectAttr(subscription, "status", "publication_missing")
}

func TestNewTableReachesTheSubscriber(t *testing.T) {
	e, publisher := onTwoServers(t, "subscription-misses-new-table", acctest.EveryVersion())
	publisher.SQL(pg, "INSERT INTO u VALUES (1); CREATE TABLE v (id int PRIMARY KEY); INSERT INTO v VALUES (1)")
	e.Apply()
	e.Next()
	e.Apply()
	e.Plan().Expect(changes{subscription: update}).ExpectWarning("starts replicating public.u").Apply()
	e.Await(pg, "SELECT count(*) FROM u", "1")

	e.SQL(pg, "CREATE TABLE v (id int PRIMARY KEY)")
	edit(t, e, `"public.u"`, `"public.u", "public.v"`, "create_slot", "refresh_triggers = postgresql_publication.p.tables\n create_slot")
	e.Plan().Expect(all(update, "postgresql_publication.p", subscription)).Converge()
	e.Await(pg, "SELECT count(*) FROM v", "1")
	e.ExpectAttr(subscription, "tables", "public.t,public.u,public.v")
}

func TestHealthySubscriptionLeavesItsPublisherAlone(t *testing.T) {
	e, publisher := subscribed(t, "subscription-slot-lost")
	publisher.SQL(pg, "ALTER SYSTEM SET log_connections = on; SELECT pg_reload_conf()")
	if e.Major() < 18 {
		e.ExpectEmptyPlan().ExpectNoWarnings()
	}
	e.Apply("-refresh-only").ExpectNoWarnings()
	if e.Major() < 18 && strings.Contains(publisher.ServerLog(), "Terraform provider") {
		t.Errorf("the provider has logged in:\n%s", publisher.ServerLog())
	}
	e.ExpectAttr(inflow, "status", "running")
}
