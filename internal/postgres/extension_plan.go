package postgres

import (
	"fmt"
	"slices"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// planExtension installs want if have is nil.
func planExtension(have *Extension, want Extension, withRequired bool, schemaOwner string) statement.Plan {
	name, rights := sqltext.Identifier(want.Name), []string{statement.DatabaseOwner, schemaOwner}
	if have == nil {
		sql := "CREATE EXTENSION " + name
		if want.Schema != "" {
			sql += " SCHEMA " + sqltext.Identifier(want.Schema)
		}
		if want.Version != "" {
			sql += " VERSION " + sqltext.Literal(want.Version)
		}
		if withRequired {
			sql += " CASCADE"
		}
		return statement.InTransaction(want.Database, statement.New(sql, rights...).With(want.object().Created("")))
	}
	var statements []statement.Statement
	alter := func(action string) {
		statements = append(statements, statement.New("ALTER EXTENSION "+name+action, append(rights, have.Owner)...).
			Blocking(statement.ReadsAndWrites, tablesOfExtension(want.Name)))
	}
	if want.Schema != "" && want.Schema != have.Schema {
		alter(" SET SCHEMA " + sqltext.Identifier(want.Schema))
	}
	if want.Version != "" && want.Version != have.Version {
		alter(" UPDATE TO " + sqltext.Literal(want.Version))
	}
	plan := statement.InTransaction(want.Database, statements...)
	plan.Adopts = true
	return plan
}

// extensionObjects is a FROM item, o, of an extension's objects that have privileges. name is SQL. An object's key tells it
// from the others of its keyword in whatever schema the extension is, and its type is for acldefault.
func extensionObjects(name string) string {
	return `(SELECT d.classid, d.objid, m.* FROM pg_catalog.pg_extension e
    JOIN pg_catalog.pg_depend d ON d.refclassid = e.tableoid AND d.refobjid = e.oid AND d.deptype = 'e', LATERAL (
      SELECT 0, 'ROUTINE', 'f', proowner, proacl, NULL::pg_catalog.name, pg_catalog.concat(proname, ARRAY(SELECT t.typname
          FROM pg_catalog.unnest(proargtypes) WITH ORDINALITY a (oid, place) JOIN pg_catalog.pg_type t USING (oid) ORDER BY a.place)) COLLATE pg_catalog."C"
        FROM pg_catalog.pg_proc WHERE tableoid = d.classid AND oid = d.objid
      UNION ALL SELECT 0, 'TABLE', 'r', relowner, relacl, NULL, relname FROM pg_catalog.pg_class WHERE tableoid = d.classid AND oid = d.objid
      UNION ALL SELECT attnum, 'TABLE', 'c', relowner, attacl, attname, pg_catalog.concat(relname, '.', attname)
        FROM pg_catalog.pg_class c JOIN pg_catalog.pg_attribute ON attrelid = c.oid WHERE c.tableoid = d.classid AND c.oid = d.objid
      UNION ALL SELECT 0, 'TYPE', 'T', typowner, typacl, NULL, typname FROM pg_catalog.pg_type WHERE tableoid = d.classid AND oid = d.objid
      UNION ALL SELECT 0, 'SCHEMA', 'n', nspowner, nspacl, NULL, nspname FROM pg_catalog.pg_namespace WHERE tableoid = d.classid AND oid = d.objid
      UNION ALL SELECT 0, 'LANGUAGE', 'l', lanowner, lanacl, NULL, lanname FROM pg_catalog.pg_language WHERE tableoid = d.classid AND oid = d.objid
    ) m (objsubid, keyword, type, owner, acl, attname, key) WHERE e.extname = ` + name + `) o`
}

// extensionPrivilege is an expression that names the privilege a on one of extensionObjects.
const extensionPrivilege = `pg_catalog.concat_ws(' ', a.privilege_type, o.keyword, o.key)`

// planClosedObjects adds to an extension's create that PUBLIC gets none of what had been revoked from it before.
// Only the server knows by then which of those objects the extension still has.
func planClosedObjects(create statement.Plan, name string, old Predecessor) statement.Plan {
	if len(old.Closed) == 0 {
		return create
	}
	step := create.Steps[0]
	return statement.InTransaction(step.Database, append(slices.Clip(step.Statements), statement.New("DO "+sqltext.Literal(`DECLARE command pg_catalog.text;
BEGIN
  FOR command IN SELECT pg_catalog.concat_ws(' ', 'REVOKE', a.privilege_type, '(' || pg_catalog.quote_ident(o.attname) || ')',
      'ON', o.keyword, (pg_catalog.pg_identify_object(o.classid, o.objid, 0)).identity, 'FROM PUBLIC')
    FROM `+extensionObjects(sqltext.Literal(name))+`, pg_catalog.aclexplode(coalesce(o.acl, pg_catalog.acldefault(o.type::pg_catalog."char", o.owner))) a
    WHERE a.grantee = 0 AND `+extensionPrivilege+` IN (`+sqltext.Literals(old.Closed)+`)
  LOOP EXECUTE command; END LOOP; END`), step.Statements[0].Rights...))...)
}

func planExtensionDrop(have Extension, cascade bool, dependents []string) statement.Plan {
	drop := planDrop("DROP EXTENSION "+sqltext.Identifier(have.Name), have.object(), cascade, have.Owner)
	if drop.Cascades = dependents; !cascade {
		drop = drop.Blocking(statement.ReadsAndWrites, tablesOfExtension(have.Name))
	}
	return statement.InTransaction(have.Database, drop)
}

func tablesOfExtension(name string) string { return fmt.Sprintf("any tables of extension %q", name) }
