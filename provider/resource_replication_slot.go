package provider

import (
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
		Schema: map[string]*schema.Schema{
			"name":       slotNameAttribute(),
			"database":   attribute.Database(),
			"plugin":     attribute.ForceNew(attribute.RequiredText("The output plugin, such as `pgoutput`.")),
			"wal_status": walStatusAttribute(),
		},
		Names:  []string{"database", "plugin"},
		Rules:  logicalSlotRules(),
		ID:     resource.DottedID("database", "name"),
		Import: resource.ImportDotted("database", "name"),
		Decode: func(v attribute.Values) postgres.Slot {
			return postgres.Slot{Name: v.Text("name"), Database: v.Name("database"), Plugin: v.Name("plugin")}
		},
		Read: readLogicalSlot, Create: createSlot, Delete: deleteSlot,
		Slow: true, // Creating a logical slot waits for the open transactions to end.
	}
}

func physicalSlotResource() *resource.Definition[postgres.Slot] {
	return &resource.Definition[postgres.Slot]{
		Kind:        "replication slot",
		Description: "A physical replication slot. It reserves no WAL until a standby connects. One that has lost its WAL is replaced.",
		Schema:      map[string]*schema.Schema{"name": slotNameAttribute(), "wal_status": walStatusAttribute()},
		Rules:       physicalSlotRules(),
		ID:          resource.DottedID("name"),
		Import:      resource.ImportDotted("name"),
		Decode:      func(v attribute.Values) postgres.Slot { return postgres.Slot{Name: v.Text("name")} },
		Read:        readPhysicalSlot, Create: createSlot, Delete: deleteSlot,
	}
}

func logicalSlotRules() resource.Rules {
	return resource.Rules{
		inDatabase(),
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

func slotNameAttribute() *schema.Schema {
	return attribute.ForceNew(attribute.Validated(attribute.RequiredText("The slot's name, unique on the server."), validateSlotName()))
}

func validateSlotName() schema.SchemaValidateDiagFunc {
	return validation.ToDiagFunc(validation.StringMatch(slotName, "a slot's name is 1 to 63 lower-case letters, digits and underscores"))
}

var slotName = regexp.MustCompile(`^[a-z0-9_]{1,63}$`)

func walStatusAttribute() *schema.Schema {
	return attribute.ComputedText("`reserved`, `extended`, `unreserved`, or `lost` if the server has invalidated it for any reason. " +
		"Empty while it has reserved nothing, and on PostgreSQL 12.")
}

// readLogicalSlot takes a slot of the same name in another database for somebody else's.
func readLogicalSlot(ctx context.Context, c *resource.Call, stored postgres.Slot) (attribute.Map, error) {
	slot, err := postgres.ReadSlot(ctx, c.Reader, stored.Name)
	if err == nil && slot.Database != stored.Database {
		err = fmt.Errorf("a logical slot %q in database %q %w", slot.Name, stored.Database, pgerror.ErrNotFound)
	}
	return attribute.Map{"plugin": slot.Plugin, "wal_status": slot.WALStatus}, err
}

func readPhysicalSlot(ctx context.Context, c *resource.Call, stored postgres.Slot) (attribute.Map, error) {
	slot, err := postgres.ReadSlot(ctx, c.Reader, stored.Name)
	if err == nil && slot.Plugin != "" {
		err = pgerror.NotFound("a physical slot", slot.Name)
	}
	return attribute.Map{"wal_status": slot.WALStatus}, err
}

func createSlot(_ context.Context, slot postgres.Slot) executor.Write {
	return postgres.CreateSlot(slot)
}

func deleteSlot(_ context.Context, slot postgres.Slot) executor.Write {
	return postgres.DropSlot(slot.Name)
}
