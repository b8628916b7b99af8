package provider

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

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
	statusStarting = "starting"
	unpublishedKey = "unpublished_tables"
	noticeKey      = "notice"
)

type subscriptionModel struct {
	postgres.SubscriptionChange
	// writtenConnInfo is conninfo as it is in the state, and so is empty under conninfo_wo.
	writtenConnInfo, connInfoVersion      string
	managesEnabled                        bool
	refreshTriggers, managed, unpublished []string
}

func subscriptionResource() *resource.Definition[subscriptionModel] {
	return &resource.Definition[subscriptionModel]{
		Kind: "subscription",
		Description: "A subscription. If its slot is lost or gone, it is replaced as `on_gap` says. " +
			"A plan warns of other faults, and adds newly published tables.",
		Schema:   subscriptionSchema(),
		Names:    []string{"name", "database", "publications"},
		Rules:    slices.Concat(subscriptionRules(), subscriptionOptionRules(), subscriptionGapRules(), subscriptionHealthRules()),
		ID:       resource.DottedID("database", "name"),
		Import:   resource.ImportDotted("database", "name"),
		Identity: resource.IdentifiedBy("database", "name"),
		List:     listSubscriptions(),
		Decode:   decodeSubscription,
		Read:     readSubscription, Create: createSubscription, Update: updateSubscription, Delete: deleteSubscription,
		AfterDelete: warnOfSlotLeft,
		Succession: &resource.Succession[subscriptionModel]{
			Keys: []string{"database", "name"},
			Read: func(ctx context.Context, r *executor.Reader, s subscriptionModel) (postgres.Predecessor, error) {
				return postgres.SubscriptionPredecessor(ctx, r, s.Subscription, s.CreateSlot, s.managed)
			},
		},
		Follows:            []resource.Named{{Key: "name", Kind: statement.Subscription}},
		InProviderDatabase: func(attribute.Values) bool { return true },
		AffectsOthers:      func(s subscriptionModel) bool { return s.CreateSlot },
		BlocksParent:       true,
		Adopts:             resource.AdoptsIdentical,
		Slow:               true,
	}
}

func subscriptionSchema() map[string]*schema.Schema {
	publications := attribute.Required(attribute.TextSet("The publications to follow."))
	publications.MinItems = 1
	slot := attribute.ForceNew(attribute.Validated(attribute.OptionalText("The slot on the publisher. Defaults to the subscription's name."), validateSlotName()))
	slot.DiffSuppressFunc = func(_, prior, planned string, d *schema.ResourceData) bool {
		name := attribute.Prior(d).Text("name")
		return d.Id() != "" && attribute.Of(d).IsKnown("slot_name") && cmp.Or(prior, name) == cmp.Or(planned, name)
	}
	return withSubscriptionOptions(map[string]*schema.Schema{
		"name":     attribute.ForceNew(attribute.RequiredText("The subscription's name.")),
		"database": attribute.Database(),
		"conninfo": {
			Type: schema.TypeString, Optional: true, Sensitive: true, ValidateFunc: validation.StringIsNotWhiteSpace, ConflictsWith: []string{"conninfo_wo"},
			// Generated configuration never has a sensitive value.
			DiffSuppressFunc: func(_, _, _ string, d *schema.ResourceData) bool {
				return d.Id() != "" && !attribute.Of(d).IsSet("conninfo") && !attribute.Of(d).IsSet("conninfo_wo_version")
			},
			Description: "The connection string for the publisher. Only a superuser can read it back. A new subscription needs either this or `conninfo_wo`. If neither is set, an existing subscription keeps its connection string.",
		},
		"conninfo_wo": {
			Type: schema.TypeString, Optional: true, Sensitive: true, WriteOnly: true, ValidateFunc: validation.StringIsNotWhiteSpace, RequiredWith: []string{"conninfo_wo_version"},
			Description: "The connection string, kept out of the plan and the state. It is sent when `conninfo_wo_version` changes.",
		},
		"conninfo_wo_version": {
			Type: schema.TypeString, Optional: true, RequiredWith: []string{"conninfo_wo"},
			Description: "Any text. Change it to send `conninfo_wo` again.",
		},
		"publications": publications,
		"slot_name":    slot,
		"create_slot":  attribute.Flag(true, "Whether the slot on the publisher is created and dropped with the subscription."),
		"copy_data":    attribute.Flag(true, "Whether a table's existing rows are copied when the subscription takes the table on."),
		"enabled":      attribute.ServerFlag("Whether it replicates. If left out, a new subscription is enabled, and later changes are ignored."),
		"on_gap": attribute.OneOf(attribute.OptionalText("What a replacement does about the changes that were missed. `recopy` empties the subscribed tables "+
			"and copies them afresh. `accept` goes on with rows missing. Left out, a plan fails when the slot is lost or gone."), postgres.GapRecopy, postgres.GapAccept),
		"slot_start_lsn": attribute.OptionalText("The `start_lsn` of the `postgresql_replication_slot` that it uses. " +
			"A new slot then counts as a gap even if the provider cannot reach the publisher."),
		"refresh_triggers": attribute.TextSet("Any texts, such as a publication's `tables`. When they change, the same apply fetches the list of published tables."),
		"tables":           attribute.ComputedTextSet("The tables that it fills, as `schema.table`."),
		unpublishedKey:     attribute.ComputedTextSet("Those of its tables that a refresh has found unpublished. Once one is published again, there is a gap."),
		noticeKey:          attribute.ComputedText("Empty, except in the plan of a create with `on_gap` set, where it says what a replacement does to the rows. Terraform shows no warning under `-replace`."),
		"status": attribute.ComputedText("`running`, `disabled`, `slot_lost`, `slot_gone`, `changes_missed`, `publication_missing`, `copy_failing`, or `stopped` if it is enabled " +
			"and has no worker for any other reason. Just after an apply it may be `starting`."),
		resource.ManagedKey: resource.ManagedAttribute(),
	})
}

