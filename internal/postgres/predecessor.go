package postgres

import (
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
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
	// Closed has the routineKey of each of an extension's routines from which somebody has revoked what PUBLIC had.
	Closed []string
}

// DatabasePredecessor reads a database that is about to be replaced.
func DatabasePredecessor(ctx context.Context, r *executor.Reader, name string) (Predecessor, error) {
	found, err := namedSecurables(acl.OnDatabase).find(ctx, r, r.Database(), databaseObject(name))()
	return Predecessor{ACL: found.ACL}, err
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
func ExtensionPredecessor(ctx context.Context, r *executor.Reader, like Extension) (Predecessor, error) {
	found, err := executor.Read[Predecessor](ctx, r, like.Database, statement.Select(`
		SELECT ARRAY(SELECT `+routineKey+`
			FROM pg_depend d JOIN pg_proc p ON (p.tableoid, p.oid) = (d.classid, d.objid)
			LEFT JOIN pg_init_privs i ON (i.classoid, i.objoid) = (p.tableoid, p.oid)
			WHERE (d.refclassid, d.refobjid, d.deptype) = (e.tableoid, e.oid, 'e') AND NOT has_function_privilege('public', p.oid, 'EXECUTE')
				AND (i.initprivs IS NULL OR EXISTS (SELECT FROM aclexplode(i.initprivs) WHERE grantee = 0)) ORDER BY 1) AS closed
		FROM pg_extension e WHERE e.extname = $1`, like.Name))
	return first(found, err, "extension", like.Name)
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
	return len(p.Closed) > 0 || p.ACL != nil && p.ACL.Access(acl.Public).Held&(acl.Execute|acl.Connect) == 0
}
