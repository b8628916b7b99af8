package provider_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
)

type changes = acctest.Changes

const (
	create  = acctest.Create
	update  = acctest.Update
	replace = acctest.Replace
	destroy = acctest.Delete

	// pg is the provider's database.
	pg = "postgres"

	createBeforeDestroy = "; lifecycle { create_before_destroy = true }"
	temporaryRoles      = "SELECT count(*) FROM pg_roles WHERE rolname ~ '^terraform'"

	mainDatabase = "postgresql_database.main"
	barnSchema   = "postgresql_schema.barn"
	pickerRole   = "postgresql_role.picker"
	readGrant    = "postgresql_grant.read"
)

// loaded starts a test on one of testdata/cases.
func loaded(t *testing.T, name string, options ...acctest.Option) *acctest.Env {
	t.Helper()
	e := acctest.New(t, options...)
	e.Case(name)
	return e
}

// applied also applies the case.
func applied(t *testing.T, name string, options ...acctest.Option) *acctest.Env {
	t.Helper()
	e := loaded(t, name, options...)
	e.Apply()
	return e
}

// drifted also makes the case's change outside Terraform.
func drifted(t *testing.T, name string, options ...acctest.Option) *acctest.Env {
	t.Helper()
	e := applied(t, name, options...)
	e.Drift()
	return e
}

// edit changes every occurrence of each old text in the configuration to the new one that follows it.
func edit(t *testing.T, e *acctest.Env, oldAndNew ...string) {
	t.Helper()
	config := e.ReadFile("main.tf")
	for i := 0; i < len(oldAndNew); i += 2 {
		if !strings.Contains(config, oldAndNew[i]) {
			t.Fatalf("the configuration has no %q", oldAndNew[i])
		}
	}
	e.Config(strings.NewReplacer(oldAndNew...).Replace(config))
}

// all gives each address the same action.
func all(action acctest.Action, addresses ...string) changes {
	want := changes{}
	for _, address := range addresses {
		want[address] = action
	}
	return want
}

// reimport forgets the state, and checks that import blocks bring it back with no change.
func reimport(t *testing.T, e *acctest.Env, ids map[string]string) {
	t.Helper()
	e.WriteFile(acctest.StateFile, "")
	var blocks strings.Builder
	for address, id := range ids {
		fmt.Fprintf(&blocks, "import {\n to = %s\n id = %q\n}\n", address, id)
	}
	e.WriteFile("import.tf", blocks.String())
	e.Plan().Expect(changes{}).Converge()
	e.WriteFile("import.tf", "")
}

func expectNowhere(t *testing.T, secret string, texts map[string]string) {
	t.Helper()
	for place, text := range texts {
		if i := strings.Index(text, secret); i >= 0 {
			t.Errorf("%s holds the secret: %s", place, text[max(0, i-200):i+len(secret)])
		}
	}
}

// hcl spells resources that are each given as `type.name argument = value; ...`, where @ stands for postgresql_.
func hcl(resources ...string) string {
	var config strings.Builder
	for _, resource := range resources {
		address, body, _ := strings.Cut(strings.ReplaceAll(resource, "@", "postgresql_"), " ")
		kind, name, _ := strings.Cut(address, ".")
		fmt.Fprintf(&config, "resource %q %q {\n%s\n}\n", kind, name, strings.ReplaceAll(body, "; ", "\n"))
	}
	return config.String()
}

// configured starts a test by applying such resources.
func configured(t *testing.T, setup string, resources ...string) *acctest.Env {
	t.Helper()
	e := acctest.New(t, acctest.Superuser())
	e.SQL(pg, setup)
	e.Config(hcl(resources...))
	e.Apply()
	return e
}
