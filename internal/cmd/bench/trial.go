package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/netproxy"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/pgserver"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/toolchain"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/workspace"
)

// The phases.
const (
	apply     = "apply"
	plan      = "plan"
	importing = "import"
	query     = "query"
	destroy   = "destroy"
)

// trial is one provider's run of one workload at one delay, on a new server.
type trial struct {
	workload  workload
	provider  string
	server    *pgserver.Server
	workspace *workspace.Workspace
}

func (b *bench) trial(ctx context.Context, w workload, delay time.Duration, provider string) (samples []sample, err error) {
	t := &trial{workload: w, provider: provider}
	if t.server, err = b.startServer(ctx, w); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, t.server.Close()) }()
	if provider != idle {
		if _, err := t.server.SQL(ctx, "postgres", w.setup+"\n\\connect postgres\nVACUUM ANALYZE; CHECKPOINT"); err != nil {
			return nil, err
		}
	}
	if t.workspace, err = b.newWorkspace(provider); err != nil {
		return nil, err
	}
	if provider != incumbent {
		w.config = cmp.Or(w.ourConfig, w.config)
	}
	if err := t.workspace.Write("main.tf", strings.ReplaceAll(w.config, serverPort, fmt.Sprint(t.server.Port))); err != nil {
		return nil, err
	}
	port := t.server.Port
	if delay > 0 {
		proxy, err := netproxy.Start(ctx, t.server.Addr(), delay)
		if err != nil {
			return nil, err
		}
		defer proxy.Close()
		port = proxy.Port
	}

	for _, phase := range []string{apply, plan, importing, query, destroy} {
		timed := slices.Contains(b.phases, phase)
		if !timed && phase != apply || phase == importing && (w.importID == "" || provider == idle) ||
			phase == query && (provider != ours || !b.terraform.AtLeast("1.14")) {
			continue
		}
		login := workspace.Login(t.server.Port) // The other phases need an apply, but not a slow one.
		if timed {
			login = workspace.Login(port)
		}
		login["sslmode"] = `"require"`
		if err := t.workspace.WriteProvider(workspace.Source, login); err != nil {
			return samples, err
		}
		s, err := t.run(ctx, phase, b.plans)
		if err != nil {
			return samples, err
		}
		s.workload, s.delay, s.phase, s.provider = w.name, delay, phase, provider
		if timed || s.failure != "" {
			log.Printf("  %-7s %6.2f s %s", phase, s.wall.Seconds(), s.failure)
			samples = append(samples, s)
		}
		if phase == apply && s.failure != "" {
			break
		}
		if phase == apply && w.sameEndState != "" && provider != idle {
			if err := b.compareEndState(ctx, t); err != nil {
				return samples, err
			}
		}
	}
	return samples, nil
}

// compareEndState fails if an earlier trial of the workload has left the server otherwise.
func (b *bench) compareEndState(ctx context.Context, t *trial) error {
	state, err := t.server.SQL(ctx, "postgres", t.workload.sameEndState)
	if err != nil {
		return err
	}
	earlier, compared := b.endStates[t.workload.name]
	if state == "" || compared && state != earlier {
		return fmt.Errorf("%s has left other privileges than an earlier trial:\n%.400s\n%.400s", t.provider, state, earlier)
	}
	b.endStates[t.workload.name] = state
	return nil
}

func (b *bench) startServer(ctx context.Context, w workload) (*pgserver.Server, error) {
	preload := "pg_stat_statements"
	options := pgserver.Options{TLS: true, Settings: map[string]string{
		"max_connections":           "100",
		"max_locks_per_transaction": "1024",
		"max_replication_slots":     fmt.Sprint(10 + w.slots),
		"shared_buffers":            "256MB",
		"log_connections":           "on",
		"pg_stat_statements.max":    "200000",
		"pg_stat_statements.save":   "off",
		// Subscriptions stay idle, so that their workers' logins and queries are not counted.
		"max_logical_replication_workers": "0",
	}}
	if w.labels {
		module, err := toolchain.ServerModule(ctx, b.postgres, "anylabel")
		if err != nil {
			return nil, err
		}
		options.Files = map[string][]byte{"anylabel.so": module}
		preload += ",anylabel"
	}
	options.Settings["shared_preload_libraries"] = preload
	server, err := pgserver.StartFrom(ctx, b.postgres, options)
	if err != nil {
		return nil, err
	}
	if _, err := server.SQL(ctx, "postgres", "CREATE DATABASE meter;\n\\connect meter\nCREATE EXTENSION pg_stat_statements"); err != nil {
		return nil, errors.Join(err, server.Close())
	}
	return server, nil
}

