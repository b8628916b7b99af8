package postgres

import (
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

func TestPlanSetting(t *testing.T) {
	plan := func(s Setting, reset bool, databaseOwner string) statement.Plan {
		return statement.InTransaction("postgres", planSetting(s, reset, databaseOwner)...)
	}
	checkPlans(t, []planCase{{
		reason: "a role's setting needs no owner, and a parameter's name has no case",
		plan:   plan(Setting{Role: "Picker", Name: "DateStyle", Value: "ISO, DMY"}, false, ""),
		script: `-- In database "postgres":
			ALTER ROLE "Picker" SET "datestyle" TO 'ISO, DMY';`,
		rights: []string{},
	}, {
		reason: "a database's setting needs the database's owner, and a custom name is quoted part by part",
		plan:   plan(Setting{Database: "Orchard", Name: "app.tenant", Value: "Ann's"}, false, "farmer"),
		script: `-- In database "postgres":
			ALTER DATABASE "Orchard" SET "app"."tenant" TO 'Ann''s';`,
		rights: []string{"farmer"},
	}, {
		reason: "a list of names is sent element by element, or the server would take it for one name",
		plan:   plan(Setting{Role: "picker", Database: "orchard", Name: "search_path", Value: `"$user", barn,"a, b"`}, false, "farmer"),
		script: `-- In database "postgres":
			ALTER ROLE "picker" IN DATABASE "orchard" SET "search_path" TO '$user', 'barn', 'a, b';`,
	}, {
		reason: "an empty list is an empty string",
		plan:   plan(Setting{Database: "orchard", Name: "search_path"}, false, "farmer"),
		script: `-- In database "postgres":
			ALTER DATABASE "orchard" SET "search_path" TO '';`,
	}, {
		reason: "a list of libraries cannot be emptied with an empty string, which would name one and stop every login",
		plan:   plan(Setting{Role: "picker", Name: "Session_Preload_Libraries"}, false, ""),
		script: `-- In database "postgres", in one transaction:
			SELECT pg_catalog.set_config('session_preload_libraries', '', true);
			ALTER ROLE "picker" SET "session_preload_libraries" FROM CURRENT;`,
	}, {
		reason: "a list of empty names is an empty list",
		plan:   plan(Setting{Role: "picker", Name: "local_preload_libraries", Value: ` "", `}, false, ""),
		script: `-- In database "postgres", in one transaction:
			SELECT pg_catalog.set_config('local_preload_libraries', '', true);
			ALTER ROLE "picker" SET "local_preload_libraries" FROM CURRENT;`,
	}, {
		reason: "an empty name among libraries is left out",
		plan:   plan(Setting{Role: "picker", Name: "session_preload_libraries", Value: `"", auto_explain,`}, false, ""),
		script: `-- In database "postgres":
			ALTER ROLE "picker" SET "session_preload_libraries" TO 'auto_explain';`,
	}, {
		reason: "a custom parameter is no list, whatever its name",
		plan:   plan(Setting{Role: "picker", Name: "app.extra_libraries"}, false, ""),
		script: `-- In database "postgres":
			ALTER ROLE "picker" SET "app"."extra_libraries" TO '';`,
	}, {
		reason: "a value is masked if its name suggests a secret",
		plan:   plan(Setting{Role: "picker", Name: "app.jwt_secret", Value: "hunter2"}, false, ""),
		script: `-- In database "postgres":
			ALTER ROLE "picker" SET "app"."jwt_secret" TO '(hidden)';`,
		sent: `ALTER ROLE "picker" SET "app"."jwt_secret" TO 'hunter2'`, secrets: []string{"hunter2"},
	}, {
		reason: "a reset names one parameter and no value",
		plan:   plan(Setting{Role: "picker", Database: "orchard", Name: "app.jwt_secret", Value: "hunter2"}, true, "farmer"),
		script: `-- In database "postgres":
			ALTER ROLE "picker" IN DATABASE "orchard" RESET "app"."jwt_secret";`,
		rights: []string{"farmer"},
	}})
}
