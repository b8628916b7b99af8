package postgres

import (
	"slices"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/forecast"
)

// MemberGrant is a membership as its group sees it.
type MemberGrant struct {
	Membership
	Member string
	// AdminsWay marks a grant by which the admin manages the group, from PostgreSQL 16.
	AdminsWay bool
}

// membersOfRole is a subquery on the role r. Another member is the admin's way only while the admin has no way of its own.
func membersOfRole() string {
	return `
	SELECT json_agg(json_build_object('member', u.rolname, 'memberoid', m.member::int8, 'grantor', pg_get_userbyid(m.grantor),
		'admin', m.admin_option, 'inherit', j->'inherit_option', 'set', j->'set_option',
		'bysuperuser', (SELECT rolsuper FROM pg_roles WHERE oid = m.grantor),
		'implicit', ` + isImplicitMembership("u") + `,
		'adminsway', CASE WHEN m.admin_option AND j->'set_option' IS NOT NULL THEN (
			SELECT NOT me.rolsuper AND (me.oid = m.member OR pg_has_role(m.member, 'USAGE') AND NOT EXISTS (
				SELECT FROM pg_auth_members own WHERE own.roleid = m.roleid AND own.member = me.oid AND own.admin_option))
			FROM pg_roles me WHERE me.rolname = current_user) END)
		ORDER BY u.rolname, m.grantor)
	FROM pg_auth_members m JOIN pg_roles u ON u.oid = m.member, to_jsonb(m) j
	WHERE m.roleid = r.oid AND u.rolname !~ '^` + executor.TemporaryRolePrefix + `'`
}

// protected reports whether a list of members never revokes the grant.
func (m MemberGrant) protected() bool { return m.Implicit || m.AdminsWay }

// Members lists the role's direct members. The admin's way to manage the role counts only if it is listed, and gives more than that.
func (r Role) Members(listed []string) []string {
	var names []string
	for _, m := range r.MemberGrants {
		if !m.protected() || !m.adminOnly() && slices.Contains(listed, m.Member) {
			names = append(names, m.Member)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func foreseenMembers(f *forecast.Forecast, stored []MemberGrant) (grants []MemberGrant) {
	for _, m := range stored {
		if m.Member, m.Grantor = f.RoleName(m.Member), f.RoleName(m.Grantor); m.Member != "" {
			grants = append(grants, m)
		}
	}
	return grants
}

// withJoiners adds those of the names that earlier statements of a preview make members, as the replacement of a member does.
func (r Role) withJoiners(f *forecast.Forecast, names []string) Role {
	r.MemberGrants = slices.Clip(r.MemberGrants)
	for _, name := range names {
		if slices.Contains(f.Find(roleObject(name)).Joined, r.Name) {
			r.MemberGrants = append(r.MemberGrants, MemberGrant{Member: name})
		}
	}
	return r
}
