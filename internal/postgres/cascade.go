package postgres

import (
	"context"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// These lists only add to a warning, so a query that fails gives an empty list.

// ExtensionDependents describes the objects outside an extension that a cascading drop of the extension takes too.
func ExtensionDependents(ctx context.Context, r *executor.Reader, database, name string) []string {
	return dependents(ctx, r, database, `SELECT tableoid, oid FROM pg_extension WHERE extname = $1`, "true", name)
}

func functionDependents(ctx context.Context, r *executor.Reader, f Function) []string {
	return dependents(ctx, r, f.Database, `SELECT p.tableoid, p.oid FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace
		WHERE n.nspname = $1 AND p.proname = $2 AND p.proargtypes::text = $3`, "true", f.Schema, f.Name, f.Types)
}

func foreignServerDependents(ctx context.Context, r *executor.Reader, database, name string) []string {
	return dependents(ctx, r, database, `SELECT tableoid, oid FROM pg_foreign_server WHERE srvname = $1`, "true", name)
}

// schemaDependents leaves out the schema's own tables, which tablesWithRows names, and its default privileges.
func schemaDependents(ctx context.Context, r *executor.Reader, database, name string) []string {
	return dependents(ctx, r, database, `SELECT tableoid, oid FROM pg_namespace WHERE nspname = $1`,
		`classid <> 'pg_default_acl'::regclass AND (classid, objid) NOT IN (
			SELECT c.tableoid, c.oid FROM pg_class c JOIN roots ON roots.oid = c.relnamespace WHERE c.relkind IN ('r', 'p'))`, name)
}

// dependents describes what goes with the roots, columns and policies first. It leaves out what is merely a part of
// something else that goes. As in the server, an object goes if a part of it does, such as a view's rule.
func dependents(ctx context.Context, r *executor.Reader, database, roots, condition string, args ...string) []string {
	rows, _ := r.Start(ctx, database, statement.Select(`
		WITH RECURSIVE roots AS (`+roots+`),
		dropped (classid, objid, objsubid) AS (
			SELECT *, 0 FROM roots
			UNION SELECT next.* FROM dropped p, LATERAL (
				SELECT d.classid, d.objid, d.objsubid FROM pg_depend d
				WHERE (d.refclassid, d.refobjid) = (p.classid, p.objid) AND p.objsubid IN (0, d.refobjsubid)
				UNION ALL SELECT d.refclassid, d.refobjid, d.refobjsubid FROM pg_depend d
				WHERE (d.classid, d.objid, d.objsubid) = (p.classid, p.objid, p.objsubid) AND d.deptype IN ('e', 'i')) next)
		SELECT pg_describe_object(classid, objid, objsubid) FROM dropped o
		WHERE (classid, objid) NOT IN (SELECT * FROM roots) AND `+condition+`
			AND (objsubid = 0 OR (classid, objid, 0) NOT IN (SELECT * FROM dropped))
			AND NOT EXISTS (SELECT FROM pg_depend d WHERE (d.classid, d.objid, d.objsubid) = (o.classid, o.objid, o.objsubid)
				AND (d.deptype IN ('e', 'i') OR d.deptype = 'a' AND d.refclassid IN ('pg_class'::regclass, 'pg_type'::regclass, 'pg_opfamily'::regclass)
					AND (d.refclassid, d.refobjid, 0) IN (SELECT * FROM dropped)))
		ORDER BY objsubid = 0, classid <> 'pg_policy'::regclass, classid <> 'pg_class'::regclass, 1`, args...))()
	return executor.Texts(rows)
}

// tablesWithRows names the users' tables in a schema or, if that is empty, in the whole database.
func tablesWithRows(ctx context.Context, r *executor.Reader, database, schema string) []string {
	rows, _ := r.Start(ctx, database, statement.Select(`
		SELECT concat(n.nspname, '.', c.relname) FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
		WHERE $1::name IN ('', n.nspname) AND c.relkind IN ('r', 'p') AND c.relpersistence <> 't' AND n.nspname NOT IN ('pg_catalog', 'information_schema')
		ORDER BY c.relispartition, 1`, schema))()
	return executor.Texts(rows)
}

// slotsOfDatabase describes the logical slots that DROP DATABASE takes along.
func slotsOfDatabase(ctx context.Context, r *executor.Reader, database string) []string {
	rows, _ := r.Start(ctx, r.Database(), statement.Select(`
		SELECT concat('replication slot ', slot_name) FROM pg_replication_slots WHERE database = $1 ORDER BY 1`, database))()
	return executor.Texts(rows)
}
