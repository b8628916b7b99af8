// Command demo applies examples/demo to a throwaway server, and shows the real plans for a slot that
// has lost its WAL and for a database that is replaced along with what is in it.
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

const (
	slotStatus = "SELECT slot_name, wal_status FROM pg_replication_slots"
	access     = "SELECT getdatabaseencoding(), has_schema_privilege('picker', 'barn', 'USAGE')"
)

func story() []step {
	return []step{
		say("Create a replication slot, and a database with a schema and a grant"),
		apply("-auto-approve"),
		query("postgres", slotStatus, "orchard_feed|reserved"),

		say("The slot's consumer falls behind, and PostgreSQL removes the WAL that it needs"),
		execute(loseWAL),
		query("postgres", slotStatus, "orchard_feed|lost"),

		say("The slot still exists and the configuration is the same, yet the plan replaces it"),
		plan("# forces replacement", "-out=slot.tfplan"),
		apply("slot.tfplan"),
		query("postgres", slotStatus, "orchard_feed|reserved"),
		plan("No changes."),

		say("A new encoding replaces the database, and the same plan rebuilds what goes with it"),
		plan("postgresql_schema.barn must be replaced", "-var=encoding=UTF8", "-out=database.tfplan"),
		apply("database.tfplan"),
		query("orchard", access, "UTF8|t"),
		plan("No changes.", "-var=encoding=UTF8"),
	}
}

func main() { workspace.Main(run) }

func run(ctx context.Context, terraform toolchain.Terraform, dir string) (err error) {
	fmt.Println("Building the provider (the first build takes a few minutes)")
	provider, err := toolchain.Provider(ctx)
	if err != nil {
		return err
	}
	server, err := pgserver.Start(ctx, pgserver.Options{})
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
