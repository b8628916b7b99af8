package provider_test

import (
	"fmt"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/pgserver"
)

// The transaction is cut off while it holds a lock that blocks the table's readers.
func TestAbandonedTransactionFreesItsLocks(t *testing.T) {
	e := acctest.New(t)
	e.SQL(pg, "CREATE TABLE apples (tags int[])")
	const config = `
		resource "postgresql_index" "apples" {
			table              = "apples"
			name               = %q
			method             = "gin"
			storage_parameters = { fastupdate = %q }
			column { name = "tags" }
		}`
	e.Config(fmt.Sprintf(config, "by_tag", "on"))
	e.Apply()
	e.Config(fmt.Sprintf(config, "tagged", "off"))
	e.Proxy().SilenceAfter("RENAME TO")
	apply := e.Start("apply", "-auto-approve")
	const held = "SELECT count(*) FROM pg_locks WHERE relation = 'by_tag'::regclass AND mode = 'AccessExclusiveLock' AND granted"
	e.Await(pg, held, "1")
	e.SuperSQL(pg, "SET statement_timeout = '30s'; SELECT FROM apples WHERE tags @> '{1}'")
	apply.Wait().ExpectSuccess()
	e.Expect(pg, "SELECT reloptions FROM pg_class WHERE relname = 'tagged'", "{fastupdate=off}")
}

func TestKilledProviderFreesItsLocksDuringAStatement(t *testing.T) {
	e := acctest.New(t)
	e.RequireServer(14)
	e.SQL(pg, `CREATE TABLE apples AS SELECT 1 AS id;
		CREATE FUNCTION slowly(int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(120); RETURN 1; END'`)
	e.Config(`
		resource "postgresql_index" "apples" {
			table        = "apples"
			name         = "slow"
			concurrently = false
			column { expression = "slowly(id)" }
		}`)
	apply := e.Start("apply", "-auto-approve")
	e.Await(pg, "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'", "1")
	apply.KillProvider()
	apply.Wait()
	e.Expect(pg, "SET statement_timeout = '30s'; INSERT INTO apples VALUES (2); SELECT to_regclass('slow')", "")
}

func TestKilledProviderEndsAConcurrentBuild(t *testing.T) {
	e := acctest.New(t)
	e.RequireServer(14)
	e.SQL(pg, "CREATE TABLE apples (id int)")
	e.Config(hcl(`@index.apples name = "by_id"; table = "apples"; column { name = "id" }`))
	e.Session(pgserver.Superuser, pg).Exec("BEGIN; INSERT INTO apples VALUES (1)")
	apply := e.Start("apply", "-auto-approve")
	e.AwaitLockWait()
	apply.KillProvider()
	apply.Wait()
	e.Await(pg, "SELECT count(*) FROM pg_locks WHERE mode = 'ShareUpdateExclusiveLock'", "0")
}
