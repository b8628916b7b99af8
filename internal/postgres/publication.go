package postgres

import (
	"context"
	"slices"
)

// Publication is a publication as the server has it.
type Publication struct {
	Database, Name, Owner string
	AllTables, ViaRoot    bool
	// Publish lists the operations in the order insert, update, delete, truncate.
	Publish []string
	// Members are the tables that were added by name. Everything lists them all, if AllTables is set.
	Members    []Member
	Everything []string
	Schemas    []string
}

// Member is a published table. No columns means all, and no filter means every row.
type Member struct {
	Table
	Columns []string
	Where   string
}

func publications(major int) catalog[Publication] {
	viaRoot, filters, schemas := "false", "", "NULL"
	if major >= 13 {
		viaRoot = "p.pubviaroot"
	}
	if major >= 15 {
		filters = `, pg_catalog.pg_get_expr(r.prqual, r.prrelid, true) AS where, ARRAY(SELECT attname FROM pg_catalog.pg_attribute
			WHERE attrelid = r.prrelid AND attnum = ANY (r.prattrs::int2[]) ORDER BY attnum) AS columns`
		schemas = `ARRAY(SELECT n.nspname FROM pg_catalog.pg_publication_namespace s
			JOIN pg_catalog.pg_namespace n ON n.oid = s.pnnspid WHERE s.pnpubid = p.oid)`
	}
	return catalog[Publication]{wholeAfter: 4, userPath: true, sql: `
		SELECT p.pubname AS key, pg_catalog.current_database() AS database, p.pubname AS name, pg_catalog.pg_get_userbyid(p.pubowner) AS owner,
			p.puballtables AS alltables, ` + viaRoot + ` AS viaroot, ` + schemas + ` AS schemas,
			pg_catalog.array_remove(ARRAY[CASE WHEN p.pubinsert THEN 'insert' END, CASE WHEN p.pubupdate THEN 'update' END,
				CASE WHEN p.pubdelete THEN 'delete' END, CASE WHEN p.pubtruncate THEN 'truncate' END], NULL) AS publish,
			CASE WHEN p.puballtables THEN ARRAY(SELECT pg_catalog.concat(t.schemaname, '.', t.tablename)
				FROM pg_catalog.pg_publication_tables t WHERE t.pubname = p.pubname) END AS everything,
			(SELECT pg_catalog.json_agg(m ORDER BY m.schema, m.name) FROM (SELECT ` + tableColumns + filters + `
				FROM pg_catalog.pg_publication_rel r
				JOIN pg_catalog.pg_class c ON c.oid = r.prrelid
				JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace WHERE r.prpubid = p.oid) m) AS members
		FROM pg_catalog.pg_publication p`}
}

// ReadPublication returns a publication, or ErrNotFound.
func (c *Client) ReadPublication(ctx context.Context, database, name string) (Publication, error) {
	server, err := c.server(ctx, database)
	if err != nil {
		return Publication{}, err
	}
	return publications(server.major).one(ctx, c, database, "publication", name)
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

// HasColumns reports whether the member's column list is the given one, in any order.
func (m Member) HasColumns(columns []string) bool {
	return slices.Equal(slices.Sorted(slices.Values(m.Columns)), slices.Sorted(slices.Values(columns)))
}

// DropPublication removes a publication.
func (c *Client) DropPublication(ctx context.Context, database, name string, withDependents bool) error {
	server, err := c.server(ctx, database)
	if err != nil {
		return err
	}
	return dropOwned(ctx, c, database, publications(server.major), name, func(p Publication) string { return p.Owner },
		"DROP PUBLICATION "+identifier(name)+cascade(withDependents))
}
