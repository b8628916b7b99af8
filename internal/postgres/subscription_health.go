package postgres

import (
	"context"
	"slices"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
)

// The statuses of a subscription, from the worst.
const (
	SubscriptionSlotGone           = "slot_gone"
	SubscriptionSlotLost           = "slot_lost"
	SubscriptionChangesMissed      = "changes_missed"
	SubscriptionDisabled           = "disabled"
	SubscriptionMissingPublication = "publication_missing"
	SubscriptionStopped            = "stopped"
	SubscriptionCopyFailing        = "copy_failing"
	SubscriptionRunning            = "running"
)

// SubscriptionHealth is all that tells whether a subscription replicates.
type SubscriptionHealth struct {
	Subscription
	Tables []SubscribedTable
	// HasUnsubscribedTables says that the database has tables outside the subscription, which a refresh could add.
	HasUnsubscribedTables bool
	// Unpublished names the tables that an earlier read has found subscribed and not published.
	Unpublished []string
	// Publisher is nil unless the publisher has been asked.
	Publisher *Publisher
}

// SubscribedTable is a table that a subscription fills.
type SubscribedTable struct {
	Table
	// State is pg_subscription_rel.srsubstate. Copying says that a table synchronization worker is running for the table.
	State   string
	Copying bool
}

type subscribedTables struct {
	Tables []SubscribedTable
	Spare  bool
}

// subscribedTablesSQL takes a subscription's OID from pg_stat_subscription, which any admin may read. Subscriptions of other databases
// have no rows in this database's pg_subscription_rel.
const subscribedTablesSQL = `
	SELECT s.subname AS key,
		(SELECT json_agg(t ORDER BY t.schema, t.name) FROM (
			SELECT n.nspname AS schema, c.relname AS name, r.srsubstate AS state,
				r.srsubstate <> 'r' AND c.oid IN (SELECT relid FROM pg_stat_subscription WHERE subname = s.subname AND relid IS NOT NULL) AS copying
			FROM pg_subscription_rel r JOIN pg_class c ON c.oid = r.srrelid JOIN pg_namespace n ON n.oid = c.relnamespace WHERE r.srsubid = ANY (s.oids)) t) AS tables,
		EXISTS (SELECT FROM pg_class c WHERE c.oid >= 16384 AND c.relkind IN ('r', 'p') AND c.relpersistence <> 't'
			AND c.oid NOT IN (SELECT srrelid FROM pg_subscription_rel WHERE srsubid = ANY (s.oids))) AS spare
	FROM (SELECT subname, array_agg(DISTINCT subid) AS oids FROM pg_stat_subscription GROUP BY subname) s`

// ReadSubscriptionHealth asks only the subscriber. The result's ConnInfo comes from the server if the admin may read it, and otherwise from like.
func ReadSubscriptionHealth(ctx context.Context, r *executor.Reader, like Subscription) (SubscriptionHealth, error) {
	awaitTables := executor.Catalog[subscribedTables]{SQL: subscribedTablesSQL}.Start(ctx, r, like.Database, like.Name)
	found, err := ReadSubscription(ctx, r, like)
	if err != nil {
		return SubscriptionHealth{}, err
	}
	if found.ConnInfo == "" {
		found.ConnInfo = like.ConnInfo
	}
	rows, err := awaitTables()
	tables, err := first(rows, err, "subscription", like.Name)
	return SubscriptionHealth{Subscription: found, Tables: tables.Tables, HasUnsubscribedTables: tables.Spare}, err
}

// Diagnose finds out whether the worker keeps restarting, and asks the publisher if its answer could matter.
func (h *SubscriptionHealth) Diagnose(ctx context.Context, r *executor.Reader) (err error) {
	h.Worker, err = recheckNewWorker(ctx, r, h.Subscription)
	// A working subscription needs no answer from the publisher if the subscriber has no table left to add. That holds only before
	// PostgreSQL 18, where a dropped publication stops the worker at the next change.
	if err == nil && (!h.Enabled || !h.Worker.Receiving || len(h.Tables) == 0 || len(h.Unpublished) > 0 || h.HasUnsubscribedTables || r.KnownServer().AtLeast(18)) {
		h.AskPublisher(ctx, r)
	}
	return err
}

// AskPublisher sets Publisher.
func (h *SubscriptionHealth) AskPublisher(ctx context.Context, r *executor.Reader) {
	if h.Publisher == nil && !h.Detached {
		h.Publisher = new(AskPublisher(ctx, r, h.Subscription))
	}
}

