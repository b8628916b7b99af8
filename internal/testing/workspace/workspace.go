// Package workspace runs Terraform in a folder of its own, against a given provider binary, with no
// network and nothing of the user's Terraform or PostgreSQL configuration.
package workspace

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/pgserver"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/toolchain"
)

// Source is this provider's address.
const Source = "registry.terraform.io/terraformproviderpostgresql/postgresql"

// Workspace is a Terraform working directory.
type Workspace struct {
	// Dir holds the configuration and the state.
	Dir string
	// Env is the whole environment of Terraform and the provider.
	Env map[string]string

	terraform toolchain.Terraform
	home      string
}

// New makes a workspace inside the folder parent. It has no provider until [Workspace.Override] or
// [Workspace.Mirror] gives it one.
func New(terraform toolchain.Terraform, parent string) (*Workspace, error) {
	w := &Workspace{Dir: filepath.Join(parent, "config"), terraform: terraform, home: filepath.Join(parent, "home")}
	w.Env = map[string]string{
		"PATH":               os.Getenv("PATH"),
		"HOME":               w.home,
		"TF_CLI_CONFIG_FILE": filepath.Join(w.home, "terraform.rc"),
		"TF_IN_AUTOMATION":   "1",
		"TF_INPUT":           "0",
		"CHECKPOINT_DISABLE": "1",
	}
	if err := errors.Join(os.MkdirAll(w.Dir, 0o700), os.MkdirAll(w.mirrorDir(), 0o700)); err != nil {
		return nil, err
	}
	return w, w.writeCLIConfig("")
}

func (w *Workspace) mirrorDir() string { return filepath.Join(w.home, "mirror") }

func (w *Workspace) writeCLIConfig(overrides string) error {
	config := fmt.Sprintf("provider_installation {\n%s  filesystem_mirror {\n    path = %q\n  }\n}\n", overrides, w.mirrorDir())
	return os.WriteFile(w.Env["TF_CLI_CONFIG_FILE"], []byte(config), 0o600)
}

// Override serves [Source] from binary with no need for init. Terraform 0.13 cannot do this.
func (w *Workspace) Override(binary string) error {
	dir := filepath.Join(w.home, "override")
	if err := link(binary, filepath.Join(dir, "terraform-provider-postgresql")); err != nil {
		return err
	}
	return w.writeCLIConfig(fmt.Sprintf("  dev_overrides {\n    %q = %q\n  }\n", Source, dir))
}

// Mirror lets init install binary as the provider with the full address source.
func (w *Workspace) Mirror(source, version, binary string) error {
	return link(binary, filepath.Join(w.mirrorDir(), source, version, runtime.GOOS+"_"+runtime.GOARCH,
		"terraform-provider-"+filepath.Base(source)+"_v"+version))
}

func link(binary, path string) error {
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.RemoveAll(path)); err != nil {
		return err
	}
	return os.Symlink(binary, path)
}

// Write writes a file, named relative to Dir.
func (w *Workspace) Write(name, content string) error {
	path := filepath.Join(w.Dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(content), 0o600)
}

// Login returns the provider attributes, as HCL, that reach a throwaway server on port as its
// superuser.
func Login(port int) map[string]string {
	return map[string]string{
		"host":     strconv.Quote(pgserver.Host),
		"port":     strconv.Itoa(port),
		"username": strconv.Quote(pgserver.Superuser),
		"password": strconv.Quote(pgserver.Password),
		"sslmode":  `"disable"`,
	}
}

// WriteProvider writes provider.tf, which requires the provider at source and gives it attributes.
// Their values are HCL; one that starts with "{" is a block, and an empty one is left out.
func (w *Workspace) WriteProvider(source string, attributes map[string]string) error {
	var body strings.Builder
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		if value := attributes[name]; strings.HasPrefix(value, "{") {
			fmt.Fprintf(&body, "  %s %s\n", name, value)
		} else if value != "" {
			fmt.Fprintf(&body, "  %s = %s\n", name, value)
		}
	}
	return w.Write("provider.tf", Requirement(source)+"\nprovider \"postgresql\" {\n"+body.String()+"}\n")
}

// Requirement returns a terraform block that requires the provider at source as "postgresql".
func Requirement(source string) string {
	return fmt.Sprintf("terraform {\n  required_providers {\n    postgresql = { source = %q }\n  }\n}\n", source)
}

// Command prepares a Terraform command. It runs in a process group of its own, with its providers,
// and all of them are killed when ctx ends.
func (w *Workspace) Command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, w.terraform.Path, args...)
	cmd.Dir = w.Dir
	for name, value := range w.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = 5 * time.Second
	return cmd
}

// Run runs a Terraform command and returns all that it printed, which an error repeats.
func (w *Workspace) Run(ctx context.Context, args ...string) (string, error) {
	out, err := w.Command(ctx, args...).CombinedOutput()
	if err != nil {
		return string(out), fmt.Errorf("terraform %s: %w\n%s", strings.Join(args, " "), err, out)
	}
	return string(out), nil
}
