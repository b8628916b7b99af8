package executor

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// An admin that is no superuser borrows the rights of other roles for one step. The memberships hang off a temporary
// role, so returning them never touches a membership that the admin has for another reason, and what a crash leaves can be
// told from a user's memberships.

// TemporaryRolePrefix starts the name of a temporary role. The time after which the role is abandoned follows.
const TemporaryRolePrefix = "terraform_temporary_"

func temporaryRoleName(ctx context.Context) string {
	deadline, limited := ctx.Deadline()
	if !limited {
		deadline = time.Now().Add(time.Hour)
	}
	return fmt.Sprintf("%s%d_%s", TemporaryRolePrefix, deadline.Unix(), rand.Text()[:8])
}

// planBorrowing finds out which of the rights that the statements need the admin lacks and may take. A role that cannot
// be borrowed is left out, so that the statement which needs its rights fails with the server's reason.
func planBorrowing(ctx context.Context, r *Reader, database string, statements []statement.Statement, temporaryRole string) (borrowing, error) {
	server, future := r.KnownServer(), r.forecast.Find(statement.Object{Kind: statement.Database, Name: database})
	if server.Superuser {
		return borrowing{}, nil
	}
	var roles []borrowedRole
	futureNames := map[string]string{} // by stored name
	for _, name := range neededRights(statements) {
		if name == statement.DatabaseOwner {
			name = cmp.Or(future.Owner, name)
		}
		role := statement.Object{Kind: statement.Role, Name: name}
		if slices.Contains(r.forecast.Find(statement.Object{Kind: statement.Role, Name: server.Login}).Joined, name) {
			continue
		}
		createdHere := slices.ContainsFunc(statements, func(s statement.Statement) bool { return s.Effect == role.Created("") })
		if stored := r.forecast.Find(role).Stored; stored == "" || createdHere || name == sqltext.Unknown {
			roles = append(roles, borrowedRole{Name: name})
		} else if name != server.Login {
			futureNames[stored] = name
		}
	}
	if len(futureNames) > 0 {
		found, err := findBorrowable(ctx, r, future.Stored, slices.Sorted(maps.Keys(futureNames)))
		if err != nil {
			return borrowing{}, err
		}
		for _, role := range found {
			role.Name = cmp.Or(futureNames[role.Name], r.forecast.OwnerName(role.Name))
			roles = append(roles, role)
		}
	}
	for i, role := range roles {
		joined := r.forecast.Find(statement.Object{Kind: statement.Role, Name: role.Name}).Joined
		roles[i].Circular = role.Circular || slices.Contains(joined, server.Login)
	}
	return newBorrowing(roles, temporaryRole, server), nil
}

func neededRights(statements []statement.Statement) []string {
	var roles []string
	for _, s := range statements {
		roles = append(roles, s.Rights...)
	}
	slices.Sort(roles)
	return slices.DeleteFunc(slices.Compact(roles), func(role string) bool { return role == "" })
}

func findBorrowable(ctx context.Context, r *Reader, database string, roles []string) ([]borrowedRole, error) {
	held, mayJoin := `pg_has_role(r.oid, 'USAGE')`, `me.rolcreaterole`
	if r.KnownServer().AtLeast(16) {
		held += ` AND pg_has_role(r.oid, 'SET')`
		mayJoin += ` AND pg_has_role(r.oid, 'MEMBER WITH ADMIN OPTION')`
	}
	// Rights that come through another write's temporary role can vanish at any moment, so they do not count as held.
	rows, err := r.StartShared(ctx, r.Database(), statement.Select(`
		SELECT json_build_object('name', r.rolname, 'circular', back.member IS NOT NULL, 'circularadmin', back.admin_option)
		FROM pg_roles r
		JOIN pg_roles me ON me.rolname = current_user AND me.oid <> r.oid
		LEFT JOIN pg_auth_members back ON back.roleid = me.oid AND back.member = r.oid
		WHERE r.rolname = ANY ($1::name[] || (SELECT pg_get_userbyid(datdba) FROM pg_database WHERE datname = $2 AND $3::name = ANY ($1::name[])))
			AND r.rolname <> $3 AND NOT r.rolsuper AND `+mayJoin+`
			AND (NOT (`+held+`) OR EXISTS (SELECT FROM pg_roles temporary
				WHERE temporary.rolname ~ '^`+TemporaryRolePrefix+`' AND pg_has_role(temporary.oid, r.oid, 'MEMBER')))`,
		sqltext.Array(roles), database, statement.DatabaseOwner))()
	if err != nil {
		return nil, err
	}
	return decode[borrowedRole](rows)
}

