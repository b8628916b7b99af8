package postgres

import "slices"

// securables are objects of one kind with the same owner and the same privileges, as most tables of a schema are.
type securables struct {
	Kind  ObjectType
	Owner string
	ACL   acl
	Names []string
	// Details has each routine's arguments, or each column's name. Types has each routine's argument type OIDs.
	Details, Types []string
}

// securable is one of them.
type securable struct {
	kind                ObjectType
	name, detail, types string
}

func (s securables) at(i int) securable {
	one := securable{kind: s.Kind, name: s.Names[i]}
	if s.Details != nil {
		one.detail = s.Details[i]
	}
	if s.Types != nil {
		one.types = s.Types[i]
	}
	return one
}

func (s securable) String() string {
	switch {
	case s.kind.IsRoutine():
		return string(s.kind) + " " + identifier(s.name) + "(" + s.detail + ")"
	case s.kind == OnColumn:
		return "column " + identifier(s.name, s.detail)
	}
	return string(s.kind) + " " + identifier(s.name)
}

// Each source lists key, kind, name, detail, types, owner and acl. A null ACL stands for the built-in privileges.
const (
	tableKinds      = `('r', 'p', 'v', 'm', 'f')`
	databaseSource  = `SELECT datname, 'database', datname, NULL, NULL, datdba, coalesce(datacl, acldefault('d', datdba)) FROM pg_database`
	schemaSource    = `SELECT nspname, 'schema', nspname, NULL, NULL, nspowner, coalesce(nspacl, acldefault('n', nspowner)) FROM pg_namespace`
	wrapperSource   = `SELECT fdwname, 'foreign_data_wrapper', fdwname, NULL, NULL, fdwowner, coalesce(fdwacl, acldefault('F', fdwowner)) FROM pg_foreign_data_wrapper`
	serverSource    = `SELECT srvname, 'foreign_server', srvname, NULL, NULL, srvowner, coalesce(srvacl, acldefault('S', srvowner)) FROM pg_foreign_server`
	relationsSource = `
		SELECT n.nspname, CASE c.relkind WHEN 'S' THEN 'sequence' ELSE 'table' END, c.relname, NULL, NULL, c.relowner,
			coalesce(c.relacl, acldefault(CASE c.relkind WHEN 'S' THEN 's' ELSE 'r' END::"char", c.relowner))
		FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE c.relkind = 'S' OR c.relkind IN ` + tableKinds
	routinesSource = `
		SELECT n.nspname, CASE p.prokind WHEN 'p' THEN 'procedure' ELSE 'function' END, p.proname,
			oidvectortypes(p.proargtypes), p.proargtypes::text, p.proowner, coalesce(p.proacl, acldefault('f', p.proowner))
		FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace`
	columnsSource = `
		SELECT n.nspname, 'column', c.relname, a.attname, NULL, c.relowner, a.attacl
		FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
		JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped WHERE c.relkind IN ` + tableKinds
)

// securablesOf is the catalog of a type's objects that pass filter. Its key is the schema for what lives in one, and
// otherwise the object's name.
func securablesOf(t ObjectType, filter string) catalog[securables] {
	source, wholeAfter := relationsSource, 12
	switch t.family() { //nolint:exhaustive // The rest are relations.
	case OnDatabase:
		source, wholeAfter = databaseSource, 0
	case OnSchema:
		source, wholeAfter = schemaSource, 4
	case OnWrapper:
		source, wholeAfter = wrapperSource, 0
	case OnServer:
		source, wholeAfter = serverSource, 0
	case OnRoutine:
		source = routinesSource
	case OnColumn:
		source = columnsSource
	}
	return catalog[securables]{wholeAfter: wholeAfter, sql: `
		SELECT o.key, o.kind, pg_get_userbyid(o.owner) AS owner, (` + explodeACL + `) AS acl, json_agg(o.name) AS names,
			json_agg(o.detail) FILTER (WHERE o.detail IS NOT NULL) AS details, json_agg(o.types) FILTER (WHERE o.types IS NOT NULL) AS types
		FROM (` + source + `) o (key, kind, name, detail, types, owner, acl)
		WHERE ` + filter + ` GROUP BY o.key, o.kind, o.owner, o.acl`}
}

// securablesNamed is the query for the objects of some names under any key.
func securablesNamed(t ObjectType, key string, names []string) statement {
	if key == "" {
		return query(securablesOf(t, "o.name = ANY ($1::name[])").sql, textArray(names))
	}
	s := securablesOf(t, "o.name = ANY ($2::name[])").where(key)
	s.args = append(s.args, textArray(slices.Compact(slices.Sorted(slices.Values(names)))))
	return s
}
