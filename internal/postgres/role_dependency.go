package postgres

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// roleDependencies is what depends on a role, database by database.
type roleDependencies struct {
	OID                          int64
	Name                         string
	Login, Replication, Sessions bool
	// Members has each member's name as its Role.
	Members []Membership
	// Groups are its memberships through which a policy applies to it.
	Groups        []Membership
	Subscriptions []string
	Places        []rolePlace
}

// rolePlace is what depends on a role in one database or, if Database is empty, among the server-wide objects.
type rolePlace struct {
	Database string
	// Owners own the objects concerned. A privilege can only be revoked with the rights of the object's owner.
	Owners []string
	// Owned counts the objects that pass to an heir.
	Owned                                   int
	OwnsTables, InPolicies, NeedsInspection bool

	// The rest can only be read inside the database.

	// Privileged describes the objects that run with their owner's rights.
	Privileged, UserMappings []string
	// PassedOn describes the privileges that others have from the role. ClosedDefaults has FUNCTIONS or TYPES, if PUBLIC gets nothing on its new ones.
	PassedOn, ClosedDefaults []string
	Policies                 []rolePolicy
	Schemas                  []routineSchema
}

// routineSchema is a schema in which a role owns a routine, or anything else that is in ownedLikeRoutines.
type routineSchema struct {
	Name, Owner string
	// Creators hold CREATE on it themselves.
	Creators []string
}

// ownedLikeRoutines lists the catalogs whose objects REASSIGN OWNED gives only to a role that may create in their schema.
const ownedLikeRoutines = `'pg_proc'::regclass, 'pg_operator'::regclass, 'pg_opclass'::regclass, 'pg_opfamily'::regclass, 'pg_collation'::regclass,
	'pg_conversion'::regclass, 'pg_statistic_ext'::regclass, 'pg_ts_config'::regclass, 'pg_ts_dict'::regclass`

// rolePolicy is a row-security policy that names a role.
type rolePolicy struct {
	OID               int64
	Name, SchemaOwner string
	Table             Table
	Roles             []string
	Restrictive       bool
}

func (d roleDependencies) place(database string) rolePlace {
	if i := slices.IndexFunc(d.Places, func(p rolePlace) bool { return p.Database == database }); i >= 0 {
		return d.Places[i]
	}
	return rolePlace{Database: database}
}

// findRoleDependencies passes over invalid databases, which nobody can enter.
func findRoleDependencies(ctx context.Context, r *executor.Reader, name string) func() (roleDependencies, error) {
	dependencies := catalog[roleDependencies]{Catalog: executor.Catalog[roleDependencies]{WholeAfter: math.MaxInt, SQL: `
		SELECT r.rolname AS key, r.oid::int8, r.rolname AS name, r.rolcanlogin AS login, r.rolreplication AS replication,
			r.oid IN (SELECT usesysid FROM pg_stat_get_activity(NULL)) AS sessions,
			ARRAY(SELECT subname FROM pg_subscription WHERE subowner = r.oid ORDER BY 1) AS subscriptions,
			(SELECT json_agg(json_build_object('role', pg_get_userbyid(m.member), 'admin', m.admin_option, 'inherit', j->'inherit_option',
					'set', j->'set_option') ORDER BY m.member)
				FROM pg_auth_members m, to_jsonb(m) j
				WHERE m.roleid = r.oid AND pg_get_userbyid(m.member) !~ '^` + executor.TemporaryRolePrefix + `') AS members,
			(SELECT json_agg(json_build_object('role', pg_get_userbyid(m.roleid), 'inherit', j->'inherit_option', 'set', j->'set_option') ORDER BY m.roleid)
				FROM pg_auth_members m, to_jsonb(m) j
				WHERE m.member = r.oid AND NOT j @> '{"inherit_option": false}' AND EXISTS (
					SELECT FROM pg_shdepend WHERE deptype = 'r' AND pg_has_role(m.roleid, refobjid, 'USAGE'))) AS groups,
			(SELECT json_agg(place ORDER BY place.database) FROM (
				SELECT coalesce(d.datname, '') AS database,
					array_agg(DISTINCT pg_get_userbyid(owned.refobjid)) FILTER (WHERE owned.refobjid IS NOT NULL) AS owners,
					count(*) FILTER (WHERE held.deptype = 'o' AND held.classid NOT IN (` + roleOwnEntries + `)) AS owned,
					bool_or(held.deptype = 'o' AND held.classid = 'pg_class'::regclass) AS ownstables, bool_or(held.deptype = 'r') AS inpolicies,
					bool_or(held.deptype = 'r' OR held.deptype = 'a' AND held.dbid <> 0 OR held.deptype = 'o'
						AND held.classid IN ('pg_class'::regclass, ` + roleOwnEntries + `, ` + ownedLikeRoutines + `)) AS needsinspection
				FROM pg_shdepend held
				LEFT JOIN pg_database d ON d.oid = held.dbid
				LEFT JOIN pg_shdepend owned ON (owned.dbid, owned.classid, owned.objid, owned.deptype) = (held.dbid, held.classid, held.objid, 'o')
				WHERE held.refclassid = 'pg_authid'::regclass AND held.refobjid = r.oid AND d.datconnlimit IS DISTINCT FROM -2
				GROUP BY 1) place) AS places
		FROM pg_roles r`}}
	await := dependencies.find(ctx, r, r.Database(), roleObject(name))
	return func() (roleDependencies, error) {
		role, err := await()
		role.Sessions = role.Sessions || role.Login && r.Previewing() // It may have some by the time of the apply.
		return role, err
	}
}

