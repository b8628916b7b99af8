package postgres

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// Table is a table's name and owner.
type Table struct {
	Schema, Name, Owner string
	// Visible says that the admin's search_path finds it by its name alone.
	Visible bool
}

// tableColumns selects a Table from the relation c in the namespace n, on the admin's path.
const tableColumns = `n.nspname AS schema, c.relname AS name, pg_catalog.pg_get_userbyid(c.relowner) AS owner,
	pg_catalog.pg_table_is_visible(c.oid) AS visible`

func (t Table) String() string { return t.Schema + "." + t.Name }

func (t Table) sql() string { return identifier(t.Schema, t.Name) }

// Is reports whether a user's spelling means this table: schema.table or the bare name, with double quotes or without.
func (t Table) Is(spelling string) bool {
	if spelling == t.String() || t.Visible && spelling == t.Name {
		return true
	}
	if !strings.Contains(spelling, `"`) {
		return false
	}
	parts := SplitName(spelling)
	return slices.Equal(parts, []string{t.Schema, t.Name}) || t.Visible && slices.Equal(parts, []string{t.Name})
}

// tableNames lists every name that the table of a spelling might have.
func tableNames(spelling string) []string {
	names := append(SplitName(spelling), spelling)
	for rest, more := spelling, true; more; {
		if _, rest, more = strings.Cut(rest, "."); more {
			names = append(names, rest)
		}
	}
	return names
}

// resolveTables finds the one table that each spelling means.
func (tx *transaction) resolveTables(ctx context.Context, spellings []string) ([]Table, error) {
	if len(spellings) == 0 {
		return nil, nil
	}
	var names []string
	for _, spelling := range spellings {
		names = append(names, tableNames(spelling)...)
	}
	found, err := fetch[Table](ctx, tx, query(`SELECT `+tableColumns+`
		FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
		WHERE c.relname = ANY ($1::name[]) AND c.relkind IN `+tableKinds, textArray(names)).onUserPath())
	if err != nil {
		return nil, err
	}
	candidates := indexTables(found, func(t Table) Table { return t })
	tables := make([]Table, len(spellings))
	for i, spelling := range spellings {
		switch matches := candidates.matching(spelling); len(matches) {
		case 0:
			return nil, notFound("table", spelling)
		case 1:
			tables[i] = matches[0]
		default:
			return nil, fmt.Errorf("table %q is ambiguous; write %s or %s", spelling, matches[0].sql(), matches[1].sql())
		}
	}
	return tables, nil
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
