package toolchain

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// IncumbentVersion is the release of cyrilgdn/postgresql that this provider is compared with.
const IncumbentVersion = "1.26.0"

// Provider builds this provider and returns its path. TEST_PROVIDER_BINARY names a binary to use
// instead.
func Provider(ctx context.Context) (string, error) {
	if path := os.Getenv("TEST_PROVIDER_BINARY"); path != "" {
		return filepath.Abs(path)
	}
	return Build(ctx, ".", "terraform-provider-postgresql")
}

// Build compiles the main package pkg, relative to the checkout, into .tools/bin/name. Go links it
// again only if a source has changed.
func Build(ctx context.Context, pkg, name string) (string, error) {
	root, err := Root(ctx)
	if err != nil {
		return "", err
	}
	return locked(ctx, filepath.Join("bin", name), func(path string) error {
		cmd := exec.CommandContext(ctx, "go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", path, pkg)
		cmd.Dir = root
		_, err := output(cmd)
		return err
	})
}

// Incumbent installs conda-forge's build of cyrilgdn/postgresql and returns its path.
func Incumbent(ctx context.Context) (string, error) {
	prefix, err := fromConda(ctx, "terraform-provider-postgresql="+IncumbentVersion)
	if err != nil {
		return "", err
	}
	pattern := filepath.Join(prefix, "plugins", "*", "*", "postgresql", IncumbentVersion, "*", "terraform-provider-*")
	paths, err := filepath.Glob(pattern)
	if err != nil {
		return "", err
	}
	if len(paths) == 0 {
		return "", fmt.Errorf("the package has no provider at %s", pattern)
	}
	return paths[0], nil
}
