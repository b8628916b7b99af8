package pgserver_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/pgserver"
)

func login(t *testing.T, s *pgserver.Server, settings string) error {
	t.Helper()
	conn, err := pgconn.Connect(t.Context(), fmt.Sprintf("host=%s port=%d user=postgres dbname=postgres %s", pgserver.Host, s.Port, settings))
	if err != nil {
		return err
	}
	return conn.Close(t.Context())
}

func TestServerKeepsDataOverRestartAndLeavesNothing(t *testing.T) {
	s := pgserver.ForTest(t, pgserver.Options{Settings: map[string]string{"cluster_name": "it's", "log_statement": "ddl"}})
	if _, err := s.SQL(t.Context(), "postgres", "CREATE DATABASE \"a=b\""); err != nil {
		t.Fatal(err)
	}
	if err := s.Restart(t.Context()); err != nil {
		t.Fatal(err)
	}
	got, err := s.SQL(t.Context(), "a=b", "SHOW wal_level; SHOW timezone; SHOW server_encoding; SHOW cluster_name")
	if want := "logical\nUTC\nUTF8\nit's"; err != nil || got != want {
		t.Errorf("settings = %q, %v; want %q", got, err, want)
	}
	if log, err := s.Log(); !strings.Contains(log, "CREATE DATABASE") {
		t.Errorf("log lacks the statement: %q, %v", log, err)
	}
	if login(t, s, "password=wrong") == nil {
		t.Error("a wrong password was accepted")
	}
	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(s.SocketDir()); !os.IsNotExist(err) {
		t.Errorf("the server's folder is left: %v", err)
	}
}

func TestTLS(t *testing.T) {
	s := pgserver.ForTest(t, pgserver.Options{TLS: true, HBA: []string{"hostssl all all 127.0.0.1/32 cert"}})
	cert, key, err := s.ClientCert("postgres")
	if err != nil {
		t.Fatal(err)
	}
	both := t.TempDir() + "/client.pem"
	if err := os.WriteFile(both, append(cert, key...), 0o600); err != nil {
		t.Fatal(err)
	}
	verify := "sslmode=verify-full sslrootcert=" + s.RootCert()
	if err := login(t, s, verify+" sslcert="+both+" sslkey="+both); err != nil {
		t.Error(err)
	}
	if login(t, s, verify) == nil {
		t.Error("a login without a certificate was accepted")
	}
}

func TestServerGoesWhenItsParentIsKilled(t *testing.T) {
	const asParent = "PGSERVER_TEST_PARENT"
	if os.Getenv(asParent) != "" {
		s := pgserver.ForTest(t, pgserver.Options{})
		fmt.Println(s.Port, s.SocketDir())
		time.Sleep(time.Minute)
		return
	}
	parent := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	parent.Env = append(os.Environ(), asParent+"=1")
	stdout, err := parent.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := parent.Start(); err != nil {
		t.Fatal(err)
	}
	var orphan pgserver.Server
	var dir string
	if _, err := fmt.Fscan(bufio.NewReader(stdout), &orphan.Port, &dir); err != nil {
		t.Fatal(err)
	}
	if err := login(t, &orphan, "password="+pgserver.Password); err != nil {
		t.Fatal(err)
	}
	_ = parent.Process.Kill()
	_ = parent.Wait()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		if _, err := os.Stat(dir); os.IsNotExist(err) {
			break
		}
		if time.Now().After(deadline) {
			t.Fatalf("%s is left", dir)
		}
	}
	if err := login(t, &orphan, "password="+pgserver.Password); err == nil || !strings.Contains(err.Error(), "refused") {
		t.Errorf("the server still listens: %v", err)
	}
}
