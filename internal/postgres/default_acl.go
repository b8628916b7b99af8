package postgres

// defaultACL is what the objects that one role makes start out with, in one schema or, if that is empty, in all.
type defaultACL struct {
	Schema string
	Type   ObjectType
	ACL    acl
}

func defaultACLs() catalog[defaultACL] {
	return catalog[defaultACL]{wholeAfter: 4, sql: `
		SELECT r.rolname AS key, n.nspname AS schema, (` + explodeACL + `) AS acl,
			CASE o.defaclobjtype WHEN 'r' THEN 'table' WHEN 'S' THEN 'sequence' WHEN 'f' THEN 'routine'
				WHEN 'T' THEN 'type' WHEN 'n' THEN 'schema' END AS type
		FROM (SELECT *, defaclacl AS acl FROM pg_default_acl) o
		JOIN pg_roles r ON r.oid = o.defaclrole
		LEFT JOIN pg_namespace n ON n.oid = o.defaclnamespace`}
}

// futureObjects presents default privileges as one object, so that they are compared and changed like any grant.
func futureObjects(g Grant, entries []defaultACL, major int) []securables {
	future := securables{Kind: g.Type, Owner: g.Creator, Names: []string{"made by " + g.Creator}, ACL: acl{}}
	for _, entry := range entries {
		if entry.Schema == g.Schema && entry.Type == g.Type.family() {
			future.ACL = entry.ACL
			return []securables{future}
		}
	}
	// A schema's entry adds to the database's. Where the database has none, the built-in privileges hold.
	if g.Schema == "" {
		all := g.Type.Privileges(major)
		for privilege := Select; privilege < All; privilege <<= 1 {
			if all&privilege != 0 {
				future.ACL[g.Creator] = append(future.ACL[g.Creator], aclEntry{Grantor: g.Creator, Privilege: privilege})
			}
		}
		if g.Type.IsRoutine() || g.Type == OnType {
			future.ACL[Public] = future.ACL[g.Creator]
		}
	}
	return []securables{future}
}

// defaultPrivilegesSQL spells a step on future objects.
func defaultPrivilegesSQL(g Grant, s step) string {
	sql := "ALTER DEFAULT PRIVILEGES FOR ROLE " + identifier(g.Creator)
	if g.Schema != "" {
		sql += " IN SCHEMA " + identifier(g.Schema)
	}
	return sql + " " + s.sql(identifier(g.Role), g.Type.keyword()+"S", "")
}
