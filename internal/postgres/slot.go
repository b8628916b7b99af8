package postgres

import (
	"cmp"
	"context"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// SlotLost is the WAL status of a slot that the server has invalidated.
const SlotLost = "lost"

// Slot is a replication slot. A physical slot has no database and no plugin.
type Slot struct {
	Name, Database, Plugin string
	Active, Failover       bool
	// Position is where a logical slot's consumer would go on, or the oldest WAL that a physical slot holds, if any.
	Position string
	// WALStatus is empty for a slot that has reserved nothing, and on PostgreSQL 12.
	WALStatus string
	// InvalidationReason is given by PostgreSQL 17 and later.
	InvalidationReason string
}

// The row is read as JSON because its columns depend on the version.
const slotsSQL = `
	SELECT s.slot_name AS key, s.slot_name AS name, s.database, s.plugin, s.active, j->'failover' AS failover,
		coalesce(s.confirmed_flush_lsn, s.restart_lsn) AS position,
		CASE WHEN j->>'conflicting' = 'true' OR j->>'invalidation_reason' IS NOT NULL THEN 'lost' ELSE j->>'wal_status' END AS walstatus,
		j->>'invalidation_reason' AS invalidationreason
	FROM pg_replication_slots s, to_jsonb(s) j`

// ReadSlot returns a slot, or [pgerror.ErrNotFound]. Slot names are unique on the whole server.
func ReadSlot(ctx context.Context, r *executor.Reader, name string) (Slot, error) {
	return catalog[Slot]{Catalog: executor.Catalog[Slot]{SQL: slotsSQL}}.find(ctx, r, r.Database(), slotObject(name))()
}

// ListSlots returns every slot, by name.
func ListSlots(ctx context.Context, r *executor.Reader) ([]Slot, error) {
	return executor.Read[Slot](ctx, r, r.Database(), statement.Select(slotsSQL+" ORDER BY s.slot_name"))
}

// CreateSlot makes a logical slot if want has a plugin, and otherwise a physical slot that reserves no WAL yet.
func CreateSlot(want Slot) executor.Write {
	return func(ctx context.Context, r *executor.Reader) (statement.Plan, error) {
		if !want.Failover {
			return planSlotCreate(want, r.Database()), nil
		}
		server, err := r.Server(ctx, want.Database)
		return planSlotCreate(want, r.Database()), cmp.Or(err, server.Require(17, failoverOption))
	}
}

// UpdateSlot sets a logical slot's Failover.
func UpdateSlot(want Slot) executor.Write {
	return func(ctx context.Context, r *executor.Reader) (statement.Plan, error) {
		have, err := ReadSlot(ctx, r, want.Name)
		if err != nil {
			return statement.Plan{}, err
		}
		return planSlotUpdate(have, want, r.KnownServer())
	}
}

// DropSlot removes a slot. It fails while a consumer is attached.
func DropSlot(name string) executor.Write {
	return func(_ context.Context, r *executor.Reader) (statement.Plan, error) {
		return planSlotDrop(name, r.Database()), nil
	}
}
