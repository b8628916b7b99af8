package postgres

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// Membership is one grant of a role. From PostgreSQL 16 each grantor makes a separate grant.
type Membership struct {
	Role, Grantor string
	// RoleOID and MemberOID are set by a read.
	RoleOID, MemberOID int64
	// BySuperuser says that the grantor is a superuser.
	Admin, BySuperuser bool
	// Inherit and Set are nil before PostgreSQL 16. In a membership to be made, nil leaves the option to the server.
	Inherit, Set *bool
	// DefaultInherit asks for the Inherit that a new membership would get.
	DefaultInherit bool
	// Implicit marks what PostgreSQL 16 gives a role's creator: the admin option alone, which the creator cannot revoke.
	Implicit bool
}

// isImplicitMembership is a condition on the row m of pg_auth_members, which is j as JSON. member is the alias of its member's role.
func isImplicitMembership(member string) string {
	return member + `.rolcreaterole AND m.grantor = 10 AND m.admin_option AND j @> '{"inherit_option": false, "set_option": false}'`
}

// membershipsOfRole is a subquery on the role r. The row is read as JSON because its columns depend on the version.
func membershipsOfRole() string {
	return `
	SELECT json_agg(json_build_object('role', pg_get_userbyid(m.roleid), 'grantor', pg_get_userbyid(m.grantor),
		'roleoid', m.roleid::int8, 'memberoid', m.member::int8, 'admin', m.admin_option, 'inherit', j->'inherit_option', 'set', j->'set_option',
		'bysuperuser', (SELECT rolsuper FROM pg_roles WHERE oid = m.grantor),
		'implicit', ` + isImplicitMembership("r") + `)
		ORDER BY m.roleid, m.grantor)
	FROM pg_auth_members m, to_jsonb(m) j
	WHERE m.member = r.oid AND pg_get_userbyid(m.roleid) !~ '^` + executor.TemporaryRolePrefix + `'`
}

// adminOnly reports whether a membership allows nothing but granting the role to others.
func (m Membership) adminOnly() bool { return m.Admin && isOff(m.Inherit) && isOff(m.Set) }

// givesNothing reports whether a membership has none of its options.
func (m Membership) givesNothing() bool { return !m.Admin && isOff(m.Inherit) && isOff(m.Set) }

func isOff(option *bool) bool { return option != nil && !*option }

func isOn(option *bool) bool { return option != nil && *option }

// grantsOf returns the grants that stand for the membership like. An implicit grant does only if like asks for just that.
func (r Role) grantsOf(like Membership) []Membership {
	return filter(r.Memberships, func(m Membership) bool { return m.Role == like.Role && (!m.Implicit || like.adminOnly()) })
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

// ReadMembership returns what member holds of the role that like names, from all grantors together, or [pgerror.ErrNotFound].
func ReadMembership(ctx context.Context, r *executor.Reader, member string, like Membership) (Membership, error) {
	role, err := ReadRole(ctx, r, member)
	if err != nil {
		return Membership{}, err
	}
	grants := role.grantsOf(like)
	if len(grants) == 0 {
		return Membership{}, pgerror.NotFound("membership in role", like.Role)
	}
	return combine(grants), nil
}

// SetMembership makes a membership, or changes the options of the membership that is there.
func SetMembership(member string, want Membership) executor.Write {
	return changeMembership(member, func(role Role, server statement.Server) ([]statement.Statement, error) {
		return planMembership(role, want, server)
	})
}

// DropMembership revokes a membership, whoever granted it.
func DropMembership(member string, like Membership) executor.Write {
	return changeMembership(member, func(role Role, server statement.Server) ([]statement.Statement, error) {
		return planMembershipDrop(role, like, server), nil
	})
}

func changeMembership(member string, plan func(Role, statement.Server) ([]statement.Statement, error)) executor.Write {
	return func(ctx context.Context, r *executor.Reader) (statement.Plan, error) {
		server, err := r.Begin(ctx, r.Database(), roleLock(member))
		if err != nil {
			return statement.Plan{}, err
		}
		role, err := roles(false).require(ctx, r, r.Database(), roleObject(member))()
		if err != nil {
			return statement.Plan{}, err
		}
		statements, err := plan(role, server)
		if slices.ContainsFunc(statements, isRevoke) {
			checkRevoked(r, member, func(after Role) []statement.Statement {
				left, _ := plan(after, server) // It has passed once.
				return left
			})
		}
		return statement.InTransaction(r.Database(), statements...), err
	}
}

func isRevoke(s statement.Statement) bool { return strings.HasPrefix(s.SQL, "REVOKE") }

// checkRevoked fails the transaction if a membership is still to be revoked at its end. From PostgreSQL 16, the server
// answers the revoke of another role's grant with a mere warning.
func checkRevoked(r *executor.Reader, member string, plan func(after Role) []statement.Statement) {
	if server := r.KnownServer(); server.Superuser || !server.AtLeast(16) {
		return
	}
	r.BeforeCommit(func(ctx context.Context) error {
		after, err := roles(false).find(ctx, r, r.Database(), roleObject(member))()
		if left := filter(plan(after), isRevoke); err == nil && len(left) > 0 {
			return fmt.Errorf("%s had no effect, because a superuser has granted that membership; have a superuser revoke it", left[0])
		}
		return err
	})
}
