package main

import "fmt"

func bigSchema(tables int) workload {
	return workload{
		name:   fmt.Sprintf("10 resources, a schema of %d tables", tables),
		setup:  tenantSetup(0, "postgres", tables),
		config: tenant(0, "postgres"),
	}
}

// bigServer punishes reading whole catalogs: its relations are in a schema that nothing manages.
func bigServer(relations int) workload {
	return workload{
		name:   fmt.Sprintf("10 resources, %d other relations", relations),
		setup:  tenantSetup(0, "postgres", 20) + "CREATE SCHEMA other;\n" + plainTables("other", relations),
		config: tenant(0, "postgres"),
	}
}

// manyDatabases has a schema and a grant in each database. The server allows 100 connections.
func manyDatabases(count int) workload {
	const in = "database = postgresql_database.r#.name; "
	return workload{
		name:  fmt.Sprintf("%d databases, 3 resources each", count),
		setup: "CREATE ROLE picker;",
		config: repeat(count, resource("database", "r#", `name = "db_#"`)+
			resource("schema", "r#", in+`name = "barn"`)+
			resource("grant", "r#", in+`schema = postgresql_schema.r#.name; role = "picker"; object_type = "schema"; privileges = ["USAGE"]`)),
	}
}

func manyRoles(count int) workload {
	return workload{
		name:   fmt.Sprintf("%d roles", count),
		setup:  "CREATE ROLE crew;",
		config: repeat(count, resource("role", "r#", `name = "role_#"; login = true; roles = ["crew"]`)),
	}
}
