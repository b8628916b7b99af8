//go:build release

package release

import (
	"slices"
	"strings"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/toolchain"
)

// followGuide runs the shell block under a heading of the migration guide, and returns the result of its last command.
func followGuide(t *testing.T, e *acctest.Env, heading string) (last *acctest.Result) {
	t.Helper()
	_, section, _ := strings.Cut(read(t, "../../../docs/guides/migrating.md"), "\n## "+heading+"\n")
	_, block, _ := strings.Cut(section, "```shell\n")
	block, _, _ = strings.Cut(block, "```")
	for line := range strings.Lines(strings.TrimSpace(block)) {
		args := strings.Fields(line)[1:]
		switch args[0] { // Where a user types yes.
		case "state":
			args = slices.Insert(args, 2, "-auto-approve")
		case "apply":
			e.Plan().Expect(acctest.Changes{"postgresql_user_mapping.app": acctest.Update, "postgresql_user_mapping.bare": acctest.Update})
			args = append(args, "-auto-approve")
		}
		last = e.Run(args...).ExpectSuccess()
	}
	return last
}

func TestReleaseMigrationGuide(t *testing.T) {
	incumbent, err := toolchain.Incumbent(t.Context())
	check(t, err)
	e := acctest.New(t, acctest.Superuser(), acctest.Installed())
	e.Mirror("registry.terraform.io/cyrilgdn/postgresql", toolchain.IncumbentVersion, incumbent)
	ours := e.ReadFile("provider.tf")
	theirs := strings.ReplaceAll(ours, "terraformproviderpostgresql", "cyrilgdn")
	e.WriteFile("provider.tf", theirs)
	e.Estate("estate")
	e.Converge("-parallelism=1")

	e.WriteFile("provider.tf", ours)
	followGuide(t, e, "Switch").ExpectText("No changes.")
	e.Apply()
	if state := e.ReadFile(acctest.StateFile); !strings.Contains(state, "wal_status") || strings.Contains(state, "cyrilgdn") {
		t.Fatal("this provider has not written the state")
	}

	e.WriteFile("provider.tf", theirs)
	followGuide(t, e, "Switch back").ExpectText("No changes.")
}
