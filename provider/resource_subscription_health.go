package provider

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/resource"
)

func subscriptionHealthRules() resource.Rules {
	stays := customdiff.Not(customdiff.Or(customdiff.Creating(), customdiff.Replacing()))
	return resource.Rules{
		customdiff.When().Keep("tables", unpublishedKey), // The SDK would plan a set that the state lacks as unknown.
		customdiff.When(stays, customdiff.Not(customdiff.Unknown("conninfo", "conninfo_wo")),
			customdiff.Holds("its tables are not those that are published", reportHealth)).Computed("status", "tables"),
		customdiff.When(customdiff.Changed()).Computed("status", "tables"),
		customdiff.When(customdiff.Prior("status").Is(postgres.SubscriptionDisabled),
			customdiff.Or(customdiff.Not(customdiff.Configured("enabled")), customdiff.Planned("enabled").Is(true))).Warn("Subscription is disabled",
			"It receives nothing, and its slot holds WAL on the publisher. Set enabled to true to resume it, or to false if this is meant."),
	}
}

// storedSubscription names the subscription as the server has it now. A create has only the planned names.
func storedSubscription(plan *customdiff.Values, r *executor.Reader) postgres.Subscription {
	stored := attribute.InPlan(plan, customdiff.Current)
	if stored.Text("name") == "" {
		stored = attribute.InPlan(plan, customdiff.Planned)
	}
	return postgres.Subscription{Database: cmp.Or(stored.Name("database"), r.Database()), Name: stored.Name("name"), ConnInfo: stored.Text("conninfo")}
}

func plannedConnInfo(plan *customdiff.Values) string {
	return cmp.Or(customdiff.Get[string](plan, customdiff.Config("conninfo_wo")), customdiff.Get[string](plan, customdiff.Planned("conninfo")))
}

// inspectSubscription repeats the refresh, from the cache, with the connection string that the configuration has.
func inspectSubscription(ctx context.Context, plan *customdiff.Values, r *executor.Reader) (postgres.SubscriptionHealth, error) {
	health, err := postgres.ReadSubscriptionHealth(ctx, r, storedSubscription(plan, r))
	if err != nil {
		return health, err
	}
	health.ConnInfo, health.Unpublished = cmp.Or(plannedConnInfo(plan), health.ConnInfo), customdiff.Get[[]string](plan, customdiff.Prior(unpublishedKey))
	return health, health.Diagnose(ctx, r)
}

// reportHealth adds the warnings about a subscription, and says whether a refresh of its tables is due.
func reportHealth(ctx context.Context, plan *customdiff.Values, s *resource.Session) (refreshIsDue bool, _ error) {
	health, err := inspectSubscription(ctx, plan, s.Reader())
	if err != nil {
		return false, nil //nolint:nilerr // The refresh has reported whatever keeps the server from being read.
	}
	warnings := append(configurationWarnings(health), workerWarnings(health)...)
	if added, removed := health.TableChanges(); health.Enabled && len(added)+len(removed) > 0 {
		lacking, err := postgres.LackingTables(ctx, s.Reader(), health.Database, added)
		if err != nil {
			return false, err
		}
		warnings, refreshIsDue = append(warnings, tableWarning(added, removed, lacking)), len(lacking) == 0
	}
	for _, w := range warnings {
		if err := customdiff.AddWarning(ctx, "", fmt.Sprintf("%s (%s.%s)", w.Summary, health.Database, health.Name), w.Detail); err != nil {
			return false, err
		}
	}
	return refreshIsDue, nil
}

