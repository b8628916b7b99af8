package executor

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/forecast"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// An admin that is no superuser borrows the rights of other roles for one step. The memberships hang off a temporary
// role, so returning them never touches a membership that the admin has for another reason.
//
// Managed services have their own rules for who may grant what, and no catalog shows those. So the admin tries, and after a
// refusal runs the step without that role. A statement that did need the role then fails with the server's reason.

// TemporaryRolePrefix starts the name of a temporary role.
const TemporaryRolePrefix = "terraform_temporary_"

func temporaryRoleName() string { return TemporaryRolePrefix + rand.Text()[:16] }

// errOtherWay marks a refusal after which the step is run again in another way.
var errOtherWay = errors.New("the server has refused one way to do this")

// findLackingRights returns the roles to borrow for some statements in a database.
func findLackingRights(ctx context.Context, r *Reader, database string, statements []statement.Statement) (lackingRights, error) {
	server, needed := r.KnownServer(), neededRights(statements)
	lacking := lackingRights{currentUser: server.Login}
	if server.Superuser || len(needed) == 0 || slices.Equal(needed, []string{server.Login}) || r.executor.isRefused(anyRole) {
		return lacking, nil
	}
	foreseen := func(kind statement.Kind, name string) forecast.Entry {
		return r.forecast.Find(statement.Object{Kind: kind, Name: name})
	}
	future, futureNames := foreseen(statement.Database, database), map[string]string{} // by stored name
	for _, name := range needed {
		if name == statement.DatabaseOwner {
			name = cmp.Or(future.Owner, name)
		}
		before := nameBefore(r.earlier, statements, name)
		switch stored := foreseen(statement.Role, before).Stored; {
		case name == server.Login, slices.Contains(foreseen(statement.Role, server.Login).Joined, name):
		case stored == "" || name == sqltext.Unknown:
			lacking.roles = append(lacking.roles, borrowedRole{Name: name})
		default:
			futureNames[stored] = name
		}
	}
	found, err := readLackingRights(ctx, r, future.Stored, slices.Sorted(maps.Keys(futureNames)))
	if err != nil {
		return lacking, err
	}
	for _, admin := range found {
		lacking.currentUser = admin.Name
		for _, role := range admin.Lacks {
			role.Name = cmp.Or(futureNames[role.Name], r.forecast.OwnerName(role.Name))
			lacking.roles = append(lacking.roles, role)
		}
	}
	for i, role := range lacking.roles {
		if role.Circular == nil && slices.Contains(foreseen(statement.Role, role.Name).Joined, server.Login) {
			lacking.roles[i].Circular = &circularMembership{}
		}
	}
	lacking.roles = slices.DeleteFunc(lacking.roles, func(role borrowedRole) bool { return r.executor.isRefused(role.Name) })
	return lacking, nil
}

// nameBefore returns what a role that a step needs was called before the earlier steps, or "" if they or the step create it.
func nameBefore(earlier, step []statement.Statement, name string) string {
	for i, s := range slices.Concat(earlier, step) {
		switch effect := s.Effect; {
		case effect.Object.Kind != statement.Role:
		case effect.Verb == statement.Creates && effect.Object.Name == name:
			return ""
		case effect.Verb == statement.Renames && effect.To == name && i < len(earlier):
			return effect.Object.Name
		}
	}
	return name
}

func neededRights(statements []statement.Statement) []string {
	var roles []string
	for _, s := range statements {
		roles = append(roles, s.Rights...)
	}
	slices.Sort(roles)
	return slices.DeleteFunc(slices.Compact(roles), func(role string) bool { return role == "" })
}

type storedAdmin struct {
	Name  string
	Lacks []borrowedRole
}

