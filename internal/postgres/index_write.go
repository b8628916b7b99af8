package postgres

import (
	"cmp"
	"context"
	"fmt"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// CreateIndex builds an index, and then drops the one that [RetireIndex] has kept for it. Its plan adopts if the index takes
// the place of an invalid index. If the build fails, nothing new is left unless the error is [pgerror.ErrLeftBehind].
func CreateIndex(want Index, concurrently bool) executor.Write {
	return func(ctx context.Context, r *executor.Reader) (statement.Plan, error) {
		awaitTables := startIndexedTables(ctx, r, want)
		found, errFound := readNamedIndexes(ctx, r, want, want.retired())
		tables, errTables := awaitTables()
		if err := cmp.Or(errTables, errFound); err != nil {
			return statement.Plan{}, err
		}
		if found.retired != nil {
			r.OnFailure(func(_ context.Context, _ *executor.Reader, err error) error {
				return fmt.Errorf("%w\nThe old index has not been dropped: %w", err, pgerror.ErrNotReplaced)
			})
		}
		return planIndexCreate(found, want, tables, concurrently)
	}
}

// namedIndexes are the indexes that a write finds under a name, and under the name that it has while it is replaced. Either may be nil.
type namedIndexes struct{ current, retired *Index }

func readNamedIndexes(ctx context.Context, r *executor.Reader, current, retired Index) (namedIndexes, error) {
	awaitCurrent, awaitRetired := findIndex(ctx, r, current, false), findIndex(ctx, r, retired, false)
	have, errCurrent := optional(awaitCurrent())
	old, errRetired := optional(awaitRetired())
	return namedIndexes{have, old}, cmp.Or(errCurrent, errRetired)
}

// startIndexedTables begins to read an index's table, which comes first, and its partitions at any depth.
func startIndexedTables(ctx context.Context, r *executor.Reader, x Index) func() ([]indexedTable, error) {
	f, plain := r.Forecast(), sqltext.Unqualified(x.Table, x.Schema)
	await := executor.Start[indexedTable](ctx, r, x.Database, statement.Select(`
		WITH RECURSIVE tree (oid, parent) AS (
			(SELECT c.oid, 0::oid FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE n.nspname = $1 AND c.relname IN ($2, $3)
				ORDER BY c.relname = $2 DESC LIMIT 1)
			UNION ALL SELECT h.inhrelid, h.inhparent FROM tree
			JOIN pg_class p ON p.oid = tree.oid AND p.relkind = 'p' JOIN pg_inherits h ON h.inhparent = p.oid)
		SELECT c.oid::int8, tree.parent::int8, `+tableColumns+`, pg_get_userbyid(n.nspowner) AS schemaowner, c.relkind = 'p' AS partitioned,
			(SELECT json_object_agg(x.relname, i.indisvalid OR x.relispartition) FROM pg_index i JOIN pg_class x ON x.oid = i.indexrelid
				WHERE i.indrelid = c.oid) AS indexes
		FROM tree JOIN pg_class c USING (oid) JOIN pg_namespace n ON n.oid = c.relnamespace
		WHERE c.relkind <> 'f' OR tree.parent = 0 ORDER BY tree.parent <> 0, c.oid`, f.Find(schemaObject(x.Database, x.Schema)).Stored, x.Table, plain))
	return func() ([]indexedTable, error) {
		tables, err := await()
		for i, t := range tables {
			tables[i].Table = t.foreseen(f, x.Database)
			tables[i].SchemaOwner = futureOwner(f, f.Find(schemaObject(x.Database, tables[i].Schema)), t.SchemaOwner)
		}
		switch {
		case err != nil || len(tables) > 0:
			return tables, err
		case f == nil:
			return nil, pgerror.NotFound("table", x.Table)
		}
		// A preview assumes that something else in the same apply creates the table.
		return []indexedTable{{Table: Table{Schema: x.Schema, Name: plain}, SchemaOwner: f.Find(schemaObject(x.Database, x.Schema)).Owner}}, nil
	}
}

// UpdateIndex renames the index called name, and changes its storage parameters.
func UpdateIndex(name string, want Index) executor.Write {
	like := want
	like.Name = name
	return func(ctx context.Context, r *executor.Reader) (statement.Plan, error) {
		awaitOwner := startSchemaOwner(ctx, r, like.Database, like.Schema)
		have, errHave := findIndex(ctx, r, like, false)()
		schemaOwner, errOwner := awaitOwner()
		return planIndexUpdate(have, want, schemaOwner), cmp.Or(errHave, errOwner)
	}
}

// DropIndex removes an index, and any that it was to replace. The index of a partitioned table cannot be dropped concurrently.
func DropIndex(like Index, concurrently bool) executor.Write {
	return RetireIndex(like, "", concurrently)
}

// DropReplacedIndex is [DropIndex] for one whose successor will be elsewhere, or has no known name, and so cannot take over from it.
func DropReplacedIndex(like Index, concurrently bool) executor.Write {
	return func(ctx context.Context, r *executor.Reader) (statement.Plan, error) {
		if have, err := optional(findIndex(ctx, r, like, false)()); err != nil {
			return statement.Plan{}, err
		} else if have != nil && have.ReplicaIdentity {
			return statement.Plan{}, fmt.Errorf("it is the replica identity of %s, which cannot pass to an index with another schema or an unknown name; "+
				"make that change in an apply of its own, or first give the table another REPLICA IDENTITY", have.On().describe())
		}
		return DropIndex(like, concurrently)(ctx, r)
	}
}

// RetireIndex is the first half of replacing an index by one called successor, in the same schema. A valid index is only renamed.
func RetireIndex(like Index, successor string, concurrently bool) executor.Write {
	return func(ctx context.Context, r *executor.Reader) (statement.Plan, error) {
		awaitOwner := startSchemaOwner(ctx, r, like.Database, like.Schema)
		found, errFound := readNamedIndexes(ctx, r, like, like.retired())
		schemaOwner, errOwner := awaitOwner()
		return planIndexRemoval(found, successor, concurrently, schemaOwner), cmp.Or(errFound, errOwner)
	}
}
