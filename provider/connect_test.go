package provider_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/pgserver"
)

func TestConnectFailureIsOneErrorAndNeverGone(t *testing.T) {
	e := acctest.New(t, acctest.Superuser(), acctest.Log("TRACE"))
	e.Config(`resource "postgresql_database" "app" { name = "app" }`)
	e.Apply()
	const wrongPassword = "not-the-Secret"
	fails := func(advice string) {
		t.Helper()
		// A refresh that took the database for gone would write that to the state.
		result := e.Run("refresh").ExpectError(advice).ExpectNoText(pgserver.Password, wrongPassword)
		if got := len(result.Errors()); got != 1 {
			t.Errorf("got %d errors, want one:\n%s", got, result.Text())
		}
		e.ExpectAttr("postgresql_database.app", "name", "app")
	}

	e.SetProvider("password", strconv.Quote(wrongPassword))
	fails("check username and password")
	e.SetProvider("password", strconv.Quote(pgserver.Password))

	e.SetProvider("sslmode", "")
	fails(`the server does not offer TLS, which sslmode "require" needs`)
	e.SetProvider("sslmode", `"disable"`)

	e.SetProvider("host", strconv.Quote(e.SocketDir()+"/absent"))
	fails("check host and port")
	e.SetProvider("host", strconv.Quote(pgserver.Host))

	e.SetProvider("database", `"absent"`)
	fails("check database")
	e.SetProvider("database", "")

	e.Stop()
	fails("connection refused")

	if log := e.ProviderLog(); strings.Contains(log, pgserver.Password) || strings.Contains(log, wrongPassword) {
		t.Error("the log shows a password")
	}
}

func TestConnectWithInlineCertificates(t *testing.T) {
	e := acctest.New(t, acctest.Superuser(), acctest.TLS(), acctest.Log("TRACE"), acctest.HBA("hostssl all all 127.0.0.1/32 cert"))
	cert, key, err := e.ClientCert(pgserver.Superuser)
	if err != nil {
		t.Fatal(err)
	}
	e.SetProvider("password", "")
	e.SetProvider("sslmode", `"verify-full"`)
	e.SetProvider("sslrootcert", fmt.Sprintf("file(%q)", e.RootCert()))
	e.SetProvider("clientcert", fmt.Sprintf("{\ncert = %q\nkey = %q\nsslinline = true\n}", cert, key))
	e.Config(`resource "postgresql_database" "app" { name = "app" }`)
	e.Converge()
	if strings.Contains(e.ProviderLog(), strings.Split(string(key), "\n")[1]) {
		t.Error("the log shows the private key")
	}
}

func TestConnectToServerMadeInTheSameApply(t *testing.T) {
	e := acctest.New(t)
	e.RequireTerraform("1.4")
	e.SetProvider("host", "terraform_data.server.output")
	e.Config(`resource "terraform_data" "server" { input = "127.0.0.1" }
resource "postgresql_database" "app" { name = "app" }`)
	proxy := e.Proxy()
	plan := e.Plan()
	if logins := proxy.Counts().Logins; logins != 0 {
		t.Errorf("the plan logged in %d times before the host was known", logins)
	}
	plan.Converge()

	// The default host has this very database, but must not be asked in the unknown one's place.
	e.Setenv("PGHOST", pgserver.Host)
	proxy.Reset()
	e.Plan("-replace=terraform_data.server").Expect(acctest.Changes{"terraform_data.server": acctest.Replace}).
		ExpectWarning("last known state", "host will not be known until apply")
	if logins := proxy.Counts().Logins; logins != 0 {
		t.Errorf("the plan logged in %d times", logins)
	}
}