// readLackingRights reads which of the roles the admin must borrow. It leaves out superusers, which only a superuser may grant, and finds
// no roles for an admin without CREATEROLE.
func readLackingRights(ctx context.Context, r *Reader, database string, roles []string) ([]storedAdmin, error) {
	held := `pg_has_role(r.oid, 'USAGE')`
	if r.KnownServer().AtLeast(16) {
		held += ` AND pg_has_role(r.oid, 'SET')`
	}
	// Rights that come through another write's temporary role can vanish at any moment, so they do not count as held.
	rows, err := r.StartShared(ctx, r.Database(), statement.Select(`
		SELECT json_build_object('name', me.rolname, 'lacks', (
			SELECT json_agg(json_build_object('name', r.rolname,
				'circular', (SELECT json_build_object('admin', m.admin_option, 'inherit', j->'inherit_option', 'set', j->'set_option')
					FROM pg_auth_members m, to_jsonb(m) j WHERE m.roleid = me.oid AND m.member = r.oid LIMIT 1),
				'exposed', EXISTS (SELECT FROM pg_auth_members m, to_jsonb(m) j WHERE m.roleid = me.oid AND NOT j @> '{"inherit_option": false, "set_option": false}')
					OR EXISTS (SELECT FROM pg_roles iam WHERE iam.rolname = 'rds_iam' AND pg_has_role(r.oid, iam.oid, 'MEMBER') AND NOT pg_has_role(iam.oid, 'USAGE'))))
			FROM pg_roles r
			WHERE r.rolname = ANY ($1::name[] || (SELECT pg_get_userbyid(datdba) FROM pg_database WHERE datname = $2 AND $3::name = ANY ($1::name[])))
				AND r.rolname <> $3 AND r.oid <> me.oid AND NOT r.rolsuper AND me.rolcreaterole
				AND (NOT (`+held+`) OR EXISTS (SELECT FROM pg_roles temporary
					WHERE temporary.rolname ~ '^`+TemporaryRolePrefix+`' AND pg_has_role(temporary.oid, r.oid, 'MEMBER')))))
		FROM pg_roles me WHERE me.rolname = current_user`,
		sqltext.Array(roles), database, statement.DatabaseOwner))()
	if err != nil {
		return nil, err
	}
	return Decode[storedAdmin](rows)
}

func (e *Executor) isRefused(role string) bool {
	_, refused := e.refusedRoles.Load(role)
	return refused
}

// noteRefusal records that the server has refused to let the admin borrow role, if err shows that. role is the failed statement's Borrows.
// Later attempts go without that role.
func (e *Executor) noteRefusal(role string, err error) error {
	refusal, refused := errors.AsType[*pgconn.PgError](err)
	// SQLSTATE classes 53, 55 and 57 mean that the statement was interrupted, not refused.
	if role == "" || !refused || isTransient(err) || slices.Contains([]string{"53", "55", "57"}, refusal.Code[:2]) {
		return err
	}
	if refusal.Code == pgerror.UndefinedObject { // The role has been renamed or dropped since the read.
		return fmt.Errorf("%w: %w", pgerror.ErrRaced, err)
	}
	e.refusedRoles.Store(role, true)
	return fmt.Errorf("%w: %w", errOtherWay, err)
}

// sweepTemporaryRoles drops, before the first write, the temporary roles that killed applies have left. Dropping a role that is still in
// use is harmless, since the server checks rights when a statement begins. Errors are left for the write that follows to report.
func (e *Executor) sweepTemporaryRoles(ctx context.Context, database string) {
	if ctx.Value(sweepingKey{}) == nil {
		e.sweepOnce.Do(func() { e.dropTemporaryRoles(ctx, database) })
	}
}

func (e *Executor) dropTemporaryRoles(ctx context.Context, database string) {
	ctx = context.WithValue(ctx, sweepingKey{}, true)
	if server, err := e.Reader().Server(ctx, database); err != nil || server.Superuser {
		return
	}
	found, err := e.ask(ctx, database, statement.Select(`SELECT rolname FROM pg_roles WHERE rolname ~ '^`+TemporaryRolePrefix+`' AND pg_has_role(oid, 'MEMBER')`))
	for i := 0; err == nil && i < len(found[0]); i++ {
		_ = e.runSteps(ctx, statement.InTransaction(database, statement.New("DROP ROLE IF EXISTS "+sqltext.Identifier(string(found[0][i][0])))).Steps)
	}
}

// sweepingKey marks the context of the sweep's own writes, which must not wait for the sweep.
type sweepingKey struct{}
