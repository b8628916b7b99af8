package postgres

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/forecast"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// accessFacts is the server's current state of everything that an Access manages.
type accessFacts struct {
	server    statement.Server
	container securables
	// contents are Untouchable if they are an extension's, or a range type's constructors. defaults have the default privileges, with the creator as their Owner.
	contents, defaults []securables
	roles              []accessRole
	admin              adminRoles
	databaseOID        int64
}

// accessRole is a role that can create in the schema, has default privileges there, or is a superuser.
type accessRole struct {
	Name               string
	Superuser, Creates bool
	// AdminCannotActFor says that the admin cannot act for the role, and so cannot set its default privileges.
	AdminCannotActFor bool
}

// Every table has a row type, and every type an array type, whose privileges follow from the table's or the type's own.
const ownTypesSource = `
	SELECT n.nspname, 'type', t.typname, NULL, t.typowner, coalesce(t.typacl, acldefault('T', t.typowner)), t.oid, 0
	FROM pg_type t JOIN pg_namespace n ON n.oid = t.typnamespace
	WHERE t.typisdefined AND t.typtype <> 'm' AND (t.typarray <> 0 OR t.typelem = 0)
		AND (t.typrelid = 0 OR t.typrelid IN (SELECT oid FROM pg_class WHERE relkind = 'c'))`

func accessContents() catalog[securables] {
	k := schemaContents(acl.OnTable, "true", nil)
	k.WholeAfter, k.SQL = 2, `
		SELECT o.key, o.kind, d.objid IS NOT NULL AS untouchable, pg_get_userbyid(o.owner) AS owner, (`+explodeACL+`) AS acl, json_agg(o.name) AS names,
			json_agg(o.detail) FILTER (WHERE o.detail IS NOT NULL) AS details, json_agg(o.oid::int8 * `+strconv.Itoa(columnsPerTable)+` + o.number) AS ids
		FROM (SELECT *, 'pg_class'::regclass FROM (`+relationsSource+`) s (key, kind, name, detail, owner, acl, oid, number)
			UNION ALL SELECT key, kind, name, detail::text, owner, acl, oid, number, 'pg_class'::regclass
				FROM (`+columnsSource+` AND a.attacl IS NOT NULL) s (key, kind, name, detail, owner, acl, oid, number)
			UNION ALL SELECT *, 'pg_proc'::regclass FROM (`+routinesSource+`) s (key, kind, name, detail, owner, acl, oid, number)
			UNION ALL SELECT *, 'pg_type'::regclass FROM (`+ownTypesSource+`) s (key, kind, name, detail, owner, acl, oid, number)
		) o (key, kind, name, detail, owner, acl, oid, number, catalog)
		LEFT JOIN (SELECT classid, objid FROM pg_depend WHERE refclassid = 'pg_extension'::regclass AND deptype = 'e'
			UNION SELECT classid, objid FROM pg_depend WHERE classid = 'pg_proc'::regclass AND deptype = 'i') d ON d.classid = o.catalog AND d.objid = o.oid
		WHERE o.key NOT IN ('pg_catalog', 'information_schema') GROUP BY o.key, o.kind, o.owner, o.acl, d.objid IS NOT NULL`
	return k
}

func schemaDefaults() catalog[securables] {
	return catalog[securables]{
		Catalog: executor.Catalog[securables]{WholeAfter: 2, SQL: `
			SELECT n.nspname AS key, pg_get_userbyid(o.defaclrole) AS owner, (` + explodeACL + `) AS acl, ` + defaultACLType + ` AS kind
			FROM (SELECT *, defaclacl AS acl FROM pg_default_acl) o JOIN pg_namespace n ON n.oid = o.defaclnamespace`},
		foresee: func(f *forecast.Forecast, _ forecast.Entry, s securables) (securables, bool) {
			s.Owner, s.ACL = f.RoleName(s.Owner), s.ACL.MapRoles(f.RoleName)
			return s, s.Owner != ""
		},
	}
}

