package postgres

import (
	"context"
	"errors"
	"fmt"
)

// SlotLost is the WAL status of a slot that the server has invalidated.
const SlotLost = "lost"

// Slot is a replication slot. A physical one has no database and no plugin.
type Slot struct {
	Name, Database, Plugin string
	Active                 bool
	// WALStatus is empty for a slot that has reserved nothing, and on PostgreSQL 12.
	WALStatus string
	// InvalidationReason is given by PostgreSQL 17 and later.
	InvalidationReason string
}

// The row is read as JSON because its columns depend on the version.
func slots() catalog[Slot] {
	return catalog[Slot]{sql: `
		SELECT s.slot_name AS key, s.slot_name AS name, s.database, s.plugin, s.active,
			CASE WHEN j->>'conflicting' = 'true' OR j->>'invalidation_reason' IS NOT NULL THEN 'lost'
				ELSE j->>'wal_status' END AS walstatus,
			j->>'invalidation_reason' AS invalidationreason
		FROM pg_replication_slots s, to_jsonb(s) j`}
}

// ReadSlot returns a slot, or ErrNotFound. Slot names are unique on the whole server.
func (c *Client) ReadSlot(ctx context.Context, name string) (Slot, error) {
	return slots().one(ctx, c, c.options.Database, "replication slot", name)
}

// ListSlots returns every slot, by name.
func (c *Client) ListSlots(ctx context.Context) ([]Slot, error) {
	return read[Slot](ctx, c, c.options.Database, query(slots().sql+" ORDER BY s.slot_name"))
}

// CreateSlot makes a logical slot if s has a plugin, and otherwise a physical one that reserves no WAL yet.
func (c *Client) CreateSlot(ctx context.Context, s Slot) error {
	database, create := c.options.Database, command("SELECT pg_catalog.pg_create_physical_replication_slot($1::name)", s.Name)
	if s.Plugin != "" {
		database, create = s.Database, command("SELECT pg_catalog.pg_create_logical_replication_slot($1::name, $2::name)", s.Name, s.Plugin)
	}
	return c.createAlone(ctx, database, "replication slot", s.Name, create, slots().where(s.Name))
}

// DropSlot removes a slot. It fails while a consumer is attached.
func (c *Client) DropSlot(ctx context.Context, name string) error {
	var err error
	waits := 0
	stopped := poll(ctx, func() (bool, error) {
		err = c.dropAlone(ctx, c.options.Database, command("SELECT pg_catalog.pg_drop_replication_slot($1::name)", name), slots().where(name))
		// A consumer that was just stopped, such as a dropped subscription, holds on for a moment.
		waits++
		return !hasCode(err, codeInUse) || waits > 20, nil
	})
	if hasCode(err, codeInUse) {
		return fmt.Errorf("%w; stop the slot's consumer first", err)
	}
	return errors.Join(err, stopped)
}
