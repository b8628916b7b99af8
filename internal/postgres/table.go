package postgres

import (
	"context"
	"slices"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/forecast"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// Table is a table's name and owner.
type Table struct {
	Schema, Name, Owner string
	// Visible says that the admin's search_path finds it by its name alone.
	Visible bool
}

// tableColumns selects a Table from the relation c in the namespace n. Its query needs the admin's path for its values.
const tableColumns = `n.nspname AS schema, c.relname AS name, pg_get_userbyid(c.relowner) AS owner,
	pg_table_is_visible(c.oid) AS visible`

func (t Table) String() string { return t.Schema + "." + t.Name }

func (t Table) sql() string { return sqltext.Identifier(t.Schema, t.Name) }

func (t Table) describe() string { return "table " + t.sql() }

// Is reports whether a user's spelling means this table: schema.table or the bare name, with double quotes or without.
func (t Table) Is(spelling string) bool {
	if spelling == t.String() || t.Visible && spelling == t.Name {
		return true
	}
	if !strings.Contains(spelling, `"`) {
		return false
	}
	parts := sqltext.SplitName(spelling)
	return slices.Equal(parts, []string{t.Schema, t.Name}) || t.Visible && slices.Equal(parts, []string{t.Name})
}

// tableNames lists every name that the table of a spelling might have.
func tableNames(spellings ...string) (names []string) {
	for _, spelling := range spellings {
		names = append(append(names, sqltext.SplitName(spelling)...), spelling)
		for rest, more := spelling, true; more; {
			if _, rest, more = strings.Cut(rest, "."); more {
				names = append(names, rest)
			}
		}
	}
	return names
}

// startTables begins to look up every table that one of the spellings may mean. A preview assumes that something else in
// the same apply creates a table that is missing.
func startTables(ctx context.Context, r *executor.Reader, database string, spellings []string) func() ([]Table, error) {
	if len(spellings) == 0 {
		return func() ([]Table, error) { return nil, nil }
	}
	await := executor.Start[Table](ctx, r, database, statement.Select(`SELECT `+tableColumns+`
		FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
		WHERE c.relname = ANY ($1::name[]) AND c.relkind IN `+tableKinds, sqltext.Array(tableNames(spellings...))).On(statement.AdminPathForValues))
	return func() ([]Table, error) {
		tables, err := await()
		if r.Forecast() == nil {
			return tables, err
		}
		for i := range tables {
			tables[i] = tables[i].foreseen(r.Forecast(), database)
		}
		found := indexTables(tables, func(t Table) Table { return t })
		for _, spelling := range spellings {
			if len(found.matching(spelling)) == 0 {
				tables = append(tables, assumedTable(spelling))
			}
		}
		return tables, err
	}
}

// foreseen returns the table with the names that its schema and its owner will have.
func (t Table) foreseen(f *forecast.Forecast, database string) Table {
	t.Schema, t.Owner = f.SchemaName(database, t.Schema), f.OwnerName(t.Owner)
	return t
}

func assumedTable(spelling string) Table {
	switch parts := sqltext.SplitName(spelling); len(parts) {
	case 1:
		return Table{Schema: DefaultSchema, Name: parts[0], Visible: true}
	case 2:
		return Table{Schema: parts[0], Name: parts[1]}
	}
	return Table{Schema: DefaultSchema, Name: spelling, Visible: true}
}

// tableIndex finds things by the spelling of their table without scanning them all.
type tableIndex[T any] struct {
	byName map[string][]T
	table  func(T) Table
}

func indexTables[T any](items []T, table func(T) Table) tableIndex[T] {
	index := tableIndex[T]{map[string][]T{}, table}
	for _, item := range items {
		index.byName[table(item).Name] = append(index.byName[table(item).Name], item)
	}
	return index
}

func (x tableIndex[T]) matching(spelling string) []T {
	var matches []T
	for _, name := range slices.Compact(slices.Sorted(slices.Values(tableNames(spelling)))) {
		for _, item := range x.byName[name] {
			if x.table(item).Is(spelling) {
				matches = append(matches, item)
			}
		}
	}
	return matches
}
