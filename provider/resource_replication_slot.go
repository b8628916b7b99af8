package provider

import (
	"cmp"
	"context"
	"fmt"
	"regexp"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/resource"
)

func logicalSlotResource() *resource.Definition[postgres.Slot] {
	return &resource.Definition[postgres.Slot]{
		Kind:        "replication slot",
		Description: "A logical replication slot. One that has lost its WAL is replaced.",
		Schema: withSlotAttributes(map[string]*schema.Schema{
			"database":          attribute.Database(),
			"plugin":            attribute.ForceNew(attribute.RequiredText("The output plugin, such as `pgoutput`.")),
			"failover":          attribute.ServerFlag("Whether standbys keep a copy of it, so that its consumer can go on after a failover. Needs PostgreSQL 17."),
			resource.ManagedKey: resource.ManagedAttribute(),
		}),
		Names:    []string{"database", "plugin"},
		Rules:    logicalSlotRules(),
		ID:       resource.DottedID("database", "name"),
		Import:   resource.ImportDotted("database", "name"),
		Identity: resource.IdentifiedBy("database", "name"),
		List:     listOnServer(postgres.LogicalSlotItem, byName),
		Decode: func(v attribute.Values) postgres.Slot {
			return postgres.Slot{Name: v.Text("name"), Database: v.Name("database"), Plugin: v.Name("plugin"), Failover: v.Flag("failover"), Position: v.Text("start_lsn")}
		},
		Read: readLogicalSlot, Create: createSlot, Delete: deleteSlot,
		Update: func(_ context.Context, _, planned postgres.Slot) executor.Write { return postgres.UpdateSlot(planned) },
		Slow:   true, // Creating a logical slot waits for the open transactions to end.
	}
}

func physicalSlotResource() *resource.Definition[postgres.Slot] {
	return &resource.Definition[postgres.Slot]{
		Kind:        "replication slot",
		Description: "A physical replication slot. It reserves no WAL until a standby connects. One that has lost its WAL is replaced.",
		Schema:      withSlotAttributes(map[string]*schema.Schema{}),
		Rules:       physicalSlotRules(),
		ID:          resource.DottedID("name"),
		Import:      resource.ImportDotted("name"),
		Identity:    resource.IdentifiedBy("name"),
		List:        listOnServer(postgres.PhysicalSlotItem, byName),
		Decode: func(v attribute.Values) postgres.Slot {
			return postgres.Slot{Name: v.Text("name"), Position: v.Text("start_lsn")}
		},
		Read: readPhysicalSlot, Create: createSlot, Delete: deleteSlot,
	}
}

func logicalSlotRules() resource.Rules {
	failover := resource.Undoable{"failover"}
	return resource.Rules{
		inDatabase(),
		resource.TrackManaged(failover),
		customdiff.When(failover.Removed()).SetNew("failover", false),
		resource.NeedsServer(17, "failover", customdiff.Planned("failover").Is(true)),
		replacedWhenLost("Its consumer has missed changes, and needs a fresh snapshot before it can follow a new slot."),
	}
}

func physicalSlotRules() resource.Rules {
	return resource.Rules{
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

// withSlotAttributes adds what both kinds of slot have.
func withSlotAttributes(attributes map[string]*schema.Schema) map[string]*schema.Schema {
	attributes["name"] = attribute.ForceNew(attribute.Validated(attribute.RequiredText("The slot's name, unique on the server."), validateSlotName()))
	attributes["wal_status"] = attribute.ComputedText("`reserved`, `extended`, `unreserved`, or `lost` if the server has invalidated it for any reason. " +
		"Empty while it has reserved nothing, and on PostgreSQL 12.")
	attributes["invalidation_reason"] = attribute.ComputedText("Why the slot is lost, such as `wal_removed`. Empty before PostgreSQL 17.")
	attributes["start_lsn"] = attribute.ComputedText("The slot's position in the WAL when Terraform made it or first saw it hold WAL. " +
		"It changes only when the slot is replaced, so a consumer can refer to it.")
	return attributes
}

func validateSlotName() schema.SchemaValidateDiagFunc {
	return validation.ToDiagFunc(validation.StringMatch(slotName, "a slot's name is 1 to 63 lower-case letters, digits and underscores"))
}

var slotName = regexp.MustCompile(`^[a-z0-9_]{1,63}$`)

func encodeSlot(found, stored postgres.Slot) attribute.Map {
	return attribute.Map{"wal_status": found.WALStatus, "invalidation_reason": found.InvalidationReason, "start_lsn": cmp.Or(stored.Position, found.Position)}
}

// readLogicalSlot treats a slot of the same name in another database as not found, because that slot is somebody else's.
func readLogicalSlot(ctx context.Context, c *resource.Call, stored postgres.Slot) (attribute.Map, error) {
	slot, err := postgres.ReadSlot(ctx, c.Reader, stored.Name)
	if err == nil && slot.Database != stored.Database {
		err = fmt.Errorf("a logical slot %q in database %q %w", slot.Name, stored.Database, pgerror.ErrNotFound)
	}
	encoded := encodeSlot(slot, stored)
	// A slot that is in use gets its new failover value from its subscription, later in the apply.
	encoded["plugin"], encoded["failover"] = slot.Plugin, slot.Failover
	if c.AfterWrite {
		encoded["failover"] = stored.Failover
	}
	return encoded, err
}

func readPhysicalSlot(ctx context.Context, c *resource.Call, stored postgres.Slot) (attribute.Map, error) {
	slot, err := postgres.ReadSlot(ctx, c.Reader, stored.Name)
	if err == nil && slot.Plugin != "" {
		err = pgerror.NotFound("a physical slot", slot.Name)
	}
	return encodeSlot(slot, stored), err
}

func createSlot(_ context.Context, slot postgres.Slot) executor.Write {
	return postgres.CreateSlot(slot)
}

func deleteSlot(_ context.Context, slot postgres.Slot) executor.Write {
	return postgres.DropSlot(slot.Name)
}
