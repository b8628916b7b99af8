package provider_test

import (
	"strings"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
)

func TestLostSlotIsReplaced(t *testing.T) {
	t.Parallel()
	for name, address := range map[string]string{
		"slot-lost-logical": "postgresql_replication_slot.feed", "slot-lost-physical": "postgresql_physical_replication_slot.standby",
	} {
		t.Run(name, func(t *testing.T) {
			e := loaded(t, name, acctest.Superuser())
			e.RequireServer(13)
			e.Converge().ExpectNoWarnings()
			e.Drift()
			plan := e.Plan().Expect(changes{address: replace}).ExpectReplacePaths(address, "wal_status").ExpectWarning("invalidated", "fresh")
			plan.ExpectText(`wal_status = "lost"`, "-> (known after apply) # forces replacement")
			plan.Converge()
			e.Expect(pg, "SELECT count(*), bool_or(wal_status = 'lost') IS TRUE FROM pg_replication_slots", "1|f")

			e.Drift()
			e.Converge().ExpectText("1 added, 0 changed, 1 destroyed")
			e.Destroy()
			e.Expect(pg, "SELECT count(*) FROM pg_replication_slots", "0")
		})
	}
}

func TestUnreservedSlotIsKept(t *testing.T) {
	e := loaded(t, "slot-lost-logical", acctest.Superuser())
	e.RequireServer(13)
	e.Apply()
	// The drift without its checkpoint: the WAL is past the limit, and not yet removed.
	script, _, _ := strings.Cut(e.Fixture("drift.sql"), "CHECKPOINT")
	e.SQL(pg, script)
	e.Expect(pg, "SELECT wal_status FROM pg_replication_slots", "unreserved")
	e.ExpectEmptyPlan().ExpectNoWarnings()
}

func TestSlotsAreImportedAndNeverAdopted(t *testing.T) {
	e := acctest.New(t, acctest.Superuser())
	e.SQL(pg, "SELECT pg_create_logical_replication_slot('feed', 'pgoutput'), pg_create_physical_replication_slot('standby')")
	e.Config(`
		resource "postgresql_replication_slot" "feed" {
			name   = "feed"
			plugin = "pgoutput"
		}
		resource "postgresql_physical_replication_slot" "standby" { name = "standby" }`)
	e.ApplyFails(`"feed" already exists`, `"standby" already exists`, "import")
	e.Import("postgresql_replication_slot.feed", "postgres.feed")
	e.Import("postgresql_physical_replication_slot.standby", "standby")
	e.ExpectEmptyPlan()
	edit(t, e, `"standby" }`, `"Stand-by" }`)
	e.PlanFails().ExpectErrorAt("Stand-by", "lower-case")
}

func TestCheckBlockSeesServerWideStatus(t *testing.T) {
	e := loaded(t, "slot-lost-logical", acctest.Superuser())
	e.RequireServer(13)
	e.Apply()
	e.Drift()
	e.SQL(pg, "CREATE DATABASE ruin; UPDATE pg_database SET datconnlimit = -2 WHERE datname = 'ruin'; CREATE ROLE picker LOGIN IN ROLE pg_monitor")
	e.WriteFile("checks.tf", `
		check "slots" {
			data "postgresql_replication_slots" "all" {}
			assert {
				condition     = alltrue([for s in data.postgresql_replication_slots.all.slots : s.wal_status != "lost"])
				error_message = "A slot is lost."
			}
		}
		data "postgresql_databases" "all" {}
		data "postgresql_roles" "all" {}
		output "invalid" { value = [for d in data.postgresql_databases.all.databases : d.name if d.status == "invalid"] }
		output "monitors" { value = [for r in data.postgresql_roles.all.roles : r.name if r.login && contains(r.roles, "pg_monitor")] }`)
	e.Plan().ExpectWarning("A slot is lost.").Apply()
	if got := e.Output("invalid") + " " + e.Output("monitors"); got != "ruin picker" {
		t.Errorf("the outputs are %q", got)
	}
}

func TestSlotFailoverChangesInPlace(t *testing.T) {
	const feed = "postgresql_replication_slot.feed"
	e := applied(t, "slot-lost-logical", acctest.Superuser(), acctest.EveryVersion())
	start := e.Attr(feed, "start_lsn")
	e.Expect(pg, "SELECT confirmed_flush_lsn FROM pg_replication_slots", start)
	edit(t, e, "plugin", "failover = true\n plugin")
	if e.Major() < 17 {
		e.PlanFails().ExpectErrorAt("failover", "needs PostgreSQL 17")
		return
	}
	e.SQL(pg, "CREATE TABLE apples (); SELECT pg_replication_slot_advance(slot_name, pg_current_wal_lsn()) FROM pg_replication_slots")
	e.Plan().Expect(changes{feed: update}).Converge()
	e.Expect(pg, "SELECT failover FROM pg_replication_slots", "t")
	e.ExpectAttr(feed, "start_lsn", start)
	e.Drift()
	e.Plan().ExpectText(`"wal_removed"`).Apply()
	e.Expect(pg, "SELECT failover, wal_status FROM pg_replication_slots", "t|reserved")
	edit(t, e, "failover = true", "")
	e.Converge()
	e.Expect(pg, "SELECT failover FROM pg_replication_slots", "f")
}
