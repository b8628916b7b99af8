package provider

import (
	"context"
	"fmt"
	"regexp"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
)

func logicalSlotResource() *resource {
	return &resource{
		kind:        "replication slot",
		description: "A logical replication slot. One that has lost its WAL is replaced.",
		schema: map[string]*schema.Schema{
			"name":       slotNameAttribute(),
			"database":   databaseAttribute(),
			"plugin":     forceNew(requiredText("The output plugin, such as `pgoutput`.")),
			"wal_status": walStatusAttribute(),
		},
		names:    []string{"database", "plugin"},
		rules:    logicalSlotRules(),
		id:       dottedID("database", "name"),
		importer: dotted("database", "name"),
		create: func(ctx context.Context, o *object) error {
			return o.client.CreateSlot(ctx, postgres.Slot{Name: o.text("name"), Database: o.text("database"), Plugin: o.text("plugin")})
		},
		read: readLogicalSlot, delete: deleteSlot,
		slow: true, // Creating one waits for the open transactions to end.
	}
}

func physicalSlotResource() *resource {
	return &resource{
		kind:        "replication slot",
		description: "A physical replication slot. It reserves no WAL until a standby connects. One that has lost its WAL is replaced.",
		schema:      map[string]*schema.Schema{"name": slotNameAttribute(), "wal_status": walStatusAttribute()},
		rules:       physicalSlotRules(),
		id:          dottedID("name"),
		importer:    dotted("name"),
		create: func(ctx context.Context, o *object) error {
			return o.client.CreateSlot(ctx, postgres.Slot{Name: o.text("name")})
		},
		read: readPhysicalSlot, delete: deleteSlot,
	}
}

func logicalSlotRules() rules {
	return rules{
		inDatabase(),
		replacedWhenLost("Its consumer has missed changes, and needs a fresh snapshot before it can follow a new slot."),
	}
}

func physicalSlotRules() rules {
	return rules{
		replacedWhenLost("Its standby cannot catch up from this server, and needs the WAL archive or a fresh base backup."),
	}
}

func replacedWhenLost(consequence string) schema.CustomizeDiffFunc {
	lost := customdiff.When(customdiff.Prior("wal_status").Is(postgres.SlotLost))
	return customdiff.All(
		lost.Recreate("wal_status"),
		lost.Warn("Replication slot is lost", "The server has invalidated the slot, most often by removing WAL that it still needed. "+consequence),
	)
}

func slotNameAttribute() *schema.Schema {
	return forceNew(validated(requiredText("The slot's name, unique on the server."), validateSlotName()))
}

func validateSlotName() schema.SchemaValidateDiagFunc {
	return validation.ToDiagFunc(validation.StringMatch(slotName, "a slot's name is 1 to 63 lower-case letters, digits and underscores"))
}

var slotName = regexp.MustCompile(`^[a-z0-9_]{1,63}$`)

func walStatusAttribute() *schema.Schema {
	return computedText("`reserved`, `extended`, `unreserved`, or `lost` if the server has invalidated it for any reason. " +
		"Empty while it has reserved nothing, and on PostgreSQL 12.")
}

// readLogicalSlot takes a slot of the same name in another database for somebody else's.
func readLogicalSlot(ctx context.Context, o *object) error {
	slot, err := o.client.ReadSlot(ctx, o.text("name"))
	if err != nil {
		return err
	}
	if slot.Database != postgres.Truncate(o.text("database")) {
		return fmt.Errorf("a logical slot %q in database %q %w", slot.Name, o.text("database"), postgres.ErrNotFound)
	}
	o.set(attributes{"plugin": slot.Plugin, "wal_status": slot.WALStatus})
	return nil
}

func readPhysicalSlot(ctx context.Context, o *object) error {
	slot, err := o.client.ReadSlot(ctx, o.text("name"))
	if err != nil {
		return err
	}
	if slot.Plugin != "" {
		return fmt.Errorf("a physical slot %q %w", slot.Name, postgres.ErrNotFound)
	}
	o.set(attributes{"wal_status": slot.WALStatus})
	return nil
}

func deleteSlot(ctx context.Context, o *object) error { return o.client.DropSlot(ctx, o.text("name")) }
