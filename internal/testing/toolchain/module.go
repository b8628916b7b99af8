package toolchain

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// ServerModule compiles one of the modules in testdata for a server. "anylabel" accepts every security label, and "service"
// imitates a managed service. It needs a C compiler and the server's headers.
func ServerModule(ctx context.Context, postgres Postgres, name string) ([]byte, error) {
	root, err := Root(ctx)
	if err != nil {
		return nil, err
	}
	file := filepath.Join(root, "internal/testing/toolchain/testdata", name+".c")
	source, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	key := sha256.Sum256(fmt.Append(source, postgres))
	module, err := Cached(ctx, fmt.Sprintf("modules/%s-%x.so", name, key[:8]), func(path string) error {
		headers, err := serverHeaders(ctx, postgres)
		if err != nil {
			return err
		}
		// conda-forge's headers ask for xlocale.h, which glibc has since merged into locale.h.
		spare := filepath.Dir(path)
		if err := os.WriteFile(filepath.Join(spare, "xlocale.h"), []byte("#include <locale.h>\n"), 0o600); err != nil {
			return err
		}
		// The headers of libraries that the server was built with, such as OpenSSL, are beside its own.
		args := []string{"-shared", "-fPIC", "-D_GNU_SOURCE", "-I" + headers, "-idirafter", spare, "-idirafter", filepath.Dir(headers), "-o", path, file}
		if runtime.GOOS == "darwin" {
			args = append(args, "-undefined", "dynamic_lookup")
		}
		_, err = output(exec.CommandContext(ctx, "cc", args...))
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("compiling the server module %s (Debian has the headers in postgresql-server-dev-%d): %w", name, postgres.Major, err)
	}
	return os.ReadFile(module)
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
