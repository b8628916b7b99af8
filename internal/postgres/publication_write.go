package postgres

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// PublicationChange is what a publication should be. An empty owner and nil lists are left as they are.
type PublicationChange struct {
	Database, Name, Owner string
	AllTables, ViaRoot    bool
	Publish               []string
	Tables                *[]WantedTable
	Schemas               *[]string
	// Listed has the spellings of the tables before the change. An inheritance child that is taken off the list is unpublished, even if
	// its parent stays.
	Listed []string
}

// WantedTable is a table to publish, as the user spelt it.
type WantedTable struct {
	Spelling string
	Columns  []string
	Where    string
	// KeepFilter leaves the columns and the filter of a table that is already published.
	KeepFilter bool
}

// CreatePublication creates a publication. Filters and operations that want does not set are copied from the replaced publication, if any.
func CreatePublication(want PublicationChange, predecessors ...Predecessor) executor.Write {
	return changePublication("", want, predecessors...)
}

// UpdatePublication brings the publication called name to want. Subscribers see the whole change at one point in the
// stream, so no table is unpublished or unfiltered in between.
func UpdatePublication(name string, want PublicationChange) executor.Write {
	return changePublication(name, want)
}

func changePublication(name string, want PublicationChange, predecessors ...Predecessor) executor.Write {
	var spellings []string
	if want.Tables != nil {
		for _, w := range *want.Tables {
			spellings = append(spellings, w.Spelling)
		}
	}
	return func(ctx context.Context, r *executor.Reader) (statement.Plan, error) {
		server, err := r.Begin(ctx, want.Database)
		if err != nil {
			return statement.Plan{}, err
		}
		awaitTables, awaitChildren := startTables(ctx, r, want.Database, spellings), startChildren(ctx, r, want.Database, spellings)
		var have *Publication
		if name != "" {
			found, err := ReadPublication(ctx, r, want.Database, name)
			if have = &found; err != nil {
				return statement.Plan{}, err
			}
		}
		candidates, err := awaitTables()
		if err != nil {
			return statement.Plan{}, err
		}
		children, err := awaitChildren()
		if err != nil {
			return statement.Plan{}, err
		}
		if len(predecessors) == 0 {
			return planPublication(have, want.withChildren(have, candidates, children), slices.Concat(candidates, children.tables(candidates)), server)
		}
		old, err := withPresentNames(ctx, r, predecessors[0].Publication)
		if err != nil {
			return statement.Plan{}, err
		}
		all := slices.Concat(candidates, children.tables(candidates))
		plan, err := planPublication(nil, want.withChildren(&old, candidates, children).succeeding(old, all), all, server)
		if err == nil && old.Name == want.Name {
			return droppingPredecessor(ctx, r, want, plan)
		}
		return plan, notReplaced(old.Name == want.Name, err)
	}
}

// LeavePublicationToSuccessor is the delete of a replacement under the same name. Within one database the delete does nothing, and the
// create drops the old publication in the same transaction, because subscribers would miss the changes made between two transactions.
func LeavePublicationToSuccessor(database, name, successorDatabase string) executor.Write {
	return func(ctx context.Context, r *executor.Reader) (statement.Plan, error) {
		if cmp.Or(successorDatabase, r.Database()) == database {
			return statement.Plan{}, nil
		}
		return DropPublication(database, name, false)(ctx, r)
	}
}

func droppingPredecessor(ctx context.Context, r *executor.Reader, want PublicationChange, create statement.Plan) (statement.Plan, error) {
	old, err := optional(publications(r.KnownServer(), false).find(ctx, r, want.Database, publicationObject(want.Database, want.Name))())
	if old == nil || err != nil {
		return create, err
	}
	r.OnFailure(func(_ context.Context, _ *executor.Reader, err error) error { return notReplaced(true, err) })
	return statement.InTransaction(want.Database, slices.Concat(planPublicationDrop(*old, false).Statements(), create.Statements())...), nil
}

func notReplaced(predecessorStays bool, err error) error {
	if err == nil || !predecessorStays {
		return err
	}
	return fmt.Errorf("%w; %w", err, pgerror.ErrNotReplaced)
}

// SlotsThatSkipMissingPublications names a database's pgoutput slots on PostgreSQL 18 and later, which sends nothing for a missing
// publication. An older server fails instead, and so loses no changes.
func SlotsThatSkipMissingPublications(ctx context.Context, r *executor.Reader, database string) (names []string, _ error) {
	slots, err := ListSlots(ctx, r)
	for _, slot := range slots {
		if slot.Database == database && slot.Plugin == "pgoutput" && r.KnownServer().AtLeast(18) {
			names = append(names, slot.Name)
		}
	}
	return names, err
}

// withPresentNames updates the schema names of a dropped publication's tables, because the same apply may have renamed the schemas since.
func withPresentNames(ctx context.Context, r *executor.Reader, old Publication) (Publication, error) {
	old.Members = slices.Clone(old.Members)
	if r.Previewing() {
		for i, m := range old.Members {
			old.Members[i].Schema = cmp.Or(r.Forecast().SchemaName(old.Database, m.Schema), m.Schema)
		}
		return old, nil
	}
	oids, places := make([]string, len(old.Members)), map[int64]int{}
	for i, m := range old.Members {
		oids[i], places[m.OID] = strconv.FormatInt(m.OID, 10), i
	}
	present, err := executor.Read[Member](ctx, r, old.Database, statement.Select(`SELECT c.oid::int8, n.nspname AS schema, c.relname AS name
		FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE c.oid = ANY ($1::oid[])`, sqltext.Array(oids)))
	for _, m := range present {
		if stored := &old.Members[places[m.OID]]; stored.Name == m.Name {
			stored.Schema = m.Schema
		}
	}
	return old, err
}

// DropPublication removes a publication.
func DropPublication(database, name string, cascade bool) executor.Write {
	return func(ctx context.Context, r *executor.Reader) (statement.Plan, error) {
		server, err := r.Begin(ctx, database)
		if err != nil {
			return statement.Plan{}, err
		}
		have, err := publications(server, false).find(ctx, r, database, publicationObject(database, name))()
		return planPublicationDrop(have, cascade), err
	}
}
