package postgres

import (
	"context"
	"slices"
	"strconv"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// identifiedTable is a table that holds rows, with its replica identity.
type identifiedTable struct {
	Table
	// Root is the published table: this table itself, or a table that this table is a partition of or inherits from.
	Root Table
	// Identity has the columns of the replica identity, which under FULL is all of them.
	Columns, Identity []string
	Full, Inherits    bool
}

// TablesLackingIdentity names the tables of a publication whose updates and deletes PostgreSQL would refuse.
func TablesLackingIdentity(ctx context.Context, r *executor.Reader, want PublicationChange) ([]string, error) {
	if len(want.Publish) > 0 && !slices.Contains(want.Publish, "update") && !slices.Contains(want.Publish, "delete") ||
		!want.AllTables && len(*want.Tables)+len(*want.Schemas) == 0 {
		return nil, nil
	}
	var spellings []string
	for _, w := range *want.Tables {
		spellings = append(spellings, w.Spelling)
	}
	found, err := executor.Read[identifiedTable](ctx, r, want.Database, statement.Select(`
		WITH RECURSIVE below AS (
			SELECT c.oid AS root, c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
			WHERE c.relkind IN ('r', 'p') AND ($1::bool AND c.oid >= 16384 OR n.nspname = ANY ($2::name[]) OR c.relname = ANY ($3::name[]))
			UNION SELECT root, inhrelid FROM below JOIN pg_inherits ON inhparent = below.oid)
		SELECT n.nspname AS schema, c.relname AS name, c.relreplident = 'f' AS full, c.oid <> root AND NOT c.relispartition AS inherits,
			(SELECT to_json(p) FROM (SELECT `+tableColumns+` FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE c.oid = root) p) AS root,
			ARRAY(SELECT attname FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped) AS columns,
			ARRAY(SELECT attname FROM pg_index i JOIN pg_attribute ON attrelid = c.oid AND attnum = ANY (i.indkey[:i.indnkeyatts - 1])
				WHERE i.indrelid = c.oid AND i.indimmediate AND i.indisvalid
					AND CASE c.relreplident WHEN 'd' THEN i.indisprimary WHEN 'i' THEN i.indisreplident END) AS identity
		FROM below JOIN pg_class c USING (oid) JOIN pg_namespace n ON n.oid = c.relnamespace
		WHERE c.relkind = 'r' AND c.relpersistence = 'p'`,
		strconv.FormatBool(want.AllTables), sqltext.Array(*want.Schemas), sqltext.Array(tableNames(spellings...))).On(statement.AdminPathForValues))
	return unidentified(found, want), err
}

func unidentified(found []identifiedTable, want PublicationChange) (names []string) {
	for _, t := range found {
		if !t.Inherits && (want.AllTables || slices.Contains(*want.Schemas, t.Root.Schema)) && !t.isIdentifiedUnder(WantedTable{}) {
			names = append(names, t.String())
		}
	}
	byRoot := indexTables(found, func(t identifiedTable) Table { return t.Root })
	for _, w := range *want.Tables {
		for _, t := range byRoot.matching(w.Spelling) {
			if !t.isIdentifiedUnder(w) {
				names = append(names, t.String())
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// isIdentifiedUnder reports whether the identity has every column of the row filter, and the column list every column of the identity.
func (t identifiedTable) isIdentifiedUnder(w WantedTable) bool {
	if t.Full {
		return len(w.Columns) == 0
	}
	isUnlisted := func(column string) bool { return len(w.Columns) > 0 && !slices.Contains(w.Columns, column) }
	isOutside := func(name string) bool { return slices.Contains(t.Columns, name) && !slices.Contains(t.Identity, name) }
	return len(t.Identity) > 0 && !slices.ContainsFunc(t.Identity, isUnlisted) && !slices.ContainsFunc(sqltext.Names(w.Where), isOutside)
}
