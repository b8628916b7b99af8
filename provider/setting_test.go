package provider_test

import (
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
)

func TestSettings(t *testing.T) {
	const stored = `SELECT setrole::regrole, datname, c FROM pg_db_role_setting LEFT JOIN pg_database d ON d.oid = setdatabase, unnest(setconfig) c
		ORDER BY c COLLATE "C"`
	e := acctest.New(t)
	e.Config(`
		resource "postgresql_role" "picker" {
			name              = "picker"
			statement_timeout = 1000
		}
		resource "postgresql_database" "main" { name = "orchard" }
		resource "postgresql_setting" "memory" {
			role  = postgresql_role.picker.name
			name  = "work_mem"
			value = "1GB"
		}
		resource "postgresql_setting" "zone" {
			database = postgresql_database.main.name
			name     = "timezone"
			value    = "UTC"
		}
		resource "postgresql_setting" "path" {
			role     = postgresql_role.picker.name
			database = postgresql_database.main.name
			name     = "search_path"
			value    = "$user,Barn East, \"a,b\""
		}`)
	e.Converge()
	e.SQL(pg, "ALTER ROLE picker SET work_mem = '1048576'; ALTER ROLE picker SET jit = off")
	e.ExpectEmptyPlan()
	reimport(t, e, map[string]string{
		pickerRole: "picker", mainDatabase: "orchard", "postgresql_setting.memory": "picker.*.work_mem",
		"postgresql_setting.zone": "*.orchard.TimeZone", "postgresql_setting.path": "picker.orchard.search_path",
	})
	e.SQL(pg, "ALTER ROLE picker SET work_mem = '1MB'; ALTER DATABASE orchard RESET ALL")
	e.Plan().Expect(changes{"postgresql_setting.memory": update, "postgresql_setting.zone": create}).Converge()
	e.Expect(pg, stored, `-|orchard|TimeZone=UTC
picker||jit=off
picker|orchard|search_path="$user", "Barn East", "a,b"
picker||statement_timeout=1000
picker||work_mem=1GB`)

	e.Plan("-replace=" + pickerRole).Expect(all(replace, pickerRole, "postgresql_setting.memory", "postgresql_setting.path")).Converge()
	e.Plan("-replace=" + mainDatabase).Expect(all(replace, mainDatabase, "postgresql_setting.zone", "postgresql_setting.path")).Converge()
	edit(t, e, `"work_mem"`, `"Statement_Timeout"`)
	e.PlanFails().ExpectErrorAt("Statement_Timeout", "postgresql_role")
}

func TestSettingGoesAfterARenameOutside(t *testing.T) {
	const stored = "SELECT count(*) FROM pg_db_role_setting WHERE 'work_mem=1GB' = ANY (setconfig)"
	e := acctest.New(t)
	e.SQL(pg, "CREATE ROLE app; CREATE DATABASE shop")
	e.Config(hcl(`@setting.role role = "app"; name = "work_mem"; value = "1GB"`, `@setting.database database = "shop"; name = "work_mem"; value = "1GB"`))
	e.Converge()
	e.SQL(pg, "ALTER ROLE app RENAME TO former; CREATE ROLE app")
	e.Plan().Expect(changes{"postgresql_setting.role": replace}).Converge()
	e.Expect(pg, stored, "2")
	plan := e.Plan("-destroy")
	e.SQL(pg, "ALTER ROLE app RENAME TO clerk; ALTER DATABASE shop RENAME TO store")
	plan.Apply()
	e.Expect(pg, stored, "0")
}
