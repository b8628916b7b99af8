package provider_test

import (
	"regexp"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
)

const (
	farServer = "postgresql_server.far"
	myMapping = "postgresql_user_mapping.me"
)

func TestMappingFollowsItsServerAndHidesItsPassword(t *testing.T) {
	const mapped = "SELECT srvname, usename, umoptions FROM pg_user_mappings"
	e := loaded(t, "user-mapping-password", acctest.Superuser(), acctest.Setting("log_statement", "all"), acctest.Log("TRACE"))
	plan := e.Plan()
	output := plan.Text() + plan.Converge().Text()
	output += e.Plan("-replace=" + farServer).Expect(all(replace, farServer, myMapping)).Converge().Text()
	edit(t, e, `= "far"`, "= \"near\"\n drop_cascade = true")
	output += e.Plan().Expect(all(update, farServer, myMapping)).Converge().Text()
	output += e.Converge("-replace=" + farServer).Text()
	edit(t, e, `"user" :`, `"usr" :`)
	output += e.ApplyFails(`invalid option "usr"`).Text()
	expectNowhere(t, "first-Secret", map[string]string{"the server's log": e.ServerLog(), "the provider's log": e.ProviderLog(), "the output": output})
	e.Expect(pg, mapped, "near|picker|{password=first-Secret,user=picker}")
}

// This admin can neither mute the log nor read the options back.
func TestManagedAdminsMappingStaysOutOfTheLog(t *testing.T) {
	e := loaded(t, "user-mapping-password", acctest.Managed(), acctest.Setting("log_statement", "ddl"))
	e.SuperSQL(pg, "GRANT USAGE ON FOREIGN DATA WRAPPER postgres_fdw TO "+e.Admin())
	e.Converge()
	edit(t, e, "first-Secret", "second-Secret")
	e.Plan().Expect(changes{myMapping: update}).Converge()
	e.Expect(pg, "SELECT umoptions FROM pg_user_mapping", "{password=second-Secret,user=picker}")
	edit(t, e, `"user" :`, `"usr" :`)
	e.ApplyFails(`invalid option "usr"`)
	expectNowhere(t, "d-Secret", map[string]string{"the server's log": e.ServerLog()})
}

func TestMutedLogHidesAMappingFromAnEventTrigger(t *testing.T) {
	e := loaded(t, "user-mapping-password", acctest.Superuser())
	e.SQL(pg, `CREATE FUNCTION audit() RETURNS event_trigger LANGUAGE plpgsql AS $$BEGIN RAISE LOG 'audited %', tg_tag; END$$;
		CREATE EVENT TRIGGER audit ON ddl_command_end EXECUTE FUNCTION audit()`)
	e.Converge()
	e.AwaitServerLog(regexp.MustCompile("audited CREATE SERVER"))
	expectNowhere(t, "first-Secret", map[string]string{"the server's log": e.ServerLog()})
}

func TestServerChangesInPlace(t *testing.T) {
	e := acctest.New(t, acctest.Superuser())
	e.SQL(pg, `CREATE FOREIGN DATA WRAPPER plain; CREATE ROLE "Night-Shift"`)
	e.Config(`
		resource "postgresql_server" "far" {
			server_name    = "far.away"
			fdw_name       = "plain"
			server_version = "1"
			server_owner   = "Night-Shift"
			options        = { kept = "a=b", changed = "1", dropped = "it's" }
		}
		resource "postgresql_user_mapping" "me" {
			server_name = postgresql_server.far.server_name
			user_name   = "public"
		}`)
	e.Converge()
	reimport(t, e, map[string]string{farServer: "far.away", myMapping: `public."far.away"`})
	edit(t, e, `server_version = "1"`, "", `changed = "1", dropped = "it's"`, `changed = "", added = "\\"`)
	e.Plan().Expect(changes{farServer: update}).Converge()
	e.Expect(pg, "SELECT srvversion, srvoptions FROM pg_foreign_server", `|{changed=,kept=a=b,"added=\\"}`)
}