// roleOwnEntries lists the catalogs whose rows are about a role rather than owned by it, and so go with the role.
const roleOwnEntries = `'pg_default_acl'::regclass, 'pg_user_mapping'::regclass`

// privilegedObjects lists the routines and relations that run with their owner's rights. A view's query is a rule too.
// The server also acts as a table's owner to analyze or index the table, and to carry out a foreign key's action on it.
const privilegedObjects = `
	SELECT tableoid AS classid, oid, xmin, proowner AS owner FROM pg_proc WHERE prosecdef
	UNION ALL SELECT c.tableoid, c.oid, c.xmin, c.relowner FROM pg_class c
	WHERE c.oid IN (SELECT ev_class FROM pg_rewrite WHERE ev_type <> '1' OR NOT EXISTS (
		SELECT FROM pg_options_to_table(c.reloptions) WHERE CASE WHEN option_name = 'security_invoker' THEN option_value::bool END))
	OR c.oid IN (SELECT part.refobjid FROM pg_depend calls
		JOIN pg_depend part ON (part.classid, part.objid, part.refclassid) = (calls.classid, calls.objid, 'pg_class'::regclass) AND part.deptype IN ('a', 'i')
		WHERE calls.refclassid = 'pg_proc'::regclass AND calls.refobjid >= 16384
			AND NOT EXISTS (SELECT FROM pg_depend WHERE (classid, objid, deptype) = (calls.refclassid, calls.refobjid, 'e'))
			AND (calls.classid IN ('pg_class'::regclass, 'pg_statistic_ext'::regclass) OR EXISTS (SELECT FROM pg_constraint
				WHERE conrelid = part.refobjid AND contype = 'f' AND NOT (confupdtype IN ('a', 'r') AND confdeltype IN ('a', 'r')))))`

