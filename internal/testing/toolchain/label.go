package toolchain

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// LabelProvider compiles, for a server, the module that accepts every security label under the name
// "anylabel". It needs a C compiler and the server's headers.
func LabelProvider(ctx context.Context, postgres Postgres) ([]byte, error) {
	root, err := Root(ctx)
	if err != nil {
		return nil, err
	}
	var module []byte
	_, err = locked(ctx, "anylabel.so", func(path string) error {
		headers, err := serverHeaders(ctx, postgres)
		if err != nil {
			return err
		}
		// conda-forge's headers ask for xlocale.h, which glibc has since merged into locale.h.
		spare := filepath.Dir(path)
		if err := os.WriteFile(filepath.Join(spare, "xlocale.h"), nil, 0o600); err != nil {
			return err
		}
		args := []string{"-shared", "-fPIC", "-I" + headers, "-idirafter", spare, "-o", path, filepath.Join(root, "provider/testdata/estates/seclabel/anylabel.c")}
		if runtime.GOOS == "darwin" {
			args = append(args, "-undefined", "dynamic_lookup")
		}
		if _, err := output(exec.CommandContext(ctx, "cc", args...)); err != nil {
			return err
		}
		module, err = os.ReadFile(path)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("compiling the label provider (Debian has the headers in postgresql-server-dev-%d): %w", postgres.Major, err)
	}
	return module, nil
}

// serverHeaders returns the folder of the server's own headers or, since Debian packages those apart, of conda-forge's
// for the same major version.
func serverHeaders(ctx context.Context, postgres Postgres) (string, error) {
	own, err := output(exec.CommandContext(ctx, postgres.Program("pg_config"), "--includedir-server"))
	if err != nil || exists(filepath.Join(own, "postgres.h")) {
		return own, err
	}
	prefix, err := fromConda(ctx, fmt.Sprint("postgresql=", postgres.Major))
	return filepath.Join(prefix, "include", "server"), err
}
