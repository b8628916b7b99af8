package postgres

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
)

// grantScope is the largest set of objects that one grant can cover.
type grantScope struct {
	database, schema, creator string
	on                        acl.ObjectType
	// object is set for the object types whose grants name exactly one object.
	object string
}

// fewestGrants returns grants that never overlap, for each privilege that differs from what the object started with.
func fewestGrants(database string, groups, defaults []surveyed, serviceRoles []string, major int) (grants []Grant) {
	scopes := map[grantScope][]surveyed{}
	for _, group := range groups {
		scope := grantScope{database: database, creator: group.Creator, on: group.Kind.Family()}
		if group.Kind == rowTypeKind {
			scope.on = acl.OnType
		}
		if scope.on.InSchema() {
			scope.schema = group.Schema
		}
		if group.Creator != "" || !slices.Contains([]acl.ObjectType{acl.OnDatabase, acl.OnColumn, acl.OnWrapper, acl.OnServer}, scope.on) {
			scopes[scope] = append(scopes[scope], group)
			continue
		}
		for i, name := range group.Names {
			one := group
			if one.Names, scope.object = group.Names[i:i+1], name; group.Details != nil {
				one.Details = group.Details[i : i+1]
			}
			scopes[scope] = append(scopes[scope], one)
		}
	}
	for scope, groups := range scopes {
		changed := map[string][]surveyed{}
		for _, group := range groups {
			for _, role := range group.changedGrantees(scope.on, major) {
				if !group.OfService || role != acl.Public && !slices.Contains(serviceRoles, role) {
					changed[role] = append(changed[role], group)
				}
			}
		}
		for role := range changed {
			grants = append(grants, scope.grants(role, groups, changed[role], defaults)...)
		}
	}
	return grants
}

// changedGrantees lists the roles whose current privileges on the objects differ from their initial privileges.
func (s surveyed) changedGrantees(on acl.ObjectType, major int) []string {
	initial := acl.Builtin(on, s.Owner, major)
	switch {
	case s.Creator != "" && s.Schema != "": // A schema's default privileges only add to the database's.
		initial = nil
	case s.Initial != nil:
		for _, entries := range s.Initial { // The grantor was the owner at that time.
			initial = s.Initial.WithOwner(entries[0].Grantor, s.Owner)
		}
	}
	roles := slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(s.ACL)), maps.Keys(initial)))))
	return filter(roles, func(role string) bool { return s.ACL.Access(role) != initial.Access(role) })
}

// grants returns the role's grants in the scope. all has every object of the scope, changed has the objects on which the role's privileges
// differ from the initial privileges, and defaults has the database's default privileges.
func (scope grantScope) grants(role string, all, changed, defaults []surveyed) (grants []Grant) {
	g := Grant{Role: role, Database: scope.database, Schema: scope.schema, Creator: scope.creator, Type: scope.on, Exclusive: true}
	switch {
	case scope.creator != "":
		g.Access = changed[0].ACL.Access(role)
		return []Grant{g}
	case scope.on == acl.OnColumn:
		return columnGrants(g, changed)
	case scope.on == acl.OnDatabase:
		g.Database = scope.object
		return g.giving(changed[0].ACL.Access(role))
	case scope.on == acl.OnSchema:
		return g.giving(changed[0].ACL.Access(role))
	}
	// A grant on a whole schema covers one kind of object, or both kinds of routine. It never covers row types.
	for _, kinds := range [][]acl.ObjectType{{acl.OnFunction, acl.OnProcedure}, {acl.OnFunction}, {acl.OnProcedure}, {acl.OnTable}, {acl.OnSequence}, {acl.OnType}} {
		isCovered := func(s surveyed) bool { return slices.Contains(kinds, s.Kind) }
		covered := filter(changed, isCovered)
		if !slices.ContainsFunc(covered, func(s surveyed) bool { return !s.OfExtension }) || scope.schema == "pg_catalog" {
			continue
		}
		access := covered[0].ACL.Access(role)
		// A role's privileges as an owner do not show what the role should get on other owners' objects. A grant on a whole schema skips
		// Untouchable objects, and would revoke any additional privileges that default privileges give.
		disagrees := func(s surveyed) bool {
			return isCovered(s) && !s.Untouchable && (s.ACL.Access(role) != access || s.Owner == role)
		}
		givesMore := func(d surveyed) bool {
			return d.Kind == scope.on && cmp.Or(d.Schema, scope.schema) == scope.schema && d.Creator != role && !access.Covers(d.ACL.Access(role))
		}
		if !slices.ContainsFunc(all, disagrees) && !slices.ContainsFunc(defaults, givesMore) && !slices.ContainsFunc(covered, func(s surveyed) bool { return s.Untouchable }) {
			whole := g
			if len(kinds) == 1 {
				whole.Type = kinds[0]
			}
			grants, changed = append(grants, whole.giving(access)...), slices.DeleteFunc(changed, isCovered)
		}
	}
	byAccess := map[acl.Access][]string{}
	for _, group := range changed {
		for i := range group.Names {
			byAccess[group.ACL.Access(role)] = append(byAccess[group.ACL.Access(role)], group.at(i).spelling())
		}
	}
	for access, objects := range byAccess {
		g.Objects = slices.Sorted(slices.Values(objects))
		grants = append(grants, g.giving(access)...)
	}
	return grants
}

// giving returns one exclusive grant or, if only some of the privileges have the grant option, two that add up.
func (g Grant) giving(access acl.Access) []Grant {
	if g.Access = access; access.Grantable == 0 || access.Grantable == access.Held {
		return []Grant{g}
	}
	g.Exclusive = false
	with, without := g, g
	with.Access, without.Access = acl.NewAccess(access.Grantable, true), acl.NewAccess(access.Held&^access.Grantable, false)
	return []Grant{with, without}
}

// columnGrants returns a grant for each privilege on the columns of one table.
func columnGrants(g Grant, changed []surveyed) (grants []Grant) {
	columns := map[acl.Access][]string{}
	for _, column := range changed {
		access := column.ACL.Access(g.Role)
		for _, name := range access.Held.Names() {
			one := access.Within(acl.ParsePrivilege(name))
			columns[one] = append(columns[one], column.Details[0])
		}
	}
	for access, names := range columns {
		g.Objects, g.Columns, g.Access = changed[0].Names, slices.Sorted(slices.Values(names)), access
		grants = append(grants, g)
	}
	return grants
}

// spelling is the object as a grant lists it.
func (s securable) spelling() string {
	if !s.kind.IsRoutine() {
		return s.name
	}
	if strings.ContainsAny(s.name, `()."`) || s.name != strings.TrimSpace(s.name) {
		return sqltext.Identifier(s.name) + "(" + s.detail + ")"
	}
	return s.name + "(" + s.detail + ")"
}
