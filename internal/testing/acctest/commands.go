package acctest

import "slices"

// Run runs Terraform with the given arguments, and accepts any exit code.
func (e *Env) Run(args ...string) *Result {
	e.t.Helper()
	return e.Start(args...).Wait()
}

// Init runs init, which only modules and the option [Installed] need.
func (e *Env) Init() {
	e.t.Helper()
	e.Run("init").ExpectSuccess()
}

// Apply plans and applies in one command.
func (e *Env) Apply(args ...string) *Result {
	e.t.Helper()
	return e.TryApply(args...).ExpectSuccess()
}

// TryApply is [Env.Apply], but accepts failure.
func (e *Env) TryApply(args ...string) *Result {
	e.t.Helper()
	return e.Run(slices.Concat([]string{"apply", "-auto-approve"}, args)...)
}

// Converge applies, checks that the next plan is empty, and returns the apply's result. The
// arguments are for the apply alone: give variables with [Env.Setenv].
func (e *Env) Converge(args ...string) *Result {
	e.t.Helper()
	applied := e.Apply(args...)
	e.ExpectEmptyPlan()
	return applied
}

// ExpectEmptyPlan checks that a plan has no changes.
func (e *Env) ExpectEmptyPlan(args ...string) *Result {
	e.t.Helper()
	r := e.Run(slices.Concat([]string{"plan", "-detailed-exitcode"}, args)...)
	if r.ExitCode == 2 {
		r.fatalf("the plan is not empty")
	}
	return r.ExpectSuccess()
}

// PlanFails checks that a plan fails, as [Result.ExpectError] does.
func (e *Env) PlanFails(texts ...string) *Result {
	e.t.Helper()
	return e.Run("plan").ExpectError(texts...)
}

// ApplyFails checks that an apply fails, as [Result.ExpectError] does.
func (e *Env) ApplyFails(texts ...string) *Result {
	e.t.Helper()
	return e.TryApply().ExpectError(texts...)
}

// Import imports an object by the command line.
func (e *Env) Import(address, id string) *Result {
	e.t.Helper()
	return e.Run("import", address, id).ExpectSuccess()
}

// Destroy destroys everything in the state.
func (e *Env) Destroy(args ...string) *Result {
	e.t.Helper()
	return e.Run(slices.Concat([]string{"destroy", "-auto-approve"}, args)...).ExpectSuccess()
}

// DestroyFails checks that a destroy fails, as [Result.ExpectError] does.
func (e *Env) DestroyFails(texts ...string) *Result {
	e.t.Helper()
	return e.Run("destroy", "-auto-approve").ExpectError(texts...)
}