// accessRolesQuery selects each accessRole. The roles that can create are those that will hold CREATE, and their inheriting members. Other
// members do not count, because an object that is created after SET ROLE belongs to the role that was set. The catalog does not show all
// the roles that a managed service's admin may borrow, so the admin is assumed able to act for the direct holders of CREATE.
func accessRolesQuery(schema string, mayCreate, ignored []string, server statement.Server) statement.Query {
	inherits, borrowable := "(SELECT rolinherit FROM pg_roles WHERE oid = member)", "(SELECT rolcreaterole FROM pg_roles WHERE rolname = current_user)"
	if server.AtLeast(16) {
		inherits, borrowable = "inherit_option", "pg_has_role(r.oid, 'MEMBER WITH ADMIN OPTION')"
	}
	return statement.Select(`
		WITH RECURSIVE place AS (SELECT oid, nspowner, nspacl FROM pg_namespace WHERE nspname = $1),
		kept AS (SELECT grantee FROM place, aclexplode(nspacl) WHERE privilege_type = 'CREATE'
			AND (grantee = 0 AND 'public' = ANY ($3::name[]) OR grantee IN (SELECT oid FROM pg_roles WHERE rolsuper OR rolname = ANY ($3::name[])))),
		holders AS (SELECT nspowner AS oid FROM place UNION SELECT grantee FROM kept UNION SELECT oid FROM pg_roles WHERE rolname = ANY ($2::name[])
			UNION SELECT datdba FROM pg_database, place WHERE datname = current_database() AND pg_get_userbyid(nspowner) = 'pg_database_owner'),
		creators AS (SELECT oid FROM holders UNION SELECT member FROM creators JOIN pg_auth_members ON roleid = creators.oid
			WHERE `+inherits+` AND pg_get_userbyid(member) !~ '^`+executor.TemporaryRolePrefix+`')
		SELECT r.rolname AS name, r.rolsuper AS superuser, creates,
			NOT pg_has_role(r.oid, 'USAGE') AND (r.rolsuper OR r.oid NOT IN (SELECT oid FROM holders) AND NOT `+borrowable+`) AS admincannotactfor
		FROM pg_roles r, LATERAL (SELECT r.rolname !~ '^(pg_|`+executor.TemporaryRolePrefix+`)' AND (r.rolsuper OR r.oid IN (SELECT oid FROM creators)
			OR 'public' = ANY ($2::name[]) OR 0 IN (SELECT grantee FROM kept)) AS creates) c
		WHERE creates OR r.oid IN (SELECT defaclrole FROM pg_default_acl, place WHERE defaclnamespace = place.oid) ORDER BY 1`,
		schema, sqltext.Array(mayCreate), sqltext.Array(ignored))
}

func startAccessRoles(ctx context.Context, r *executor.Reader, a Access, server statement.Server) func(owner string) ([]accessRole, error) {
	f := r.Forecast()
	stored := func(names []string) (found []string) {
		for _, name := range names {
			found = append(found, f.Find(roleObject(name)).Stored)
		}
		return found
	}
	await := r.StartShared(ctx, a.home(r.Database()), executor.AsJSON(accessRolesQuery(f.Find(schemaObject(a.Database, a.Schema)).Stored, stored(a.MayCreate()), stored(a.Ignored), server)))
	return func(owner string) ([]accessRole, error) {
		rows, err := await()
		roles, errDecode := executor.Decode[accessRole](rows)
		if f == nil {
			return roles, cmp.Or(err, errDecode)
		}
		for i := range roles {
			roles[i].Name = f.RoleName(roles[i].Name)
		}
		if server.Superuser {
			roles = append(roles, accessRole{Name: server.Login, Superuser: true, Creates: true})
		}
		for _, name := range append(a.MayCreate(), owner) {
			roles = append(roles, accessRole{Name: name, Creates: name != acl.Public && name != statement.DatabaseOwner})
		}
		slices.SortStableFunc(roles, func(a, b accessRole) int { return cmp.Compare(a.Name, b.Name) })
		roles = slices.CompactFunc(roles, func(a, b accessRole) bool { return a.Name == b.Name })
		return filter(roles, func(role accessRole) bool { return role.Name != "" }), cmp.Or(err, errDecode)
	}
}

