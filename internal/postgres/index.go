package postgres

import (
	"context"
	"slices"
	"strings"
)

// The states of an index.
const (
	IndexValid = "valid"
	// IndexInvalid is what a failed concurrent build leaves: kept up on every write, and never used.
	IndexInvalid = "invalid"
	// IndexBuilding is not valid yet because a session is still building it.
	IndexBuilding = "building"
	// IndexWaiting is an index of a partitioned table, some of whose partitions do not have it yet.
	IndexWaiting = "waiting"
)

// Index is an index. Its expressions are SQL, and the rest is text.
type Index struct {
	Database, Schema, Table, Name string
	Method, Where                 string
	Unique                        bool
	Columns                       []IndexColumn
	Include                       []string
	Parameters                    Pairs

	Status, Owner string
	Partitioned   bool
}

// IndexColumn is a key of an index: a column's name or an expression.
type IndexColumn struct {
	Name, Expression string
	// OperatorClass is empty for the type's default. The server gives that class's name as DefaultClass.
	OperatorClass, DefaultClass string
	Descending, NullsFirst      bool
}

// A build whose details the admin may not see is recognised by its lock on the table.
func indexes() catalog[Index] {
	return catalog[Index]{wholeAfter: 50, userPath: true, sql: `
		SELECT c.relname AS key, pg_catalog.current_database() AS database, n.nspname AS schema, t.relname AS table, c.relname AS name,
			m.amname AS method, pg_catalog.pg_get_expr(i.indpred, i.indrelid, true) AS where, i.indisunique AS unique,
			c.reloptions AS parameters, pg_catalog.pg_get_userbyid(c.relowner) AS owner, c.relkind = 'I' AS partitioned,
			CASE WHEN i.indisvalid THEN 'valid' WHEN c.relkind = 'I' THEN 'waiting'
				WHEN EXISTS (SELECT FROM pg_catalog.pg_stat_progress_create_index b WHERE b.datname = pg_catalog.current_database()
					AND (b.index_relid = c.oid OR b.index_relid IS NULL AND EXISTS (SELECT FROM pg_catalog.pg_locks l
						WHERE l.pid = b.pid AND l.relation = t.oid AND l.granted))) THEN 'building'
				ELSE 'invalid' END AS status,
			(SELECT pg_catalog.json_agg(pg_catalog.json_build_object('name', a.attname,
					'expression', CASE WHEN a.attname IS NULL THEN pg_catalog.pg_get_indexdef(c.oid, k + 1, true) END,
					CASE WHEN o.opcdefault THEN 'defaultclass' ELSE 'operatorclass' END, CASE WHEN pg_catalog.pg_opclass_is_visible(o.oid)
						THEN o.opcname::text ELSE pg_catalog.concat(o.opcnamespace::regnamespace, '.', o.opcname) END,
					'descending', i.indoption[k] & 1 > 0, 'nullsfirst', i.indoption[k] & 2 > 0) ORDER BY k)
				FROM pg_catalog.generate_series(0, i.indnkeyatts - 1) k
				JOIN pg_catalog.pg_opclass o ON o.oid = i.indclass[k]
				LEFT JOIN pg_catalog.pg_attribute a ON a.attrelid = t.oid AND a.attnum = i.indkey[k]) AS columns,
			ARRAY(SELECT a.attname FROM pg_catalog.generate_series(i.indnkeyatts, i.indnatts - 1) k
				JOIN pg_catalog.pg_attribute a ON a.attrelid = t.oid AND a.attnum = i.indkey[k] ORDER BY k) AS include
		FROM pg_catalog.pg_index i
		JOIN pg_catalog.pg_class c ON c.oid = i.indexrelid
		JOIN pg_catalog.pg_class t ON t.oid = i.indrelid AND t.relkind <> 't'
		JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
		JOIN pg_catalog.pg_am m ON m.oid = c.relam`}
}

// ReadIndex returns an index, or ErrNotFound.
func (c *Client) ReadIndex(ctx context.Context, database, schema, name string) (Index, error) {
	found, err := indexes().start(ctx, c, database, name)()
	found = slices.DeleteFunc(slices.Clone(found), func(x Index) bool { return x.Schema != Truncate(schema) })
	return first(found, err, "index", name)
}

// On is the indexed table.
func (x Index) On() Table { return Table{Schema: x.Schema, Name: x.Table} }

// HasColumn reports whether the index's key at a position is want, by meaning.
func (c *Client) HasColumn(ctx context.Context, x Index, position int, want IndexColumn) (bool, error) {
	if position >= len(x.Columns) {
		return false, nil
	}
	have := x.Columns[position]
	sameClass := className(want.OperatorClass) == className(have.OperatorClass) ||
		have.DefaultClass != "" && className(want.OperatorClass) == className(have.DefaultClass)
	if !sameClass || have.Descending != want.Descending || have.NullsFirst != want.NullsFirst {
		return false, nil
	}
	if have.Name != "" && want.Name != "" {
		return have.Name == Truncate(want.Name), nil
	}
	return c.SameExpression(ctx, x.Database, x.On(), have.key(), want.key())
}

func className(spelling string) string {
	return strings.ToLower(spelling[strings.LastIndex(spelling, ".")+1:])
}

func (k IndexColumn) key() string {
	if k.Name != "" {
		return identifier(k.Name)
	}
	return k.Expression
}

// SameParameter compares two values of a storage parameter.
func SameParameter(a, b string) bool { return truthValue(a) == truthValue(b) }
