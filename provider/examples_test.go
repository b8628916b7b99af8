package provider_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/pgserver"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider"
)

func readExample(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(append([]string{"..", "examples"}, path...)...))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

const exampleTable = "CREATE TABLE apples (id serial, kind text)"

// Each resource's example in the docs applies, imports by the documented command, and is destroyed.
func TestResourceExamples(t *testing.T) {
	t.Parallel()
	for name := range provider.New().ResourcesMap {
		t.Run(name, func(t *testing.T) {
			options := []acctest.Option{acctest.Superuser()}
			if name == "postgresql_security_label" {
				options = append(options, acctest.Labels())
			}
			e := acctest.New(t, options...)
			e.SQL(pg, exampleTable)
			e.Setenv("TF_VAR_depot_password", "fake")
			switch name {
			case "postgresql_publication":
				e.RequireServer(15)
			case "postgresql_subscription":
				e.RequireTerraform("1.11") // An older one plans to add the variable's sensitive mark after an import.
				e.SecondServer().SQL(pg, "CREATE PUBLICATION harvest")
				e.Setenv("TF_VAR_publisher", fmt.Sprintf("host=127.0.0.1 port=%d user=postgres", e.SecondServer().Port))
			}
			e.Config(readExample(t, "resources", name, "resource.tf"))
			e.Apply()
			command := strings.Fields(readExample(t, "resources", name, "import.sh"))
			address, id := command[len(command)-2], strings.Trim(command[len(command)-1], "'")
			created := e.Attr(address, "id")
			e.Run("state", "rm", address).ExpectSuccess()
			e.Import(address, id)
			e.ExpectAttr(address, "id", created)
			e.ExpectEmptyPlan()
			e.Destroy()
		})
	}
}

// The provider block is the documented one too.
func TestDataSourceExamples(t *testing.T) {
	e := acctest.New(t, acctest.Superuser(), acctest.TLS())
	e.WriteFile("provider.tf", readExample(t, "provider-block", "provider.tf"))
	e.Setenv("PGPORT", strconv.Itoa(e.Port))
	e.Setenv("PGPASSWORD", pgserver.Password)
	e.SQL(pg, exampleTable+"; SELECT pg_create_physical_replication_slot('standby')")
	want := map[string]string{
		"postgresql_schemas": "public", "postgresql_tables": "apples", "postgresql_sequences": "apples_id_seq",
		"postgresql_roles": "postgres", "postgresql_databases": "postgres", "postgresql_replication_slots": "standby",
		"postgresql_effective_privileges": "postgres",
	}
	for name := range provider.New().DataSourcesMap {
		e.Config(readExample(t, "data-sources", name, "data-source.tf"))
		e.Apply().ExpectNoWarnings()
		if got := e.Output("found"); got != want[name] || got == "" {
			t.Errorf("%s found %q", name, got)
		}
	}
}

func TestSchemaIsValid(t *testing.T) {
	t.Parallel()
	if err := provider.New().InternalValidate(); err != nil {
		t.Fatal(err)
	}
}
