package postgres

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/forecast"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// A new function or database is open to every role. The grants that close it come later, or in another apply, or were
// never Terraform's. So what replaces such an object starts with no more than the old one gave.

// Predecessor is what a create must know of an object that the same apply has dropped.
type Predecessor struct {
	// ACL is a function's or a database's.
	ACL acl.List
	// Function and OwnerOID are set for a function.
	Function Function
	OwnerOID int64
	// Publication is set for a publication.
	Publication Publication
	// Subscription is set for a subscription.
	Subscription SubscriptionHealth
	// SlotToDrop is a subscription's own slot, if its delete cannot reach the publisher. A delete never has a write-only conninfo.
	SlotToDrop string
	// Closed has the extensionPrivilege of all that somebody has revoked from PUBLIC on an extension's objects.
	Closed []string
	// ClosedSchema is what a new database gives PUBLIC on its public schema, and this one did not.
	ClosedSchema acl.Privileges
}

// DatabasePredecessor reads a database that is about to be replaced. It fails if the admin could not close the successor as far.
func DatabasePredecessor(ctx context.Context, r *executor.Reader, name string) (Predecessor, error) {
	found, err := namedSecurables(acl.OnDatabase).find(ctx, r, r.Database(), databaseObject(name))()
	if err != nil {
		return Predecessor{}, err
	}
	old := Predecessor{ACL: found.ACL}
	type publicSchema struct {
		ACL         acl.List
		Unreachable bool
	}
	schemas, err := executor.Read[publicSchema](ctx, r, name, statement.Select(`SELECT (`+explodeACL+`) AS acl, `+ownerIsUnreachable+` AS unreachable
		FROM (SELECT nspowner AS owner, nspacl AS acl FROM pg_namespace WHERE nspname = $1) o`, DefaultSchema))
	if _, closed := errors.AsType[*pgerror.ClosedError](err); closed || errors.Is(err, pgerror.ErrNotFound) {
		return old, nil
	} else if err != nil {
		return old, err
	}
	public, server := append(schemas, publicSchema{})[0], r.KnownServer() // A schema that was dropped gave nothing.
	fresh := assumedSchema(forecast.Entry{Object: schemaObject(name, DefaultSchema)}, server)
	old.ClosedSchema = fresh.ACL.Access(acl.Public).Held &^ public.ACL.Access(acl.Public).Held
	if old.ClosedSchema != 0 && public.Unreachable && fresh.Owner != statement.DatabaseOwner {
		return old, errCannotClose(old.ClosedSchema.String() + " on schema public")
	}
	return old, nil
}

// ownerIsUnreachable is a condition on o.owner. An admin can borrow the rights of any role but a superuser.
const ownerIsUnreachable = `(o.owner IN (SELECT oid FROM pg_roles WHERE rolsuper) AND NOT pg_has_role(o.owner, 'USAGE'))`

func errCannotClose(privileges string) error {
	return fmt.Errorf("it has not been dropped, because its replacement would give PUBLIC %s again, which only a superuser can revoke; "+
		"replace it as a superuser, or accept that by destroying it in one apply and creating it in the next", privileges)
}

// FunctionPredecessor reads a function that is about to be replaced.
func FunctionPredecessor(ctx context.Context, r *executor.Reader, like Function) (Predecessor, error) {
	have, err := ReadFunction(ctx, r, like)
	if err != nil {
		return Predecessor{}, err
	}
	found, err := executor.Read[Predecessor](ctx, r, have.Database, statement.Select(`SELECT (`+explodeACL+`) AS acl, o.proowner::int8 AS owneroid
		FROM (SELECT proowner, coalesce(proacl, acldefault('f', proowner)) AS acl FROM pg_proc WHERE oid = $1) o`, strconv.FormatInt(have.OID, 10)))
	old, err := first(found, err, "function", like.Name)
	old.Function = have
	return old, err
}

// ExtensionPredecessor reads an extension that is about to be replaced. What its own script revokes, it will revoke again.
// It fails if the admin could not close the successor as far.
func ExtensionPredecessor(ctx context.Context, r *executor.Reader, like Extension) (Predecessor, error) {
	type revoked struct {
		Key, Description string
		Unreachable      bool
	}
	found, err := executor.Read[revoked](ctx, r, like.Database, statement.Select(`
		SELECT `+extensionPrivilege+` AS key, concat(a.privilege_type, ' on ', pg_describe_object(o.classid, o.objid, o.objsubid)) AS description,
			`+ownerIsUnreachable+` AS unreachable
		FROM `+extensionObjects("$1")+`
		LEFT JOIN pg_init_privs i ON (i.classoid, i.objoid, i.objsubid) = (o.classid, o.objid, o.objsubid),
		aclexplode(coalesce(i.initprivs, acldefault(o.type::"char", o.owner))) a
		WHERE a.grantee = 0 AND (o.acl IS NOT NULL OR i.initprivs IS NOT NULL)
			AND NOT EXISTS (SELECT FROM aclexplode(coalesce(o.acl, acldefault(o.type::"char", o.owner))) held
				WHERE held.grantee = 0 AND held.privilege_type = a.privilege_type) ORDER BY 1`, like.Name))
	var (
		old         Predecessor
		unreachable []string
	)
	for _, privilege := range found {
		if old.Closed = append(old.Closed, privilege.Key); privilege.Unreachable {
			unreachable = append(unreachable, privilege.Description)
		}
	}
	if len(unreachable) > 0 {
		return old, errCannotClose(sqltext.SomeOf(unreachable))
	}
	return old, err
}

// PublicationPredecessor reads a publication that is about to be replaced.
func PublicationPredecessor(ctx context.Context, r *executor.Reader, database, name string) (Predecessor, error) {
	have, err := ReadPublication(ctx, r, database, name)
	if slices.ContainsFunc(have.Members, func(m Member) bool { return m.Locked }) {
		err = pgerror.ErrTableLocked
	}
	return Predecessor{Publication: have}, err
}

// planAsClosedAs revokes from a new object, whose name in SQL is such as `DATABASE "shop"`, whatever any of its predecessors did not give.
func planAsClosedAs(predecessors []Predecessor, object statement.Object, name string, fresh acl.List, owner string, rights ...string) []statement.Statement {
	var statements []statement.Statement
	for _, grantee := range slices.Sorted(maps.Keys(fresh)) {
		var excess acl.Access
		for _, old := range predecessors {
			excess = excess.With(fresh.Access(grantee).Without(old.ACL.Access(grantee).With(old.ACL.Access(acl.Public))))
		}
		for _, change := range []acl.Change{{Revoke: true, Privileges: excess.Held}, {Revoke: true, Option: true, Privileges: excess.Grantable &^ excess.Held}} {
			if change.Privileges == 0 || grantee == owner {
				continue
			}
			revoke := statement.New(change.SQL(sqltext.Identifier(grantee), name, ""), rights...)
			if grantee == acl.Public {
				revoke.Effect = statement.Effect{Verb: statement.Closes, Object: object, Privileges: change.Privileges}
			}
			statements = append(statements, revoke)
		}
	}
	return statements
}

// IsClosed reports whether an object made in this one's place, with no knowledge of it, would give PUBLIC more.
func (p Predecessor) IsClosed() bool {
	return len(p.Closed) > 0 || p.ClosedSchema != 0 || p.ACL != nil && p.ACL.Access(acl.Public).Held&(acl.Execute|acl.Connect) == 0
}
