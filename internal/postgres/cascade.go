package postgres

import "context"

// ExtensionDependents describes the objects outside an extension that a cascading drop of it takes too.
func (c *Client) ExtensionDependents(ctx context.Context, database, name string) ([]string, error) {
	return c.dependents(ctx, database, `SELECT tableoid, oid FROM pg_extension WHERE extname = $1`, "true", name)
}

// FunctionDependents is ExtensionDependents for the functions of one name.
func (c *Client) FunctionDependents(ctx context.Context, database, schema, name string) ([]string, error) {
	return c.dependents(ctx, database, `SELECT p.tableoid, p.oid FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace
		WHERE n.nspname = $1 AND p.proname = $2`, "true", schema, name)
}

// SchemaDependents describes the tables, columns and indexes in other schemas that a cascading drop of one takes too.
func (c *Client) SchemaDependents(ctx context.Context, database, name string) ([]string, error) {
	return c.dependents(ctx, database, `SELECT tableoid, oid FROM pg_namespace WHERE nspname = $1`,
		`classid = 'pg_class'::regclass AND (pg_identify_object(classid, objid, objsubid)).schema <> $1::text`, name)
}

// dependents leaves out what is merely a part of something else that goes.
func (c *Client) dependents(ctx context.Context, database, roots, filter string, args ...string) ([]string, error) {
	return readTexts(ctx, c, database, command(`
		WITH RECURSIVE doomed (classid, objid, objsubid, part) AS (
			SELECT *, 0, true FROM (`+roots+`) roots
			UNION SELECT d.classid, d.objid, d.objsubid, d.deptype IN ('e', 'i') FROM pg_depend d
			JOIN doomed p ON (d.refclassid, d.refobjid) = (p.classid, p.objid) AND p.objsubid IN (0, d.refobjsubid))
		SELECT pg_describe_object(classid, objid, objsubid) FROM doomed
		WHERE (classid, objid) NOT IN (SELECT classid, objid FROM doomed WHERE part) AND `+filter+` ORDER BY 1`, args...))
}
