// Command demo applies examples/demo to a throwaway server, and shows the real plans for a slot that
// has lost its WAL, with the recovery of its subscriber, and for a database that is replaced along with what is in it.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/pgserver"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/toolchain"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/workspace"
)

const loseWAL = `
ALTER SYSTEM SET max_slot_wal_keep_size = 0;
SELECT pg_reload_conf(), pg_sleep(0.2);
SELECT pg_logical_emit_message(false, 'demo', 'x'), pg_switch_wal();
SELECT pg_logical_emit_message(false, 'demo', 'x'), pg_switch_wal();
CHECKPOINT;
ALTER SYSTEM RESET max_slot_wal_keep_size;
SELECT pg_reload_conf();`

const setUp = `
CREATE TABLE apples (id int PRIMARY KEY);
INSERT INTO apples VALUES (1), (2);
CREATE DATABASE depot;
\connect depot
CREATE TABLE apples (id int PRIMARY KEY);`

const (
	slotStatus = "SELECT slot_name, wal_status FROM pg_replication_slots WHERE slot_name = 'orchard_feed'"
	apples     = "SELECT array_agg(id ORDER BY id) FROM apples"
	access     = "SELECT getdatabaseencoding(), has_schema_privilege('picker', 'barn', 'USAGE')"
	recopy     = "-var=on_gap=recopy"
)

func story() []step {
	return []step{
		say("Replicate a table through a slot, and create a database with a schema and a grant"),
		execute("postgres", setUp),
		apply("-auto-approve"),
		query("depot", apples, "{1,2}"),

		say("The subscriber falls behind, and PostgreSQL removes the WAL that has rows 3 and 4"),
		execute("depot", "ALTER SUBSCRIPTION depot DISABLE"),
		execute("postgres", "INSERT INTO apples VALUES (3), (4);"+loseWAL),
		execute("depot", "ALTER SUBSCRIPTION depot ENABLE"),
		query("postgres", slotStatus, "orchard_feed|lost"),

		say("A new slot alone would leave those rows missing for ever, so the plan asks for a decision"),
		failingPlan(`on_gap = "recopy"`),

		say("With that decision, one apply replaces the slot and copies the table afresh"),
		plan("# forces replacement", recopy, "-out=slot.tfplan"),
		apply("slot.tfplan"),
		query("postgres", slotStatus, "orchard_feed|reserved"),
		query("depot", apples, "{1,2,3,4}"),
		plan("No changes.", recopy),

		say("A new encoding replaces the database, and the same plan rebuilds what goes with it"),
		plan("postgresql_schema.barn must be replaced", recopy, "-var=encoding=UTF8", "-out=database.tfplan"),
		apply("database.tfplan"),
		query("orchard", access, "UTF8|t"),
		plan("No changes.", recopy, "-var=encoding=UTF8"),
	}
}

func main() { workspace.Main(run) }

func run(ctx context.Context, terraform toolchain.Terraform, dir string) (err error) {
	fmt.Println("Building the provider (the first build takes a few minutes)")
	provider, err := toolchain.Provider(ctx)
	if err != nil {
		return err
	}
	server, err := pgserver.Start(ctx, pgserver.Options{Settings: map[string]string{"wal_retrieve_retry_interval": "200ms"}})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Close()) }()
	if server.Postgres.Major < 13 {
		return fmt.Errorf("a slot cannot lose its WAL on PostgreSQL %s: use 13 or later, or set TEST_POSTGRES=18", server.Postgres.Version)
	}
	fmt.Printf("%s, and a throwaway PostgreSQL %s on %s\n", terraform, server.Postgres.Version, server.Addr())

	w, err := workspace.New(terraform, dir)
	if err != nil {
		return err
	}
	w.Env["PGHOST"], w.Env["PGPORT"], w.Env["PGSSLMODE"] = pgserver.Host, strconv.Itoa(server.Port), "disable"
	w.Env["PGUSER"], w.Env["PGPASSWORD"] = pgserver.Superuser, pgserver.Password
	w.Env["TF_VAR_publisher"] = fmt.Sprintf("host=%s port=%d user=%s password=%s", pgserver.Host, server.Port, pgserver.Superuser, pgserver.Password)
	config, err := os.ReadFile("examples/demo/main.tf")
	if err := errors.Join(err, w.Write("main.tf", string(config)), w.Mirror(workspace.Source, "0.1.0", provider)); err != nil {
		return err
	}
	if _, err := w.Run(ctx, "init", "-no-color"); err != nil {
		return err
	}
	for _, step := range story() {
		if err := step(ctx, stage{server, w}); err != nil {
			return err
		}
	}
	return nil
}
