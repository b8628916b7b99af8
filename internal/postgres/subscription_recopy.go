package postgres

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// ErrCannotEmpty is wrapped by each error that refuses a recopy because emptying the tables would harm other rows.
var ErrCannotEmpty = errors.New("cannot be emptied")

// subscriberTable is a table with all that ties it to other tables when it is emptied.
type subscriberTable struct {
	Table
	OID         int64
	Partitioned bool
	// PartitionOf is 0 for a table that is no partition. References are the tables that its foreign keys point to.
	PartitionOf int64
	References  []int64
	// OtherSubscriptions are the subscriptions that fill the table, apart from the subscription that is being replaced.
	OtherSubscriptions []string
	// Republished are the subscriber's own publications that would send a TRUNCATE of the table on to a slot.
	Republished []string
}

// readTablesForRecopy fails for a subscription to its own database, whose tables are the only copy.
func readTablesForRecopy(ctx context.Context, r *executor.Reader, s Subscription, oldName string, publisher *Publisher) ([]subscriberTable, error) {
	started, err := r.Start(ctx, s.Database, statement.Select("SELECT "+serverStart))()
	if err != nil {
		return nil, err
	}
	if publisher != nil && publisher.Database == s.Database && slices.Contains(executor.Texts(started), publisher.Started) {
		return nil, fmt.Errorf("its tables %w, because conninfo names their own database; correct conninfo", ErrCannotEmpty)
	}
	bySchema := "false"
	if r.KnownServer().AtLeast(15) {
		bySchema = "p.oid IN (SELECT pnpubid FROM pg_publication_namespace WHERE pnnspid = n.oid)"
	}
	return executor.Read[subscriberTable](ctx, r, s.Database, statement.Select(`
		SELECT c.oid::int8, n.nspname AS schema, c.relname AS name, pg_get_userbyid(c.relowner) AS owner, c.relkind = 'p' AS partitioned,
			(SELECT inhparent::int8 FROM pg_inherits WHERE inhrelid = c.oid AND c.relispartition) AS partitionof,
			ARRAY(SELECT confrelid::int8 FROM pg_constraint WHERE conrelid = c.oid AND contype = 'f') AS references,
			ARRAY(SELECT DISTINCT w.subname FROM pg_subscription_rel r JOIN pg_stat_subscription w ON w.subid = r.srsubid
				WHERE r.srrelid = c.oid AND w.subname NOT IN ($1, $2)) AS othersubscriptions,
			ARRAY(SELECT pubname FROM pg_publication p WHERE pubtruncate AND EXISTS (SELECT FROM pg_replication_slots WHERE database = current_database())
				AND (puballtables OR p.oid IN (SELECT prpubid FROM pg_publication_rel WHERE prrelid = c.oid) OR `+bySchema+`) ORDER BY 1) AS republished
		FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE c.oid >= 16384 AND c.relkind IN ('r', 'p') ORDER BY 2, 3`, s.Name, oldName))
}

// CheckRecopy fails if the subscription's tables cannot be emptied without harm to rows that would not be copied again.
func (h SubscriptionHealth) CheckRecopy(ctx context.Context, r *executor.Reader) error {
	all, err := readTablesForRecopy(ctx, r, h.Subscription, h.Name, h.Publisher)
	if err == nil {
		_, err = planTruncation(all, h.TablesToRecopy())
	}
	return err
}

// TablesToRecopy returns the subscribed tables, except those known to be no longer published, whose rows a copy would not bring back.
func (h SubscriptionHealth) TablesToRecopy() []Table {
	_, removed := h.TableChanges()
	var tables []Table
	for _, t := range h.Tables {
		if !slices.Contains(removed, t.Table) {
			tables = append(tables, t.Table)
		}
	}
	return tables
}

// planTruncation empties exactly the given tables and their partitions.
func planTruncation(all []subscriberTable, tables []Table) ([]statement.Statement, error) {
	byOID, partitions, wanted := map[int64]subscriberTable{}, map[int64][]int64{}, map[Table]bool{}
	for _, t := range all {
		byOID[t.OID], partitions[t.PartitionOf] = t, append(partitions[t.PartitionOf], t.OID)
	}
	for _, t := range tables {
		wanted[t] = true
	}
	var isWithinWanted, isEmptied func(oid int64) bool
	isWithinWanted = func(oid int64) bool {
		t, found := byOID[oid]
		return found && (wanted[Table{Schema: t.Schema, Name: t.Name}] || isWithinWanted(t.PartitionOf))
	}
	// A partitioned table has no rows of its own, but its foreign keys count unless it is named along with its partitions.
	isEmptied = func(oid int64) bool {
		return isWithinWanted(oid) || len(partitions[oid]) > 0 && !slices.ContainsFunc(partitions[oid], func(partition int64) bool { return !isEmptied(partition) })
	}
	var names, owners, described []string
	for _, t := range all {
		if !isEmptied(t.OID) {
			if i := slices.IndexFunc(t.References, isEmptied); i >= 0 {
				return nil, fmt.Errorf(`table %s %w, because table %s has a foreign key to it and would not be copied again; `+
					`drop that foreign key for this apply, or set on_gap = "accept"`, byOID[t.References[i]].Table, ErrCannotEmpty, t.Table)
			}
			continue
		}
		for filled := t; filled.OID != 0; filled = byOID[filled.PartitionOf] {
			if len(filled.Republished) > 0 {
				return nil, fmt.Errorf(`table %s %w, because this server's publication %q would empty it on its own subscribers too; `+
					`first remove those subscribers or take "truncate" out of that publication's publish_param, or set on_gap = "accept"`, t.Table, ErrCannotEmpty, filled.Republished[0])
			}
			if len(filled.OtherSubscriptions) > 0 {
				return nil, fmt.Errorf(`table %s %w, because subscription %q fills it too and its rows would not be copied again; `+
					`set on_gap = "accept", and copy the missing rows yourself`, t.Table, ErrCannotEmpty, filled.OtherSubscriptions[0])
			}
		}
		if t.PartitionOf == 0 || !isEmptied(t.PartitionOf) {
			name := "ONLY " + t.sql()
			if t.Partitioned {
				name = t.sql()
			}
			names, owners, described = append(names, name), append(owners, t.Owner), append(described, t.describe())
		}
	}
	if len(names) == 0 {
		return nil, nil
	}
	truncate := statement.New("TRUNCATE "+strings.Join(names, ", "), owners...)
	return []statement.Statement{truncate.Blocking(statement.ReadsAndWrites, sqltext.SomeOf(described))}, nil
}
