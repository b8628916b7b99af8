package postgres

import (
	"context"
	"errors"
	"slices"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// An admin that is no superuser often enters a database only as one of PUBLIC. It must not close that door on itself.

// adminRoles are PUBLIC, the admin, and the roles whose privileges the admin has. It is nil for a superuser.
type adminRoles []string

func readAdminRoles(ctx context.Context, r *executor.Reader) (adminRoles, error) {
	server, err := r.Server(ctx, r.Database())
	if err != nil || server.Superuser {
		return nil, err
	}
	// What another write has borrowed is about to go.
	rows, err := r.StartShared(ctx, r.Database(), statement.Select(`SELECT rolname FROM pg_roles r WHERE pg_has_role(session_user, oid, 'USAGE')
		AND NOT EXISTS (SELECT FROM pg_roles t WHERE t.rolname ~ '^`+executor.TemporaryRolePrefix+`' AND pg_has_role(t.oid, r.oid, 'MEMBER'))`))()
	joined := r.Forecast().Find(roleObject(server.Login)).Joined
	return slices.Concat([]string{acl.Public, server.Login}, executor.Texts(rows), joined), err
}

// connectsWithout reports whether the admin can enter a database other than through one role.
func (roles adminRoles) connectsWithout(role string, database acl.List) bool {
	return roles == nil || slices.ContainsFunc(roles, func(other string) bool { return other != role && database.Access(other).Held&acl.Connect != 0 })
}

// wayIn is what a grant on a database must do so that the admin can still connect.
type wayIn uint8

const (
	unaffected wayIn = iota
	// grantToAdmin gives the admin CONNECT of its own, and spareOwn leaves it that.
	grantToAdmin
	spareOwn
)

// readWayIn takes what a role will hold on a database, and whether it is about to lose CONNECT there.
func readWayIn(ctx context.Context, r *executor.Reader, g Grant, database acl.List, wanted acl.Access, revokes bool) (wayIn, error) {
	// A grant that has closed the database to PUBLIC also lets the admin in again.
	if g.Type != acl.OnDatabase || wanted.Held&(acl.Connect|acl.All) != 0 || !revokes && g.Role != acl.Public {
		return unaffected, nil
	}
	roles, err := readAdminRoles(ctx, r)
	switch {
	case err != nil || !slices.Contains(roles, g.Role) || roles.connectsWithout(g.Role, database):
		return unaffected, err
	case g.Role == r.KnownServer().Login:
		return spareOwn, nil
	case !revokes && database.Access(g.Role).Held&acl.Connect != 0:
		return unaffected, nil
	}
	return grantToAdmin, nil
}

func planAdminConnect(database string, server statement.Server, rights ...string) statement.Statement {
	return statement.New("GRANT CONNECT ON DATABASE "+sqltext.Identifier(database)+" TO "+sqltext.Identifier(server.Login), rights...)
}

// GivesAdminConnect reports whether applying a grant on a database also grants CONNECT to the admin. A database that is
// yet to be created is taken to belong to another role.
func GivesAdminConnect(ctx context.Context, r *executor.Reader, g Grant) (_ bool, err error) {
	if g.Role, err = ResolveGrantee(ctx, r, g.Role); err != nil {
		return false, err
	}
	database, err := namedSecurables(acl.OnDatabase).find(ctx, r, r.Database(), databaseObject(g.Database))()
	if errors.Is(err, pgerror.ErrNotFound) {
		database.ACL = acl.Builtin(acl.OnDatabase, sqltext.Unknown, 0)
	} else if err != nil {
		return false, err
	}
	way, err := readWayIn(ctx, r, g, database.ACL, g.Access, g.Exclusive && database.ACL.Access(g.Role).Held&acl.Connect != 0)
	return way == grantToAdmin, err
}

// RegainConnect grants the admin CONNECT on a database, with the rights of that database's owner.
func RegainConnect(database string) executor.Write {
	return func(ctx context.Context, r *executor.Reader) (statement.Plan, error) {
		server, err := r.Begin(ctx, r.Database(), databaseLock(database))
		if err != nil {
			return statement.Plan{}, err
		}
		have, err := ReadDatabase(ctx, r, database)
		return statement.InTransaction(r.Database(), planAdminConnect(database, server, have.Owner)), err
	}
}
