package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/resource"
)

// A gap is the changes that a subscriber can never receive, because the slot that held them is lost, gone or replaced.

const gapChoices = `Set on_gap = "recopy" to empty the subscribed tables and copy them afresh, or on_gap = "accept" to go on with rows missing. ` +
	`To destroy the subscription instead, take it out of the configuration, or run terraform destroy -refresh=false.`

func subscriptionGapRules() resource.Rules {
	var (
		newSlot = customdiff.And(customdiff.Not(customdiff.Creating()), customdiff.Or(customdiff.Unknown("slot_start_lsn"),
			customdiff.Transition("slot_start_lsn", "names another slot", func(prior, planned string) (bool, error) { return prior != "" && planned != "", nil })))
		onGapUnset = customdiff.And(customdiff.Not(customdiff.Unknown("on_gap")), customdiff.Planned("on_gap").IsEmpty())
		replacing  = customdiff.And(customdiff.Replacing(), customdiff.Not(customdiff.Changed("database")))
		// Terraform plans a tainted resource, and one that a failed apply has left detached, as a plain create.
		recopies = customdiff.When(customdiff.Planned("on_gap").IsAnyCase(postgres.GapRecopy), customdiff.Or(customdiff.Creating(), replacing))
	)
	return resource.Rules{
		customdiff.When(hasDeadSlot()).Recreate("status"),
		customdiff.When(newSlot).ForceNew("slot_start_lsn"),
		customdiff.When(onGapUnset, customdiff.Replacing()).Then(
			customdiff.When(customdiff.Or(hasDeadSlot(), newSlot), customdiff.Not(customdiff.Changed("database"))).Reject("",
				"The subscription's slot is lost, gone or being replaced, or a table was unpublished for a while, so changes on the publisher are missing here and can no longer be sent. "+gapChoices),
			customdiff.When(customdiff.Or(customdiff.Changed("database"), customdiff.Not(customdiff.Or(hasDeadSlot(), newSlot)))).Warn("Replacing a subscription loses its place",
				"Changes that it has not yet received are lost with its slot. The new one copies every table again, and stalls on rows that are still there. "+
					`on_gap = "recopy" empties the tables first.`),
		),
		resource.RefusesReplacement("copy_data", explainUncopiedReplacement),
		customdiff.When().Keep(noticeKey),
		customdiff.When(customdiff.Planned("on_gap").IsAnyCase(postgres.GapRecopy), customdiff.Creating()).
			SetNew(noticeKey, "If this replaces a subscription, all rows of its tables are deleted and copied afresh."),
		customdiff.When(customdiff.Planned("on_gap").IsAnyCase(postgres.GapAccept), customdiff.Creating()).
			SetNew(noticeKey, "If this replaces a subscription, the changes that it has not received can be lost, and no table is copied."),
		customdiff.When(customdiff.Unknown("on_gap"), replacing).Reject("on_gap", "It must be known at plan time when the subscription is replaced."),
		customdiff.When(customdiff.Planned("on_gap").IsAnyCase(postgres.GapAccept), replacing).Warn("Subscription will go on with rows missing",
			"Its tables stay as they are, and the changes that it has missed never arrive. No table is copied, not even one that is new to it. "+slotIsRemade),
		recopies.RejectWith("on_gap", describeReplacedSubscription(recopyObstacle)),
		recopies.WarnWith("Replacing the subscription empties its tables", describeReplacedSubscription(describeRecopy)),
	}
}

func explainUncopiedReplacement(prior, planned attribute.Values) string {
	old, next := decodeSubscription(prior), decodeSubscription(planned)
	keepsSlot := !old.CreateSlot && cmp.Or(old.Slot, old.Name) == cmp.Or(next.Slot, next.Name)
	if next.OnGap != "" || next.CopyData || keepsSlot || planned.IsSet("database") && next.Database != old.Database {
		return ""
	}
	return "The new subscription would start from a new slot and copy nothing, so changes in between would be missing. " + gapChoices
}

const slotIsRemade = "If the slot is still lost or missing at apply time, it is created again, provided that the provider can reach the publisher."

func isDead(status string) bool {
	return status == postgres.SubscriptionSlotLost || status == postgres.SubscriptionSlotGone || status == postgres.SubscriptionChangesMissed
}

// hasDeadSlot uses the refreshed status, but asks the publisher again if the configuration has a connection string that the refresh lacked.
func hasDeadSlot() customdiff.Condition {
	var (
		refreshedDead = customdiff.Value(customdiff.Prior("status"), "shows a gap", isDead)
		cannotAsk     = customdiff.Unknown("conninfo", "conninfo_wo")
	)
	asked := customdiff.Holds("its slot is lost or gone", func(ctx context.Context, plan *customdiff.Values, s *resource.Session) (bool, error) {
		status := customdiff.Get[string](plan, customdiff.Prior("status"))
		if connInfo := plannedConnInfo(plan); connInfo != "" && connInfo != customdiff.Get[string](plan, customdiff.Prior("conninfo")) {
			if health, err := inspectSubscription(ctx, plan, s.Reader()); err == nil && health.Publisher != nil && health.Publisher.Unreachable == nil {
				status = health.Status()
			}
		}
		return isDead(status), nil
	})
	return customdiff.And(customdiff.Not(customdiff.Creating()), customdiff.Not(customdiff.Prior("status").Is(postgres.SubscriptionRunning)),
		customdiff.Or(customdiff.And(cannotAsk, refreshedDead), customdiff.And(customdiff.Not(cannotAsk), asked)))
}

// describeReplacedSubscription describes the subscription that the plan replaces, if the server has one. The delete and the create
// check all that matters again, so a plan need not fail if the server cannot be asked.
func describeReplacedSubscription(describe func(context.Context, *executor.Reader, postgres.SubscriptionHealth) string) customdiff.Source[string] {
	return resource.Advice(func(ctx context.Context, r *executor.Reader, plan *customdiff.Values) (string, error) {
		health, err := postgres.ReadSubscriptionHealth(ctx, r, storedSubscription(plan, r))
		if err != nil {
			return "", err
		}
		health.AskPublisher(ctx, r)
		return describe(ctx, r, health), nil
	})
}

func recopyObstacle(ctx context.Context, r *executor.Reader, health postgres.SubscriptionHealth) string {
	if err := health.CheckRecopy(ctx, r); errors.Is(err, postgres.ErrCannotEmpty) {
		return fmt.Sprintf("A recopy is not possible: %v.", err)
	}
	return ""
}

func describeRecopy(_ context.Context, _ *executor.Reader, health postgres.SubscriptionHealth) string {
	if len(health.Tables) == 0 {
		return ""
	}
	names := attribute.Each(health.Tables, postgres.SubscribedTable.String)
	text := "All rows of " + sqltext.SomeOf(names) + " are deleted and copied afresh from the publisher. Readers see these tables incomplete until the copy ends, " +
		"and it does not begin while enabled is false. A table that is no longer published keeps its rows. " + slotIsRemade
	if unreadable := health.Publisher.Unreadable(); len(unreadable) > 0 {
		text += " The apply fails before it empties any table, unless the role in conninfo may read " + sqltext.SomeOf(unreadable) + " by then."
	}
	return text
}
