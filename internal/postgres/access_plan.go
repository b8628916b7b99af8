package postgres

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// planAccess returns the statements that remove a difference. typeRights are the roles whose rights are needed to name the argument types
// of routines.
func planAccess(w wantedAccess, facts accessFacts, d accessDifference, typeRights []string) []statement.Statement {
	counts := map[acl.ObjectType]int{}
	for _, group := range facts.contents {
		counts[group.Kind.Family()] += len(group.Names)
	}
	var (
		onContents, onContainer []statement.Statement
		actorsWithoutUsage      []string
	)
	for _, batch := range d.batches {
		if batch.cascaded {
			continue
		}
		byActor := d.byActingRole(batch, facts.server)
		for _, actor := range slices.Sorted(maps.Keys(byActor)) {
			batch.targets = byActor[actor]
			kind, rights := d.targets[batch.targets[0]].Kind, append(d.owners(batch), actor, facts.container.Owner)
			if kind.IsRoutine() {
				rights = append(rights, typeRights...)
			}
			commands := accessBatchSQL(w.Access, d, batch, counts[kind.Family()])
			for i := 0; batch.Revoke && !w.revoking && i < len(commands) && d.touchesGrantOption(batch); i++ {
				commands[i] += " CASCADE"
			}
			if kind == w.Container() {
				onContainer = append(onContainer, actingAs(actor, commands, rights)...)
				continue
			}
			lend, takeBack := lendGrantOption(w.Schema, facts, d, batch)
			onContents = append(onContents, slices.Concat(actingAs("", lend, rights), actingAs(actor, commands, rights), actingAs("", takeBack, rights))...)
			if actor != "" && facts.container.ACL.Access(actor).Held&acl.Usage == 0 {
				actorsWithoutUsage = append(actorsWithoutUsage, actor)
			}
		}
	}
	if len(actorsWithoutUsage) == 0 {
		return append(onContents, onContainer...)
	}
	// A role cannot name an object without USAGE on its schema. No other session sees this grant, since the same transaction revokes it.
	usage := func(revoke bool) []statement.Statement {
		sql := acl.Change{Revoke: revoke, Privileges: acl.Usage}.SQL(sqltext.Identifiers(slices.Compact(slices.Sorted(slices.Values(actorsWithoutUsage)))), "SCHEMA "+sqltext.Identifier(w.Schema), "")
		return actingAs(facts.container.Owner, []string{sql}, []string{facts.container.Owner})
	}
	return slices.Concat(usage(false), onContents, usage(true), onContainer)
}

// byActingRole groups a batch's targets by the role to act as, with "" for the admin. For an admin that is not a superuser, PostgreSQL
// picks as grantor any of the admin's roles with the grant option. So the admin must act as the owner where another role has that option
// too.
func (d accessDifference) byActingRole(batch accessBatch, server statement.Server) map[string][]int {
	byActor := map[string][]int{}
	for _, i := range batch.targets {
		target, actor := d.targets[i], batch.Grantor
		for grantee := range target.ACL {
			mayPassOn := target.Kind == acl.OnColumn || target.ACL.Access(grantee).Grantable != 0 // An option on a table counts for its columns.
			if actor == "" && !server.Superuser && !target.future && grantee != target.Owner && mayPassOn {
				actor = target.Owner
			}
		}
		byActor[actor] = append(byActor[actor], i)
	}
	return byActor
}

func actingAs(role string, commands, rights []string) (statements []statement.Statement) {
	if role != "" {
		commands = slices.Concat([]string{"SET LOCAL ROLE " + sqltext.Identifier(role)}, commands, []string{"SET LOCAL role TO DEFAULT"})
	}
	for _, sql := range commands {
		statements = append(statements, statement.New(sql, rights...))
	}
	return statements
}

func (d accessDifference) owners(batch accessBatch) []string {
	owners := map[string]bool{}
	for _, i := range batch.targets {
		owners[d.targets[i].Owner] = true
	}
	return slices.Sorted(maps.Keys(owners))
}

func (d accessDifference) touchesGrantOption(batch accessBatch) bool {
	return slices.ContainsFunc(batch.targets, func(i int) bool {
		return slices.ContainsFunc(batch.grantees, func(grantee string) bool { return d.targets[i].ACL.Access(grantee).Grantable&batch.Privileges != 0 })
	})
}

// accessBatchSQL returns the statements for a batch. inSchema counts the schema's objects of the batch's family, including those of extensions.
func accessBatchSQL(a Access, d accessDifference, batch accessBatch, inSchema int) (commands []string) {
	first, grantees := d.targets[batch.targets[0]], sqltext.Identifiers(batch.grantees)
	on := grantChange{Grant: a.grantOn(first.Kind.Family(), AccessGrant{})}
	keyword, objects := on.Type.Keyword(), d.objects(batch.targets)
	switch {
	case first.future:
		creators := sqltext.Join(batch.targets, ", ", func(i int) string { return sqltext.Identifier(d.targets[i].Owner) })
		return []string{"ALTER DEFAULT PRIVILEGES FOR ROLE " + creators + " IN SCHEMA " + sqltext.Identifier(a.Schema) + " " + batch.SQL(grantees, keyword+"S", "")}
	case on.Type == acl.OnColumn:
		for _, column := range objects {
			commands = append(commands, batch.SQL(grantees, "TABLE "+sqltext.Identifier(a.Schema, column.name), sqltext.Identifier(column.detail)))
		}
		return commands
	case len(objects) == inSchema && on.Type != acl.OnType:
		return []string{batch.SQL(grantees, "ALL "+keyword+"S IN SCHEMA "+sqltext.Identifier(a.Schema), "")}
	}
	return []string{batch.SQL(grantees, keyword+" "+sqltext.Join(objects, ", ", on.spell), "")}
}

