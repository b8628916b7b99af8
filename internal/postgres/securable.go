package postgres

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/forecast"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// securables are objects of one kind with the same owner and the same privileges, as most tables of a schema are.
type securables struct {
	Kind  acl.ObjectType
	Owner string
	ACL   acl.List
	Names []string
	// Details has each routine's argument types, or each column's name.
	Details []string
	// IDs has each object's OID times columnsPerTable, plus a column's number. Key is the objects' schema, if they have one.
	IDs []int64
	Key string
	// Untouchable says that they are part of an extension, and belong to a superuser for whom the admin cannot act.
	Untouchable bool
}

const columnsPerTable = 10000

// rowTypeKind is the type that comes with a table or a view. A grant on types is on it only by name.
const rowTypeKind acl.ObjectType = "row type"

// securable is one object that takes privileges.
type securable struct {
	kind         acl.ObjectType
	name, detail string
}

func (s securables) at(i int) securable {
	one := securable{kind: s.Kind, name: s.Names[i]}
	if s.Details != nil {
		one.detail = s.Details[i]
	}
	return one
}

func (s securables) oids() []int64 {
	oids := make([]int64, len(s.IDs))
	for i, id := range s.IDs {
		oids[i] = id / columnsPerTable
	}
	return oids
}

// only returns the objects at the positions that keep accepts.
func (s securables) only(keep func(i int) bool) securables {
	kept := securables{Kind: s.Kind, Owner: s.Owner, ACL: s.ACL, Key: s.Key, Untouchable: s.Untouchable}
	for i, name := range s.Names {
		if !keep(i) {
			continue
		}
		if kept.Names = append(kept.Names, name); s.Details != nil {
			kept.Details = append(kept.Details, s.Details[i])
		}
		if s.IDs != nil {
			kept.IDs = append(kept.IDs, s.IDs[i])
		}
	}
	return kept
}

func (s securable) String() string {
	switch {
	case s.kind.IsRoutine():
		return string(s.kind) + " " + sqltext.Identifier(s.name) + "(" + s.detail + ")"
	case s.kind == acl.OnColumn:
		return "column " + sqltext.Identifier(s.name, s.detail)
	}
	return string(s.kind) + " " + sqltext.Identifier(s.name)
}

func (s securable) compare(other securable) int {
	return cmp.Or(cmp.Compare(s.name, other.name), cmp.Compare(s.detail, other.detail))
}

// newSecurable returns an object as it is when it has just been created, with no default privileges in force.
func newSecurable(object securable, owner string, major int) securables {
	return securables{Kind: object.kind, Owner: owner, ACL: acl.Builtin(object.kind, owner, major), Names: []string{object.name}, Details: []string{object.detail}}
}

// explodeACL is a subquery that turns o.acl into an acl.List.
const explodeACL = `
	SELECT json_object_agg(CASE grantee WHEN 0 THEN 'public' ELSE pg_get_userbyid(grantee) END, entries)
	FROM (SELECT grantee, json_agg(json_build_object('by', pg_get_userbyid(grantor), 'p', privilege_type, 'g', is_grantable)) AS entries
		FROM aclexplode(o.acl) GROUP BY grantee) grantees`

// futureACL returns the privileges that an object will have under its future owner.
func futureACL(f *forecast.Forecast, stored acl.List, storedOwner, owner string) acl.List {
	return stored.MapRoles(func(role string) string {
		if role == storedOwner {
			return owner
		}
		return f.RoleName(role)
	})
}

// Each source lists key, kind, name, detail, owner, acl, OID and column number. A null ACL stands for the built-in privileges.
const (
	tableKinds      = `('r', 'p', 'v', 'm', 'f')`
	databaseSource  = `SELECT datname, 'database', datname, NULL, datdba, coalesce(datacl, acldefault('d', datdba)), oid, 0 FROM pg_database`
	schemaSource    = `SELECT nspname, 'schema', nspname, NULL, nspowner, coalesce(nspacl, acldefault('n', nspowner)), oid, 0 FROM pg_namespace`
	wrapperSource   = `SELECT fdwname, 'foreign_data_wrapper', fdwname, NULL, fdwowner, coalesce(fdwacl, acldefault('F', fdwowner)), oid, 0 FROM pg_foreign_data_wrapper`
	serverSource    = `SELECT srvname, 'foreign_server', srvname, NULL, srvowner, coalesce(srvacl, acldefault('S', srvowner)), oid, 0 FROM pg_foreign_server`
	relationsSource = `
		SELECT n.nspname, CASE c.relkind WHEN 'S' THEN 'sequence' ELSE 'table' END, c.relname, NULL, c.relowner,
			coalesce(c.relacl, acldefault(CASE c.relkind WHEN 'S' THEN 's' ELSE 'r' END::"char", c.relowner)), c.oid, 0
		FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE c.relkind = 'S' OR c.relkind IN ` + tableKinds
	routinesSource = `
		SELECT n.nspname, CASE p.prokind WHEN 'p' THEN 'procedure' ELSE 'function' END, p.proname,
			oidvectortypes(p.proargtypes), p.proowner, coalesce(p.proacl, acldefault('f', p.proowner)), p.oid, 0
		FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace`
	tablespaceSource = `SELECT spcname, 'tablespace', spcname, NULL, spcowner, coalesce(spcacl, acldefault('t', spcowner)), oid, 0 FROM pg_tablespace`
	// Only superusers can use an untrusted language, whatever its ACL says, and the server refuses to change that.
	languageSource = `
		SELECT lanname, 'language', lanname, NULL, lanowner, CASE WHEN lanpltrusted THEN coalesce(lanacl, acldefault('l', lanowner)) END, oid, 0 FROM pg_language`
	// An array has the privileges of its element, and from PostgreSQL 17 a multirange has those of its range.
	grantableTypesSource = `
		SELECT n.nspname, CASE WHEN c.relkind <> 'c' THEN '` + string(rowTypeKind) + `' ELSE 'type' END, t.typname, NULL, t.typowner,
			coalesce(t.typacl, acldefault('T', t.typowner)), t.oid, 0
		FROM pg_type t JOIN pg_namespace n ON n.oid = t.typnamespace LEFT JOIN pg_class c ON c.oid = t.typrelid
		WHERE t.typisdefined AND NOT EXISTS (SELECT FROM pg_type e WHERE e.oid = t.typelem AND e.typarray = t.oid)
			AND (t.typtype <> 'm' OR current_setting('server_version_num')::int < 170000)`
	columnsSource = `
		SELECT n.nspname, 'column', c.relname, a.attname, c.relowner, a.attacl, c.oid, a.attnum
		FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
		JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped WHERE c.relkind IN ` + tableKinds
)

