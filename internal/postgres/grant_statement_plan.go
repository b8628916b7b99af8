package postgres

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// planGrantChange spells the batches. Each statement needs the rights of the roles that it concerns, and of no others.
func planGrantChange(change grantChange, targets grantTargets, batches []grantBatch, server statement.Server) ([]statement.Statement, error) {
	if change.to != nil {
		var errVersion error
		if change.Access.Held&acl.Maintain != 0 {
			errVersion = server.Require(17, "the MAINTAIN privilege")
		}
		if err := cmp.Or(errVersion, change.to.requireAll(targets.objects)); err != nil {
			return nil, err
		}
	}
	var statements []statement.Statement
	for _, batch := range batches {
		batch.everything = batch.everything && !targets.partial
		rights := append(slices.Clip(batch.owners), batch.Grantor)
		if change.inSchema() {
			rights = append(append(rights, targets.schemaOwner), targets.typeRights...)
		}
		for _, sql := range change.batchSQL(batch) {
			s := statement.New(sql, rights...)
			if change.Cascade && len(batch.passedOn) > 0 && strings.HasPrefix(sql, "REVOKE") {
				s.SQL += " CASCADE"
				for _, holding := range batch.passedOn {
					s.Cascades = append(s.Cascades, "the privileges of "+holding)
				}
			}
			statements = append(statements, s)
		}
	}
	return append(statements, change.planKeptColumns(batches, targets.columns)...), nil
}

func (change grantChange) batchSQL(batch grantBatch) []string {
	role, keyword := sqltext.Identifier(change.Role), change.Type.Keyword()
	if change.Creator != "" {
		sql := "ALTER DEFAULT PRIVILEGES FOR ROLE " + sqltext.Identifier(change.Creator)
		if change.Schema != "" {
			sql += " IN SCHEMA " + sqltext.Identifier(change.Schema)
		}
		return []string{sql + " " + batch.SQL(role, keyword+"S", "")}
	}
	var commands []string
	switch {
	case batch.everything:
		commands = []string{batch.SQL(role, "ALL "+keyword+"S IN SCHEMA "+sqltext.Identifier(change.Schema), "")}
	case change.Type == acl.OnColumn:
		for _, column := range batch.objects {
			commands = append(commands, change.columnSQL(batch.Change, column))
		}
	default:
		commands = []string{batch.SQL(role, keyword+" "+sqltext.Join(batch.objects, ", ", change.spell), "")}
	}
	if batch.Grantor == "" {
		return commands
	}
	return slices.Concat([]string{"SET LOCAL ROLE " + sqltext.Identifier(batch.Grantor)}, commands, []string{"SET LOCAL role TO DEFAULT"})
}

func (change grantChange) columnSQL(c acl.Change, column securable) string {
	return c.SQL(sqltext.Identifier(change.Role), "TABLE "+sqltext.Identifier(change.Schema, column.name), sqltext.Identifier(column.detail))
}

func (change grantChange) spell(object securable) string {
	switch {
	case object.kind.IsRoutine():
		return sqltext.Identifier(change.Schema, object.name) + "(" + object.detail + ")"
	case object.kind == acl.OnParameter:
		return sqltext.Identifier(strings.Split(object.name, ".")...)
	case change.inSchema():
		return sqltext.Identifier(change.Schema, object.name)
	}
	return sqltext.Identifier(object.name)
}

// planKeptColumns grants again what a revoke on a table also takes from its columns, where other grants may have put it.
func (change grantChange) planKeptColumns(batches []grantBatch, columns []securables) []statement.Statement {
	revoked := map[string]acl.Privileges{}
	for _, batch := range batches {
		for i := 0; batch.Revoke && len(columns) > 0 && i < len(batch.objects); i++ {
			revoked[batch.objects[i].name] |= batch.Privileges
		}
	}
	var statements []statement.Statement
	for _, group := range columns {
		for i, table := range group.Names {
			for _, grant := range group.ACL.Access(change.Role).Within(revoked[table]).Grants() {
				statements = append(statements, statement.New(change.columnSQL(grant, group.at(i)), group.Owner))
			}
		}
	}
	slices.SortFunc(statements, func(a, b statement.Statement) int { return cmp.Compare(a.SQL, b.SQL) })
	return statements
}

// planGrantOnObjectsToCome is the preview of a grant on all objects of a schema that does not exist yet. Something else in
// the same apply, such as an extension, may fill the schema.
func planGrantOnObjectsToCome(change grantChange, targets grantTargets, schemaIsNew bool, server statement.Server) statement.Plan {
	if !schemaIsNew || change.to == nil || !change.inSchema() || change.Creator != "" || change.to.listed != nil || len(targets.objects) > 0 {
		return statement.Plan{}
	}
	targets.objects = []securables{newSecurable(securable{kind: change.Type, name: sqltext.Unknown}, server.Login, server.Major)}
	statements, _ := planGrantChange(change, targets, change.batches(targets.objects, server.Major), server) // It has passed once.
	plan := statement.InTransaction(change.Database, statements...)
	for i := range plan.Steps {
		plan.Steps[i].Condition = fmt.Sprintf("schema %q has any %ss by then", change.Schema, change.Type)
	}
	return plan
}
