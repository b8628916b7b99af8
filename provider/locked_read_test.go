package provider_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/pgserver"
)

func TestPlanWaitsForNoTable(t *testing.T) {
	e := loaded(t, "plan-waits-on-unrelated-lock", acctest.Labels())
	e.WriteFile("more.tf", `
		resource "postgresql_index" "partial" {
			name  = "positive"
			table = "t"
			where = "a>0"
			column { expression = "a+1" }
		}
		resource "postgresql_security_label" "column" {
			label_provider = "anylabel"
			object_type    = "column"
			object_name    = "t.a"
			label          = "MASKED"
		}`)
	if !e.Managed() {
		e.WriteFile("all.tf", `resource "postgresql_publication" "all" {
			name       = "everything"
			all_tables = true
		}`)
	}
	e.Apply()
	holder := e.Session(pgserver.Superuser, pg)
	holder.Exec("BEGIN; LOCK other")
	logged := len(e.ServerLog())
	e.ExpectEmptyPlan().ExpectNoWarnings()
	holder.Exec("LOCK t")
	e.ExpectEmptyPlan().ExpectWarning("postgresql_index.partial", "locked by another session")
	if strings.Contains(e.ServerLog()[logged:], "lock timeout") {
		t.Error("a plan waited for a lock")
	}
}

func TestPlanWaitsForNoTableOfAnotherFunction(t *testing.T) {
	e := acctest.New(t)
	e.SQL(pg, "CREATE TABLE other (id int); CREATE FUNCTION theirs(x other DEFAULT ROW(1)::other) RETURNS int LANGUAGE sql AS 'SELECT 1'")
	e.Config(hcl(`@function.many count = 15; name = "f${count.index}"; returns = "int"; language = "sql"; body = "SELECT 1"`))
	e.Apply()
	e.Session(pgserver.Superuser, pg).Exec("BEGIN; LOCK other")
	e.ExpectEmptyPlan().ExpectNoWarnings()
}

// A guess about a locked table would differ between the plan and the apply.
func TestComparisonsAndImportsOutlastALock(t *testing.T) {
	e := acctest.New(t, acctest.Setting("log_statement", "all"))
	e.RequireServer(15)
	e.SQL(pg, "CREATE TABLE apples (id int PRIMARY KEY); CREATE TABLE pears (id int PRIMARY KEY); CREATE INDEX big ON apples (id) WHERE id > 9")
	e.Config(hcl(`@publication.p name = "p"; table {; name = "apples"; where = "id>0"; }`, `@index.i name = "i"; table = "apples"; where = "id>0"; column { name = "id" }`))
	e.Apply()
	holder := e.Session(pgserver.Superuser, pg)
	underLock := func(args ...string) {
		holder.Exec("BEGIN; LOCK apples; SELECT 'lock for " + args[0] + "'")
		command := e.Start(args...)
		e.AwaitServerLog(regexp.MustCompile(`(?s)lock for ` + args[0] + `(.*?AccessExclusiveLock){6}`))
		holder.Exec("COMMIT")
		command.Wait().ExpectSuccess()
	}
	e.Config(hcl(`@publication.p name = "p"; table {; name = "apples"; where = "id > 0"; }; table { name = "pears" }`,
		`@index.i name = "j"; table = "apples"; where = "id>5"; column { name = "id" }`))
	underLock("plan", "-out=saved")
	underLock("apply", "saved")
	e.ExpectEmptyPlan()
	e.WriteFile("big.tf", hcl(`@index.big name = "big"; table = "apples"; where = "id > 9"; column { name = "id" }`))
	underLock("import", "postgresql_index.big", "postgres.public.big")
	e.ExpectEmptyPlan()
}
