package release

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/toolchain"
)

const (
	project = "terraform-provider-postgresql"
	module  = "github.com/terraformproviderpostgresql/" + project
	version = "0.1.0"
)

// publish commits the working tree to a clone of the repository, tags that as a
// release, and returns its folder. The clone has the commit at which go.mod requires the toolkit.
func publish(t *testing.T) string {
	t.Helper()
	root, err := toolchain.Root(t.Context())
	check(t, err)
	repository := t.TempDir()
	run(t, root, "git", "clone", "--no-checkout", "--no-tags", "--origin=source", ".", repository)
	for name := range strings.SplitSeq(run(t, root, "git", "ls-files", "--cached", "--others", "--exclude-standard"), "\n") {
		content, err := os.ReadFile(filepath.Join(root, name))
		if !errors.Is(err, fs.ErrNotExist) {
			check(t, err)
			write(t, filepath.Join(repository, name), string(content))
		}
	}

	// Git may read local repositories only, and finds the module's URL among them.
	config := filepath.Join(t.TempDir(), "gitconfig")
	write(t, config, "[user]\nname = test\nemail = test@example.com\n[url \"file://"+repository+"\"]\ninsteadOf = https://"+module+"\n")
	t.Setenv("GIT_CONFIG_GLOBAL", config)
	t.Setenv("GIT_ALLOW_PROTOCOL", "file")
	run(t, repository, "git", "remote", "add", "origin", "git@github.com:terraformproviderpostgresql/"+project)
	run(t, repository, "git", "add", "--all")
	run(t, repository, "git", "commit", "--allow-empty", "--message=Release")
	run(t, repository, "git", "tag", "v"+version)
	run(t, repository, "git", "tag", "customdiff/v"+version)
	return repository
}

// useOwnModuleCache keeps the made-up release out of the developer's module
// cache, which still supplies the dependencies.
func useOwnModuleCache(t *testing.T) {
	t.Helper()
	cache, proxy, _ := strings.Cut(run(t, ".", "go", "env", "GOMODCACHE", "GOPROXY"), "\n")
	t.Setenv("GOPROXY", "file://"+filepath.Join(cache, "cache", "download")+","+proxy)
	t.Setenv("GOMODCACHE", t.TempDir())
	t.Setenv("GOPRIVATE", module)
	// As in the release build, so that both share compiled packages.
	t.Setenv("GOFLAGS", "-modcacherw -trimpath")
	t.Setenv("CGO_ENABLED", "0")
}

func run(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	check(t, err)
	return string(content)
}

func write(t *testing.T, path, content string) {
	t.Helper()
	check(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
