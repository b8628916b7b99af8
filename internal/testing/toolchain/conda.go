package toolchain

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// ErrNoConda means that nothing can be installed from conda-forge.
var ErrNoConda = errors.New("neither micromamba nor conda is on PATH")

// fromConda installs a conda-forge package, such as "postgresql=18", and returns its prefix.
func fromConda(ctx context.Context, spec string) (string, error) {
	isPostgres := strings.HasPrefix(spec, "postgresql")
	packages := []string{spec}
	if isPostgres {
		packages = append(packages, "tzdata") // Old builds need it and do not say so.
	}
	name := strings.ReplaceAll(strings.Join(packages, "+"), "=", "-")
	link, err := Cached(ctx, name, func(prefix string) error {
		conda := firstOnPath("micromamba", "conda")
		if conda == "" {
			return ErrNoConda
		}
		// Root runs PostgreSQL as another user, and a prefix cannot be moved once installed.
		if os.Geteuid() == 0 && isPostgres && !OpenToAll(filepath.Dir(prefix)) {
			outside, err := linkOutside(prefix)
			if err != nil {
				return err
			}
			prefix = outside
		}
		log.Printf("installing %s from conda-forge into %s", spec, prefix)
		args := []string{"create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"}
		_, err := output(exec.CommandContext(ctx, conda, append(args, packages...)...))
		return err
	})
	if err != nil {
		return "", fmt.Errorf("installing %s from conda-forge: %w", spec, err)
	}
	return filepath.EvalSymlinks(link)
}

// linkOutside points link at a new path that every user can reach, and returns that path.
func linkOutside(link string) (string, error) {
	parent, err := os.MkdirTemp("/var/tmp", "terraform-provider-postgresql-")
	if err != nil {
		return "", err
	}
	target := filepath.Join(parent, filepath.Base(link))
	return target, errors.Join(os.Chmod(parent, 0o755), os.Symlink(target, link))
}

// OpenToAll reports whether every user may enter dir and each folder above it.
func OpenToAll(dir string) bool {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return false
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if info, err := os.Stat(dir); err != nil || info.Mode()&0o001 == 0 {
			return false
		}
	}
	return true
}
