package postgres

import (
	"slices"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// MembersChange says who a group's direct members should be. Its zero value leaves them as they are.
type MembersChange struct {
	// All lists every member, unless it is nil.
	All *[]string
	// Leavers lists members to remove, while All is nil. LeaverOIDs finds those of them that have been renamed.
	Leavers    []string
	LeaverOIDs []int64
}

func (c MembersChange) changesAny() bool { return c.All != nil || len(c.Leavers) > 0 }

// wanted returns the members that the group is to have.
func (c MembersChange) wanted(have Role) []string {
	if c.All != nil {
		return slices.Compact(slices.Sorted(slices.Values(*c.All)))
	}
	leaves, oids := map[string]bool{}, setOf(c.LeaverOIDs)
	for _, name := range c.Leavers {
		leaves[name], leaves[interimName(creating, name)] = true, true
	}
	have.MemberGrants = filter(have.MemberGrants, func(m MemberGrant) bool { return !leaves[m.Member] && !oids[m.MemberOID] })
	return have.Members(nil)
}

// planGroupMembers touches only the members that come or go, so the others keep their options. group is the role's new name.
//
// From PostgreSQL 16 a member cannot leave while a grant that it has made stands. Such grants are revoked first, and
// those of members who stay are made again by the admin.
func planGroupMembers(group string, have Role, change MembersChange, server statement.Server) []statement.Statement {
	if !change.changesAny() {
		return nil
	}
	var (
		want                  = change.wanted(have)
		held                  = have.Members(want)
		grants, revokes       []statement.Statement
		byMember, byGrantor   = map[string][]Membership{}, map[string][]int{}
		keepsAdmin, regranted = map[string]bool{}, map[string]bool{}
		revoked               = make([]bool, len(have.MemberGrants))
	)
	among := func(sorted []string, name string) bool {
		_, found := slices.BinarySearch(sorted, name)
		return found
	}
	for _, member := range want {
		if !among(held, member) {
			grants = append(grants, grantMembership(member, Membership{Role: group}))
		}
	}
	for i, m := range have.MemberGrants {
		if m.protected() {
			keepsAdmin[m.Member] = true
			continue
		}
		if byMember[m.Member] = append(byMember[m.Member], m.Membership); server.AtLeast(16) {
			byGrantor[m.Grantor] = append(byGrantor[m.Grantor], i)
		}
	}
	var revoke func(i int)
	revoke = func(i int) {
		if revoked[i] {
			return
		}
		m := have.MemberGrants[i]
		revoked[i], m.Role = true, group
		if stays := among(want, m.Member); stays && !regranted[m.Member] {
			again := combine(byMember[m.Member])
			again.Role, regranted[m.Member] = group, true
			grants = append(grants, grantMembership(m.Member, again))
		} else if !stays && m.Admin && !keepsAdmin[m.Member] {
			for _, made := range byGrantor[m.Member] {
				revoke(made)
			}
		}
		revokes = append(revokes, revokeMembership("", m.Member, m.Membership, server))
	}
	for i, m := range have.MemberGrants {
		if !m.protected() && !among(want, m.Member) {
			revoke(i)
		}
	}
	return append(grants, revokes...)
}

// planNoSelfGrant keeps a server that makes creators members of their roles from adding the admin to a list of members.
func planNoSelfGrant(change MembersChange, server statement.Server) []statement.Statement {
	if change.All == nil || server.Superuser || server.Major < 16 {
		return nil
	}
	return []statement.Statement{statement.New("SET LOCAL createrole_self_grant = ''")}
}