func (b *bench) newWorkspace(provider string) (*workspace.Workspace, error) {
	dir := filepath.Join(b.dir, "trial")
	self, err := os.Executable()
	if err := errors.Join(err, os.RemoveAll(dir)); err != nil {
		return nil, err
	}
	w, err := workspace.New(b.terraform, dir)
	if err != nil {
		return nil, err
	}
	w.Env[meteredBinary], w.Env[meterFile] = b.binaries[provider], filepath.Join(dir, "meter")
	w.Env["IDLE_PROVIDER_SCHEMA"] = b.schemaFile()
	return w, w.Override(self)
}

func (t *trial) run(ctx context.Context, phase string, plans int) (sample, error) {
	switch phase {
	case plan:
		samples := make([]sample, max(plans, 1))
		for i := range samples {
			var err error
			if samples[i], err = t.measure(ctx, "plan", "-detailed-exitcode"); err != nil || samples[i].failure != "" {
				return samples[i], err
			}
		}
		slices.SortFunc(samples, func(a, b sample) int { return cmp.Compare(a.wall, b.wall) })
		return samples[len(samples)/2], nil
	case importing:
		if err := t.workspace.Write("import.tf", t.workload.importBlocks()); err != nil {
			return sample{}, err
		}
		s, err := t.measure(ctx, "plan", "-state=empty.tfstate")
		return s, errors.Join(err, os.Remove(filepath.Join(t.workspace.Dir, "import.tf")))
	case query:
		return t.query(ctx)
	default:
		return t.change(ctx, phase)
	}
}

// query runs the ready query of the examples, and has it generate configuration.
func (t *trial) query(ctx context.Context) (sample, error) {
	root, errRoot := toolchain.Root(ctx)
	text, errRead := os.ReadFile(filepath.Join(root, "examples", "query", "server.tfquery.hcl"))
	if err := errors.Join(errRoot, errRead, t.workspace.Write("server.tfquery.hcl", string(text))); err != nil {
		return sample{}, err
	}
	return t.measure(ctx, "query", "-generate-config-out=generated.txt")
}

// change applies or destroys. The incumbent's grants can collide, and then need further runs. Only
// its first run is timed, though that did less than the whole job.
func (t *trial) change(ctx context.Context, command string) (sample, error) {
	first, err := t.measure(ctx, command, "-auto-approve")
	for err == nil && t.provider == incumbent && strings.Contains(first.failure, collision) && first.reruns < 20 {
		var next sample
		next, err = t.measure(ctx, command, "-auto-approve")
		first.failure, first.reruns = next.failure, first.reruns+1
	}
	return first, err
}

const collision = "tuple concurrently updated"

// measure runs Terraform once. Terraform's own failure is part of the sample, and no error.
func (t *trial) measure(ctx context.Context, command string, args ...string) (s sample, err error) {
	if err := os.WriteFile(t.workspace.Env[meterFile], nil, 0o600); err != nil {
		return s, err
	}
	loginsBefore, statementsBefore, err := t.traffic(ctx)
	if err != nil {
		return s, err
	}
	start := time.Now()
	printed, runErr := t.workspace.Run(ctx, slices.Concat([]string{command, "-no-color"}, args)...)
	s.wall = time.Since(start)
	if runErr != nil {
		s.failure = firstError(printed, runErr)
	}
	logins, statements, err := t.traffic(ctx)
	if err != nil {
		return s, err
	}
	s.logins, s.statements = logins-loginsBefore, statements-statementsBefore
	s.cpu, s.memory, err = readMeter(t.workspace.Env[meterFile])
	return s, err
}

// traffic returns the server's own count of logins over TLS, and of statements that succeeded.
func (t *trial) traffic(ctx context.Context) (logins, statements int, err error) {
	sum, err := t.server.SQL(ctx, "meter", `SELECT coalesce(sum(calls), 0) FROM pg_stat_statements(false)
		WHERE dbid <> (SELECT oid FROM pg_database WHERE datname = 'meter')`)
	if err != nil {
		return 0, 0, err
	}
	if _, err := fmt.Sscan(sum, &statements); err != nil {
		return 0, 0, err
	}
	serverLog, err := t.server.Log()
	return strings.Count(serverLog, " SSL enabled ("), statements, err
}

func firstError(printed string, runErr error) string {
	if exit, ok := errors.AsType[*exec.ExitError](runErr); ok && exit.ExitCode() == 2 {
		return "the plan is not empty"
	}
	_, message, found := strings.Cut(printed, "\nError: ")
	if !found {
		message = runErr.Error()
	}
	message, _, _ = strings.Cut(message, "\nError: ")
	return fmt.Sprintf("%.400s", strings.Join(strings.Fields(message), " "))
}
