package pgserver

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/toolchain"
)

// copyCluster fills the data folder from a cluster that initdb makes once per installation.
func (s *Server) copyCluster(ctx context.Context) error {
	args := []string{
		"--username=" + Superuser, "--pwfile=password", "--auth=scram-sha-256", "--encoding=UTF8", "--locale=C",
		"--wal-segsize=1", "--no-sync", "pristine",
	}
	key := sha256.Sum256(fmt.Append(nil, s.Postgres, args, Password))
	pristine, err := toolchain.Cached(ctx, fmt.Sprintf("initdb/%x", key[:8]), func(path string) error {
		if err := errors.Join(os.WriteFile(s.home.path("password"), []byte(Password), 0o600), s.home.own()); err != nil {
			return err
		}
		if out, err := s.home.command(ctx, s.Postgres.Program("initdb"), args...).CombinedOutput(); err != nil {
			return fmt.Errorf("initdb: %w\n%s", err, out)
		}
		return os.CopyFS(path, os.DirFS(s.home.path("pristine")))
	})
	if err != nil {
		return err
	}
	if err := os.Mkdir(s.DataDir(), 0o700); err != nil {
		return err
	}
	return os.CopyFS(s.DataDir(), os.DirFS(pristine))
}

// configure writes the server's configuration files and hands the data folder over to it.
func (s *Server) configure(options Options) error {
	settings := map[string]string{
		"listen_addresses":        Host,
		"unix_socket_directories": s.SocketDir(),
		"dynamic_library_path":    "$libdir:" + s.DataDir(),
		"wal_level":               "logical",
		"password_encryption":     "scram-sha-256",
		"timezone":                "UTC",
		"log_timezone":            "UTC",
		"fsync":                   "off",
		"full_page_writes":        "off",
		"shared_buffers":          "32MB",
	}
	files := map[string][]byte{}
	if options.TLS {
		var err error
		if s.authority, err = newAuthority(); err != nil {
			return err
		}
		if files["server.crt"], files["server.key"], err = s.authority.issue("localhost"); err != nil {
			return err
		}
		files[rootCertFile] = s.authority.pem
		settings["ssl"], settings["ssl_ca_file"] = "on", rootCertFile
	}
	maps.Copy(settings, options.Settings)
	for name, value := range settings {
		files["postgresql.conf"] = fmt.Appendf(files["postgresql.conf"], "%s = '%s'\n",
			name, strings.NewReplacer(`'`, `''`, `\`, `\\`).Replace(value))
	}
	files["pg_hba.conf"] = []byte(strings.Join(options.HBA, "\n") + `
local all         all trust
local replication all trust
host  all         all 127.0.0.1/32 scram-sha-256
host  replication all 127.0.0.1/32 scram-sha-256
`)
	maps.Copy(files, options.Files)
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(s.DataDir(), name), content, 0o600); err != nil {
			return err
		}
	}
	return s.home.own()
}
