package postgres

import (
	"context"
	"errors"
	"slices"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/conninfo"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// Publisher is a subscription's slot, publications and tables as the publisher has them.
type Publisher struct {
	// Unreachable says why the publisher could not be asked. Only IsSubscriber is then set.
	Unreachable error
	// IsSubscriber says that conninfo plainly names the subscriber's own server.
	IsSubscriber bool
	// Database is the database that conninfo names. Started is the start time of the publisher's server, which identifies that server.
	Database, Started string
	// Slot is nil if the publisher has no slot of the subscription's.
	Slot                *Slot
	MissingPublications []string
	// Tables are those that the publications have. ListsTables is false if a locked table kept them from being read.
	Tables      []PublishedTable
	ListsTables bool

	// place is a step without statements that runs on the publisher.
	place statement.Step
}

// PublishedTable is a table on the publisher. Ancestors are the tables that it is a partition of.
type PublishedTable struct {
	Table
	Ancestors []Table
	// Unreadable says that the role in conninfo may not read the table.
	Unreadable bool
}

// HasDeadSlot reports whether the publisher is known to have lost the slot, or not to have it.
func (p Publisher) HasDeadSlot() bool {
	return p.Unreachable == nil && (p.Slot == nil || p.Slot.WALStatus == SlotLost)
}

// Unreadable names the published tables that a copy would fail on. The publisher may be nil.
func (p *Publisher) Unreadable() (names []string) {
	for i := 0; p != nil && i < len(p.Tables); i++ {
		if p.Tables[i].Unreadable {
			names = append(names, p.Tables[i].String())
		}
	}
	return names
}

// Lacks returns the publications that are known to be missing. The publisher may be nil.
func (p *Publisher) Lacks() []string {
	if p == nil {
		return nil
	}
	return p.MissingPublications
}

type publisherFacts struct {
	Slot              *Slot
	Missing           []string
	Database, Started string
}

const serverStart = `extract(epoch FROM pg_postmaster_start_time())::text`

func publisherQueries(s Subscription) []statement.Query {
	publications := sqltext.Array(slices.Sorted(slices.Values(s.Publications)))
	tables := statement.Select(`SELECT n.nspname AS schema, c.relname AS name,
			NOT (has_any_column_privilege(c.oid, 'SELECT') AND has_schema_privilege(n.oid, 'USAGE')) AS unreadable, (
			WITH RECURSIVE above AS (SELECT c.oid WHERE c.relispartition UNION SELECT inhparent FROM pg_inherits JOIN above ON inhrelid = above.oid)
			SELECT json_agg(json_build_object('schema', an.nspname, 'name', a.relname))
			FROM above JOIN pg_class a USING (oid) JOIN pg_namespace an ON an.oid = a.relnamespace) AS ancestors
		FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
		WHERE c.oid IN (SELECT t.relid FROM pg_publication p, pg_get_publication_tables(p.pubname::text) t WHERE p.pubname = ANY ($1::name[]))
		ORDER BY 1, 2`, publications)
	tables.OpensTables = true
	return []statement.Query{
		executor.AsJSON(statement.Select(`SELECT (SELECT to_json(slot) FROM (`+slotsSQL+`) slot WHERE key = $1) AS slot, current_database() AS database, `+serverStart+` AS started,
			ARRAY(SELECT unnest($2::name[]) EXCEPT SELECT pubname FROM pg_publication ORDER BY 1) AS missing`, s.slotName(), publications)),
		executor.AsJSON(tables),
	}
}

// AskPublisher asks through the subscription's ConnInfo, for a few seconds at most.
func AskPublisher(ctx context.Context, r *executor.Reader, s Subscription) Publisher {
	if s.ConnInfo == "" {
		return Publisher{Unreachable: errors.New("the admin may not read the subscription's conninfo")}
	}
	target, err := conninfo.Parse(s.ConnInfo)
	if err != nil {
		return Publisher{Unreachable: err}
	}
	onThisMachine, isSubscriber := locateLocalPublisher(ctx, r, target)
	publisher := Publisher{Unreachable: errors.New("conninfo names the subscriber's machine, which is not this one")}
	if (!target.IsLocal() || onThisMachine) && (!isSubscriber || !r.KnownServer().Superuser) {
		publisher = decodePublisher(r.AskPublisher(ctx, s.ConnInfo, publisherQueries(s)...))
		publisher.place = statement.Step{Publisher: s.ConnInfo, Database: target.Database()}
	}
	if isSubscriber && publisher.Unreachable != nil {
		publisher = askOwnServer(ctx, r, target.Database(), publisherQueries(s))
		publisher.place = statement.Step{Database: target.Database()}
		for i := range publisher.Tables { // The admin has asked, and not the role in conninfo.
			publisher.Tables[i].Unreadable = false
		}
	}
	publisher.IsSubscriber = isSubscriber
	return publisher
}

// locateLocalPublisher resolves a conninfo such as host=localhost, which means the subscriber's machine. It reports whether the provider
// runs on that machine too, and whether the port is the subscriber's own.
func locateLocalPublisher(ctx context.Context, r *executor.Reader, target conninfo.Keywords) (onThisMachine, isSubscriber bool) {
	if !target.IsLocal() {
		return false, false
	}
	rows, err := r.StartConstant(ctx, r.Database(), statement.Select(`SELECT current_setting('port'),
		coalesce(inet_client_addr() <<= ANY ('{127.0.0.0/8, ::1}'), true)`))()
	if err != nil || len(rows) == 0 {
		return false, false
	}
	return string(rows[0][1]) == "t", string(rows[0][0]) == target.Port()
}

func askOwnServer(ctx context.Context, r *executor.Reader, database string, queries []statement.Query) Publisher {
	awaitFacts, awaitTables := r.StartShared(ctx, database, queries[0]), r.StartShared(ctx, database, queries[1])
	facts, _ := awaitFacts() // Its error may quote a database name that is a piece of a misread password.
	tables, err := awaitTables()
	if len(facts) == 0 {
		err = errors.New("the admin cannot enter the database that conninfo names")
	}
	return decodePublisher([]executor.Rows{facts, tables}, err)
}

func decodePublisher(results []executor.Rows, errAsked error) Publisher {
	facts, err := executor.Decode[publisherFacts](results[0])
	if len(facts) == 0 || err != nil {
		return Publisher{Unreachable: errors.Join(errAsked, err)}
	}
	tables, err := executor.Decode[PublishedTable](results[1])
	return Publisher{
		Database: facts[0].Database, Started: facts[0].Started, Slot: facts[0].Slot, MissingPublications: facts[0].Missing,
		Tables: tables, ListsTables: errAsked == nil && err == nil,
	}
}