// readAccessFacts takes one round trip. The error is [pgerror.ErrNotFound] if the schema or the database is gone.
func readAccessFacts(ctx context.Context, r *executor.Reader, a Access) (facts accessFacts, err error) {
	home, key := a.home(r.Database()), schemaObject(a.Database, a.Schema)
	if facts.server, err = r.Server(ctx, home); err != nil {
		return facts, err
	}
	awaitContents := func() ([]securables, error) { return nil, nil }
	awaitDefaults := awaitContents
	if a.Schema == "" {
		key = databaseObject(a.Database)
	} else {
		awaitContents, awaitDefaults = accessContents().start(ctx, r, home, key), schemaDefaults().start(ctx, r, home, key)
	}
	awaitContainer, awaitRoles := namedSecurables(a.Container()).require(ctx, r, home, key), startAccessRoles(ctx, r, a, facts.server)
	awaitPublic := roleNames().require(ctx, r, home, roleObject(acl.Public))
	if facts.admin, err = readAdminRoles(ctx, r); err != nil {
		return facts, err
	}
	if facts.container, err = awaitContainer(); err != nil {
		return facts, err
	}
	public, errPublic := awaitPublic()
	contents, errContents := awaitContents()
	defaults, errDefaults := awaitDefaults()
	facts.contents, facts.defaults, facts.databaseOID = contents, defaults, public.DatabaseOID
	if facts.roles, err = awaitRoles(facts.container.Owner); r.Forecast() != nil && a.Schema != "" {
		facts.contents = foreseenContents(r.Forecast(), a, contents, facts.server)
	}
	return facts, cmp.Or(err, errPublic, errContents, errDefaults)
}

// foreseenContents adjusts a schema's contents for the functions that earlier statements create and drop.
func foreseenContents(f *forecast.Forecast, a Access, stored []securables, server statement.Server) []securables {
	isManagedRoutine := func(group securables) bool { return group.Kind.IsRoutine() && !group.Untouchable }
	routines := grantChange{Grant: a.grantOn(acl.OnRoutine, AccessGrant{})}.foreseenObjects(f, filter(stored, isManagedRoutine), server)
	return append(routines, filter(stored, func(group securables) bool { return !isManagedRoutine(group) })...)
}

func (facts accessFacts) oids() statement.OIDs {
	if facts.container.Kind == acl.OnDatabase {
		return statement.OIDs{GrantDatabase: facts.container.oids()}
	}
	return statement.OIDs{GrantDatabase: {facts.databaseOID}, GrantSchema: facts.container.oids()}
}

// AccessState compares an Access with the server.
type AccessState struct {
	// Drift has a line for each difference.
	Drift []string
	// Grants describe what the server has, as far as grants can. They are read only on request.
	Grants []AccessGrant
	OIDs   statement.OIDs
}

// ReadAccess returns [pgerror.ErrNotFound] if the schema or the database is gone. With describe, Drift is against the result's Grants.
func ReadAccess(ctx context.Context, r *executor.Reader, a Access, describe bool) (state AccessState, err error) {
	if a.Schema == "" {
		if database, err := ReadDatabase(ctx, r, a.Database); err != nil {
			return state, err
		} else if database.Invalid() {
			return state, pgerror.InvalidDatabase(a.Database)
		}
	}
	// The first pass finds the privileges on the schema, which decide who can create. The second finds those roles' default privileges.
	for i := 0; describe && i < 2; i++ {
		facts, err := readAccessFacts(ctx, r, a)
		if err != nil {
			return state, err
		}
		a.Grants = describeAccess(a, facts)
	}
	wanted, err := resolveAccess(ctx, r, a)
	if err != nil {
		return state, err
	}
	facts, err := readAccessFacts(ctx, r, wanted.Access)
	if err != nil {
		return state, err
	}
	difference := wanted.compare(facts)
	return AccessState{Drift: slices.Concat(difference.missing, difference.losses(), difference.gains()), Grants: a.Grants, OIDs: facts.oids()}, nil
}
