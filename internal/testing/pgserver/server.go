// Package pgserver runs a throwaway PostgreSQL server on a free loopback port.
//
// A server starts with wal_level=logical, UTC, UTF8, the C locale, SCRAM passwords and no fsync. It
// and its files go away on Close, or when the process that started it ends in any way.
package pgserver

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/toolchain"
)

// Where every server listens, and its superuser's login.
const (
	Host      = "127.0.0.1"
	Superuser = "postgres"
	Password  = "throwaway-Secret-0"
)

// Options vary a server. The zero value is the default.
type Options struct {
	// Settings are added to postgresql.conf, and win over the defaults.
	Settings map[string]string
	// HBA lines go before the defaults in pg_hba.conf, which ask for a SCRAM password over TCP and
	// trust the Unix socket.
	HBA []string
	// TLS turns on TLS with a certificate for 127.0.0.1 and localhost. See [Server.RootCert].
	TLS bool
	// Files are written into the data folder, by name, where the server can read them or load them as
	// modules.
	Files map[string][]byte
}

// Server is a running PostgreSQL server.
type Server struct {
	Port     int
	Postgres toolchain.Postgres

	home      *home
	authority *authority
	process   *os.Process
	exited    chan struct{}
}

// Start starts a server from the installation that [toolchain.FindPostgres] finds.
func Start(ctx context.Context, options Options) (*Server, error) {
	postgres, err := toolchain.FindPostgres(ctx)
	if err != nil {
		return nil, err
	}
	return StartFrom(ctx, postgres, options)
}

// StartFrom starts a server from the given installation and waits until it accepts connections.
func StartFrom(ctx context.Context, postgres toolchain.Postgres, options Options) (*Server, error) {
	home, err := newHome(postgres)
	if err != nil {
		return nil, err
	}
	s := &Server{Postgres: postgres, home: home}
	if err := s.create(ctx, options); err != nil {
		return nil, errors.Join(fmt.Errorf("starting PostgreSQL %s: %w", postgres.Version, err), s.Close())
	}
	return s, nil
}

func (s *Server) create(ctx context.Context, options Options) error {
	if err := s.copyCluster(ctx); err != nil {
		return err
	}
	if err := s.configure(options); err != nil {
		return err
	}
	// Another process can take a port between our finding it free and the server's binding it.
	for attempt := 1; ; attempt++ {
		var err error
		if s.Port, err = FreePort(ctx); err != nil {
			return err
		}
		err = s.Resume(ctx)
		if err == nil || attempt == 5 || !strings.Contains(err.Error(), "could not bind") {
			return err
		}
	}
}

// FreePort returns a loopback port on which nothing listens.
func FreePort(ctx context.Context) (int, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", Host+":0")
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}

// Resume starts a stopped server again, on the same port.
func (s *Server) Resume(ctx context.Context) error {
	logFile, err := os.OpenFile(s.home.path("server.log"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	// The server outlives ctx, which bounds only the wait for it.
	cmd := s.home.command(context.WithoutCancel(ctx), s.Postgres.Program("postgres"), "-D", s.DataDir(), "-p", strconv.Itoa(s.Port))
	cmd.Stdout, cmd.Stderr = logFile, logFile
	if err := errors.Join(cmd.Start(), logFile.Close()); err != nil {
		return err
	}
	exited := make(chan struct{})
	s.process, s.exited = cmd.Process, exited
	go func() {
		_ = cmd.Wait() // The log says why.
		close(exited)
	}()
	for !s.ready() {
		select {
		case <-exited:
			log, err := s.Log()
			return errors.Join(fmt.Errorf("the server exited:\n%s", log), err)
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(5 * time.Millisecond):
		}
	}
	return nil
}

// ready reads the status line of the server's lock file, as pg_ctl does.
func (s *Server) ready() bool {
	lock, err := os.ReadFile(filepath.Join(s.DataDir(), "postmaster.pid"))
	return err == nil && strings.HasPrefix(string(lock), strconv.Itoa(s.process.Pid)+"\n") &&
		strings.Contains(string(lock), "\nready")
}

// Stop shuts the server down, ending its sessions and keeping its data for [Server.Resume].
func (s *Server) Stop() { s.signalAndWait(syscall.SIGINT) }

// Restart stops the server and starts it again.
func (s *Server) Restart(ctx context.Context) error {
	s.Stop()
	return s.Resume(ctx)
}

// Close stops the server at once and removes its files.
func (s *Server) Close() error {
	s.signalAndWait(syscall.SIGQUIT)
	return s.home.remove()
}

func (s *Server) signalAndWait(signal os.Signal) {
	if s.process != nil {
		_ = s.process.Signal(signal) // It fails only if the server has exited already.
		<-s.exited
	}
}

// Addr returns the server's host and port.
func (s *Server) Addr() string { return net.JoinHostPort(Host, strconv.Itoa(s.Port)) }

// SocketDir returns the folder of the server's Unix socket.
func (s *Server) SocketDir() string { return s.home.dir }

// DataDir returns the server's data folder.
func (s *Server) DataDir() string { return s.home.path("data") }

// Log returns all that the server has logged.
func (s *Server) Log() (string, error) {
	log, err := os.ReadFile(s.home.path("server.log"))
	return string(log), err
}

// Command prepares one of the installation's client programs, such as pg_dump, to connect as the
// superuser.
func (s *Server) Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, s.Postgres.Program(program), args...)
	cmd.Env = []string{
		"PGHOST=" + s.SocketDir(), "PGPORT=" + strconv.Itoa(s.Port), "PGUSER=" + Superuser, "PGPASSWORD=" + Password,
		"PGCLIENTENCODING=UTF8", "LC_ALL=C", "HOME=" + s.home.dir,
	}
	return cmd
}

// SQL runs a psql script in a database as the superuser, up to its first error. It returns the rows
// printed, one a line, with "|" between columns.
func (s *Server) SQL(ctx context.Context, database, script string) (string, error) {
	return s.SQLAs(ctx, Superuser, database, script)
}

// SQLAs is [Server.SQL] as another role that may log in.
func (s *Server) SQLAs(ctx context.Context, role, database, script string) (string, error) {
	cmd := s.Command(ctx, "psql", "--no-psqlrc", "--quiet", "--no-align", "--tuples-only", "--set=ON_ERROR_STOP=1")
	// In the environment a name with "=" is not taken for a connection string.
	cmd.Env = append(cmd.Env, "PGUSER="+role, "PGDATABASE="+database)
	var stderr strings.Builder
	cmd.Stdin, cmd.Stderr = strings.NewReader(script), &stderr
	rows, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("psql in database %q: %w\n%s", database, err, &stderr)
	}
	return strings.TrimSuffix(string(rows), "\n"), nil
}