// configurationWarnings are about the problems that are visible as soon as the subscription has been created or updated.
func configurationWarnings(health postgres.SubscriptionHealth) []statement.Warning {
	switch {
	case health.Status() == postgres.SubscriptionChangesMissed:
		return []statement.Warning{{Summary: "Subscription has missed changes", Detail: "For a while the publisher did not publish " + sqltext.SomeOf(health.Missed()) +
			", so the changes of that time never arrive. The next plan replaces the subscription as on_gap says, or fails if on_gap is not set."}}
	case isDead(health.Status()):
		return []statement.Warning{{Summary: "Subscription has no usable slot", Detail: fmt.Sprintf(
			"Slot %q is lost or does not exist on the publisher, so nothing is replicated.", cmp.Or(health.Slot, health.Name))}}
	case len(health.Publisher.Lacks()) > 0:
		return []statement.Warning{{Summary: "Subscription follows a publication that is missing", Detail: "Publication " +
			sqltext.Join(health.Publisher.Lacks(), ", ", strconv.Quote) + " does not exist on the publisher. Names are case-sensitive. Correct the publications argument, or create the publication there. Changes that are made meanwhile never arrive."}}
	case len(health.Tables) == 0 && health.Publisher != nil && health.Publisher.Unreachable != nil:
		return []statement.Warning{{Summary: "Subscription has no tables", Detail: "Publication " +
			sqltext.Join(health.Publications, ", ", strconv.Quote) + " is empty or does not exist on the publisher, which cannot be reached from here to find out."}}
	}
	return nil
}

func workerWarnings(health postgres.SubscriptionHealth) (warnings []statement.Warning) {
	if stuck := health.StuckTables(); len(stuck) > 0 && health.Enabled {
		warnings = append(warnings, statement.Warning{Summary: "Subscription cannot copy a table", Detail: "The first copy of " + sqltext.SomeOf(stuck) +
			" keeps failing or cannot start, so changes to it are not replicated. The server's log has the cause, such as rows that were there before. " +
			`Remove the cause, or replace the subscription with on_gap = "recopy".`})
	}
	unreachable := health.Publisher != nil && health.Publisher.Unreachable != nil
	switch status := health.Status(); {
	case unreachable && (status == postgres.SubscriptionStopped || status == postgres.SubscriptionDisabled):
		warnings = append(warnings, statement.Warning{Summary: "Subscription is " + status + ", and its publisher cannot be reached", Detail: fmt.Sprintf(
			"The provider cannot ask the publisher whether the slot is still there: %v. If the subscriber's log says that the slot is lost or gone, "+
				"set on_gap and replace the subscription, before anything makes the slot anew. With create_slot = false, you must then create the slot.", health.Publisher.Unreachable)})
	case status == postgres.SubscriptionStopped && health.Publisher != nil && health.Publisher.Slot.Database != health.Publisher.Database:
		warnings = append(warnings, statement.Warning{Summary: "Subscription has stopped", Detail: fmt.Sprintf("Its slot belongs to database %q, and conninfo names %q. "+
			"Correct conninfo, or replace the subscription.", health.Publisher.Slot.Database, health.Publisher.Database)})
	case status == postgres.SubscriptionStopped:
		failures := ""
		if health.Worker.ApplyErrors > 0 {
			failures = fmt.Sprintf(" The server has counted %d failures.", health.Worker.ApplyErrors)
		}
		warnings = append(warnings, statement.Warning{Summary: "Subscription has stopped", Detail: "It is enabled and its slot is usable, but its worker keeps failing " +
			"or has not started." + failures + " The server's log has the cause, such as a conflicting row. If you cannot remove the cause, replace the subscription with on_gap set."})
	}
	return warnings
}

func tableWarning(added, removed, lacking []postgres.Table) statement.Warning {
	list := func(tables []postgres.Table) string {
		return sqltext.SomeOf(attribute.Each(tables, postgres.Table.String))
	}
	if len(lacking) > 0 {
		return statement.Warning{Summary: "Subscriber lacks a published table", Detail: "Create " + list(lacking) + " on the subscriber. Until then no new table is replicated."}
	}
	detail := "The apply refreshes the subscription."
	if len(added) > 0 {
		detail += " It starts replicating " + list(added) + "."
	}
	if len(removed) > 0 {
		detail += " It stops replicating " + list(removed) + ", whose rows stay."
	}
	return statement.Warning{Summary: "Subscription's publications have other tables now", Detail: detail}
}
