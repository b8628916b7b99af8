package acctest_test

import (
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
)

func TestHarnessReportsPlansStateAndErrors(t *testing.T) {
	e := acctest.New(t, acctest.Managed())
	proxy := e.Proxy()
	e.Config(`resource "postgresql_database" "main" {
  for_each = toset(["orchard"])
  name     = each.key
}`)
	const address = `postgresql_database.main["orchard"]`
	e.Plan().Expect(acctest.Changes{address: acctest.Create}).Converge().ExpectNoWarnings()
	e.ExpectAttr(address, "owner", acctest.ManagedAdmin)
	if counts := proxy.Counts(); counts.Logins == 0 || counts.Statements == 0 {
		t.Errorf("the proxy counted %+v", counts)
	}

	e.Config(`resource "postgresql_database" "main" {
  for_each = toset(["orchard"])
  name     = each.key
  encoding = "LATIN1"
}`)
	e.Plan().Expect(acctest.Changes{address: acctest.Replace}).ExpectReplacePaths(address, "encoding")
	e.Destroy()
	if state := e.State(); len(state) > 0 {
		t.Errorf("state after destroy: %v", state)
	}

	e.Config(`resource "postgresql_database" "main" {
  name   = "orchard"
  colour = "red"
}`)
	failed := e.PlanFails("Unsupported argument").ExpectErrorAt(`colour = "red"`, "is not expected here")
	if got := failed.Errors(); len(got) != 1 || got[0].Line != 3 || got[0].Detail != `An argument named "colour" is not expected here.` {
		t.Errorf("errors = %+v", got)
	}
}

func TestManagedAdminCanUndoWhatScriptsMade(t *testing.T) {
	e := acctest.New(t, acctest.Managed())
	e.SQL("postgres", `CREATE ROLE "Crew"; CREATE ROLE picker; GRANT "Crew" TO picker; CREATE TABLE apples (); CREATE DATABASE orchard`)
	e.Expect("postgres", "SELECT rolsuper FROM pg_roles WHERE rolname = '"+acctest.ManagedAdmin+"'", "f")
	e.Expect("postgres", "SELECT pg_has_role('picker', 'Crew', 'USAGE'), pg_has_role('"+acctest.ManagedAdmin+"', 'Crew', 'USAGE')", "t|f")
	got, err := e.SQLAs(t.Context(), acctest.ManagedAdmin, "postgres", `REVOKE "Crew" FROM picker;
		SELECT pg_has_role('picker', 'Crew', 'MEMBER'); DROP ROLE picker; DROP TABLE apples; DROP DATABASE orchard`)
	if got != "f" || err != nil {
		t.Errorf("still a member = %q, %v", got, err)
	}
}
