package toolchain

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
)

// Postgres is an installed PostgreSQL server with its client programs.
type Postgres struct {
	Bin     string
	Version string // such as "15.4"
	Major   int
}

// Program returns the path of one of the installation's programs, such as "psql".
func (p Postgres) Program(name string) string { return filepath.Join(p.Bin, name) }

// FindPostgres returns the first of: the installation whose programs are in TEST_POSTGRES_BIN;
// conda-forge's build of the version TEST_POSTGRES, such as "18"; the one on PATH; the one that
// pg_config describes; one that it installs.
func FindPostgres(ctx context.Context) (Postgres, error) {
	bin, err := postgresBin(ctx)
	if err != nil {
		return Postgres{}, fmt.Errorf("no PostgreSQL server (install one, or set TEST_POSTGRES_BIN to the folder of initdb): %w", err)
	}
	banner, err := output(exec.CommandContext(ctx, filepath.Join(bin, "postgres"), "--version"))
	if err != nil {
		return Postgres{}, err
	}
	match := regexp.MustCompile(`\) ((\d+)\S*)`).FindStringSubmatch(banner)
	if match == nil {
		return Postgres{}, fmt.Errorf("no PostgreSQL version in %q", banner)
	}
	major, err := strconv.Atoi(match[2])
	return Postgres{Bin: bin, Version: match[1], Major: major}, err
}

func postgresBin(ctx context.Context) (string, error) {
	if bin := os.Getenv("TEST_POSTGRES_BIN"); bin != "" {
		return filepath.Abs(bin)
	}
	if version := os.Getenv("TEST_POSTGRES"); version != "" {
		prefix, err := fromConda(ctx, "postgresql="+version)
		return filepath.Join(prefix, "bin"), err
	}
	if bin := installedPostgres(ctx); bin != "" {
		return bin, nil
	}
	if prefix, err := fromConda(ctx, "postgresql"); !errors.Is(err, ErrNoConda) {
		return filepath.Join(prefix, "bin"), err
	}
	if _, err := locked(ctx, "system-postgresql", func(string) error { return installSystemPostgres(ctx) }); err != nil {
		return "", err
	}
	if bin := installedPostgres(ctx); bin != "" {
		return bin, nil
	}
	return "", errors.New("the package manager installed it, but neither PATH nor pg_config leads to initdb")
}

// installedPostgres returns the folder of a server's programs, or "". A client-only installation
// has pg_config and psql too, so a folder counts only if the server is in it.
func installedPostgres(ctx context.Context) string {
	var candidates []string
	if initdb, err := filepath.EvalSymlinks(firstOnPath("initdb")); err == nil && filepath.IsAbs(initdb) {
		candidates = append(candidates, filepath.Dir(initdb))
	}
	if bin, err := output(exec.CommandContext(ctx, "pg_config", "--bindir")); err == nil {
		candidates = append(candidates, bin)
	}
	for _, bin := range candidates {
		if exists(filepath.Join(bin, "postgres")) && exists(filepath.Join(bin, "psql")) {
			return bin
		}
	}
	return ""
}

func installSystemPostgres(ctx context.Context) error {
	var steps [][]string
	switch filepath.Base(firstOnPath("apt-get", "dnf", "brew")) {
	case "apt-get":
		steps = [][]string{
			{"apt-get", "update"},
			{"env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "install", "--yes", "postgresql"},
		}
	case "dnf":
		steps = [][]string{{"dnf", "install", "--assumeyes", "postgresql-server", "postgresql-contrib"}}
	case "brew":
		steps = [][]string{{"brew", "install", "postgresql@18"}, {"brew", "link", "--force", "postgresql@18"}}
	default:
		return errors.New("none of micromamba, conda, apt-get, dnf and brew is on PATH")
	}
	for _, step := range steps {
		if os.Geteuid() != 0 && step[0] != "brew" {
			step = slices.Insert(step, 0, "sudo")
		}
		cmd := exec.CommandContext(ctx, step[0], step[1:]...)
		log.Printf("installing PostgreSQL: %s", cmd)
		if _, err := output(cmd); err != nil {
			return err
		}
	}
	return nil
}