// checkAccessApplied fails if a change that was sent is still needed, as when the server answers a GRANT or a REVOKE with only a warning.
// Objects and roles that have been created since the first read are ignored.
func checkAccessApplied(sent, left accessDifference) error {
	type change struct {
		accessChange
		object securable
	}
	changes := func(d accessDifference, batch accessBatch) (all []change) {
		batch.Privileges, batch.restored = 0, false
		for _, object := range d.objects(batch.targets) {
			all = append(all, change{batch.accessChange, object})
		}
		return all
	}
	meant := map[change]bool{}
	for i := 0; len(left.batches) > 0 && i < len(sent.batches); i++ {
		for _, c := range changes(sent, sent.batches[i]) {
			meant[c] = true
		}
	}
	for _, batch := range left.batches {
		if slices.ContainsFunc(changes(left, batch), func(c change) bool { return meant[c] }) {
			return fmt.Errorf("nothing was changed: the admin may not change the %s of %s on %s; make it a member of the owner, %q, or list the role in ignore_roles",
				batch.Privileges, sqltext.Identifiers(batch.grantees), left.describeTargets(batch.targets), left.targets[batch.targets[0]].Owner)
		}
	}
	return nil
}

func accessWarnings(w wantedAccess, facts accessFacts, d accessDifference) (warnings []statement.Warning) {
	if losses := d.losses(); len(losses) > 0 && !w.revoking {
		warnings = append(warnings, statement.Warning{Summary: "Privileges that no grant block gives are revoked on " + w.String(), Detail: "  " + strings.Join(losses, "\n  ")})
	}
	if !facts.server.Superuser {
		for _, role := range facts.roles {
			if role.Superuser && role.AdminCannotActFor && slices.ContainsFunc(d.batches, func(batch accessBatch) bool { return slices.Contains(d.owners(batch), role.Name) }) {
				warnings = append(warnings, statement.Warning{Summary: "The admin cannot change all privileges in " + w.String(), Detail: fmt.Sprintf(
					"Some privileges are on objects of the superuser %q, whose rights the provider's role cannot borrow. Unless the server allows it anyway, the apply fails and changes nothing. Give those objects another owner.", role.Name)})
			}
		}
	}
	var uncovered []string
	for _, role := range facts.roles {
		if role.Creates && role.AdminCannotActFor && !role.Superuser && w.Schema != "" && !w.revoking {
			uncovered = append(uncovered, sqltext.Identifier(role.Name))
		}
	}
	if len(uncovered) > 0 {
		warnings = append(warnings, statement.Warning{Summary: "The admin cannot set some roles' default privileges in " + w.String(), Detail: "Objects that " + sqltext.SomeOf(uncovered) +
			" create in the schema get their privileges only at the next apply. To cover those objects at once, grant the admin those roles WITH ADMIN OPTION."})
	}
	return warnings
}

// lendGrantOption returns the statements that give a grantor the grant option on a table before it revokes privileges on columns, and
// those that take the option back. Only the grantor can revoke, and PostgreSQL keeps the privileges on columns when their grantor loses
// the option on the table. No other session sees the option.
func lendGrantOption(schema string, facts accessFacts, d accessDifference, batch accessBatch) (lend, takeBack []string) {
	if batch.Grantor == "" || d.targets[batch.targets[0]].Kind != acl.OnColumn {
		return nil, nil
	}
	grantor, lent := sqltext.Identifier(batch.Grantor), map[string]bool{}
	for _, i := range batch.targets {
		for _, table := range d.targets[i].Names {
			var onTable acl.Access
			for _, group := range facts.contents {
				if group.Kind == acl.OnTable && slices.Contains(group.Names, table) {
					onTable = group.ACL.Access(batch.Grantor)
				}
			}
			lacking := batch.Privileges &^ onTable.With(d.targets[i].ACL.Access(batch.Grantor)).Grantable
			if on := "TABLE " + sqltext.Identifier(schema, table); lacking != 0 && !lent[table] {
				lent[table], lend = true, append(lend, acl.Change{Option: true, Privileges: lacking}.SQL(grantor, on, ""))
				for _, revoke := range []acl.Change{{Revoke: true, Option: true, Privileges: lacking & onTable.Held}, {Revoke: true, Privileges: lacking &^ onTable.Held}} {
					if revoke.Privileges != 0 {
						takeBack = append(takeBack, revoke.SQL(grantor, on, ""))
					}
				}
			}
		}
	}
	return lend, takeBack
}
