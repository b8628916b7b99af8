package postgres

import (
	"maps"
	"slices"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
)

// The functions in this file compare configurations, and cannot ask the server.

// CoveringAccess returns the Access, without grants, that would manage the grant's objects, or false if no Access can.
func (g Grant) CoveringAccess() (Access, bool) {
	if g.Type == acl.OnDatabase {
		return Access{Database: g.Database}, true
	}
	return Access{Database: g.Database, Schema: g.Schema}, g.Schema != ""
}

// gives returns the privileges that the access gives the grant's role on every object of the grant, and on at least one such object.
func (a Access) gives(g Grant, major int) (onEvery, onAny acl.Privileges) {
	family, onNamed := g.Type.Family(), map[string]acl.Privileges{}
	if family == acl.OnColumn {
		family = acl.OnTable
	}
	for _, given := range a.Grants {
		if !isSameGrantee(given.Role, g.Role) {
			continue
		}
		privileges := family.Expand(given.Privileges[family], major)
		if len(given.Objects) == 0 || family == a.Container() {
			onEvery, onAny = onEvery|privileges, onAny|privileges
			continue
		}
		if len(g.Objects) == 0 && g.Creator == "" {
			onAny |= privileges
		}
		for _, object := range g.Objects {
			one := Grant{Schema: a.Schema, Type: family, Objects: []string{object}}
			if one.overlaps(a.grantOn(family, given)) {
				onNamed[object], onAny = onNamed[object]|privileges, onAny|privileges
			}
		}
	}
	if len(g.Objects) == 0 {
		return onEvery, onAny
	}
	common := onAny
	for _, object := range g.Objects {
		common &= onEvery | onNamed[object]
	}
	return common, onAny
}

func isSameGrantee(a, b string) bool {
	return a == b || strings.EqualFold(a, acl.Public) && strings.EqualFold(b, acl.Public)
}

// ConflictsWith reports whether the access and a grant in the same schema or on the same database would undo each other.
func (a Access) ConflictsWith(g Grant, major int) bool {
	if slices.ContainsFunc(a.Ignored, func(role string) bool { return isSameGrantee(role, g.Role) }) {
		return false
	}
	goal := g.goal(major)
	onEvery, onAny := a.gives(g, major)
	if g.Type == acl.OnColumn {
		return goal.Want.Held != 0
	}
	return goal.Want.Grantable != 0 || goal.Want.Held&^onEvery != 0 || onAny&goal.Scope&^goal.Want.Held != 0
}

// Overlaps reports whether destroying the access or the grant would revoke a privilege that the other gives.
func (a Access) Overlaps(g Grant, major int) bool {
	_, onAny := a.gives(g, major)
	goal := g.goal(major)
	return g.Type != acl.OnColumn && onAny&(goal.Want.Held|goal.Scope) != 0
}

// Equal reports whether the two mean the same, in whatever order and spelling.
func (a Access) Equal(other Access, major int) bool {
	type holding struct {
		role, object string
		on           acl.ObjectType
	}
	flatten := func(a Access) map[holding]acl.Privileges {
		flat := map[holding]acl.Privileges{}
		for _, role := range a.Ignored {
			flat[holding{role: role}] = 0
		}
		for _, g := range a.Grants {
			if strings.EqualFold(g.Role, acl.Public) {
				g.Role = acl.Public
			}
			for t, privileges := range g.Privileges {
				objects := g.Objects
				if len(objects) == 0 || t == a.Container() {
					objects = []string{""}
				}
				for i := 0; privileges != 0 && i < len(objects); i++ {
					flat[holding{g.Role, objects[i], t}] |= t.Expand(privileges, major)
				}
			}
		}
		return flat
	}
	return maps.Equal(flatten(a), flatten(other))
}