func securablesSQL(source, condition string) string {
	return `
		SELECT o.key, o.kind, untouchable, pg_get_userbyid(o.owner) AS owner, (` + explodeACL + `) AS acl, json_agg(o.name) AS names,
			json_agg(o.detail) FILTER (WHERE o.detail IS NOT NULL) AS details, json_agg(o.oid::int8 * ` + strconv.Itoa(columnsPerTable) + ` + o.number) AS ids
		FROM (` + source + `) o (key, kind, name, detail, owner, acl, oid, number),
			` + untouchable + `
		WHERE ` + condition + ` GROUP BY o.key, o.kind, o.owner, o.acl, untouchable`
}

// foreseenSecurable is newSecurable for an object that an earlier statement creates.
func foreseenSecurable(kind acl.ObjectType, entry forecast.Entry, server statement.Server) securables {
	s := newSecurable(securable{kind, entry.Name, entry.Arguments}, withOwner(entry, server).Owner, server.Major)
	s.ACL[acl.Public] = filter(s.ACL[acl.Public], func(e acl.Entry) bool { return e.Privilege&entry.Closed == 0 })
	return s
}

func sourceOf(t acl.ObjectType) string {
	return map[acl.ObjectType]string{
		acl.OnDatabase: databaseSource, acl.OnSchema: schemaSource, acl.OnWrapper: wrapperSource, acl.OnServer: serverSource,
		acl.OnTable: relationsSource, acl.OnSequence: relationsSource, acl.OnColumn: columnsSource, acl.OnRoutine: routinesSource,
		acl.OnType: grantableTypesSource, acl.OnLanguage: languageSource, acl.OnTablespace: tablespaceSource,
	}[t.Family()]
}

// namedSecurables is the catalog of databases, schemas, wrappers, servers, languages or tablespaces, each under its own name.
func namedSecurables(t acl.ObjectType) catalog[securables] {
	k := catalog[securables]{
		Catalog: executor.Catalog[securables]{SQL: securablesSQL(sourceOf(t), "true")},
		foresee: func(f *forecast.Forecast, entry forecast.Entry, s securables) (securables, bool) {
			owner := futureOwner(f, entry, s.Owner)
			s.Names, s.Owner, s.ACL = []string{entry.Name}, owner, futureACL(f, s.ACL, s.Owner, owner)
			return s, true
		},
		assume: func(entry forecast.Entry, server statement.Server) securables {
			if t == acl.OnSchema {
				return assumedSchema(entry, server).securables()
			}
			return foreseenSecurable(t, entry, server)
		},
	}
	if t == acl.OnSchema {
		k.WholeAfter = 4
	}
	return k
}

// schemaContents is the catalog of the relations, routines or columns that meet a condition, under their schema's name.
// If names is not nil, it has only the objects of those names.
func schemaContents(t acl.ObjectType, condition string, names []string) catalog[securables] {
	k := catalog[securables]{
		Catalog: executor.Catalog[securables]{WholeAfter: 12},
		foresee: func(f *forecast.Forecast, _ forecast.Entry, s securables) (securables, bool) {
			owner := f.OwnerName(s.Owner)
			s.Owner, s.ACL = owner, futureACL(f, s.ACL, s.Owner, owner)
			return s, true
		},
	}
	if names != nil {
		condition += " AND o.name = ANY ($1::name[])"
		k.Args = []string{sqltext.Array(slices.Compact(slices.Sorted(slices.Values(names))))}
	}
	k.SQL = securablesSQL(sourceOf(t), condition)
	return k
}

// untouchable is a FROM item for the field of that name, about the object o.
const untouchable = `LATERAL (SELECT CASE WHEN o.owner IN (SELECT oid FROM pg_roles WHERE rolsuper AND NOT pg_has_role(oid, 'USAGE')) THEN EXISTS (
				SELECT FROM pg_depend d WHERE d.objid = o.oid AND d.deptype = 'e' AND d.classid IN ('pg_class'::regclass, 'pg_proc'::regclass, 'pg_type'::regclass)) END AS untouchable) u`
