package main

import (
	"fmt"
	"strconv"
	"strings"
)

// estate has a tenant for every 10 resources, spread over 4 databases.
func estate(resources int) workload {
	tenants := (resources + 9) / 10
	w := workload{
		name:  fmt.Sprintf("estate of %d resources", tenants*10),
		setup: repeat(min(tenants, 4), "CREATE DATABASE shard_#;"),
	}
	var setup, config strings.Builder
	for i := range tenants {
		database := "shard_" + strconv.Itoa(i%4)
		setup.WriteString(tenantSetup(i, database, 20))
		config.WriteString(tenant(i, database))
	}
	w.setup, w.config = w.setup+setup.String(), config.String()
	return w
}

// tenantSetup makes what the tenant's own migrations would: tables, of which the first 20 have a
// key and a sequence. The schema resource adopts the schema.
func tenantSetup(number int, database string, tables int) string {
	schema := "tenant_" + strconv.Itoa(number)
	keyed := min(tables, 20)
	return fmt.Sprintf("\\connect %s\nCREATE SCHEMA %s;\n", database, schema) +
		repeat(keyed, "CREATE TABLE "+schema+".keyed_# (id bigserial PRIMARY KEY);") + plainTables(schema, tables-keyed)
}

func plainTables(schema string, count int) string {
	return fmt.Sprintf(`DO $$ BEGIN FOR i IN 1..%d LOOP
		EXECUTE format('CREATE TABLE %s.plain_%%s (id int)', i);
		IF i %% 1000 = 0 THEN COMMIT; END IF;
	END LOOP; END $$;
`, count, schema)
}

func tenantRolesAndSchema(inDatabase string) string {
	return resource("role", "app_#", `name = "app_#"; login = true; password = "fake-password-#"`) +
		resource("role", "reader_#", `name = "reader_#"`) +
		resource("schema", "tenant_#", inDatabase+`name = "tenant_#"; drop_cascade = true`)
}

// tenant returns 10 resources: 2 roles, a schema, default privileges and 6 grants.
func tenant(number int, database string) string {
	in := fmt.Sprintf("database = %q; ", database)
	const schema = "schema = postgresql_schema.tenant_#.name; "
	grant := func(role, kind, scope, privileges string) string {
		return resource("grant", role+"_#_"+kind, fmt.Sprintf("%s%srole = postgresql_role.%s_#.name; object_type = %q; privileges = [%s]",
			in, scope, role, kind, privileges))
	}
	return strings.ReplaceAll(strings.Join([]string{
		tenantRolesAndSchema(in),
		resource("default_privileges", "reader_#", in+schema+
			`owner = postgresql_role.app_#.name; role = postgresql_role.reader_#.name; object_type = "table"; privileges = ["SELECT"]`),
		grant("app", "database", "", `"CONNECT"`),
		grant("app", "schema", schema, `"USAGE", "CREATE"`),
		grant("app", "table", schema, `"SELECT", "INSERT", "UPDATE", "DELETE"`),
		grant("app", "sequence", schema, `"USAGE", "SELECT"`),
		grant("reader", "schema", schema, `"USAGE"`),
		grant("reader", "table", schema, `"SELECT"`),
	}, ""), "#", strconv.Itoa(number))
}
