package provider_test

import (
	"flag"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
)

var (
	firstStep = flag.Int("first-step", 1, "step at which the random walk starts, to repeat a failure")
	lastStep  = flag.Int("last-step", 0, "step at which the random walk ends, in place of 14, or 1,000 with -long")
)

// mostApplies allows for a stale plan or a mistake, then a refusal for want of an heir, and then a tainted parent.
const mostApplies = 4

// No apply, even one that fails, loses an unmanaged object unannounced, gives the admin what runs with its owner's rights, or
// lets a role do more than it should. Each step ends with an empty plan.
func TestRandomWalk(t *testing.T) {
	e, random, estate := acctest.New(t), rand.New(rand.NewPCG(*seed, 0)), newWalkEstate()
	last := 14
	if *lastStep > 0 {
		last = *lastStep
	} else if *long {
		last = 1000
	}
	for number := 1; number <= last; number++ {
		step := newWalkStep(random, number, estate)
		if number == *firstStep {
			estate.build(t, e)
		}
		if number >= *firstStep {
			(&walker{Env: e, t: t, walkStep: step}).walk()
		}
		estate = step.repaired()
	}
}

// walker takes one step. It changes the step as the operator responds to a failure.
type walker struct {
	*acctest.Env
	walkStep
	t *testing.T
	// transcript is what the step's plans and applies have printed.
	transcript strings.Builder
}

func (w *walker) walk() {
	step := w.String()
	defer func() {
		if w.t.Failed() {
			w.t.Logf("%s\n-seed=%d -first-step=%d repeats %s", &w.transcript, *seed, w.number, step)
		}
	}()
	for _, address := range w.taints {
		w.Run("taint", address).ExpectSuccess()
	}
	if w.drift.script != "" && (!w.stale || w.rescued) {
		w.SQL(w.from.Database, w.from.script(w.drift.script))
	}
	for plan, applies := w.plan(), 1; ; applies++ {
		mayNeedAnother := w.apply(plan)
		w.to, w.replace, w.stale, w.rescued = w.repaired(), nil, false, false
		if plan = w.plan(); plan.Contains("No changes.") {
			break
		} else if !mayNeedAnother || applies == mostApplies {
			w.t.Fatal("the plan is not empty")
		}
	}
	w.expectNone(takeSurvey(w.Env).exceeding(w.allowed(true)))
	w.to.expectOnServer(w.Env)
	w.to.restoreUnmanaged(w.Env)
}

func (w *walker) plan() *acctest.Plan {
	w.Config(w.to.config(w.t))
	w.SetProvider("reassign_owned_to", map[bool]string{true: `"heir"`}[w.heir])
	var flags []string
	for _, address := range w.replace {
		flags = append(flags, "-replace="+address)
	}
	plan := w.Plan(flags...)
	w.transcript.WriteString(plan.Text())
	return plan
}

// apply applies a plan and checks what it did. It reports whether there is a documented reason for another apply.
func (w *walker) apply(plan *acctest.Plan) (mayNeedAnother bool) {
	told := readNotice(plan, w.replace)
	// Under a new name, nothing tells the provider which object a tainted resource has been.
	if w.from.Database != w.to.Database || w.from.Schema != w.to.Schema || strings.Contains(w.drift.script, "RENAME") {
		told.requested = slices.Concat(told.requested, w.taints)
	}
	if w.rescued {
		w.SQL(pg, w.from.script(rescueDatabase))
		told = notice{} // The plan's reason has gone.
	} else if w.stale {
		w.SQL(w.from.Database, w.from.script(w.drift.script))
	}
	state := w.State()
	taintedParent := slices.ContainsFunc(parents, func(address string) bool { return state[address].Tainted })
	needsHeir := !w.heir && slices.Contains(told.replaced, keeperRole) && w.Value(pg, w.to.script("SELECT to_regrole(:'keeper')")) == ""

	before := takeSurvey(w.Env)
	result := plan.TryApply()
	w.transcript.WriteString(result.Text())
	after, failed := takeSurvey(w.Env), result.ExitCode != 0
	w.expectNone(slices.Concat(told.unannounced(before, after), after.raised(w.Admin()), after.exceeding(w.allowed(!failed && !w.stale))))

	switch {
	case w.to.Mistake != "" || w.stale && failed:
		result.ExpectError()
	case needsHeir && failed:
		result.ExpectError("reassign_owned_to")
		w.heir = true
	case failed && (state[mainDatabase].Tainted || state[barnSchema].Tainted):
		// The plan cannot see that a tainted container takes its contents along, and may go on to update them.
		for _, d := range result.ExpectError().Errors() {
			if !strings.Contains(d.Detail, "does not exist") {
				result.ExpectSuccess()
			}
		}
	default:
		result.ExpectSuccess()
	}
	return failed || w.stale || taintedParent
}

// allowed returns what roles may do, and what they may do with an object that has been renamed away from the configuration.
// Until an apply has settled the step, the old configuration and the drift count too.
func (w *walker) allowed(settled bool) (allowed, onMoved allowance) {
	onMoved = slices.Concat(unmanagedAllowance, w.to.roleAllowance(), w.drift.leaves)
	if w.heir {
		onMoved = slices.Concat(onMoved, mayOwn("heir"))
	}
	allowed = slices.Concat(onMoved, w.to.grantAllowance())
	if settled {
		return allowed, onMoved
	}
	allowed = slices.Concat(allowed, w.from.roleAllowance(), w.from.grantAllowance(), w.drift.gives)
	return allowed, allowed
}

func (w *walker) expectNone(faults []string) {
	w.t.Helper()
	if len(faults) > 0 {
		slices.Sort(faults)
		w.t.Fatal("\n" + strings.Join(slices.Compact(faults), "\n"))
	}
}
