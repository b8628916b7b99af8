package postgres

import (
	"cmp"
	"context"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/forecast"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// The states of an index.
const (
	IndexValid = "valid"
	// IndexInvalid is what a failed concurrent build leaves: kept up on every write, and never used.
	IndexInvalid = "invalid"
	// IndexBuilding is not valid yet because a session is still building the index.
	IndexBuilding = "building"
	// IndexWaiting is an index of a partitioned table, some of whose partitions do not have the index yet.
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
	// Constrains says that a constraint needs the index, which therefore cannot be dropped.
	Partitioned, Constrains bool
	// ReplicaIdentity and Clustered say that its table, or a partition, has chosen it for REPLICA IDENTITY or CLUSTER.
	ReplicaIdentity, Clustered bool
	// Undeclared describes what it has that no field holds, and that a new index would lack.
	Undeclared string
	// Locked says that Where and the columns' expressions were not read, because that would have waited for the table.
	Locked bool
}

// IndexColumn is a key of an index: a column's name or an expression.
type IndexColumn struct {
	Name, Expression string
	// OperatorClass is empty for the type's default. The server gives that class's name as DefaultClass.
	OperatorClass, DefaultClass string
	// The server gives the class's schema, and the collation, which is no part of Expression as the server prints it.
	ClassSchema, Collation string
	Descending, NullsFirst bool
	// OwnCollation says that the collation is not the one that the key would have by itself.
	OwnCollation bool
}

// On is the indexed table.
func (x Index) On() Table { return Table{Schema: x.Schema, Name: x.Table} }

func (x Index) isChosen() bool { return x.ReplicaIdentity || x.Clustered }

// retired is what the index's predecessor is called while the index is being built.
func (x Index) retired() Index {
	x.Name = interimName(retired, x.Name)
	return x
}

func (x Index) object() statement.Object {
	return statement.Object{Kind: statement.Index, Database: x.Database, Schema: x.Schema, Name: x.Name}
}

// A build whose details the admin may not see is recognised by its lock on the table. The server locks a table to print
// an expression over it, so a write, which needs no expressions, leaves them out.
func indexes(withExpressions bool) catalog[Index] {
	locked := "true"
	if withExpressions {
		locked = `(i.indpred IS NOT NULL OR i.indexprs IS NOT NULL) AND t.oid IN (` + lockedTables + `)`
	}
	return catalog[Index]{
		Catalog: executor.Catalog[Index]{WholeAfter: 50, Path: statement.AdminPathForValues, OpensTables: withExpressions, SQL: `
			SELECT c.relname AS key, current_database() AS database, n.nspname AS schema, t.relname AS table, c.relname AS name, l.locked,
				m.amname AS method, CASE WHEN NOT l.locked THEN pg_get_expr(i.indpred, i.indrelid, true) END AS where, i.indisunique AS unique,
				c.reloptions AS parameters, pg_get_userbyid(c.relowner) AS owner, c.relkind = 'I' AS partitioned,
				c.oid IN (SELECT conindid FROM pg_constraint) AS constrains, chosen.replicaidentity, chosen.clustered,
				CASE WHEN to_jsonb(i)->>'indnullsnotdistinct' = 'true' THEN 'NULLS NOT DISTINCT' WHEN c.reltablespace <> 0 THEN 'a tablespace of its own'
					WHEN EXISTS (SELECT FROM pg_attribute WHERE attrelid = c.oid AND attoptions IS NOT NULL) THEN 'options for an operator class' END AS undeclared,
				CASE WHEN i.indisvalid THEN 'valid' WHEN c.relkind = 'I' THEN 'waiting'
					WHEN EXISTS (SELECT FROM pg_stat_progress_create_index b WHERE b.datname = current_database()
						AND (b.index_relid = c.oid OR b.index_relid IS NULL AND EXISTS (SELECT FROM pg_locks held
							WHERE held.pid = b.pid AND held.relation = t.oid AND held.granted))) THEN 'building'
					ELSE 'invalid' END AS status,
				(SELECT json_agg(json_build_object('name', a.attname,
						'expression', CASE WHEN a.attname IS NULL AND NOT l.locked THEN pg_get_indexdef(c.oid, k + 1, true) END,
						CASE WHEN o.opcdefault THEN 'defaultclass' ELSE 'operatorclass' END, CASE WHEN pg_opclass_is_visible(o.oid)
							THEN o.opcname::text ELSE concat(o.opcnamespace::regnamespace, '.', o.opcname) END,
						'classschema', (SELECT nspname FROM pg_namespace WHERE oid = o.opcnamespace),
						'collation', (SELECT (pg_identify_object(tableoid, oid, 0)).identity FROM pg_collation WHERE oid = i.indcollation[k]),
						'owncollation', i.indcollation[k] <> coalesce(a.attcollation, 100) AND i.indcollation[k] <> 0,
						'descending', i.indoption[k] & 1 > 0, 'nullsfirst', i.indoption[k] & 2 > 0) ORDER BY k)
					FROM generate_series(0, i.indnkeyatts - 1) k
					JOIN pg_opclass o ON o.oid = i.indclass[k]
					LEFT JOIN pg_attribute a ON a.attrelid = t.oid AND a.attnum = i.indkey[k]) AS columns,
				ARRAY(SELECT a.attname FROM generate_series(i.indnkeyatts, i.indnatts - 1) k
					JOIN pg_attribute a ON a.attrelid = t.oid AND a.attnum = i.indkey[k] ORDER BY k) AS include
			FROM pg_index i
			JOIN pg_class c ON c.oid = i.indexrelid
			JOIN pg_class t ON t.oid = i.indrelid AND t.relkind <> 't'
			JOIN pg_namespace n ON n.oid = c.relnamespace
			JOIN pg_am m ON m.oid = c.relam,
			LATERAL (WITH RECURSIVE tree (oid) AS (SELECT c.oid UNION ALL SELECT inhrelid FROM pg_inherits JOIN tree ON inhparent = tree.oid WHERE c.relkind = 'I')
				SELECT bool_or(indisreplident) AS replicaidentity, bool_or(indisclustered) AS clustered
				FROM pg_index WHERE indexrelid = ANY (ARRAY(SELECT oid FROM tree))) chosen,
			LATERAL (SELECT ` + locked + ` AS locked) l`},
		foresee: func(f *forecast.Forecast, entry forecast.Entry, x Index) (Index, bool) {
			x.Database, x.Schema, x.Name, x.Owner = entry.Database, f.SchemaName(entry.Database, x.Schema), entry.Name, f.OwnerName(x.Owner)
			return x, true
		},
	}
}

func findIndex(ctx context.Context, r *executor.Reader, like Index, withExpressions bool) func() (Index, error) {
	await := indexes(withExpressions).start(ctx, r, like.Database, like.object())
	return func() (Index, error) {
		found, err := await()
		return first(filter(found, func(x Index) bool { return x.Schema == like.Schema }), err, "index", like.Name)
	}
}

// ReadIndex returns the index with the database, schema and name of like, or [pgerror.ErrNotFound].
func ReadIndex(ctx context.Context, r *executor.Reader, like Index) (Index, error) {
	return findIndex(ctx, r, like, true)()
}

// HasColumn reports whether the index's key at a position is want, by meaning.
func HasColumn(ctx context.Context, r *executor.Reader, x Index, position int, want IndexColumn) (bool, error) {
	if position >= len(x.Columns) {
		return false, nil
	}
	have := x.Columns[position]
	sameClass := want.OperatorClass == "" && have.OperatorClass == "" || have.hasClass(want.OperatorClass)
	switch {
	case !sameClass || have.Descending != want.Descending || have.NullsFirst != want.NullsFirst:
		return false, nil
	case have.Name != "" && want.Name != "":
		return have.Name == want.Name, nil
	case x.Locked:
		return false, pgerror.ErrTableLocked
	}
	stored := have.key()
	if have.Collation != "" && len(sqltext.Collations(want.key())) > len(sqltext.Collations(stored)) {
		stored = have.WithCollation()
	}
	return SameExpression(ctx, r, x.Database, x.On(), stored, want.key())
}

// hasClass reports whether a spelling means the stored key's operator class. The server gives a class that is on the
// search path by its name alone.
func (k IndexColumn) hasClass(spelling string) bool {
	stored := cmp.Or(k.OperatorClass, k.DefaultClass)
	return strings.EqualFold(spelling, stored) || strings.EqualFold(spelling, k.ClassSchema+"."+stored)
}

// WithCollation is a stored key as an expression that names its collation.
func (k IndexColumn) WithCollation() string {
	return sqltext.Expression(k.key()) + " COLLATE " + k.Collation
}

func (k IndexColumn) key() string {
	if k.Name != "" {
		return sqltext.Identifier(k.Name)
	}
	return k.Expression
}

// SameParameter compares two values of a storage parameter.
func SameParameter(a, b string) bool { return truthValue(a) == truthValue(b) }
