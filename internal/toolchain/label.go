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
		headers, err := output(exec.CommandContext(ctx, postgres.Program("pg_config"), "--includedir-server"))
		if err != nil {
			return err
		}
		args := []string{"-shared", "-fPIC", "-I" + headers, "-o", path, filepath.Join(root, "provider/testdata/estates/seclabel/anylabel.c")}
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
