package postgres

import (
	"context"
	"errors"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/forecast"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// DefaultSchema is the schema that every new database has.
const DefaultSchema = "public"

// Schema is a schema's settings.
type Schema struct {
	Database, Name, Owner, Comment string
	ACL                            acl.List
	OID                            int64
}

// Policies is what each of some roles may do in a schema. Roles that are not listed are left alone.
type Policies map[string]acl.Access

// Satisfies reports whether a role holds what its policy says.
func (s Schema) Satisfies(role string, access acl.Access) bool {
	return len(s.ACL.Changes(role, s.Owner, s.PolicyGrant(role, access).goal(0))) == 0
}

// PolicyGrant is a policy as a grant. It never takes away from the schema's owner.
func (s Schema) PolicyGrant(role string, access acl.Access) Grant {
	return Grant{Role: role, Database: s.Database, Schema: s.Name, Type: acl.OnSchema, Access: access, Exclusive: role != s.Owner}
}

func (s Schema) securables() securables {
	return securables{Kind: acl.OnSchema, Owner: s.Owner, ACL: s.ACL, Names: []string{s.Name}}
}

func schemas() catalog[Schema] {
	return catalog[Schema]{
		Catalog: executor.Catalog[Schema]{WholeAfter: 4, SQL: `
			SELECT o.nspname AS key, o.oid::int8, current_database() AS database, o.nspname AS name, pg_get_userbyid(o.nspowner) AS owner,
				c.description AS comment, (` + explodeACL + `) AS acl
			FROM (SELECT oid, nspname, nspowner, coalesce(nspacl, acldefault('n', nspowner)) AS acl FROM pg_namespace) o
			LEFT JOIN pg_description c ON c.objoid = o.oid AND c.classoid = 'pg_namespace'::regclass`},
		foresee: func(f *forecast.Forecast, entry forecast.Entry, s Schema) (Schema, bool) {
			owner := futureOwner(f, entry, s.Owner)
			return Schema{Database: entry.Database, Name: entry.Name, Owner: owner, Comment: s.Comment, ACL: futureACL(f, s.ACL, s.Owner, owner)}, true
		},
		assume: assumedSchema,
	}
}

// assumedSchema is a schema that has just been created or, for "public", that has come with its new database.
func assumedSchema(entry forecast.Entry, server statement.Server) Schema {
	s := Schema{Database: entry.Database, Name: entry.Name, Owner: entry.Owner}
	if entry.Name != DefaultSchema || entry.Created {
		s.ACL = acl.Builtin(acl.OnSchema, s.Owner, server.Major)
		return s
	}
	everyone := acl.Usage | acl.Create
	if server.AtLeast(15) {
		s.Owner, everyone = statement.DatabaseOwner, acl.Usage
	}
	s.Comment, s.ACL = "standard public schema", acl.Builtin(acl.OnSchema, s.Owner, server.Major)
	s.ACL.Add(acl.Public, s.Owner, everyone&^entry.Closed)
	return s
}

// findSchema also finds, in a preview, the schema that comes with a new database.
func findSchema(ctx context.Context, r *executor.Reader, database, name string) func() (Schema, error) {
	key := schemaObject(database, name)
	if f := r.Forecast(); name == DefaultSchema && f.Source(database) == "" && !f.Find(key).Dropped {
		return schemas().require(ctx, r, database, key)
	}
	return schemas().find(ctx, r, database, key)
}

// ReadSchema returns a schema, or [pgerror.ErrNotFound].
func ReadSchema(ctx context.Context, r *executor.Reader, database, name string) (Schema, error) {
	return findSchema(ctx, r, database, name)()
}

// schemaIsNew reports whether the forecast has the schema, or its database, yet to be created.
func schemaIsNew(r *executor.Reader, database, name string) bool {
	return name == sqltext.Unknown || r.Forecast().Find(schemaObject(database, name)).Created || r.Forecast().Source(database) == ""
}

// startSchemaOwner begins to look up the role whose rights an admin may need for work inside a schema. The answer is
// empty for a superuser, and for a schema that is not there.
func startSchemaOwner(ctx context.Context, r *executor.Reader, database, name string) func() (string, error) {
	if name == "" || r.KnownServer().Superuser {
		return func() (string, error) { return "", nil }
	}
	await := findSchema(ctx, r, database, name)
	return func() (string, error) {
		found, err := await()
		if errors.Is(err, pgerror.ErrNotFound) {
			return "", nil
		}
		return found.Owner, err
	}
}
