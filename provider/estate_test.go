package provider_test

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
)

// takeOver applies a recorded estate, checks that the state has the values that cyrilgdn/postgresql stored, and then
// switches that provider's own state over as a user would.
func takeOver(t *testing.T, e *acctest.Env, estate, stateFile string) {
	t.Helper()
	e.Estate(estate)
	e.Converge()
	ours := e.State()
	e.WriteFile(acctest.StateFile, e.Fixture(stateFile))
	for address, recorded := range e.State() {
		for key, want := range recorded.Attrs {
			if got := ours[address].Attrs[key]; got != want && !mayDiffer(address, key, want, got) {
				t.Errorf("%s has %s = %q, and the recorded state %q", address, key, got, want)
			}
		}
	}
	e.Run("state", "replace-provider", "-auto-approve", "registry.terraform.io/hashicorp/postgresql", acctest.Source).ExpectSuccess()
	e.ExpectEmptyPlan()
}

func mayDiffer(address, key, recorded, ours string) bool {
	unordered := regexp.MustCompile(`^(tables|sequences)\.\d+\.`)
	empty := []string{"", "0"}
	switch {
	case strings.HasPrefix(address, "data.") && unordered.MatchString(key):
		return true // The recorded lists have no fixed order. Their lengths are compared.
	case strings.HasPrefix(address, "postgresql_extension.") && key == "version":
		return true // The default depends on the server.
	case strings.HasSuffix(key, ".#") || strings.HasSuffix(key, ".%"):
		return slices.Contains(empty, recorded) && slices.Contains(empty, ours)
	}
	return false
}

func changeAndDestroyEstate(t *testing.T, e *acctest.Env) {
	t.Helper()
	edit(t, e, `"orchard_readers"`, `"orchard_viewers"`, `["INSERT", "UPDATE", "DELETE"]`, `["INSERT"]`, "fake-app-password", "fake-new-password")
	plan := e.Plan()
	for address, action := range plan.Changes() {
		if action != update {
			t.Errorf("%s is planned as %s", address, action)
		}
	}
	plan.Converge()
	e.Expect("orchard", `SELECT has_table_privilege('orchard_viewers', 'sales.orders', 'SELECT'),
		has_table_privilege('orchard_writers', 'sales.orders', 'DELETE')`, "t|f")
	if !canLogIn(t, e, "orchard_app", "fake-new-password") {
		t.Error("the new password does not work")
	}
	e.Destroy()
	e.Expect(pg, "SELECT string_agg(rolname, ' ' ORDER BY rolname) FROM pg_roles WHERE oid > 16383", "break_glass orchard_migrator")
	e.Expect(pg, "SELECT (SELECT count(*) FROM pg_replication_slots), count(*) FROM pg_database WHERE datname ~* 'ledger|scratch'", "0|0")
}

func TestEstateOf1_26IsTakenOver(t *testing.T) {
	e := acctest.New(t, acctest.Superuser())
	e.RequireTerraform("1.11")
	e.RequireServer(13)
	takeOver(t, e, "estate", "state-1.26.0.json")
	changeAndDestroyEstate(t, e)
}

func TestEstateOf1_14IsTakenOver(t *testing.T) {
	e := acctest.New(t, acctest.Superuser())
	takeOver(t, e, "estate-sdkv1", "state-1.14.0.json")
	changeAndDestroyEstate(t, e)
}

func TestSecurityLabelEstateIsTakenOver(t *testing.T) {
	const labels = "SELECT objtype, objname, label FROM pg_seclabels ORDER BY label COLLATE \"C\""
	e := acctest.New(t, acctest.Labels(), acctest.Superuser())
	e.RequireTerraform("1.11") // An older one plans to remove the sensitive marks that 1.11 put in the state.
	takeOver(t, e, "seclabel", "state-1.26.0.json")
	e.SQL(pg, `CREATE TABLE vault."Keys" (id int); CREATE FUNCTION weigh(int) RETURNS int LANGUAGE sql AS 'SELECT 1'`)
	edit(t, e, `"MASKED"`, `"HIDDEN"`, `= "vault"`, `= "safe"`)
	e.WriteFile("more.tf", `
		resource "postgresql_security_label" "more" {
			for_each       = { TABLE = "${postgresql_schema.vault.name}.Keys", column = "safe.Keys.id", function = "weigh(int4)" }
			label_provider = "anylabel"
			object_type    = each.key
			object_name    = each.value
			label          = "on ${each.key}"
		}`)
	e.Converge()
	e.Converge("-replace=postgresql_role.mixed")
	e.Expect(pg, labels, `role|masked_analyst|HIDDEN
schema|safe|TRUSTED
role|"Night-Shift"|it's restricted
table|safe."Keys"|on TABLE
column|safe."Keys".id|on column
function|weigh(integer)|on function`)
	const column = `postgresql_security_label.more["column"]`
	e.Run("state", "rm", column).ExpectSuccess()
	e.Import(column, "anylabel.column.safe.Keys.id")
	e.ExpectEmptyPlan()
	e.SQL(pg, `DROP TABLE safe."Keys"`)
	e.Destroy()
	e.Expect(pg, labels, "")
}

// loadEveryResource needs the option Labels.
func loadEveryResource(e *acctest.Env) {
	e.Setenv("TF_VAR_superuser", strconv.FormatBool(!e.Managed()))
	e.Estate("every-resource")
	e.SecondServer().SQL(pg, "CREATE TABLE crates (id int PRIMARY KEY); CREATE PUBLICATION outflow FOR TABLE crates; CREATE PUBLICATION more")
}

// The state was written by commit 0873f28, with schema version 0.
func TestStateOfSchemaVersion0Opens(t *testing.T) {
	e := acctest.New(t, acctest.Superuser(), acctest.Labels())
	e.RequireTerraform("1.11") // An older one plans to remove the sensitive marks that 1.11 put in the state.
	loadEveryResource(e)
	e.Apply()
	e.WriteFile(acctest.StateFile, e.Fixture("state-0873f28.json"))
	recorded := e.State()
	e.ExpectEmptyPlan()
	e.Apply("-refresh-only")
	refreshed := e.State()
	for address, instance := range recorded {
		for key, want := range instance.Attrs {
			ofThisServer := slices.Contains([]string{"oid", "status", "version", "wal_status", "inherit", "set"}, key)
			if got := refreshed[address].Attrs[key]; got != want && !ofThisServer && !mayDiffer(address, key, want, got) {
				t.Errorf("%s has %s = %q, and the recorded state %q", address, key, got, want)
			}
		}
	}
	e.Destroy()
}
