package postgres

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/forecast"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// DropRole removes a role. With reassign, the admin first gets what the role owns and the role's privileges are revoked,
// in every database. With keep the role stays, and since nothing then blocks a drop, only the provider's database is cleared.
func DropRole(name string, reassign, keep bool) executor.Write {
	return func(ctx context.Context, r *executor.Reader) (statement.Plan, error) {
		server, err := r.Begin(ctx, r.Database())
		if err != nil {
			return statement.Plan{}, err
		}
		r.OnFailure(explainRoleDrop(name))
		role, err := findRoleDependencies(ctx, r, name)()
		return planRoleDrop(role, reassign, keep, server), err
	}
}

// RetireRole is the first half of replacing a role by a role of the same name. The role loses its name and its login and
// keeps what it owns, so nothing passes through the admin's hands. [CreateRole] is the second half.
func RetireRole(name string) executor.Write {
	return func(ctx context.Context, r *executor.Reader) (statement.Plan, error) {
		server, err := r.Begin(ctx, r.Database())
		if err != nil {
			return statement.Plan{}, err
		}
		awaitRole := roleNames().find(ctx, r, r.Database(), roleObject(name))
		earlier, errEarlier := readRetiredRole(ctx, r, name)
		_, errRole := awaitRole()
		return planRoleRetirement(name, earlier, server), cmp.Or(errRole, errEarlier)
	}
}

// readRetiredRole returns nil if no role of the name is retired, which a much cheaper query tells.
func readRetiredRole(ctx context.Context, r *executor.Reader, name string) (*roleDependencies, error) {
	if found, err := optional(roleNames().find(ctx, r, r.Database(), roleObject(retiredRoleName(name)))()); found == nil || err != nil {
		return nil, err
	}
	return optional(findRoleDependencies(ctx, r, retiredRoleName(name))())
}

// findRoleDependencies passes over invalid databases, which nobody can enter.
func findRoleDependencies(ctx context.Context, r *executor.Reader, name string) func() (roleDependencies, error) {
	dependencies := catalog[roleDependencies]{
		Catalog: executor.Catalog[roleDependencies]{WholeAfter: math.MaxInt, SQL: `
			SELECT r.rolname AS key, r.rolname AS name, (SELECT json_agg(place ORDER BY place.database) FROM (
				SELECT coalesce(d.datname, '') AS database,
					array_agg(DISTINCT pg_get_userbyid(owned.refobjid)) FILTER (WHERE owned.refobjid IS NOT NULL) AS owners,
					bool_or(held.deptype = 'o' AND held.classid = 'pg_class'::regclass) AS ownstables, bool_or(held.deptype = 'r') AS inpolicies
				FROM pg_shdepend held
				LEFT JOIN pg_database d ON d.oid = held.dbid
				LEFT JOIN pg_shdepend owned ON (owned.dbid, owned.classid, owned.objid, owned.deptype) = (held.dbid, held.classid, held.objid, 'o')
				WHERE held.refclassid = 'pg_authid'::regclass AND held.refobjid = r.oid AND d.datconnlimit IS DISTINCT FROM -2
				GROUP BY 1) place) AS places
			FROM pg_roles r`},
		foresee: func(f *forecast.Forecast, entry forecast.Entry, stored roleDependencies) (roleDependencies, bool) {
			role := roleDependencies{Name: entry.Name}
			for _, place := range stored.Places {
				owners, database := slices.Clone(place.Owners), f.DatabaseName(place.Database)
				for i := range owners {
					owners[i] = f.OwnerName(owners[i])
				}
				if database != "" || place.Database == "" {
					place.Database, place.Owners = database, owners
					role.Places = append(role.Places, place)
				}
			}
			return role, true
		},
	}
	return dependencies.find(ctx, r, r.Database(), roleObject(name))
}

// explainRoleDrop names what ties a role to other databases, which the server only counts.
func explainRoleDrop(name string) func(context.Context, *executor.Reader, error) error {
	return func(ctx context.Context, r *executor.Reader, err error) error {
		if !pgerror.HasCode(err, pgerror.DependentObjectsStillExist) {
			return err
		}
		var report strings.Builder
		role, _ := findRoleDependencies(ctx, r, name)() // Without the details, the server's own message stands.
		for _, place := range role.Places {
			if place.Database == "" || place.Database == r.Database() {
				continue
			}
			objects, _ := r.Start(ctx, place.Database, statement.Select(`
				SELECT pg_describe_object(s.classid, s.objid, s.objsubid) FROM pg_shdepend s
				JOIN pg_database d ON d.oid = s.dbid AND d.datname = current_database()
				JOIN pg_roles r ON r.oid = s.refobjid AND s.refclassid = 'pg_authid'::regclass WHERE r.rolname = $1 LIMIT 20`, name))()
			if len(objects) > 0 {
				fmt.Fprintf(&report, "\nin database %q: %s", place.Database, strings.Join(executor.Texts(objects), ", "))
			}
		}
		return fmt.Errorf("%w; the admin may not clear them, so have their owners do it%s", err, report.String())
	}
}
