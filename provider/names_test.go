package provider_test

import (
	"strings"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
)

// Every kind of object gets a name that would break or inject if it were not kept as text.
func TestAwkwardNamesWorkEverywhere(t *testing.T) {
	const name = `It's a "Näme".x=\y;-- 果`
	quoted := `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
	e := acctest.New(t, acctest.Superuser(), acctest.Setting("standard_conforming_strings", "off"))
	e.Setenv("TF_VAR_name", name)
	e.Config(`
		variable "name" {}
		resource "postgresql_role" "r" {
			name        = var.name
			password    = var.name
			search_path = [var.name]
			comment     = var.name
		}
		resource "postgresql_database" "d" {
			name  = var.name
			owner = postgresql_role.r.name
		}
		resource "postgresql_schema" "s" {
			name         = var.name
			database     = postgresql_database.d.name
			owner        = postgresql_role.r.name
			drop_cascade = true
		}`)
	e.Converge()
	e.SQL(pg, "CREATE FOREIGN DATA WRAPPER "+quoted)
	e.SQL(name, strings.ReplaceAll("CREATE TABLE %.% (% serial)", "%", quoted))
	e.WriteFile("more.tf", `
		locals {
			role     = postgresql_role.r.name
			database = postgresql_database.d.name
			schema   = postgresql_schema.s.name
		}
		resource "postgresql_function" "f" {
			name     = var.name
			database = local.database
			schema   = local.schema
			body     = "BEGIN END"
			arg {
				name = var.name
				type = "int"
			}
		}
		resource "postgresql_grant" "g" {
			for_each    = { table = "INSERT", column = "SELECT", function = "EXECUTE" }
			role        = "public"
			database    = local.database
			schema      = local.schema
			object_type = each.key
			objects     = [postgresql_function.f.name]
			columns     = each.key == "column" ? [var.name] : []
			privileges  = [each.value]
		}
		resource "postgresql_default_privileges" "d" {
			role        = "public"
			owner       = local.role
			database    = local.database
			schema      = local.schema
			object_type = "sequence"
			privileges  = ["USAGE"]
		}
		resource "postgresql_grant_role" "m" {
			role       = local.role
			grant_role = "pg_monitor"
		}
		resource "postgresql_extension" "e" {
			name     = "citext"
			database = local.database
			schema   = local.schema
		}
		resource "postgresql_publication" "p" {
			name     = var.name
			database = local.database
			tables   = ["${local.schema}.${var.name}"]
		}
		resource "postgresql_index" "i" {
			name     = "${var.name}2"
			database = local.database
			schema   = local.schema
			table    = var.name
			column { name = var.name }
		}
		resource "postgresql_setting" "s" {
			role     = local.role
			database = local.database
			name     = "app.tenant"
			value    = var.name
		}
		resource "postgresql_server" "s" {
			server_name = var.name
			fdw_name    = var.name
			options     = { host = var.name }
		}
		resource "postgresql_user_mapping" "m" {
			server_name = postgresql_server.s.server_name
			user_name   = local.role
			options     = { password = var.name }
		}
		data "postgresql_tables" "t" {
			database          = local.database
			schemas           = [local.schema]
			like_any_patterns = ["It's%"]
			regex_pattern     = "'"
		}`)
	e.Converge()
	e.ExpectAttr("data.postgresql_tables.t", "tables.0.object_name", name)
	e.Expect(name, "SELECT tablename FROM pg_publication_tables", name)

	// What the server does not hold cannot be imported.
	edit(t, e, "password    = var.name", "", "drop_cascade = true", "")
	id := func(form string) string { return strings.ReplaceAll(form, "%", quoted) }
	reimport(t, e, map[string]string{
		"postgresql_role.r": name, "postgresql_database.d": quoted, "postgresql_schema.s": id("%.%"), "postgresql_function.f": id("%.%.%(int)"),
		`postgresql_grant.g["table"]`: id("public.%.table.%.%"), `postgresql_grant.g["function"]`: id("public.%.function.%.%"),
		`postgresql_grant.g["column"]`: id("public.%.column.%.%.SELECT.%"), "postgresql_default_privileges.d": id("public.%.%.sequence.%"),
		"postgresql_grant_role.m": id("%.pg_monitor"), "postgresql_extension.e": id("%.citext"), "postgresql_publication.p": id("%.%"),
		"postgresql_index.i": id("%.%.") + strings.TrimSuffix(quoted, `"`) + `2"`, "postgresql_setting.s": id("%.%.app.tenant"),
		"postgresql_server.s": name, "postgresql_user_mapping.m": id("%.%"),
	})
	e.SQL(name, id("DROP TABLE %.%"))
	e.Destroy()
	e.Expect(pg, "SELECT count(*) FROM pg_roles WHERE rolname ~ 'Näme'", "0")
}