func subscriptionRules() resource.Rules {
	return resource.Rules{
		// on_gap is part of the identity so that the delete of a replacement learns the planned on_gap.
		customdiff.Parent(subscriptionKind, "database", "name", "on_gap"),
		inDatabaseWithData(),
		resource.NeverReplacedOverUnknown("name", "slot_name"),
		customdiff.When(customdiff.Creating(), customdiff.Not(customdiff.Configured("conninfo", "conninfo_wo"))).
			Reject("conninfo", "A subscription that is created or replaced needs conninfo or conninfo_wo."),
	}
}

func decodeSubscription(v attribute.Values) subscriptionModel {
	return subscriptionModel{
		SubscriptionChange: postgres.SubscriptionChange{
			Subscription: postgres.Subscription{
				Database: v.Name("database"), Name: v.Name("name"), Slot: v.Text("slot_name"), ConnInfo: cmp.Or(v.WriteOnlyText("conninfo_wo"), v.Text("conninfo")),
				Publications: v.Names("publications"), Enabled: v.Flag("enabled"), Options: decodeSubscriptionOptions(v, v.IsSet),
			},
			CreateSlot: v.Flag("create_slot"), CopyData: v.Flag("copy_data"), OnGap: strings.ToLower(v.Text("on_gap")),
		},
		writtenConnInfo: v.Text("conninfo"), connInfoVersion: v.Text("conninfo_wo_version"), managesEnabled: v.IsSet("enabled"),
		refreshTriggers: v.Texts("refresh_triggers"), managed: v.Texts(resource.ManagedKey), unpublished: v.Texts(unpublishedKey),
	}
}

func readSubscription(ctx context.Context, c *resource.Call, stored subscriptionModel) (attribute.Map, error) {
	found, err := postgres.ReadSubscriptionHealth(ctx, c.Reader, stored.Subscription)
	if found.Unpublished = stored.unpublished; err == nil && c.AfterWrite {
		found.AskPublisher(ctx, c.Reader)
	} else if err == nil {
		err = found.Diagnose(ctx, c.Reader)
	}
	if err != nil {
		return nil, err
	}
	status := found.Status()
	if c.AfterWrite {
		if status == postgres.SubscriptionStopped || status == postgres.SubscriptionCopyFailing {
			status = statusStarting
		}
		for _, w := range configurationWarnings(found) {
			c.Warn(fmt.Sprintf("%s (%s.%s)", w.Summary, stored.Database, stored.Name), w.Detail)
		}
	}
	encoded := encodeSubscriptionOptions(found.Options)
	encoded["publications"], encoded["enabled"], encoded["status"] = found.Publications, found.Enabled, status
	encoded["tables"], encoded[resource.OIDsKey] = attribute.Each(found.Tables, postgres.SubscribedTable.String), statement.OIDs{"name": {found.OID}}
	encoded[unpublishedKey], encoded[noticeKey] = found.UnpublishedToRecord(), ""
	if c.Imported || stored.writtenConnInfo != "" {
		encoded["conninfo"] = found.ConnInfo
	}
	// The server does not record who made the slot. An import assumes that a slot not named after the subscription is somebody else's.
	if c.Imported {
		encoded["create_slot"] = found.Slot == found.Name || found.Detached
	}
	if found.Slot != "" && found.Slot != cmp.Or(stored.Slot, found.Name) {
		encoded["slot_name"] = found.Slot
	}
	return encoded, nil
}

func createSubscription(ctx context.Context, s subscriptionModel) executor.Write {
	s.Enabled = s.Enabled || !s.managesEnabled
	return postgres.CreateSubscription(s.SubscriptionChange, resource.Predecessors(ctx)...)
}

func updateSubscription(_ context.Context, prior, planned subscriptionModel) executor.Write {
	planned.SendConnInfo = planned.ConnInfo != "" && (planned.writtenConnInfo != prior.writtenConnInfo || planned.connInfoVersion != prior.connInfoVersion)
	planned.Refresh = !slices.Equal(planned.refreshTriggers, prior.refreshTriggers)
	for _, name := range prior.managed {
		planned.Options[name] = cmp.Or(planned.Options[name], postgres.DefaultOption)
	}
	return postgres.UpdateSubscription(planned.SubscriptionChange)
}

func deleteSubscription(ctx context.Context, s subscriptionModel) executor.Write {
	if successor, replaced := resource.Successor(ctx); replaced && successor[2] != "" {
		return postgres.DetachSubscription(s.Subscription, s.CreateSlot, postgres.Subscription{Database: successor[0], Name: successor[1]})
	}
	return postgres.DropSubscription(s.Subscription, s.CreateSlot)
}

func warnOfSlotLeft(_ context.Context, c *resource.Call, s subscriptionModel, result executor.Result) {
	if result.Refusal != nil {
		c.Warn(fmt.Sprintf("Dropped subscription %s.%s without its slot", s.Database, s.Name), fmt.Sprintf(
			"If slot %q is still on the publisher, drop it there, or it will hold WAL for ever: %v", cmp.Or(s.Slot, s.Name), postgres.WithoutPassword(s.ConnInfo, result.Refusal)))
	}
}
