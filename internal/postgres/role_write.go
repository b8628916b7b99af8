package postgres

import (
	"cmp"
	"context"
	"fmt"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// RoleChange is what a role should be. Its Memberships, MemberGrants and Verifier are not used.
type RoleChange struct {
	Role
	// Password is in clear or a verifier, and empty for none. Nil leaves the password as it is.
	Password *string
	// PasswordAfterRename is sent only if a rename voids the stored password, as a rename does an md5 hash.
	PasswordAfterRename string
	// MemberOf lists all the roles that the role is a direct member of. Nil leaves the memberships as they are.
	MemberOf *[]string
	// Leaves lists memberships to end, while MemberOf is nil. LeavesOIDs finds those of them that have been renamed.
	Leaves     []string
	LeavesOIDs []int64
	NewMembers MembersChange

	// clear is the password as the user has written it, if Password is that or a verifier of it.
	clear string
}

// hashed returns the change with a verifier in place of its password, unless the server is to make that.
func (c RoleChange) hashed(policy passwordPolicy) (RoleChange, error) {
	if c.Password == nil || isVerifier(*c.Password) {
		return c, nil
	}
	if c.clear = *c.Password; policy.inClear {
		return c, nil
	}
	verifier, err := verifierOf(c.clear, policy.iterations)
	c.Password = &verifier
	return c, err
}

func (c RoleChange) password() string { return *cmp.Or(c.Password, new("")) }

// CreateRole makes a role, or finishes the one that [RetireRole] has begun.
func CreateRole(want RoleChange) executor.Write {
	return func(ctx context.Context, r *executor.Reader) (statement.Plan, error) {
		policy, errPolicy := readPasswordPolicy(ctx, r, want.password())
		want, err := want.hashed(policy)
		if err = cmp.Or(errPolicy, err); err != nil {
			return statement.Plan{}, err
		}
		server, err := r.Begin(ctx, r.Database())
		if err != nil {
			return statement.Plan{}, err
		}
		if found, err := hasInterimRole(ctx, r, want.Name); !found || err != nil {
			return planRoleCreate(nil, want, server), err
		}
		r.OnFailure(func(_ context.Context, _ *executor.Reader, err error) error {
			return fmt.Errorf("%w\n%w: the old role is gone, and role %q keeps its place until an apply creates %q",
				err, pgerror.ErrLeftBehind, interimName(creating, want.Name), want.Name)
		})
		interim, err := ReadRole(ctx, r, interimName(creating, want.Name))
		return planRoleCreate(&interim, want, server), err
	}
}

// UpdateRole sends the difference between the role called name and want, in one transaction.
func UpdateRole(name string, want RoleChange) executor.Write {
	return func(ctx context.Context, r *executor.Reader) (statement.Plan, error) {
		want := want
		if name == want.Name {
			want.PasswordAfterRename = ""
		}
		policy, err := readPasswordPolicy(ctx, r, want.password(), want.PasswordAfterRename)
		if err != nil {
			return statement.Plan{}, err
		}
		server, err := r.Begin(ctx, r.Database(), roleLock(name))
		if err != nil {
			return statement.Plan{}, err
		}
		awaitRole := roles(false).find(ctx, r, r.Database(), roleObject(name))
		if want.Password == nil && want.PasswordAfterRename != "" {
			if voided, err := mayHaveMD5(ctx, r, name, server); err != nil {
				return statement.Plan{}, err
			} else if voided || md5Verifier.MatchString(want.PasswordAfterRename) {
				want.Password = &want.PasswordAfterRename
			}
		}
		have, errRead := awaitRole()
		want, errHash := want.hashed(policy)
		if want.NewMembers.All != nil {
			have = have.withJoiners(r.Forecast(), *want.NewMembers.All)
		}
		if want.MemberOf != nil || len(want.Leaves) > 0 || want.NewMembers.changesAny() {
			checkRevoked(r, want.Name, func(after Role) []statement.Statement {
				return append(planMemberships(after, want, server), planGroupMembers(want.Name, after, want.NewMembers, server)...)
			})
		}
		return statement.InTransaction(r.Database(), planRoleUpdate(have, want, server)...), cmp.Or(errRead, errHash)
	}
}

// mayHaveMD5 goes by what the server would have made of a clear password, if the admin cannot see the role's hash.
func mayHaveMD5(ctx context.Context, r *executor.Reader, role string, server statement.Server) (bool, error) {
	check := statement.Select(`SELECT WHERE current_setting('password_encryption') = 'md5'`)
	if server.Superuser {
		check = statement.Select(`SELECT FROM pg_authid WHERE rolname = $1 AND rolpassword LIKE 'md5%'`, role)
	}
	rows, err := r.Start(ctx, r.Database(), check)()
	return len(rows) > 0, err
}
