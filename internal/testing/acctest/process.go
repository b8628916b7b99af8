package acctest

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

// commandLimit turns a hang into a failure.
const commandLimit = 3 * time.Minute

// Process is a running Terraform command.
type Process struct {
	env            *Env
	cmd            *exec.Cmd
	stdout, stderr strings.Builder
	wait           func() error
}

// Start starts Terraform with the given arguments and no colour. It is killed if the test ends first.
func (e *Env) Start(args ...string) *Process {
	e.t.Helper()
	if e.initPending && args[0] != "state" {
		e.initPending = false
		if args[0] != "init" {
			e.Init()
		}
	}
	ctx, cancel := context.WithTimeout(e.t.Context(), commandLimit)
	p := &Process{env: e, cmd: e.workspace.Command(ctx, args...)}
	for _, command := range []string{"init", "validate", "plan", "apply", "destroy", "import", "refresh", "show", "query"} {
		p.cmd.Env = append(p.cmd.Env, "TF_CLI_ARGS_"+command+"=-no-color")
	}
	p.cmd.Stdout, p.cmd.Stderr = &p.stdout, &p.stderr
	p.wait = sync.OnceValue(func() error {
		defer cancel()
		err := p.cmd.Wait()
		if _, exited := errors.AsType[*exec.ExitError](err); exited {
			return ctx.Err()
		}
		return err
	})
	e.check(p.cmd.Start())
	e.t.Cleanup(func() { _ = p.wait() })
	return p
}

// Signal sends a signal to Terraform. os.Interrupt is Ctrl-C.
func (p *Process) Signal(signal os.Signal) {
	p.env.t.Helper()
	p.env.check(p.cmd.Process.Signal(signal))
}

// KillProvider kills the providers that this Terraform is running.
func (p *Process) KillProvider() {
	p.env.t.Helper()
	children, err := exec.CommandContext(p.env.t.Context(), "pgrep", "-P", strconv.Itoa(p.cmd.Process.Pid)).Output()
	if err != nil {
		p.env.t.Fatalf("finding Terraform's provider with pgrep: %v", err)
	}
	for child := range strings.FieldsSeq(string(children)) {
		pid, err := strconv.Atoi(child)
		p.env.check(err)
		p.env.check(syscall.Kill(pid, syscall.SIGKILL))
	}
}

// Wait waits for the command to end, with any exit code.
func (p *Process) Wait() *Result {
	p.env.t.Helper()
	err := p.wait()
	r := &Result{
		t:        p.env.t,
		command:  "terraform " + strings.Join(p.cmd.Args[1:], " "),
		ExitCode: p.cmd.ProcessState.ExitCode(),
		Stdout:   p.stdout.String(),
		Stderr:   p.stderr.String(),
	}
	if err != nil {
		r.fatalf("%v", err)
	}
	return r
}
