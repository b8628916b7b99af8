package postgres

import (
	"cmp"
	"maps"
	"slices"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

func schemaLock(name string) string { return Grant{Type: acl.OnSchema, Schema: name}.lockName() }

// planSchema brings have to want. With create, have is the schema as CREATE SCHEMA leaves it. It also returns the
// policies' grants and revokes.
func planSchema(have Schema, create bool, want SchemaChange, others OtherGrants, server statement.Server) (statement.Plan, []grantBatch) {
	next := Schema{Database: want.Database, Name: want.Name, Owner: cmp.Or(want.Owner, have.Owner), Comment: have.Comment}
	if next.ACL = have.ACL.WithOwner(have.Owner, next.Owner); want.Comment != nil {
		next.Comment = *want.Comment
	}
	object, name := schemaObject(want.Database, have.Name), "SCHEMA "+sqltext.Identifier(have.Name)
	rights := []string{statement.DatabaseOwner, have.Owner, next.Owner}
	var statements []statement.Statement
	if create {
		sql := "CREATE " + name
		if want.Owner != "" {
			sql += " AUTHORIZATION " + sqltext.Identifier(want.Owner)
		}
		statements = append(statements, statement.New(sql, rights...).With(object.Created(want.Owner)))
	}
	policies, batches := planPolicies(next, want, others, server)
	return statement.InTransaction(want.Database, slices.Concat(statements, planComment(name, have.Comment, next.Comment, rights...),
		planOwnerAndName("ALTER "+name, object, have.Owner, next.Owner, next.Name, rights...), policies)...), batches
}

func planPolicies(s Schema, want SchemaChange, others OtherGrants, server statement.Server) (statements []statement.Statement, all []grantBatch) {
	both := Policies{}
	maps.Copy(both, want.PriorPolicies)
	maps.Copy(both, want.Policies)
	targets := grantTargets{objects: []securables{s.securables()}}
	for _, role := range slices.Sorted(maps.Keys(both)) {
		change := grantChange{Grant: s.PolicyGrant(role, both[role])}
		if access, ok := want.PriorPolicies[role]; ok {
			change.from = newSelection(s.PolicyGrant(role, access), nil)
		}
		if _, ok := want.Policies[role]; ok {
			change.to = newSelection(change.Grant, nil)
		}
		change.spare(others(change.Scope()))
		batches := change.batches(targets.objects, server.Major)
		own, _ := planGrantChange(change, targets, batches, server) // The schema is there, and has no MAINTAIN.
		statements, all = append(statements, own...), append(all, batches...)
	}
	return statements, all
}

func planSchemaDrop(have Schema, cascade bool, tables, dependents []string) statement.Plan {
	drop := planDrop("DROP SCHEMA IF EXISTS "+sqltext.Identifier(have.Name), schemaObject(have.Database, have.Name), cascade, have.Owner)
	drop.Loses, drop.Cascades = tables, dependents
	return statement.InTransaction(have.Database, drop)
}
