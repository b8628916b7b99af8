package main

import (
	"fmt"
	"strconv"
	"strings"
)

// heldByTenants lists what the tenants' roles may do with a database, its tenants' schemas, and all that those hold.
const heldByTenants = `
	SELECT count(*), md5(string_agg(concat_ws(' ', name, grantee::regrole, privilege_type, is_grantable), ',' ORDER BY name, grantee::regrole::text, privilege_type))
	FROM (SELECT oid::regclass::text, relacl FROM pg_class UNION ALL SELECT nspname, nspacl FROM pg_namespace
		UNION ALL SELECT datname, datacl FROM pg_database WHERE datname = current_database()) o (name, acl), aclexplode(acl)
	WHERE grantee::regrole::text ~ '^(app|reader)_';
`

// estateWithAccess is estate, in which the provider says the same with one postgresql_access for each schema and each database.
func estateWithAccess(resources int) workload {
	w := estate(resources)
	w.name += ", ours with access"
	tenants := (resources + 9) / 10
	var config strings.Builder
	for shard := range min(tenants, 4) {
		in, connects := fmt.Sprintf("database = \"shard_%d\"; ", shard), ""
		for i := shard; i < tenants; i += 4 {
			config.WriteString(strings.ReplaceAll(tenantRolesAndSchema(in)+resource("access", "tenant_#", in+"schema = postgresql_schema.tenant_#.name; "+
				grantBlock("postgresql_role.app_#.name", `privileges = ["USAGE", "CREATE"]; tables = ["SELECT", "INSERT", "UPDATE", "DELETE"]; sequences = ["USAGE", "SELECT"]`)+
				grantBlock("postgresql_role.reader_#.name", `privileges = ["USAGE"]; tables = ["SELECT"]`)), "#", strconv.Itoa(i)))
			connects += grantBlock(fmt.Sprintf("postgresql_role.app_%d.name", i), `privileges = ["CONNECT"]`)
		}
		config.WriteString(resource("access", fmt.Sprintf("shard_%d", shard), in+`ignore_roles = ["public"]; `+connects))
		w.sameEndState += fmt.Sprintf("\\connect shard_%d\n%s", shard, heldByTenants)
	}
	w.ourConfig = config.String()
	return w
}

func grantBlock(role, body string) string { return "grant {; role = " + role + "; " + body + "; }; " }

const readsAll = `privileges = ["USAGE"]; tables = ["SELECT"]; sequences = ["SELECT"]`

func accessForManyRoles(count int) workload {
	return workload{
		name: fmt.Sprintf("one access for %d roles", count), oursAlone: true,
		setup:  repeat(count, aRole) + tenantSetup(0, "postgres", 20),
		config: resource("access", "r", here+`schema = "tenant_0"; `+repeat(count, grantBlock(`"role_#"`, readsAll))),
	}
}

func accessOnManyTables(tables int) workload {
	return workload{
		name: fmt.Sprintf("one access on %d tables", tables), oursAlone: true,
		setup:  repeat(2, aRole) + tenantSetup(0, "postgres", tables),
		config: resource("access", "r", here+`schema = "tenant_0"; `+repeat(2, grantBlock(`"role_#"`, readsAll))),
	}
}
