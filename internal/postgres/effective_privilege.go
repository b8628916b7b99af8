package postgres

import (
	"cmp"
	"context"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// roleNode is a role, and the groups that it is a direct member of.
type roleNode struct {
	Name      string
	Superuser bool
	Groups    []roleEdge
}

type roleEdge struct {
	Name         string
	Inherit, Set bool
}

// Before PostgreSQL 16 the member's INHERIT decides. A database's owner is in pg_database_owner without a row that says so.
const roleGraphSQL = `
	SELECT r.rolname AS name, r.rolsuper AS superuser, json_agg(json_build_object('name', pg_get_userbyid(m.roleid),
		'inherit', coalesce((m.options->>'inherit_option')::bool, r.rolinherit OR current_setting('server_version_num')::int >= 160000),
		'set', coalesce((m.options->>'set_option')::bool, true))) FILTER (WHERE m.roleid IS NOT NULL) AS groups
	FROM pg_roles r LEFT JOIN (
		SELECT roleid, member, to_jsonb(a) AS options FROM pg_auth_members a
		UNION ALL SELECT o.oid, d.datdba, '{}' FROM pg_roles o, pg_database d WHERE o.rolname = 'pg_database_owner' AND d.datname = $1
	) m ON m.member = r.oid
	WHERE r.rolname !~ '^` + executor.TemporaryRolePrefix + `' GROUP BY r.rolname, r.rolsuper ORDER BY r.rolname`

// ReadEffectivePrivileges tells who can do what on a database, or on a schema or a table if those are given. It is never cached.
func ReadEffectivePrivileges(ctx context.Context, r *executor.Reader, database, schema, table string) ([]EffectivePrivilege, error) {
	var (
		kind, name, home = acl.OnDatabase, database, r.Database()
		condition, args  = "o.name = $1", []string{database}
		awaitColumns     = func() ([]securables, error) { return nil, nil }
	)
	switch {
	case table != "":
		kind, name, home, condition, args = acl.OnTable, table, database, "o.key = $1 AND o.name = $2 AND o.kind <> 'sequence'", []string{schema, table}
		awaitColumns = executor.Start[securables](ctx, r, home, statement.Select(securablesSQL(columnsSource, condition+" AND o.acl IS NOT NULL"), args...))
	case schema != "":
		kind, name, home, args = acl.OnSchema, schema, database, []string{schema}
	}
	awaitObject := executor.Start[securables](ctx, r, home, statement.Select(securablesSQL(sourceOf(kind), condition), args...))
	awaitRoles := executor.Start[roleNode](ctx, r, home, statement.Select(roleGraphSQL, database))
	found, err := awaitObject()
	object, err := first(found, err, string(kind), name)
	columns, errColumns := awaitColumns()
	nodes, errRoles := awaitRoles()
	server, errServer := r.Server(ctx, home)
	if err = cmp.Or(err, errColumns, errRoles, errServer); err != nil {
		return nil, err
	}
	return newRoleGraph(nodes).effectivePrivileges(object, columns, server.Major), nil
}
