package provider

import (
	"cmp"
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
)

const (
	statusRunning  = "running"
	statusStarting = "starting"
	statusStopped  = "stopped"
	statusDisabled = "disabled"
)

func subscriptionResource() *resource {
	publications := required(textSet("The publications to follow."))
	publications.MinItems = 1
	slot := forceNew(validated(optionalText("The slot on the publisher. Defaults to the subscription's name."), validateSlotName()))
	slot.DiffSuppressFunc = func(_, prior, planned string, d *schema.ResourceData) bool {
		name := rawValues(d.GetRawState()).text("name")
		return d.Id() != "" && rawAttribute(d.GetRawConfig(), "slot_name").IsKnown() && cmp.Or(prior, name) == cmp.Or(planned, name)
	}
	return &resource{
		kind:        "subscription",
		description: "A subscription. A plan warns when it has stopped, and never replaces it for that: a new one would copy every table again.",
		schema: map[string]*schema.Schema{
			"name":     forceNew(requiredText("The subscription's name.")),
			"database": databaseAttribute(),
			"conninfo": {
				Type: schema.TypeString, Required: true, Sensitive: true, ValidateFunc: validation.StringIsNotWhiteSpace,
				Description: "The connection string for the publisher. Only a superuser can read it back.",
			},
			"publications": publications,
			"slot_name":    slot,
			"create_slot":  flag(true, "Whether the slot on the publisher is created and dropped with the subscription."),
			"enabled": {
				Type: schema.TypeBool, Optional: true, Computed: true,
				Description: "Whether it replicates. Left out, it starts enabled and is not managed.",
			},
			"status": computedText("`running`, `disabled`, or `stopped` if it is enabled and has no worker. Just after an apply it may be `starting`."),
		},
		names:    []string{"name", "database", "publications"},
		rules:    subscriptionRules(),
		id:       dottedID("database", "name"),
		importer: dotted("database", "name"),
		create: func(ctx context.Context, o *object) error {
			want := plannedSubscription(o.values)
			want.Enabled = want.Enabled || o.configured("enabled").IsNull()
			return o.client.CreateSubscription(ctx, want, o.flag("create_slot"))
		},
		read: readSubscription, update: updateSubscription, delete: deleteSubscription,
		adopts: adoptIdentical, slow: true,
	}
}

func subscriptionRules() rules {
	return rules{
		// PostgreSQL refuses to drop a database that has a subscription, so this is deleted first.
		customdiff.ChildOf(databaseKind, "database").RejectUnknown().Replace(),
		neverReplacedOverUnknown("name", "slot_name"),
		customdiff.When(customdiff.Changed()).Computed("status"),
		customdiff.When(customdiff.Prior("status").Is(statusStopped)).Warn("Subscription has stopped",
			"It is enabled and has no worker. The server's log has the cause, such as a conflict, or a slot that is lost or gone."),
		customdiff.When(customdiff.Prior("status").Is(statusDisabled), customdiff.Or(customdiff.Not(customdiff.Configured("enabled")), customdiff.Planned("enabled").Is(true))).Warn("Subscription is disabled",
			"It receives nothing, and its slot holds WAL on the publisher. Set enabled to true to resume it, or to false if this is meant."),
		customdiff.When(customdiff.Replacing()).Warn("Replacing a subscription loses its place",
			"Changes that it has not yet received are lost with its slot. The new one copies every table again, and stalls on rows that are still there."),
	}
}

func plannedSubscription(v values) postgres.Subscription {
	return postgres.Subscription{
		Database: v.text("database"), Name: v.text("name"), Slot: v.text("slot_name"), ConnInfo: v.text("conninfo"),
		Publications: v.texts("publications"), Enabled: v.flag("enabled"),
	}
}

func readSubscription(ctx context.Context, o *object) error {
	found, err := o.client.ReadSubscription(ctx, o.text("database"), o.text("name"))
	if err != nil {
		return err
	}
	// The server does not record who made the slot. On import, one with a name of its own is taken for somebody else's.
	if imported := len(o.texts("publications")) == 0; imported {
		o.set(attributes{"create_slot": found.Slot == found.Name})
	}
	if found.Slot != "" && found.Slot != cmp.Or(o.text("slot_name"), found.Name) {
		o.set(attributes{"slot_name": found.Slot})
	}
	status := statusStopped
	switch {
	case !found.Enabled:
		status = statusDisabled
	case found.Running:
		status = statusRunning
	case o.justWritten():
		status = statusStarting
	}
	o.set(attributes{
		"conninfo": cmp.Or(found.ConnInfo, o.text("conninfo")), "publications": found.Publications, "enabled": found.Enabled, "status": status,
	})
	return nil
}

func updateSubscription(ctx context.Context, o *object) error {
	want := plannedSubscription(o.values)
	if !o.data.HasChange("conninfo") {
		want.ConnInfo = ""
	}
	return o.client.UpdateSubscription(ctx, want)
}

func deleteSubscription(ctx context.Context, o *object) error {
	s := plannedSubscription(o.values)
	slotErr, err := o.client.DropSubscription(ctx, s, o.flag("create_slot"))
	if slotErr != nil && err == nil {
		o.warn(fmt.Sprintf("Dropped subscription %s without its slot", o.data.Id()), fmt.Sprintf(
			"If slot %q is still on the publisher, drop it there, or it will hold WAL for ever: %v", cmp.Or(s.Slot, s.Name), slotErr))
	}
	return err
}
