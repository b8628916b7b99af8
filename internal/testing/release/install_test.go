//go:build release

package release

import (
	"archive/zip"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/mod/sumdb/dirhash"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/pgserver"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/toolchain"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/workspace"
)

func TestReleaseZip(t *testing.T) {
	repository := publish(t)
	config := filepath.Join(t.TempDir(), "goreleaser.yml")
	thisPlatform := regexp.MustCompile(`goos: .*\n(\s*)goarch: .*`).ReplaceAllString(read(t, filepath.Join(repository, ".goreleaser.yml")),
		"goos: ["+runtime.GOOS+"]\n${1}goarch: ["+runtime.GOARCH+"]")
	write(t, config, thisPlatform)
	run(t, repository, "goreleaser", "release", "--config", config, "--skip=publish,sign")

	prefix := filepath.Join(repository, "dist", project+"_"+version+"_")
	archive := prefix + runtime.GOOS + "_" + runtime.GOARCH + ".zip"
	sums := read(t, prefix+"SHA256SUMS")
	for published, path := range map[string]string{
		archive:                  archive,
		prefix + "manifest.json": filepath.Join(repository, "terraform-registry-manifest.json"),
	} {
		if line := fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(read(t, path))), filepath.Base(published)); !strings.Contains(sums, line) {
			t.Errorf("the checksums lack %q:\n%s", line, sums)
		}
	}

	files, err := zip.OpenReader(archive)
	check(t, err)
	defer func() { _ = files.Close() }()
	unpacked := t.TempDir()
	check(t, os.CopyFS(unpacked, files))
	replaceLostSlot(t, filepath.Join(unpacked, project+"_v"+version))
}

func TestReleaseFromGit(t *testing.T) {
	publish(t)
	useOwnModuleCache(t)

	bin := t.TempDir()
	t.Setenv("GOBIN", bin)
	run(t, bin, "go", "install", module+"@v"+version)
	replaceLostSlot(t, filepath.Join(bin, project))
}

// The hash needs no git history, so this holds in a shallow clone too.
func TestToolkitPin(t *testing.T) {
	root, err := toolchain.Root(t.Context())
	check(t, err)
	const toolkit = module + "/customdiff"
	pinned := regexp.MustCompile(`(?m)^` + toolkit + ` (\S+) (h1:\S+)$`)
	var version, want string
	for _, line := range pinned.FindAllStringSubmatch(read(t, filepath.Join(root, "go.sum")), -1) {
		if !strings.HasSuffix(line[1], "/go.mod") {
			version, want = line[1], line[2]
		}
	}
	prefix := toolkit + "@" + version + "/"
	var files []string
	for name := range strings.SplitSeq(run(t, filepath.Join(root, "customdiff"), "git", "ls-files", "--cached", "--others", "--exclude-standard"), "\n") {
		files = append(files, prefix+name)
	}
	got, err := dirhash.Hash1(files, func(name string) (io.ReadCloser, error) {
		return os.Open(filepath.Join(root, "customdiff", strings.TrimPrefix(name, prefix)))
	})
	if check(t, err); got != want {
		t.Errorf("customdiff/ differs from %s, which go.mod requires; commit it, run make pin, and commit again", version)
	}
}

// loseSlot stands in for a standby that once connected, and then fell too far behind.
const loseSlot = `
SELECT pg_drop_replication_slot('standby');
SELECT pg_create_physical_replication_slot('standby', true);
SELECT pg_logical_emit_message(false, 'pad', 'x'), pg_switch_wal();
SELECT pg_logical_emit_message(false, 'pad', 'x'), pg_switch_wal();
CHECKPOINT;`

// replaceLostSlot has terraform init install binary from a filesystem mirror,
// and checks that it does the provider's main job.
func replaceLostSlot(t *testing.T, binary string) {
	t.Helper()
	server := pgserver.ForTest(t, pgserver.Options{Settings: map[string]string{"max_slot_wal_keep_size": "0"}})
	program, err := toolchain.FindTerraform(t.Context())
	check(t, err)
	w, err := workspace.New(program, t.TempDir())
	check(t, err)
	check(t, w.Mirror(workspace.Source, version, binary))
	check(t, w.WriteProvider(workspace.Source, workspace.Login(server.Port)))
	check(t, w.Write("main.tf", `resource "postgresql_physical_replication_slot" "standby" { name = "standby" }`))
	terraform := func(command string, args ...string) string {
		t.Helper()
		out, err := w.Run(t.Context(), append([]string{command, "-no-color"}, args...)...)
		check(t, err)
		return out
	}
	wantLost := func(script, want string) {
		t.Helper()
		out, err := server.SQL(t.Context(), "postgres", script+"SELECT 'lost=' || (wal_status IS NOT DISTINCT FROM 'lost') FROM pg_replication_slots")
		check(t, err)
		if !strings.Contains(out, "lost="+want) {
			t.Fatalf("want lost=%s, got %s", want, out)
		}
	}

	terraform("init")
	terraform("apply", "-auto-approve")
	wantLost(loseSlot, "true")
	if plan := terraform("plan", "-out=plan"); !regexp.MustCompile(`wal_status .*# forces replacement`).MatchString(plan) {
		t.Fatalf("wal_status does not force a replacement:\n%s", plan)
	}
	terraform("apply", "plan")
	wantLost("", "false")
	terraform("plan", "-detailed-exitcode")
}
