package provider_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// walkStep is all that one step does. It depends on the seed alone, never on what the server or Terraform did.
type walkStep struct {
	number   int
	from, to walkEstate
	drift    drift
	// stale has the drift come between the plan and its apply. With rescued it comes before the plan, and is undone there.
	stale, rescued  bool
	replace, taints []string
	// heir says that the provider block names one.
	heir bool
}

var (
	parents     = []string{mainDatabase, barnSchema, crewRole, pickerRole, keeperRole, weighFunction}
	replaceable = slices.Concat(parents, []string{crewRole, keeperRole, readGrant, usageGrant, entryIndex, outflowPublication})
)

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// newWalkStep takes the kinds of step in turn, so that a short walk has them all, and adds random edits.
func newWalkStep(random *rand.Rand, number int, from walkEstate) walkStep {
	s := walkStep{number: number, from: from, to: from, heir: random.IntN(4) == 0}
	switch number % 7 {
	case 0:
		s.drift = pick(random, drifts...)
	case 1:
		s.force(random, pick(random, replaceable...))
	case 2:
		s.toggleArgument(random)
	case 3:
		s.to.Mistake = pick(random, keeperRole, crewRole, pickerRole, weighFunction, entryIndex)
		if random.IntN(4) > 0 {
			s.force(random, s.to.Mistake)
		}
	case 4:
		s.drift = pick(random, outsideRenames...)
	case 5:
		if random.IntN(8) == 0 {
			s.drift, s.stale, s.rescued = drift{script: invalidateDatabase}, true, true
			return s
		}
		s.drift, s.stale = pick(random, slices.Concat(drifts, outsideRenames)...), true
		s.edit(random)
	case 6: // Under a new name, a replaced role is another role.
		address := pick(random, keeperRole, keeperRole, crewRole, pickerRole)
		s.rename(map[string]*string{keeperRole: &s.to.Keeper, crewRole: &s.to.Crew, pickerRole: &s.to.Picker}[address])
		s.force(random, address)
	}
	if s.drift.script == "" && random.IntN(4) == 0 {
		s.drift = pick(random, drifts...)
	}
	for random.IntN(2) == 0 {
		s.edit(random)
	}
	if s.drift.adopt != nil && s.stale { // The plan is older than the name, so nobody has adopted it.
		s.drift.script = strings.ReplaceAll(s.drift.script, ":step", "_moved")
	} else if s.drift.adopt != nil {
		s.drift.script = strings.ReplaceAll(s.drift.script, ":step", strconv.Itoa(number))
		s.drift.adopt(&s.to, strconv.Itoa(number))
	}
	return s
}

func (s *walkStep) edit(random *rand.Rand) {
	to := &s.to
	switch random.IntN(7) {
	case 0, 1:
		s.rename(pick(random, &to.Database, &to.Schema, &to.Keeper, &to.Picker, &to.Crew))
	case 2, 3:
		s.force(random, pick(random, replaceable...))
	case 4:
		s.toggleArgument(random)
	default:
		pick(random,
			func() { to.Encoding = pick(random, "UTF8", "LATIN1") },
			func() { to.Returns = pick(random, "int", "bigint", "int4") },
			func() { to.Password = pick(random, "first", "second") },
			func() { to.Privilege, to.Grantable = pick(random, "SELECT", "INSERT", "update"), random.IntN(2) == 0 },
			func() { to.Limit = 10 + random.IntN(50) },
			func() { to.Partial = !to.Partial },
		)()
	}
}

func (s *walkStep) rename(name *string) { *name = firstName(*name) + strconv.Itoa(s.number) }

// force has a resource replaced, by either of the means that an operator has.
func (s *walkStep) force(random *rand.Rand, address string) {
	list := pick(random, &s.replace, &s.taints)
	*list = append(*list, address)
}

func (s *walkStep) toggleArgument(random *rand.Rand) {
	switch to := &s.to; random.IntN(3) {
	case 0:
		to.InCrew = !to.InCrew
	case 1:
		to.Tuned = !to.Tuned
	default:
		if to.Listing = ""; s.from.Listing == "" {
			to.Listing = pick(random, "tables", "table")
		}
	}
}

func (s walkStep) repaired() walkEstate {
	s.to.Mistake = ""
	return s.to
}

func (s walkStep) String() string {
	return fmt.Sprintf("step %d: drift %q, stale %t, rescued %t, -replace %q, taints %q, heir %t\nfrom %+v\n  to %+v",
		s.number, s.drift.script, s.stale, s.rescued, s.replace, s.taints, s.heir, s.from, s.to)
}
