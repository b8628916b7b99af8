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

// routineKey is an expression that tells the routine p from the others of its extension, in whatever schema that is.
const routineKey = `pg_catalog.concat(p.proname, ARRAY(SELECT t.typname FROM pg_catalog.unnest(p.proargtypes) WITH ORDINALITY a (oid, place) ` +
	`JOIN pg_catalog.pg_type t USING (oid) ORDER BY a.place))`

// planClosedRoutines adds to an extension's create that PUBLIC may not run the routines that it could not run before.
// Only the server knows by then which of those the extension still has.
func planClosedRoutines(create statement.Plan, name string, old Predecessor) statement.Plan {
	if len(old.Closed) == 0 {
		return create
	}
	step := create.Steps[0]
	return statement.InTransaction(step.Database, append(slices.Clip(step.Statements), statement.New("DO "+sqltext.Literal(`DECLARE routine pg_catalog.regprocedure;
BEGIN
  FOR routine IN SELECT p.oid FROM pg_catalog.pg_proc p JOIN pg_catalog.pg_depend d ON d.classid = p.tableoid AND d.objid = p.oid
    JOIN pg_catalog.pg_extension e ON d.refclassid = e.tableoid AND d.refobjid = e.oid AND d.deptype = 'e'
    WHERE e.extname = `+sqltext.Literal(name)+` AND `+routineKey+` IN (`+sqltext.Literals(old.Closed)+`)
  LOOP EXECUTE pg_catalog.concat('REVOKE EXECUTE ON ROUTINE ', routine, ' FROM PUBLIC'); END LOOP; END`), step.Statements[0].Rights...))...)
}

func planExtensionDrop(have Extension, cascade bool, dependents []string) statement.Plan {
	drop := planDrop("DROP EXTENSION "+sqltext.Identifier(have.Name), have.object(), cascade, have.Owner)
	if drop.Cascades = dependents; !cascade {
		drop = drop.Blocking(statement.ReadsAndWrites, tablesOfExtension(have.Name))
	}
	return statement.InTransaction(have.Database, drop)
}

func tablesOfExtension(name string) string { return fmt.Sprintf("any tables of extension %q", name) }
