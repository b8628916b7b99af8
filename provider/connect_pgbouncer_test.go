//go:build release || pgbouncer

package provider_test

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/pgserver"
)

// behindPgBouncer returns an Env whose provider goes through PgBouncer in
// transaction mode, and its console. Round robin makes consecutive transactions
// change sessions.
func behindPgBouncer(t *testing.T) (e *acctest.Env, console func(command string)) {
	t.Helper()
	e = acctest.New(t, acctest.Superuser())
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		if program, err = exec.LookPath("/usr/sbin/pgbouncer"); err != nil {
			t.Fatal("install pgbouncer with the system's package manager")
		}
	}
	port, err := pgserver.FreePort(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	dir, err := os.MkdirTemp("/tmp", "pgbouncer-") //nolint:usetesting // Under root PgBouncer runs as nobody, who cannot enter t.TempDir.
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	config := fmt.Sprintf(`[databases]
* = host=%[1]s port=%[2]d
[pgbouncer]
listen_addr = %[1]s
listen_port = %[3]d
unix_socket_dir =
auth_type = scram-sha-256
auth_file = %[4]s/users
admin_users = postgres
pool_mode = transaction
default_pool_size = 3
server_round_robin = 1
`, pgserver.Host, e.Port, port, dir)
	cmd := exec.CommandContext(t.Context(), program, "--quiet", filepath.Join(dir, "pgbouncer.ini"))
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--user=nobody")
	}
	if err := errors.Join(
		os.Chmod(dir, 0o755),
		os.WriteFile(filepath.Join(dir, "users"), fmt.Appendf(nil, "%q %q\n", pgserver.Superuser, pgserver.Password), 0o644),
		os.WriteFile(filepath.Join(dir, "pgbouncer.ini"), []byte(config), 0o644),
		cmd.Start(),
	); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })

	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", net.JoinHostPort(pgserver.Host, strconv.Itoa(port)))
		if err == nil {
			_ = conn.Close()
			break
		}
		if time.Now().After(deadline) {
			t.Fatalf("PgBouncer did not start: %v", err)
		}
	}
	e.SetProvider("port", strconv.Itoa(port))
	return e, func(command string) {
		t.Helper()
		psql := e.Command(t.Context(), "psql", "--host", pgserver.Host, "--port", strconv.Itoa(port), "--command", command, "pgbouncer")
		psql.Env = append(psql.Env, "PGPASSWORD="+pgserver.Password)
		if out, err := psql.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", command, err, out)
		}
	}
}

func TestPgBouncerCarriesTheEstate(t *testing.T) {
	e, _ := behindPgBouncer(t)
	e.RequireTerraform("1.11")
	e.Estate("estate")
	e.Converge()
	e.Expect("ledger", "SELECT books.round_up(12)", "15")
	e.Destroy()
	e.Expect("postgres", "SELECT count(*) FROM pg_database WHERE datname IN ('ledger', 'scratch')", "0")
}

const pooledDatabase = `
resource "postgresql_database" "app" { name = "%s" }
resource "postgresql_schema" "books" {
  name     = "books"
  database = postgresql_database.app.name
}
`

func TestPgBouncerAndADroppedDatabase(t *testing.T) {
	e, _ := behindPgBouncer(t)
	e.Config(fmt.Sprintf(pooledDatabase, "app"))
	e.Converge()
	e.SQL("postgres", "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = 'app'; DROP DATABASE app")
	e.Plan().Expect(acctest.Changes{"postgresql_database.app": acctest.Create, "postgresql_schema.books": acctest.Create}).Converge()
}

func TestPgBouncerAndAReplacedDatabase(t *testing.T) {
	e, _ := behindPgBouncer(t)
	e.Config(fmt.Sprintf(pooledDatabase, "app"))
	e.Converge()
	e.Converge("-replace=postgresql_database.app")
	e.Expect("app", "SELECT count(*) FROM pg_namespace WHERE nspname = 'books'", "1")
}

func TestPgBouncerAndADatabaseThatMustBeIdle(t *testing.T) {
	e, console := behindPgBouncer(t)
	e.Config(fmt.Sprintf(pooledDatabase, "app"))
	e.Converge()
	e.Config(fmt.Sprintf(pooledDatabase, "app") + `resource "postgresql_database" "copy" {
  name     = "copy"
  template = postgresql_database.app.name
}`)
	e.ApplyFails("pooler")
	e.Config(fmt.Sprintf(pooledDatabase, "renamed"))
	e.ApplyFails("pooler")

	plan := e.Plan()
	console("RECONNECT app")
	plan.Converge()
	e.Expect("renamed", "SELECT count(*) FROM pg_namespace WHERE nspname = 'books'", "1")
}

func TestPgBouncerSurvivesATimeout(t *testing.T) {
	e, console := behindPgBouncer(t)
	e.SQL(pg, "CREATE TABLE apples (id int)")
	roles := `@role.many count = 10; name = "r${count.index}"`
	e.Config(hcl(roles))
	e.Apply()
	e.Config(hcl(roles, `@index.apples name = "by_id"; table = "apples"; column { name = "id" }; timeouts { create = "3s" }`))
	e.Session(pgserver.Superuser, pg).Exec("SET application_name = 'nightly_report'; BEGIN; LOCK apples IN SHARE MODE")
	e.ApplyFails("create timeout of 3s", "nightly_report")
	console("SHOW POOLS")
}
