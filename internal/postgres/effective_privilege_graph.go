package postgres

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
)

// EffectivePrivilege is one reason why a role has one privilege.
type EffectivePrivilege struct {
	Role, Privilege string
	// Column is empty for a privilege on the whole object.
	Column string
	// Source is direct, role, public, owner or superuser. Via is the role that is the grantee, the owner or the superuser, if that is another.
	Source, Via string
	// SetRole is the role to switch to first, for a privilege that is not inherited.
	SetRole   string
	Grantable bool
}

// roleGraph leads from groups to their members, so that the work grows with the answer rather than with the square of the roles.
type roleGraph struct {
	nodes            []roleNode
	superusers       map[string]bool
	heirs, switchers map[string][]string
}

func newRoleGraph(nodes []roleNode) roleGraph {
	g := roleGraph{nodes, map[string]bool{}, map[string][]string{}, map[string][]string{}}
	for _, node := range nodes {
		if node.Superuser {
			g.superusers[node.Name] = true
		}
		for _, group := range node.Groups {
			if group.Inherit {
				g.heirs[group.Name] = append(g.heirs[group.Name], node.Name)
			}
			if group.Set {
				g.switchers[group.Name] = append(g.switchers[group.Name], node.Name)
			}
		}
	}
	return g
}

// reachMembers maps the roots, and every role that the edges lead to from them, to the nearest root.
func reachMembers(edges map[string][]string, roots ...string) map[string]string {
	reached, queue := map[string]string{}, slices.Clone(roots)
	for _, root := range roots {
		reached[root] = root
	}
	for i := 0; i < len(queue); i++ {
		for _, member := range edges[queue[i]] {
			if reached[member] == "" {
				reached[member], queue = reached[queue[i]], append(queue, member)
			}
		}
	}
	return reached
}

// holdersOf maps each role that can use a grantee's privileges to the role that it must act as, which for an heir is itself.
func (g roleGraph) holdersOf(grantee string) map[string]string {
	if grantee != acl.Public {
		return reachMembers(g.switchers, slices.Sorted(maps.Keys(reachMembers(g.heirs, grantee)))...)
	}
	everybody := map[string]string{acl.Public: acl.Public}
	for _, node := range g.nodes {
		everybody[node.Name] = node.Name
	}
	return everybody
}

// predefinedPrivileges are what the server's own roles have on every object of a kind, without an entry in its ACL.
func predefinedPrivileges(kind acl.ObjectType) map[string]acl.Privileges {
	return map[acl.ObjectType]map[string]acl.Privileges{
		acl.OnSchema: {"pg_read_all_data": acl.Usage, "pg_write_all_data": acl.Usage},
		acl.OnTable:  {"pg_read_all_data": acl.Select, "pg_write_all_data": acl.Insert | acl.Update | acl.Delete, "pg_maintain": acl.Maintain},
	}[kind]
}

// firstUnpinnedOID is above the OID of every system catalog, and not above that of any system view.
const firstUnpinnedOID = 12000

// effectivePrivileges leaves out the server's own roles, which show only as the way to a privilege.
func (g roleGraph) effectivePrivileges(object securables, columns []securables, major int) []EffectivePrivilege {
	var (
		found  []EffectivePrivilege
		all    = object.Kind.Privileges(major)
		owners = reachMembers(g.heirs, object.Owner)
		barred acl.Privileges
	)
	if object.Kind == acl.OnTable && object.oids()[0] < firstUnpinnedOID { // Only a superuser writes to a catalog.
		barred = acl.Insert | acl.Update | acl.Delete | acl.Truncate
	}
	add := func(holders map[string]string, grantee, source, column string, access acl.Access) {
		for _, name := range access.Held.Names() {
			granted := access.Grantable&acl.ParsePrivilege(name) != 0
			for role, actsAs := range holders {
				p := EffectivePrivilege{Role: role, Privilege: name, Column: column, Source: source, Grantable: granted || owners[actsAs] != ""}
				if role != grantee && source != "public" {
					p.Via = grantee
				} else if source == "role" {
					p.Source = "direct"
				}
				if actsAs != role {
					p.SetRole = actsAs
				}
				if !strings.HasPrefix(role, "pg_") {
					found = append(found, p)
				}
			}
		}
	}
	addList := func(list acl.List, column string) {
		for grantee := range list {
			source := cmp.Or(map[string]string{acl.Public: "public", object.Owner: "owner"}[grantee], "role")
			add(g.holdersOf(grantee), grantee, source, column, list.Access(grantee).Within(all&^barred))
		}
	}
	addList(object.ACL, "")
	for _, group := range columns {
		for _, column := range group.Details {
			addList(group.ACL, column)
		}
	}
	for role, privileges := range predefinedPrivileges(object.Kind) {
		add(g.holdersOf(role), role, "role", "", acl.Access{Held: privileges & all &^ barred})
	}
	for role := range g.superusers { // Nobody inherits being a superuser.
		add(reachMembers(g.switchers, role), role, "superuser", "", acl.NewAccess(all, true))
	}
	slices.SortFunc(found, func(a, b EffectivePrivilege) int {
		return cmp.Or(cmp.Compare(a.Role, b.Role), cmp.Compare(a.Privilege, b.Privilege), cmp.Compare(a.Column, b.Column),
			cmp.Compare(a.Source, b.Source), cmp.Compare(a.Via, b.Via), cmp.Compare(a.SetRole, b.SetRole))
	})
	return slices.Compact(found)
}
