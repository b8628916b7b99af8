package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// RoleDrop says how a role is removed.
type RoleDrop struct {
	Name string
	// Reassign first hands over what the role owns and revokes the role's privileges, in every database.
	Reassign bool
	// Heir gets what the role owns. Without one the admin does, unless any of that runs with its owner's rights.
	Heir string
	// Keep leaves the role itself. Nothing then blocks a drop, so only the provider's database is cleared.
	Keep bool
	// ListedGroups are the memberships that a successor does not inherit, because its create decides on them.
	ListedGroups []string
}

// DropRole removes a role, and never an object that the role owns.
func DropRole(drop RoleDrop) executor.Write {
	return func(ctx context.Context, r *executor.Reader) (statement.Plan, error) {
		server, err := r.Begin(ctx, r.Database())
		if err != nil {
			return statement.Plan{}, err
		}
		r.OnFailure(explainRoleDrop(drop.Name))
		role, err := findRoleDependencies(ctx, r, drop.Name)()
		if drop.Keep {
			role.Places = filter(role.Places, func(p rolePlace) bool { return p.Database == "" || p.Database == server.Database })
		}
		if err == nil && drop.Reassign {
			role, err = inspectRole(ctx, r, role)
		}
		if err != nil {
			return statement.Plan{}, err
		}
		plan, refusal := planRoleDrop(role, drop, server)
		return plan, duringApply(r, refusal)
	}
}

// duringApply drops a refusal from a preview. Earlier changes of the same apply may remove what it is about.
func duringApply(r *executor.Reader, refusal error) error {
	if r.Previewing() {
		return nil
	}
	return refusal
}

// RetireRole is the first half of replacing a role. It makes the successor under an interim name, with no login and no
// privileges, gives that role a place in the old one's policies, and drops the old role. A successor of the same name also
// gets what the old role owns, so that nothing passes through the admin's hands. [CreateRole] is the second half.
func RetireRole(drop RoleDrop, successor string) executor.Write {
	retiredName := drop.Name // A retry may find the role renamed.
	return func(ctx context.Context, r *executor.Reader) (statement.Plan, error) {
		awaitRole, awaitRetired := findRoleDependencies(ctx, r, drop.Name), findRoleDependencies(ctx, r, retiredName)
		hasInterim, errInterim := hasInterimRole(ctx, r, successor)
		role, err := awaitRetired()
		if errors.Is(err, pgerror.ErrNotFound) {
			role, err = awaitRole()
		}
		if err = cmp.Or(err, errInterim); err == nil {
			role, err = inspectRole(ctx, r, role)
		}
		if err != nil {
			return statement.Plan{}, err
		}
		retiredName = role.retiredName()
		r.OnFailure(explainRoleDrop(retiredName))
		plan, refusal := planRoleRetirement(role, drop, successor, hasInterim, r.KnownServer())
		return plan, duringApply(r, refusal)
	}
}

// hasInterimRole reports whether [RetireRole] has begun a role of this name. It refuses a role that somebody else has put in
// that place, who would otherwise be in control of the finished role.
func hasInterimRole(ctx context.Context, r *executor.Reader, name string) (bool, error) {
	name = interimName(creating, name)
	if found, err := optional(roleNames().find(ctx, r, r.Database(), roleObject(name))()); found == nil || err != nil || !r.Applying() {
		return found != nil, err
	}
	role, err := findRoleDependencies(ctx, r, name)()
	if i := slices.IndexFunc(role.Members, func(m Membership) bool { return m.Admin && m.Role != r.KnownServer().Login }); i >= 0 {
		return false, fmt.Errorf("role %q looks like an unfinished replacement, but %q has the admin option on it; revoke that option, or drop the role",
			name, role.Members[i].Role)
	}
	return true, err
}
