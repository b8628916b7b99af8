package main

import (
	"fmt"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/pgserver"
)

// example is one instance of a resource type or data source, in which "#" is the instance's number.
type example struct {
	kind      string
	setup     string // for each instance
	body      string
	importID  string // empty for a data source
	oursAlone bool
}

const (
	aRole   = "CREATE ROLE role_#;"
	aTable  = "CREATE TABLE table_# (id serial PRIMARY KEY, kind text);"
	aSchema = "CREATE SCHEMA schema_#;"
	aServer = "CREATE SERVER server_# FOREIGN DATA WRAPPER wrapper;"
	here    = `database = "postgres"; `
)

func examples() []example {
	return []example{
		{kind: "role", body: `name = "role_#"; login = true; password = "fake-password-#"`, importID: "role_#"},
		{kind: "database", body: `name = "db_#"`, importID: "db_#"},
		{kind: "schema", body: `name = "schema_#"`, importID: "postgres.schema_#"},
		{kind: "extension", setup: "CREATE DATABASE db_#;", body: `name = "citext"; database = "db_#"`, importID: "db_#.citext"},
		{
			kind: "grant", setup: aRole + aTable, importID: "role_#.postgres.table.public.table_#",
			body: here + `role = "role_#"; schema = "public"; object_type = "table"; objects = ["table_#"]; privileges = ["SELECT"]`,
		},
		{
			kind: "access", setup: aRole + aSchema, importID: "postgres.schema_#", oursAlone: true,
			body: here + "schema = \"schema_#\"; grant {; role = \"role_#\"; privileges = [\"USAGE\"]; tables = [\"SELECT\"]; }",
		},
		{kind: "grant_role", setup: aRole, body: `role = "role_#"; grant_role = "crew"`, importID: "role_#.crew"},
		{
			kind: "default_privileges", setup: aRole + aSchema, importID: "role_#.postgres.crew.table.schema_#",
			body: here + `role = "role_#"; owner = "crew"; schema = "schema_#"; object_type = "table"; privileges = ["SELECT"]`,
		},
		{kind: "function", body: `name = "function_#"; returns = "integer"; language = "sql"; body = "SELECT #"`, importID: "postgres.public.function_#()"},
		{kind: "publication", setup: aTable, body: `name = "publication_#"; tables = ["public.table_#"]`, importID: "postgres.publication_#"},
		{
			kind: "subscription", setup: "SELECT pg_create_logical_replication_slot('slot_#', 'pgoutput');", importID: "postgres.subscription_#",
			body: `name = "subscription_#"; publications = ["harvest"]; create_slot = false; slot_name = "slot_#"; ` +
				`conninfo = "host=127.0.0.1 port=` + serverPort + ` dbname=postgres user=postgres sslmode=disable password=` + pgserver.Password + `"`,
		},
		{kind: "replication_slot", body: `name = "slot_#"; plugin = "pgoutput"`, importID: "postgres.slot_#"},
		{kind: "physical_replication_slot", body: `name = "slot_#"`, importID: "slot_#"},
		{kind: "server", body: `server_name = "server_#"; fdw_name = "wrapper"; options = { host = "remote" }`, importID: "server_#"},
		{kind: "user_mapping", setup: aServer, body: `server_name = "server_#"; user_name = "crew"; options = { user = "remote" }`, importID: "crew.server_#"},
		{
			kind: "security_label", setup: aRole, importID: "anylabel.role.role_#",
			body: `label_provider = "anylabel"; object_type = "role"; object_name = "role_#"; label = "MASKED"`,
		},
		{
			kind: "index", setup: aTable, importID: "postgres.public.index_#", oursAlone: true,
			body: `name = "index_#"; table = "table_#"; column { expression = "LOWER( kind )" }`,
		},
		{kind: "setting", setup: aRole, body: `role = "role_#"; name = "work_mem"; value = "64MB"`, importID: "role_#.*.work_mem", oursAlone: true},
		{
			kind: "row_security", setup: aRole + aTable, importID: "postgres.public.table_#", oursAlone: true,
			body: `table = "table_#"; policy {; name = "own"; roles = ["role_#"]; using = "KIND IN (select current_user)"; }`,
		},
		{kind: "effective_privileges", setup: aRole + aTable, body: here + `schema = "public"; table = "table_#"`, oursAlone: true},
		{kind: "roles", setup: aRole, oursAlone: true},
		{kind: "databases", oursAlone: true},
		{kind: "replication_slots", setup: "SELECT pg_create_physical_replication_slot('slot_#');", oursAlone: true},
		{kind: "schemas", setup: aSchema, body: here + `like_any_patterns = ["%#"]`},
		{kind: "tables", setup: aTable, body: here + `like_any_patterns = ["%#"]`},
		{kind: "sequences", setup: aTable, body: here + `like_any_patterns = ["%#%"]`},
	}
}

// everyType has a workload for each resource type and data source.
func everyType(count int) []workload {
	var workloads []workload
	for _, e := range examples() {
		w := workload{
			name:  fmt.Sprintf("%d x %s", count, e.address()),
			setup: "CREATE ROLE crew; CREATE FOREIGN DATA WRAPPER wrapper; CREATE PUBLICATION harvest;\n" + repeat(count, e.setup),
			slots: count, labels: e.kind == "security_label", oursAlone: e.oursAlone,
			importType: e.address(), importID: e.importID, importCount: count,
		}
		w.config = resource(e.kind, "r#", e.body)
		if e.importID == "" {
			w.config = "data" + strings.TrimPrefix(w.config, "resource")
		}
		w.config = repeat(count, w.config)
		workloads = append(workloads, w)
	}
	return workloads
}

func (e example) address() string {
	if e.importID == "" {
		return "data.postgresql_" + e.kind
	}
	return "postgresql_" + e.kind
}
