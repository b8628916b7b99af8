package release

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestAdoptingTheToolkitAddsOneLineToGoMod(t *testing.T) {
	if testing.Short() {
		t.Skip("builds with another Go")
	}
	publish(t)
	adopter := t.TempDir()
	t.Setenv("GOWORK", "off")
	t.Setenv("GOROOT", "")
	oldestGo := filepath.Join(run(t, adopter, "env", "GOTOOLCHAIN=go1.23.12", "go", "env", "GOROOT"), "bin", "go")
	useOwnModuleCache(t)
	goMod := func() []string {
		return strings.Fields(strings.NewReplacer("require", "", "(", "", ")", "", " v", "@v").Replace(read(t, filepath.Join(adopter, "go.mod"))))
	}

	write(t, filepath.Join(adopter, "go.mod"), "module example.com/adopter\n\ngo 1.23\n\nrequire github.com/hashicorp/terraform-plugin-sdk/v2 v2.34.0\n")
	write(t, filepath.Join(adopter, "provider.go"), "package consumer\n\nimport _ \"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema\"\n")
	run(t, adopter, oldestGo, "mod", "tidy")
	before := goMod()

	write(t, filepath.Join(adopter, "rule_test.go"), read(t, "testdata/rule_test.go"))
	toolkit := module + "/customdiff@v" + version
	run(t, adopter, oldestGo, "get", toolkit)
	run(t, adopter, oldestGo, "mod", "tidy")
	after := goMod()
	if slices.Sort(after); !slices.Equal(after, slices.Sorted(slices.Values(append(before, toolkit)))) {
		t.Errorf("go.mod had %q, and now has %q", before, after)
	}
	if out := run(t, adopter, oldestGo, "test", "-v"); !strings.Contains(out, "--- PASS: TestDeadServerIsReplaced") {
		t.Errorf("the adopter's test did not run:\n%s", out)
	}
}
