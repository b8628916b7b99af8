package connect

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/pgserver"
)

func TestDefaults(t *testing.T) {
	want := keywords{
		"host": "localhost", "port": "5432", "user": "postgres", "dbname": "postgres",
		"sslmode": "require", "connect_timeout": "180", "application_name": "Terraform provider",
	}
	if diff := cmp.Diff(want, must(Settings{}.keywords())); diff != "" {
		t.Error(diff)
	}
	if got := must(Settings{TimeoutSeconds: -1}.keywords())["connect_timeout"]; got != "0" {
		t.Errorf("no limit became connect_timeout=%s", got)
	}
}

func TestAnyTextSurvivesTheConnectionString(t *testing.T) {
	isolate(t)
	text := rapid.StringOfN(rapid.RuneFrom([]rune("a =\\'\"\n#?%/@é")), 1, 12, -1)
	rapid.Check(t, func(t *rapid.T) {
		user, password := text.Draw(t, "user"), text.Draw(t, "password")
		config := must(parse(must(Settings{Username: user, Password: password}.keywords())))
		if config.User != user || config.Password != password {
			t.Fatalf("got user %q and password %q", config.User, config.Password)
		}
	})
}

func TestLibpqSources(t *testing.T) {
	const odd = `a b?#%'\`
	server := pgserver.ForTest(t, pgserver.Options{})
	must(server.SQL(t.Context(), "postgres", `CREATE ROLE app LOGIN PASSWORD 'app:secret';
		CREATE DATABASE "`+odd+`" ENCODING 'LATIN1' TEMPLATE template0`))
	const session = `SELECT concat_ws('|', current_user, current_setting('application_name'), current_setting('TimeZone'), current_setting('work_mem'))`
	fromEnvironment := func(t *testing.T) string {
		t.Setenv("PGHOST", pgserver.Host)
		t.Setenv("PGPORT", strconv.Itoa(server.Port))
		t.Setenv("PGSSLMODE", "disable")
		return isolate(t)
	}

	t.Run("variables", func(t *testing.T) {
		fromEnvironment(t)
		wantAnswer(t, Settings{Password: pgserver.Password}, session, "postgres|Terraform provider|UTC|4MB")
		for name, value := range map[string]string{
			"PGUSER": "app", "PGPASSWORD": "app:secret", "PGAPPNAME": "ci", "PGTZ": "Asia/Tokyo",
			"PGOPTIONS": "-c work_mem=7MB", "PGCLIENTENCODING": "LATIN1", "PGDATABASE": odd,
		} {
			t.Setenv(name, value)
		}
		wantAnswer(t, Settings{}, session, "app|ci|Asia/Tokyo|7MB")
		wantAnswer(t, Settings{Username: "postgres", Password: pgserver.Password}, "SELECT current_user", "postgres")
		if got := ask(t, New(Settings{}), must(DefaultDatabase()), "SELECT current_database() || chr(233)"); got != odd+"é" {
			t.Errorf("got %q from a LATIN1 database", got)
		}
	})
	t.Run("the password file is searched for each database", func(t *testing.T) {
		write(t, "*:*:template1:app:wrong\n*:*:postgres:app:app\\:secret\n", fromEnvironment(t), ".pgpass")
		d := New(Settings{Username: "app"})
		logIn(t, d, 1)
		if _, err := d.Connect(t.Context(), "template1"); err == nil || !strings.Contains(err.Error(), "28P01") {
			t.Errorf("got %v, want template1's own wrong password", err)
		}
	})
	t.Run("a service beats variables and defaults, but not settings", func(t *testing.T) {
		home := fromEnvironment(t)
		t.Setenv("PGSSLMODE", "verify-full")
		t.Setenv("PGUSER", "nobody")
		t.Setenv("PGSERVICE", "main")
		passfile := write(t, "*:*:*:app:app\\:secret\n", home, "passwords")
		write(t, fmt.Sprintf("[main]\r\nuser=app\r\ndbname=template1\nsslmode=disable\napplication_name=svc\nkeepalives=1\ngssencmode=disable\npassfile=%s\n", passfile),
			home, ".pg_service.conf")
		wantAnswer(t, Settings{}, session, "app|svc|UTC|4MB")
		wantAnswer(t, Settings{Username: "postgres", Password: pgserver.Password}, "SELECT current_user", "postgres")
		if got := must(DefaultDatabase()); got != "template1" {
			t.Errorf("DefaultDatabase() = %q", got)
		}

		t.Setenv("PGSERVICE", "other")
		_ = wantFailure(t, Settings{}, `PGSERVICE is "other"`)
		t.Setenv("PGSERVICEFILE", home+"/absent")
		_ = wantFailure(t, Settings{}, "check PGSERVICEFILE")
	})
	t.Run("a safeguard that is lacking is refused", func(t *testing.T) {
		fromEnvironment(t)
		t.Setenv("PGSSLCRL", "revoked.crl")
		_ = wantFailure(t, Settings{}, "unset PGSSLCRL")
	})
}

func TestCheckHost(t *testing.T) {
	for host, want := range map[string]string{
		"db": "", "::1": "", "a,b": "", "/run/a@b:1": "",
		"db:6432":                      `set host = "db" and port = 6432`,
		"postgres://me:url-secret@db/": "not a URL",
		"me:url-secret@db":             "not a URL",
		"me:url-secret":                "not a URL",
		"db:6432/orchard":              "not a URL",
		"host=db password=url-secret":  "or a connection string",
		"password=url-secret db:6432":  "or a connection string",
		"[::1]:6432":                   `set host = "::1" and port = 6432`,
		"/run/a=b":                     "",
	} {
		err := checkHost(host, SchemePostgres)
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("checkHost(%q) = %v, want %q", host, err, want)
		}
		wantHidden(t, err, "url-secret")
	}
}

func TestCheckHostLetsAnInstanceNameHaveColons(t *testing.T) {
	for host, valid := range map[string]bool{
		"project:region:db": true, "example.com:project:region:db": true, "project:db": true,
		"me:url-secret@project:region:db": false, "host=project:region:db password=url-secret": false,
	} {
		err := checkHost(host, SchemeGCP)
		if (err == nil) != valid {
			t.Errorf("checkHost(%q) = %v", host, err)
		}
		wantHidden(t, err, "url-secret")
	}
}