// withCommittedRights borrows for a step that runs outside a transaction, which takes a transaction before and one after.
func (e *Executor) withCommittedRights(ctx context.Context, step statement.Step, work func() error) error {
	server, err := e.Reader().Server(ctx, step.Database)
	if err != nil {
		return err
	}
	roles := neededRights(step.Statements)
	if server.Superuser || len(roles) == 0 {
		return work()
	}
	// While a circular membership is revoked, another write would not know to revoke it, nor let it be restored.
	unlock, err := e.steps.Lock(ctx, "the rights of "+sqltext.Identifiers(roles))
	if err != nil {
		return err
	}
	defer unlock()
	var borrowed borrowing
	_, err = e.Apply(ctx, func(ctx context.Context, r *Reader) (_ statement.Plan, err error) {
		if _, err = r.Begin(ctx, server.Database); err == nil {
			borrowed, err = planBorrowing(ctx, r, step.Database, step.Statements, temporaryRoleName(ctx))
		}
		return statement.InTransaction(server.Database, borrowed.borrow...), err
	})
	if err != nil {
		// Nothing of the step has been tried, so the caller must not take its outcome for unconfirmed.
		return fmt.Errorf("taking the rights of %s: %s", sqltext.Identifiers(roles), err.Error())
	}
	if !borrowed.circular {
		unlock()
	}
	defer func() {
		ctx, cancel := cleanupContext(ctx)
		defer cancel()
		// What the step did must be reported as it is. If this fails, a later apply drops the temporary role.
		_ = e.runSteps(ctx, statement.InTransaction(server.Database, borrowed.giveBack...).Steps)
	}()
	return work()
}

// sweepTemporaryRoles drops, before the first write, the temporary roles that killed applies have left: those past their
// deadline, and all of them when the admin has no other client on the server. The write that follows reports any trouble.
func (e *Executor) sweepTemporaryRoles(ctx context.Context, database string) {
	if ctx.Value(sweepingKey{}) != nil {
		return
	}
	e.sweepOnce.Do(func() {
		ctx := context.WithValue(ctx, sweepingKey{}, true)
		if server, err := e.Reader().Server(ctx, database); err != nil || server.Superuser {
			return
		}
		found, err := e.ask(ctx, database, statement.Select(`SELECT rolname FROM pg_roles
			WHERE rolname ~ '^`+TemporaryRolePrefix+`[0-9]{10}_[A-Z2-7]{8}$' AND pg_has_role(oid, 'MEMBER')
				AND (split_part(rolname, '_', 3) < floor(extract(epoch FROM now()))::text
					OR NOT EXISTS (SELECT FROM pg_stat_activity WHERE usename = session_user AND pid <> ALL ($1::int[])))`,
			sqltext.Array(e.pool.backends())))
		if err != nil {
			return
		}
		for _, name := range Texts(found[0]) {
			_ = e.runSteps(ctx, statement.InTransaction(database, statement.New("DROP ROLE IF EXISTS "+sqltext.Identifier(name))).Steps)
		}
	})
}

// sweepingKey marks the context of the sweep's own writes, which must not wait for the sweep.
type sweepingKey struct{}
