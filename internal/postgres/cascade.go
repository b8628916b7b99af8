package postgres

import (
	"context"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// ExtensionDependents describes the objects outside an extension that a cascading drop of the extension takes too.
func ExtensionDependents(ctx context.Context, r *executor.Reader, database, name string) []string {
	return dependents(ctx, r, database, `SELECT tableoid, oid FROM pg_extension WHERE extname = $1`, "true", name)
}

func functionDependents(ctx context.Context, r *executor.Reader, f Function) []string {
	return dependents(ctx, r, f.Database, `SELECT p.tableoid, p.oid FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace
		WHERE n.nspname = $1 AND p.proname = $2 AND p.proargtypes::text = $3`, "true", f.Schema, f.Name, f.Types)
}

// schemaDependents describes the tables, columns and indexes in other schemas that a cascading drop takes too.
func schemaDependents(ctx context.Context, r *executor.Reader, database, name string) []string {
	return dependents(ctx, r, database, `SELECT tableoid, oid FROM pg_namespace WHERE nspname = $1`,
		`classid = 'pg_class'::regclass AND (pg_identify_object(classid, objid, objsubid)).schema <> $1::text`, name)
}

// dependents leaves out what is merely a part of something else that goes. The list only adds to a warning, so a failed
// query gives an empty list.
func dependents(ctx context.Context, r *executor.Reader, database, roots, condition string, args ...string) []string {
	rows, _ := r.Start(ctx, database, statement.Select(`
		WITH RECURSIVE dropped (classid, objid, objsubid, part) AS (
			SELECT *, 0, true FROM (`+roots+`) roots
			UNION SELECT d.classid, d.objid, d.objsubid, d.deptype IN ('e', 'i') FROM pg_depend d
			JOIN dropped p ON (d.refclassid, d.refobjid) = (p.classid, p.objid) AND p.objsubid IN (0, d.refobjsubid))
		SELECT pg_describe_object(classid, objid, objsubid) FROM dropped
		WHERE (classid, objid) NOT IN (SELECT classid, objid FROM dropped WHERE part) AND `+condition+` ORDER BY 1`, args...))()
	return executor.Texts(rows)
}

// tablesWithRows names the users' tables in some schemas of a database, where no schema means all. The list only adds to
// a warning, so a database that cannot be entered gives an empty list.
func tablesWithRows(ctx context.Context, r *executor.Reader, database string, schemas ...string) []string {
	tables, _ := ListTables(ctx, r, database, schemas, []string{"BASE TABLE"}, NameFilter{})
	var names []string
	for _, t := range tables {
		if t.Schema != "pg_catalog" && t.Schema != "information_schema" {
			names = append(names, t.Schema+"."+t.Name)
		}
	}
	return names
}
