package postgres

import (
	"cmp"
	"context"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/forecast"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// defaultACL is what the objects that one role makes start out with, in one schema or, if Schema is empty, in all.
type defaultACL struct {
	Schema string
	Type   acl.ObjectType
	ACL    acl.List
}

const defaultACLType = `CASE o.defaclobjtype WHEN 'r' THEN 'table' WHEN 'S' THEN 'sequence' WHEN 'f' THEN 'routine' WHEN 'T' THEN 'type' WHEN 'n' THEN 'schema' END`

func startDefaultACLs(ctx context.Context, r *executor.Reader, database, creator string) func() ([]defaultACL, error) {
	defaults := catalog[defaultACL]{
		Catalog: executor.Catalog[defaultACL]{WholeAfter: 4, SQL: `
			SELECT r.rolname AS key, n.nspname AS schema, (` + explodeACL + `) AS acl, ` + defaultACLType + ` AS type
			FROM (SELECT *, defaclacl AS acl FROM pg_default_acl) o
			JOIN pg_roles r ON r.oid = o.defaclrole
			LEFT JOIN pg_namespace n ON n.oid = o.defaclnamespace`},
		foresee: func(f *forecast.Forecast, _ forecast.Entry, d defaultACL) (defaultACL, bool) {
			schema := f.SchemaName(database, d.Schema)
			return defaultACL{schema, d.Type, d.ACL.MapRoles(f.RoleName)}, schema != "" || d.Schema == ""
		},
	}
	return defaults.start(ctx, r, database, roleObject(creator))
}

// futureObjects presents a creator's default privileges as one object, so that they are compared and changed like any grant.
func futureObjects(g Grant, entries []defaultACL, major int) securables {
	future := securables{Kind: g.Type, Owner: g.Creator, Names: []string{"made by " + g.Creator}, ACL: acl.List{}}
	for _, entry := range entries {
		if entry.Schema == g.Schema && entry.Type == g.Type.Family() {
			future.ACL = entry.ACL
			return future
		}
	}
	// A schema's entry adds to the database's. Where the database has none, the built-in privileges hold.
	if g.Schema == "" {
		future.ACL = acl.Builtin(g.Type, g.Creator, major)
	}
	return future
}

// readCurrentUser returns the role that owns what the admin creates, which differs if the admin's sessions switch roles.
func readCurrentUser(ctx context.Context, r *executor.Reader) (string, error) {
	rows, err := r.StartShared(ctx, r.Database(), statement.Select("SELECT current_user"))()
	return cmp.Or(append(executor.Texts(rows), sqltext.Unknown)...), err
}
