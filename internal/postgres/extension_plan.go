package postgres

import (
	"fmt"
	"slices"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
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

// planClosedRoutines adds to an extension's create that PUBLIC may not run the routines that it could not run before.
func planClosedRoutines(create statement.Plan, old Predecessor) statement.Plan {
	if len(old.Closed) == 0 {
		return create
	}
	step, plain := create.Steps[0], create.Steps[0]
	revoke := statement.New("REVOKE EXECUTE ON ROUTINE "+strings.Join(old.Closed, ", ")+" FROM PUBLIC", step.Statements[0].Rights...)
	step.Statements, step.Fallback = append(slices.Clip(step.Statements), revoke), &statement.Fallback{
		Codes: []string{pgerror.UndefinedFunction, pgerror.UndefinedObject, pgerror.InvalidSchemaName}, Reason: "the extension no longer has those routines", Step: plain,
	}
	return statement.Plan{Steps: []statement.Step{step}}
}

func planExtensionDrop(have Extension, cascade bool, dependents []string) statement.Plan {
	drop := planDrop("DROP EXTENSION "+sqltext.Identifier(have.Name), have.object(), cascade, have.Owner)
	if drop.Cascades = dependents; !cascade {
		drop = drop.Blocking(statement.ReadsAndWrites, tablesOfExtension(have.Name))
	}
	return statement.InTransaction(have.Database, drop)
}

func tablesOfExtension(name string) string { return fmt.Sprintf("any tables of extension %q", name) }
