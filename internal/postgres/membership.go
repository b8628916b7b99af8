package postgres

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// Membership is one grant of a role. From PostgreSQL 16 each grantor makes a separate one.
type Membership struct {
	Role, Grantor string
	Admin         bool
	// Inherit and Set are nil before PostgreSQL 16. In a membership to be made, nil leaves the option to the server.
	Inherit, Set *bool
	// Implicit marks what PostgreSQL 16 gives a role's creator: the admin option alone, which the creator cannot revoke.
	Implicit bool
}

// membershipsOfRole is a subquery on the role r. The row is read as JSON because its columns depend on the version.
const membershipsOfRole = `
	SELECT json_agg(json_build_object('role', pg_get_userbyid(m.roleid), 'grantor', pg_get_userbyid(m.grantor),
		'admin', m.admin_option, 'inherit', j->'inherit_option', 'set', j->'set_option',
		'implicit', r.rolcreaterole AND m.grantor = 10 AND m.admin_option AND j @> '{"inherit_option": false, "set_option": false}'))
	FROM pg_auth_members m, to_jsonb(m) j
	WHERE m.member = r.oid AND pg_get_userbyid(m.roleid) !~ '^` + bridgePrefix + `'`

// AdminOnly reports whether a membership allows nothing but granting the role to others.
func (m Membership) AdminOnly() bool { return m.Admin && isOff(m.Inherit) && isOff(m.Set) }

// Useless reports whether a membership gives nothing at all.
func (m Membership) Useless() bool { return !m.Admin && isOff(m.Inherit) && isOff(m.Set) }

func isOff(option *bool) bool { return option != nil && !*option }

func isOn(option *bool) bool { return option != nil && *option }

// grantsOf returns the grants that stand for the membership like. An implicit one does only if like asks for just that.
func (r Role) grantsOf(like Membership) []Membership {
	return slices.DeleteFunc(slices.Clone(r.Memberships), func(m Membership) bool {
		return m.Role != Truncate(like.Role) || m.Implicit && !like.AdminOnly()
	})
}

// combine adds up the options of several grants of one role.
func combine(grants []Membership) Membership {
	sum := grants[0]
	for _, m := range grants[1:] {
		sum.Admin = sum.Admin || m.Admin
		if isOn(m.Inherit) {
			sum.Inherit = m.Inherit
		}
		if isOn(m.Set) {
			sum.Set = m.Set
		}
	}
	return sum
}

// ReadMembership returns what member holds of the role that like names, from all grantors together, or ErrNotFound.
func (c *Client) ReadMembership(ctx context.Context, member string, like Membership) (Membership, error) {
	role, err := c.ReadRole(ctx, member)
	if err != nil {
		return Membership{}, err
	}
	grants := role.grantsOf(like)
	if len(grants) == 0 {
		return Membership{}, notFound("membership in role", like.Role)
	}
	return combine(grants), nil
}

// SetMembership makes a membership, or changes the options of the one that is there.
func (c *Client) SetMembership(ctx context.Context, member string, want Membership) error {
	return c.changeMembership(ctx, member, func(tx *transaction, role Role) error {
		if want.Inherit != nil || want.Set != nil {
			if err := tx.server.require(16, "a membership's inherit or set option"); err != nil {
				return err
			}
		}
		grants := role.grantsOf(want)
		if len(grants) == 0 {
			tx.grantMembership(member, want)
			return nil
		}
		have := combine(grants)
		if have.Useless() && want.Inherit == nil && want.Set == nil {
			want.Inherit, want.Set = &role.Inherit, new(true)
		}
		if want.Inherit == nil {
			want.Inherit = have.Inherit
		}
		if want.Set == nil {
			want.Set = have.Set
		}
		if want.Admin && !have.Admin || isOn(want.Inherit) && isOff(have.Inherit) || isOn(want.Set) && isOff(have.Set) {
			tx.grantMembership(member, want)
		}
		var failure error
		revoke := func(option string, m Membership, excess bool) {
			if excess && failure == nil {
				failure = tx.revokeMembership(ctx, option+" OPTION FOR ", member, m)
			}
		}
		for _, m := range grants {
			revoke("ADMIN", m, m.Admin && !want.Admin)
			revoke("INHERIT", m, isOn(m.Inherit) && isOff(want.Inherit))
			revoke("SET", m, isOn(m.Set) && isOff(want.Set))
		}
		return failure
	})
}

// DropMembership revokes a membership, whoever granted it.
func (c *Client) DropMembership(ctx context.Context, member string, like Membership) error {
	return c.changeMembership(ctx, member, func(tx *transaction, role Role) error {
		var failures []error
		for _, m := range role.grantsOf(like) {
			if !m.Implicit || tx.server.superuser {
				failures = append(failures, tx.revokeMembership(ctx, "", member, m))
			}
		}
		return errors.Join(failures...)
	})
}

func (c *Client) changeMembership(ctx context.Context, member string, change func(*transaction, Role) error) error {
	return c.write(ctx, c.options.Database, func(tx *transaction) error {
		if member == tx.server.admin {
			c.demoted.Store(true)
		}
		tx.lock(roleLock(member))
		role, err := fetchOne(ctx, tx, roles(false), "role", member)
		if err != nil {
			return err
		}
		return change(tx, role)
	})
}

// setMemberOf touches only the memberships that come or go, so the others keep their options.
func (tx *transaction) setMemberOf(ctx context.Context, member string, have Role, want []string) error {
	wanted := map[string]bool{}
	held := have.MemberOf()
	for _, role := range want {
		wanted[Truncate(role)] = true
		if !slices.Contains(held, Truncate(role)) {
			tx.grantMembership(member, Membership{Role: role})
		}
	}
	for _, m := range have.Memberships {
		if !m.Implicit && !wanted[m.Role] {
			if err := tx.revokeMembership(ctx, "", member, m); err != nil {
				return err
			}
		}
	}
	return nil
}

func (tx *transaction) grantMembership(member string, m Membership) {
	sql, separator := "GRANT "+identifier(m.Role)+" TO "+identifier(member), " WITH "
	add := func(option string) { sql, separator = sql+separator+option, ", " }
	if m.Admin {
		add("ADMIN OPTION")
	}
	if m.Inherit != nil {
		add(fmt.Sprintf("INHERIT %t", *m.Inherit))
	}
	if m.Set != nil {
		add(fmt.Sprintf("SET %t", *m.Set))
	}
	tx.exec(sql)
}

// revokeMembership names the grantor on 16+, where a plain REVOKE passes over another's grant with only a warning.
func (tx *transaction) revokeMembership(ctx context.Context, option, member string, m Membership) error {
	sql := "REVOKE " + option + identifier(m.Role) + " FROM " + identifier(member)
	if tx.server.major >= 16 {
		if err := tx.join(ctx, m.Grantor); err != nil {
			return err
		}
		sql += " GRANTED BY " + identifier(m.Grantor)
	}
	tx.exec(sql)
	return nil
}
