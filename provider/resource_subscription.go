package provider

import (
	"cmp"
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/resource"
)

const (
	statusRunning  = "running"
	statusStarting = "starting"
	statusStopped  = "stopped"
	statusDisabled = "disabled"
)

type subscriptionModel struct {
	postgres.Subscription
	createSlot, managesEnabled bool
}

func subscriptionResource() *resource.Definition[subscriptionModel] {
	publications := attribute.Required(attribute.TextSet("The publications to follow."))
	publications.MinItems = 1
	slot := attribute.ForceNew(attribute.Validated(attribute.OptionalText("The slot on the publisher. Defaults to the subscription's name."), validateSlotName()))
	slot.DiffSuppressFunc = func(_, prior, planned string, d *schema.ResourceData) bool {
		name := attribute.Prior(d).Text("name")
		return d.Id() != "" && attribute.Of(d).IsKnown("slot_name") && cmp.Or(prior, name) == cmp.Or(planned, name)
	}
	return &resource.Definition[subscriptionModel]{
		Kind:        "subscription",
		Description: "A subscription. A plan warns when it has stopped, and never replaces it for that: a new one would copy every table again.",
		Schema: map[string]*schema.Schema{
			"name":     attribute.ForceNew(attribute.RequiredText("The subscription's name.")),
			"database": attribute.Database(),
			"conninfo": {
				Type: schema.TypeString, Required: true, Sensitive: true, ValidateFunc: validation.StringIsNotWhiteSpace,
				Description: "The connection string for the publisher. Only a superuser can read it back.",
			},
			"publications": publications,
			"slot_name":    slot,
			"create_slot":  attribute.Flag(true, "Whether the slot on the publisher is created and dropped with the subscription."),
			"enabled": {
				Type: schema.TypeBool, Optional: true, Computed: true,
				Description: "Whether it replicates. Left out, it starts enabled and is not managed.",
			},
			"status": attribute.ComputedText("`running`, `disabled`, or `stopped` if it is enabled and has no worker. Just after an apply it may be `starting`."),
		},
		Names:  []string{"name", "database", "publications"},
		Rules:  subscriptionRules(),
		ID:     resource.DottedID("database", "name"),
		Import: resource.ImportDotted("database", "name"),
		Decode: decodeSubscription,
		Read:   readSubscription, Create: createSubscription, Update: updateSubscription,
		Delete: func(_ context.Context, s subscriptionModel) executor.Write {
			return postgres.DropSubscription(s.Subscription, s.createSlot)
		},
		AfterDelete:        warnOfSlotLeft,
		Follows:            []resource.Named{{Key: "name", Kind: statement.Subscription}},
		InProviderDatabase: func(attribute.Values) bool { return true },
		AffectsOthers:      func(s subscriptionModel) bool { return s.createSlot },
		Adopts:             resource.AdoptsIdentical,
		Slow:               true,
	}
}

func subscriptionRules() resource.Rules {
	return resource.Rules{
		// PostgreSQL refuses to drop a database that has a subscription, so this is deleted first.
		customdiff.ChildOf(databaseKind, "database").RejectUnknown().Replace(),
		resource.NeverReplacedOverUnknown("name", "slot_name"),
		customdiff.When(customdiff.Changed()).Computed("status"),
		customdiff.When(customdiff.Prior("status").Is(statusStopped)).Warn("Subscription has stopped",
			"It is enabled and has no worker. The server's log has the cause, such as a conflict, or a slot that is lost or gone."),
		customdiff.When(customdiff.Prior("status").Is(statusDisabled), customdiff.Or(customdiff.Not(customdiff.Configured("enabled")), customdiff.Planned("enabled").Is(true))).Warn("Subscription is disabled",
			"It receives nothing, and its slot holds WAL on the publisher. Set enabled to true to resume it, or to false if this is meant."),
		customdiff.When(customdiff.Replacing()).Warn("Replacing a subscription loses its place",
			"Changes that it has not yet received are lost with its slot. The new one copies every table again, and stalls on rows that are still there."),
	}
}

func decodeSubscription(v attribute.Values) subscriptionModel {
	return subscriptionModel{
		Subscription: postgres.Subscription{
			Database: v.Name("database"), Name: v.Name("name"), Slot: v.Text("slot_name"), ConnInfo: v.Text("conninfo"),
			Publications: v.Names("publications"), Enabled: v.Flag("enabled"),
		},
		createSlot: v.Flag("create_slot"), managesEnabled: v.IsSet("enabled"),
	}
}

func readSubscription(ctx context.Context, c *resource.Call, stored subscriptionModel) (attribute.Map, error) {
	found, err := postgres.ReadSubscription(ctx, c.Reader, stored.Subscription)
	if err != nil {
		return nil, err
	}
	status := statusStopped
	switch {
	case !found.Enabled:
		status = statusDisabled
	case found.Running:
		status = statusRunning
	case c.AfterWrite:
		status = statusStarting
	}
	encoded := attribute.Map{
		"conninfo": cmp.Or(found.ConnInfo, stored.ConnInfo), "publications": found.Publications, "enabled": found.Enabled, "status": status,
		resource.OIDsKey: statement.OIDs{"name": {found.OID}},
	}
	// The server does not record who made the slot. On import, a slot with a name of its own is taken for somebody else's.
	if c.Imported {
		encoded["create_slot"] = found.Slot == found.Name
	}
	if found.Slot != "" && found.Slot != cmp.Or(stored.Slot, found.Name) {
		encoded["slot_name"] = found.Slot
	}
	return encoded, nil
}

func createSubscription(_ context.Context, s subscriptionModel) executor.Write {
	s.Enabled = s.Enabled || !s.managesEnabled
	return postgres.CreateSubscription(s.Subscription, s.createSlot)
}

func updateSubscription(_ context.Context, prior, planned subscriptionModel) executor.Write {
	if planned.ConnInfo == prior.ConnInfo {
		planned.ConnInfo = ""
	}
	return postgres.UpdateSubscription(planned.Subscription)
}

func warnOfSlotLeft(_ context.Context, c *resource.Call, s subscriptionModel, result executor.Result) {
	if result.Refusal != nil {
		c.Warn(fmt.Sprintf("Dropped subscription %s.%s without its slot", s.Database, s.Name), fmt.Sprintf(
			"If slot %q is still on the publisher, drop it there, or it will hold WAL for ever: %v", cmp.Or(s.Slot, s.Name), postgres.WithoutPassword(s.ConnInfo, result.Refusal)))
	}
}