// inspectRole reads what the role has inside each database. That ends the reader's transaction, which is in only one.
func inspectRole(ctx context.Context, r *executor.Reader, role roleDependencies) (roleDependencies, error) {
	role.Places = slices.Clone(role.Places)
	awaits := map[int]func() ([]rolePlace, error){}
	for i, place := range role.Places {
		if place.NeedsInspection {
			r.End(ctx)
			awaits[i] = executor.Start[rolePlace](ctx, r, place.Database, statement.Select(`
				SELECT ARRAY(SELECT pg_describe_object(classid, oid, 0) FROM (`+privilegedObjects+`) o WHERE owner = $1::oid ORDER BY 1) AS privileged,
					ARRAY(SELECT format('user mapping for %I on server %I', usename, srvname) FROM pg_user_mappings WHERE umuser = $1 ORDER BY 1) AS usermappings,
					ARRAY(SELECT DISTINCT format('the privileges of %s on %s', CASE g.grantee WHEN 0 THEN 'PUBLIC' ELSE pg_get_userbyid(g.grantee) END,
							pg_describe_object(classid, objid, objsubid))
						FROM pg_shdepend, aclexplode(CASE classid
							WHEN 'pg_class'::regclass THEN CASE objsubid WHEN 0 THEN (SELECT relacl FROM pg_class WHERE oid = objid)
								ELSE (SELECT attacl FROM pg_attribute WHERE (attrelid, attnum) = (objid, objsubid)) END
							WHEN 'pg_proc'::regclass THEN (SELECT proacl FROM pg_proc WHERE oid = objid)
							WHEN 'pg_namespace'::regclass THEN (SELECT nspacl FROM pg_namespace WHERE oid = objid) END) g
						WHERE (refclassid, refobjid, deptype, g.grantor) = ('pg_authid'::regclass, $1, 'a', $1)
							AND dbid = (SELECT oid FROM pg_database WHERE datname = current_database()) ORDER BY 1) AS passedon,
					ARRAY(SELECT CASE defaclobjtype WHEN 'f' THEN 'FUNCTIONS' ELSE 'TYPES' END FROM pg_default_acl
						WHERE (defaclrole, defaclnamespace) = ($1, 0) AND defaclobjtype IN ('f', 'T')
							AND NOT EXISTS (SELECT FROM unnest(defaclacl) item WHERE item::text LIKE '=%') ORDER BY 1) AS closeddefaults,
					(SELECT json_agg(json_build_object('oid', p.oid::int8, 'name', p.polname, 'restrictive', NOT p.polpermissive, 'schemaowner', pg_get_userbyid(n.nspowner),
							'table', json_build_object('schema', n.nspname, 'name', c.relname, 'owner', pg_get_userbyid(c.relowner)),
							'roles', ARRAY(SELECT pg_get_userbyid(named) FROM unnest(p.polroles) named)) ORDER BY p.oid)
						FROM pg_policy p JOIN pg_class c ON c.oid = p.polrelid JOIN pg_namespace n ON n.oid = c.relnamespace
						WHERE $1 = ANY (p.polroles)) AS policies,
					(SELECT json_agg(json_build_object('name', nspname, 'owner', pg_get_userbyid(nspowner), 'creators', ARRAY(
							SELECT CASE grantee WHEN 0 THEN 'public' ELSE pg_get_userbyid(grantee) END
							FROM aclexplode(coalesce(nspacl, acldefault('n', nspowner))) WHERE privilege_type = 'CREATE')) ORDER BY nspname)
						FROM pg_namespace WHERE quote_ident(nspname) IN (SELECT (pg_identify_object(classid, objid, 0)).schema FROM pg_shdepend
							WHERE (refclassid, refobjid, deptype) = ('pg_authid'::regclass, $1, 'o') AND classid IN (`+ownedLikeRoutines+`)
								AND dbid = (SELECT oid FROM pg_database WHERE datname = current_database()))) AS schemas`, strconv.FormatInt(role.OID, 10)))
		}
	}
	for i, await := range awaits {
		place := &role.Places[i]
		switch found, err := await(); {
		case errors.Is(err, pgerror.ErrNotFound): // The database has been dropped since.
		case err != nil:
			return role, fmt.Errorf("reading what role %q has in database %q: %w", role.Name, place.Database, err)
		default:
			place.Privileged, place.UserMappings = found[0].Privileged, found[0].UserMappings
			place.PassedOn, place.ClosedDefaults = found[0].PassedOn, found[0].ClosedDefaults
			place.Policies, place.Schemas = found[0].Policies, found[0].Schemas
		}
	}
	return role, nil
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
