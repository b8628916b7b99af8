package provider_test

import (
	"os"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/netproxy"
)

// A life of the small estate is create, change and destroy. The connection is cut at each request of each apply in
// turn: in the short run at a seeded few of them.
func TestConnectionCutAtAnyRequest(t *testing.T) {
	t.Parallel()
	for name, admin := range map[string]acctest.Option{"superuser": acctest.Superuser(), "managed": acctest.Managed()} {
		t.Run(name, func(t *testing.T) {
			e := acctest.New(t, admin)
			proxy := e.Proxy()
			first, second := newSmallEstate(), newSmallEstate()
			second.Database, second.Crew, second.Returns, second.Privilege, second.Limit = "grove", "gang", "bigint", "INSERT", 20
			life := func(cutAt int, moment netproxy.Moment) (cuts int) {
				for _, phase := range []struct {
					estate *smallEstate
					flags  []string
				}{{&first, nil}, {&second, []string{"-replace=postgresql_role.keeper"}}, {nil, []string{"-destroy"}}} {
					if phase.estate != nil {
						e.Config(phase.estate.config(t))
					}
					plan := e.Plan(phase.flags...)
					proxy.CutAt(cutAt, moment)
					// The provider settles what became of the request, so not even this apply may fail.
					plan.Apply().ExpectNoText("Took over", "Cannot read")
					if proxy.DidCut() {
						cuts++
					}
					proxy.Reset()
					if phase.estate != nil {
						phase.estate.expectOnServer(e)
						e.ExpectEmptyPlan()
					}
				}
				e.Expect(pg, "SELECT count(*) FROM pg_roles WHERE oid > 16383 AND NOT rolcreatedb AND rolname !~ '^rds_'", "0")
				return cuts
			}
			stride := 14
			if *long {
				stride = 1
			}
			lives := 0
			for cutAt := 1 + int(*seed)%stride; life(cutAt, netproxy.After) > 0; cutAt += stride {
				if lives++; *long || lives == 1 {
					life(cutAt, netproxy.Before)
				}
			}
			if lives == 0 {
				t.Fatal("nothing was cut")
			}
		})
	}
}

// blockApply starts an apply and returns once it waits for a lock, which is held until release is called.
func blockApply(t *testing.T, e *acctest.Env, lock string, flags ...string) (apply *acctest.Process, release func()) {
	t.Helper()
	holder := e.Command(t.Context(), "psql", "-d", pg, "-c", "BEGIN; "+lock+"; SELECT pg_sleep(120)")
	if err := holder.Start(); err != nil {
		t.Fatal(err)
	}
	e.Await(pg, "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'", "1")
	apply = e.Start(append([]string{"apply", "-auto-approve"}, flags...)...)
	e.Await(pg, "SELECT count(*) > 0 FROM pg_stat_activity WHERE wait_event_type = 'Lock'", "t")
	return apply, func() {
		e.SuperSQL(pg, "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE wait_event = 'PgSleep'")
		_ = holder.Wait()
		e.Await(pg, "SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'client backend'", "1")
	}
}

// Each fault strikes while the database's drop or rename waits for a lock, with the admin holding borrowed rights.
func TestInterruptedApplyConvergesNextTime(t *testing.T) {
	t.Parallel()
	faults := map[string]func(*acctest.Env, *acctest.Process){
		"ctrl-c":       func(_ *acctest.Env, apply *acctest.Process) { apply.Signal(os.Interrupt) },
		"kill":         func(_ *acctest.Env, apply *acctest.Process) { apply.KillProvider() },
		"restart":      func(e *acctest.Env, _ *acctest.Process) { e.Restart() },
		"lock timeout": func(*acctest.Env, *acctest.Process) {},
	}
	for name, fault := range faults {
		t.Run(name, func(t *testing.T) {
			e := acctest.New(t, acctest.Managed())
			estate := newSmallEstate()
			e.Config(estate.config(t))
			e.Apply()
			if name == "lock timeout" {
				e.SuperSQL(pg, "ALTER ROLE "+e.Admin()+" SET lock_timeout = '2s'")
			}
			for _, change := range []func(){func() { estate.Encoding = "LATIN1" }, func() { estate.Database = "grove" }} {
				change()
				e.Config(estate.config(t))
				apply, release := blockApply(t, e, "COMMENT ON DATABASE orchard IS NULL")
				fault(e, apply)
				if result := apply.Wait(); name == "restart" {
					result.ExpectSuccess()
				} else if result.ExitCode == 0 {
					t.Fatalf("the apply did not fail:\n%s", result.Text())
				}
				// A killed provider's command would still go through once it has the lock.
				release()
				e.Expect(pg, "SELECT count(*) FROM pg_database WHERE NOT datallowconn AND datname <> 'template0'", "0")
				e.Converge()
				estate.expectOnServer(e)
			}
		})
	}
}

// The server finishes the copy after the provider has gone.
func TestProviderKilledWhileCreatingADatabase(t *testing.T) {
	e := loaded(t, "pool-of-one-hangs")
	apply, release := blockApply(t, e, "COMMENT ON DATABASE template0 IS NULL")
	apply.KillProvider()
	apply.Wait()
	release()
	const made = "SELECT string_agg(left(datname, 18), ' ') FROM pg_database WHERE oid > 16383 AND datname <> '" + acctest.ServiceDatabase + "'"
	e.Expect(pg, made, "terraform_creating")
	e.Converge()
	e.Expect(pg, made, "orchard")
}

// The children's state still names the old database, so they count as gone, and are found again under the new name.
func TestApplyThatStopsAfterARenameConverges(t *testing.T) {
	e := acctest.New(t)
	estate := newSmallEstate()
	e.Config(estate.config(t))
	e.Apply()
	e.SQL("orchard", "SET ROLE keeper; CREATE TABLE barn.apples AS SELECT 1")
	estate.Database = "grove"
	e.Config(estate.config(t))
	e.Apply("-target=" + mainDatabase)
	e.Converge()
	estate.expectOnServer(e)
	e.Expect("grove", "SELECT count(*) FROM barn.apples", "1")
}
