package postgres

import (
	"context"
	"slices"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/forecast"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// Publication is a publication as the server has it.
type Publication struct {
	OID                   int64
	Database, Name, Owner string
	AllTables, ViaRoot    bool
	// Publish lists the operations in the order insert, update, delete, truncate.
	Publish []string
	// Members are the tables that were added by name. Everything lists all tables, if AllTables is set.
	Members    []Member
	Everything []string
	Schemas    []string
}

// Member is a published table. No columns means all, and no filter means every row.
type Member struct {
	Table
	OID     int64
	Columns []string
	Where   string
	// Locked says that the table has a filter that was not read, because that would have waited for the table.
	Locked bool
	// Inherits has the OIDs of the tables that it inherits from, at any depth. A partition inherits from none.
	Inherits []int64
}

const inheritedTables = `ARRAY(WITH RECURSIVE above AS (SELECT inhparent FROM pg_inherits WHERE inhrelid = c.oid AND NOT c.relispartition
	UNION SELECT i.inhparent FROM pg_inherits i JOIN above ON i.inhrelid = above.inhparent) SELECT inhparent::int8 FROM above)`

// publications returns the catalog of publications. The server locks a table to print its filter, and only an apply may wait for that
// lock. The view pg_publication_tables locks every table, so the query builds the list of all tables itself.
func publications(server statement.Server, mayWait bool) catalog[Publication] {
	viaRoot, filters, schemas := "false", "", "NULL"
	if server.AtLeast(13) {
		viaRoot = "p.pubviaroot"
	}
	if server.AtLeast(15) {
		locked := `r.prqual IS NOT NULL AND r.prrelid IN (` + lockedTables + `)`
		if mayWait {
			locked = "false"
		}
		filters = `, ` + locked + ` AS locked, CASE WHEN NOT (` + locked + `) THEN pg_get_expr(r.prqual, r.prrelid, true) END AS where,
			ARRAY(SELECT attname FROM pg_attribute WHERE attrelid = r.prrelid AND attnum = ANY (r.prattrs::int2[]) ORDER BY attnum) AS columns`
		schemas = `ARRAY(SELECT n.nspname FROM pg_publication_namespace s JOIN pg_namespace n ON n.oid = s.pnnspid WHERE s.pnpubid = p.oid ORDER BY 1)`
	}
	return catalog[Publication]{
		Catalog: executor.Catalog[Publication]{WholeAfter: 4, Path: statement.AdminPathForValues, OpensTables: server.AtLeast(15), SQL: `
			SELECT p.pubname AS key, p.oid::int8, current_database() AS database, p.pubname AS name, pg_get_userbyid(p.pubowner) AS owner,
				p.puballtables AS alltables, ` + viaRoot + ` AS viaroot, ` + schemas + ` AS schemas,
				array_remove(ARRAY[CASE WHEN p.pubinsert THEN 'insert' END, CASE WHEN p.pubupdate THEN 'update' END,
					CASE WHEN p.pubdelete THEN 'delete' END, CASE WHEN p.pubtruncate THEN 'truncate' END], NULL) AS publish,
				CASE WHEN p.puballtables THEN ARRAY(SELECT concat(n.nspname, '.', c.relname)
					FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE c.oid >= 16384 AND c.relpersistence = 'p'
						AND CASE WHEN ` + viaRoot + ` THEN c.relkind IN ('r', 'p') AND NOT c.relispartition ELSE c.relkind = 'r' END) END AS everything,
				(SELECT json_agg(m ORDER BY m.schema, m.name) FROM (SELECT c.oid::int8, ` + tableColumns + filters + `, ` + inheritedTables + ` AS inherits
					FROM pg_publication_rel r
					JOIN pg_class c ON c.oid = r.prrelid
					JOIN pg_namespace n ON n.oid = c.relnamespace WHERE r.prpubid = p.oid) m) AS members
			FROM pg_publication p`},
		foresee: foreseenPublication,
	}
}

func foreseenPublication(f *forecast.Forecast, entry forecast.Entry, stored Publication) (Publication, bool) {
	p := stored
	p.Database, p.Owner, p.Members, p.Schemas = entry.Database, f.OwnerName(p.Owner), nil, nil
	for _, m := range stored.Members {
		if m.Table = m.foreseen(f, p.Database); m.Schema != "" {
			p.Members = append(p.Members, m)
		}
	}
	for _, schema := range stored.Schemas {
		if schema = f.SchemaName(p.Database, schema); schema != "" {
			p.Schemas = append(p.Schemas, schema)
		}
	}
	return p, true
}

func publicationObject(database, name string) statement.Object {
	return statement.Object{Kind: statement.Publication, Database: database, Name: name}
}

// ReadPublication returns a publication, or [pgerror.ErrNotFound].
func ReadPublication(ctx context.Context, r *executor.Reader, database, name string) (Publication, error) {
	server, err := r.Server(ctx, database)
	if err != nil {
		return Publication{}, err
	}
	return publications(server, r.Applying()).find(ctx, r, database, publicationObject(database, name))()
}

// Finder returns a function that gives the member which a user's spelling of a table means.
func (p Publication) Finder() func(spelling string) (Member, bool) {
	index := indexTables(p.Members, func(m Member) Table { return m.Table })
	return func(spelling string) (Member, bool) {
		if matches := index.matching(spelling); len(matches) == 1 {
			return matches[0], true
		}
		return Member{}, false
	}
}

// HasColumns reports whether the member's column list is the given list, in any order.
func (m Member) HasColumns(columns []string) bool {
	return slices.Equal(slices.Sorted(slices.Values(m.Columns)), slices.Sorted(slices.Values(columns)))
}

// WithoutChildrenOf leaves out the inheritance children of the listed tables, unless they are listed too. With sameFilter, a
// child whose filter is not its parent's stays in.
func (p Publication) WithoutChildrenOf(spellings []string, sameFilter bool) Publication {
	find, listed := p.Finder(), map[int64]Member{}
	for _, spelling := range spellings {
		if m, ok := find(spelling); ok {
			listed[m.OID] = m
		}
	}
	p.Members = filter(p.Members, func(m Member) bool {
		_, isListed := listed[m.OID]
		return isListed || !slices.ContainsFunc(m.Inherits, func(oid int64) bool {
			parent, isListed := listed[oid]
			return isListed && (!sameFilter || parent.Where == m.Where && parent.HasColumns(m.Columns))
		})
	})
	return p
}
