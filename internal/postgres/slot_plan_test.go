package postgres

import (
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

func TestPlanSlot(t *testing.T) {
	checkPlans(t, []planCase{{
		reason: "a physical slot belongs to no database, and no rollback undoes it",
		plan:   planSlotCreate(Slot{Name: "standby"}, "postgres"),
		script: `-- In database "postgres", outside a transaction:
			SELECT pg_catalog.pg_create_physical_replication_slot('standby');`,
		effects: []statement.Effect{slotObject("standby").Created("")},
	}, {
		reason: "a logical slot is made in the database that it decodes",
		plan:   planSlotCreate(Slot{Name: "feed", Database: "orchard", Plugin: "ann's"}, "postgres"),
		script: `-- In database "orchard", outside a transaction:
			SELECT pg_catalog.pg_create_logical_replication_slot('feed', 'ann''s');`,
	}, {
		reason: "a slot is dropped from the provider's database, which is always open",
		plan:   planSlotDrop("feed", "postgres"),
		script: `-- In database "postgres", outside a transaction:
			SELECT pg_catalog.pg_drop_replication_slot('feed');`,
		effects: []statement.Effect{slotObject("feed").Dropped()},
	}})
}

func TestPlanSlotDropWaitsForTheConsumer(t *testing.T) {
	const want = `replication slot "feed" is active for PID`
	if got := planSlotDrop("feed", "postgres").Steps[0].Obstacles; got == nil || got.Problem != want {
		t.Errorf("got %+v, want the problem %s", got, want)
	}
}
