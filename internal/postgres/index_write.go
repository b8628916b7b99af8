package postgres

import (
	"cmp"
	"context"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// CreateIndex builds an index. Its plan adopts if the index takes the place of an invalid index. If the build fails,
// nothing is left unless the error is [pgerror.ErrLeftBehind].
func CreateIndex(want Index, concurrently bool) executor.Write {
	return func(ctx context.Context, r *executor.Reader) (statement.Plan, error) {
		awaitTables := startIndexedTables(ctx, r, want)
		have, errHave := optional(findIndex(ctx, r, want, false)())
		tables, errTables := awaitTables()
		if err := cmp.Or(errTables, errHave); err != nil {
			return statement.Plan{}, err
		}
		return planIndexCreate(have, want, tables, concurrently)
	}
}

// startIndexedTables begins to read an index's table, which comes first, and its partitions at any depth.
func startIndexedTables(ctx context.Context, r *executor.Reader, x Index) func() ([]indexedTable, error) {
	f := r.Forecast()
	await := executor.Start[indexedTable](ctx, r, x.Database, statement.Select(`
		WITH RECURSIVE tree (oid, parent) AS (
			SELECT c.oid, 0::oid FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE n.nspname = $1 AND c.relname = $2
			UNION ALL SELECT h.inhrelid, h.inhparent FROM tree
			JOIN pg_class p ON p.oid = tree.oid AND p.relkind = 'p' JOIN pg_inherits h ON h.inhparent = p.oid)
		SELECT c.oid::int8, tree.parent::int8, `+tableColumns+`, pg_get_userbyid(n.nspowner) AS schemaowner, c.relkind = 'p' AS partitioned,
			(SELECT json_object_agg(x.relname, i.indisvalid OR x.relispartition) FROM pg_index i JOIN pg_class x ON x.oid = i.indexrelid
				WHERE i.indrelid = c.oid) AS indexes
		FROM tree JOIN pg_class c USING (oid) JOIN pg_namespace n ON n.oid = c.relnamespace
		WHERE c.relkind <> 'f' OR tree.parent = 0 ORDER BY tree.parent <> 0, c.oid`, f.Find(schemaObject(x.Database, x.Schema)).Stored, x.Table))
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
		return []indexedTable{{Table: x.On(), SchemaOwner: f.Find(schemaObject(x.Database, x.Schema)).Owner}}, nil
	}
}

// UpdateIndex renames the index called name, and changes its storage parameters.
func UpdateIndex(name string, want Index) executor.Write {
	like := want
	like.Name = name
	return withIndex(like, func(have Index, schemaOwner string) statement.Plan { return planIndexUpdate(have, want, schemaOwner) })
}

// DropIndex removes an index. The index of a partitioned table cannot be dropped concurrently.
func DropIndex(like Index, concurrently bool) executor.Write {
	return withIndex(like, func(have Index, schemaOwner string) statement.Plan {
		return statement.Plan{Steps: []statement.Step{planIndexDrop(have, concurrently, have.Owner, schemaOwner)}}
	})
}

func withIndex(like Index, plan func(have Index, schemaOwner string) statement.Plan) executor.Write {
	return func(ctx context.Context, r *executor.Reader) (statement.Plan, error) {
		awaitOwner := startSchemaOwner(ctx, r, like.Database, like.Schema)
		have, errHave := findIndex(ctx, r, like, false)()
		schemaOwner, errOwner := awaitOwner()
		return plan(have, schemaOwner), cmp.Or(errHave, errOwner)
	}
}