// Status is the worst that is known of the subscription.
func (h SubscriptionHealth) Status() string {
	publisher := h.Publisher
	if publisher == nil || publisher.Unreachable != nil {
		publisher = &Publisher{Slot: &Slot{}}
	}
	switch {
	case h.Detached, publisher.Slot == nil:
		return SubscriptionSlotGone
	case publisher.HasDeadSlot():
		return SubscriptionSlotLost
	case len(h.Missed()) > 0:
		return SubscriptionChangesMissed
	case !h.Enabled:
		return SubscriptionDisabled
	case len(publisher.MissingPublications) > 0:
		return SubscriptionMissingPublication
	case !h.Worker.Streaming && (!h.Worker.Exists || !publisher.Slot.Active):
		return SubscriptionStopped
	case len(h.StuckTables()) > 0:
		return SubscriptionCopyFailing
	}
	return SubscriptionRunning
}

// Missed names the tables that were unpublished for a time and are published again. No slot has the changes from that time.
func (h SubscriptionHealth) Missed() []string {
	if len(h.Unpublished) == 0 || h.Publisher == nil || !h.Publisher.ListsTables {
		return nil
	}
	now := setOf(h.unpublishedNow())
	return filter(h.UnpublishedToRecord(), func(name string) bool { return !now[name] })
}

// UnpublishedToRecord returns the Unpublished for the next read.
func (h SubscriptionHealth) UnpublishedToRecord() (names []string) {
	noted := setOf(slices.Concat(h.Unpublished, h.unpublishedNow()))
	for _, t := range h.Tables {
		if noted[t.String()] {
			names = append(names, t.String())
		}
	}
	return names
}

func (h SubscriptionHealth) unpublishedNow() (names []string) {
	if h.Publisher == nil || !h.Publisher.ListsTables {
		return nil
	}
	published := map[Table]bool{}
	for _, t := range h.Publisher.Tables {
		for _, table := range append(t.Ancestors, t.Table) {
			published[table] = true
		}
	}
	for _, t := range h.Tables {
		if !published[t.Table] {
			names = append(names, t.String())
		}
	}
	return names
}

// longestWaitForCopy is how many seconds an apply worker may go without starting any copy that is due.
const longestWaitForCopy = 15

// StuckTables names the tables whose initial copy has started and failed, or cannot start.
func (h SubscriptionHealth) StuckTables() (names []string) {
	anyCopying := slices.ContainsFunc(h.Tables, func(t SubscribedTable) bool { return t.Copying })
	overdue := h.Worker.CopyErrors > 0 || h.Worker.Seconds != nil && *h.Worker.Seconds > longestWaitForCopy
	for _, t := range h.Tables {
		begun := t.State == "d" || t.State == "f"
		if begun && (!t.Copying || h.Worker.CopyErrors > 0) || t.State == "i" && !anyCopying && overdue {
			names = append(names, t.String())
		}
	}
	return names
}

// TableChanges compares the subscribed tables with the published tables. Both lists are empty if the published tables are not known.
func (h SubscriptionHealth) TableChanges() (added, removed []Table) {
	if h.Publisher == nil || !h.Publisher.ListsTables || len(h.Publisher.MissingPublications) > 0 {
		return nil, nil
	}
	subscribed, published := map[Table]bool{}, map[Table]bool{}
	for _, t := range h.Tables {
		subscribed[t.Table] = true
	}
	for _, t := range h.Publisher.Tables {
		published[t.Table] = true
	}
	for _, t := range h.Publisher.Tables {
		// Where one publication has a partition and another has its root, the subscription may list only the root.
		if !subscribed[t.Table] && !slices.ContainsFunc(t.Ancestors, func(root Table) bool { return subscribed[root] && published[root] }) {
			added = append(added, t.Table)
		}
	}
	for _, t := range h.Tables {
		if !published[t.Table] {
			removed = append(removed, t.Table)
		}
	}
	return added, removed
}

// LackingTables returns the given tables that the subscriber does not have. Refreshing the subscription fails while any table is missing.
func LackingTables(ctx context.Context, r *executor.Reader, database string, tables []Table) ([]Table, error) {
	spellings := make([]string, len(tables))
	for i, t := range tables {
		spellings[i] = t.sql()
	}
	found, err := startTables(ctx, r, database, spellings)()
	present := indexTables(found, func(t Table) Table { return t })
	return filter(tables, func(t Table) bool { return len(present.matching(t.sql())) == 0 }), err
}
