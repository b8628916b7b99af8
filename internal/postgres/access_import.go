package postgres

import (
	"cmp"
	"maps"
	"slices"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
)

// describeAccess returns grants that give no more than the server does. A privilege is granted on all objects only if future objects get
// the privilege too. Otherwise the grant lists the objects that have the privilege. Privileges on columns and grant options cannot be
// written as grants, so they appear as drift.
func describeAccess(a Access, facts accessFacts) (grants []AccessGrant) {
	targets, _ := wantedAccess{Access: a}.targets(facts)
	leftAlone, creates, grantees := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, role := range facts.roles {
		leftAlone[role.Name], creates[role.Name] = role.Superuser, role.Creates
	}
	targets = filter(targets, func(t accessTarget) bool { return t.Kind != acl.OnColumn && (!t.future || creates[t.Owner]) })
	for _, t := range targets {
		for grantee := range t.ACL {
			grantees[grantee] = grantees[grantee] || grantee != t.Owner && !leftAlone[grantee] && !slices.Contains(a.Ignored, grantee)
		}
	}
	for _, role := range slices.Sorted(maps.Keys(grantees)) {
		if grantees[role] {
			grants = append(grants, describeGrantee(role, a.Container(), filter(targets, func(t accessTarget) bool { return t.Owner != role }))...)
		}
	}
	return grants
}

func describeGrantee(role string, container acl.ObjectType, targets []accessTarget) (grants []AccessGrant) {
	onAll := map[acl.ObjectType]acl.Privileges{}
	for _, t := range targets {
		if t.future || t.Kind == container {
			onAll[t.Kind] = ^acl.Privileges(0)
		}
	}
	for _, t := range targets {
		onAll[t.Kind.Family()] &= t.ACL.Access(role).Held
	}
	type extra struct {
		on         acl.ObjectType
		privileges acl.Privileges
	}
	objects := map[extra][]string{}
	for _, t := range targets {
		e := extra{t.Kind.Family(), t.ACL.Access(role).Held &^ onAll[t.Kind.Family()]}
		for i := 0; e.privileges != 0 && i < len(t.Names); i++ {
			name := t.Names[i]
			if t.Kind.IsRoutine() {
				name = sqltext.Identifier(name) + "(" + t.Details[i] + ")"
			}
			objects[e] = append(objects[e], name)
		}
	}
	if maps.DeleteFunc(onAll, func(_ acl.ObjectType, privileges acl.Privileges) bool { return privileges == 0 }); len(onAll) > 0 {
		grants = append(grants, AccessGrant{Role: role, Privileges: onAll})
	}
	for _, e := range slices.SortedFunc(maps.Keys(objects), func(a, b extra) int { return cmp.Or(cmp.Compare(a.on, b.on), cmp.Compare(a.privileges, b.privileges)) }) {
		grants = append(grants, AccessGrant{Role: role, Objects: slices.Sorted(slices.Values(objects[e])), Privileges: map[acl.ObjectType]acl.Privileges{e.on: e.privileges}})
	}
	return grants
}
