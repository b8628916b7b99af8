// Package toolchain finds, installs and builds the programs that the tests, the demo and the
// benchmark run. What it installs goes into the checkout's ignored .tools folder.
package toolchain

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// Root returns the folder of the module that the working directory is in.
func Root(ctx context.Context) (string, error) {
	goMod, err := output(exec.CommandContext(ctx, "go", "env", "GOMOD"))
	if err != nil {
		return "", err
	}
	if filepath.Base(goMod) != "go.mod" {
		return "", errors.New("the working directory is outside the provider's checkout")
	}
	return filepath.Dir(goMod), nil
}

// Cached returns the path .tools/name. If nothing is there yet it calls create, once among all
// processes, and discards what a failed or interrupted call left.
func Cached(ctx context.Context, name string, create func(path string) error) (string, error) {
	return locked(ctx, name, func(path string) error {
		marker := path + ".complete"
		if exists(marker) && exists(path) {
			return nil
		}
		if err := errors.Join(os.RemoveAll(marker), os.RemoveAll(path)); err != nil {
			return err
		}
		if err := create(path); err != nil {
			return err
		}
		return os.WriteFile(marker, nil, 0o600)
	})
}

// locked runs work on .tools/name while no other process does, and returns that path.
func locked(ctx context.Context, name string, work func(path string) error) (string, error) {
	root, err := Root(ctx)
	if err != nil {
		return "", err
	}
	path := filepath.Join(root, ".tools", name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	lock := flock.New(path + ".lock")
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return "", fmt.Errorf("locking %s: %w", path, err)
	}
	return path, errors.Join(work(path), lock.Close())
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// output returns what cmd prints, or an error that holds all that it printed.
func output(cmd *exec.Cmd) (string, error) {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s%s", cmd, err, stdout, &stderr)
	}
	return strings.TrimSpace(string(stdout)), nil
}

// firstOnPath returns the first of the programs that is installed, or "".
func firstOnPath(programs ...string) string {
	for _, program := range programs {
		if path, err := exec.LookPath(program); err == nil {
			return path
		}
	}
	return ""
}
