package provider_test

import (
	"slices"
	"strings"
)

// meetsKnownFault reports whether the step is one that the provider is known to get wrong. The walk draws another in its place.
func (s walkStep) meetsKnownFault(managed bool) bool {
	from, to := s.from, s.to
	forced := func(addresses ...string) bool {
		return slices.ContainsFunc(slices.Concat(s.replace, s.taints), func(address string) bool { return slices.Contains(addresses, address) })
	}
	drifted := func(text string) bool { return strings.Contains(s.drift.script, text) }
	movesPolicies := forced(crewRole, pickerRole)

	// A role's replacement takes the old role for gone if a database whose policies name it is dropped or renamed meanwhile.
	if movesPolicies && (forced(mainDatabase) || from.Encoding != to.Encoding || from.Database != to.Database) {
		return true
	}

	// It fails if the schema of a table whose policies name the role is dropped or renamed meanwhile.
	if movesPolicies && (forced(barnSchema) || from.Schema != to.Schema) {
		return true
	}

	// A write that borrows the rights of a table's owner fails if that owner is replaced or renamed meanwhile.
	borrowsKeeper := movesPolicies || forced(outflowPublication, entryIndex) || drifted("INDEX") ||
		from.Listing != to.Listing || from.Partial != to.Partial || to.Mistake == entryIndex
	if managed && borrowsKeeper && (forced(keeperRole) || from.Keeper != to.Keeper || drifted(":keeper RENAME")) {
		return true
	}

	// An admin that is no superuser cannot hand over a function in a schema that a third role owns.
	if managed && forced(keeperRole) && drifted("ALTER SCHEMA :barn OWNER") {
		return true
	}

	// A function that is created in a tainted database's successor is open, if the grant that closes it has no change planned.
	if slices.Contains(s.taints, mainDatabase) && from.Schema != to.Schema && drifted(":barn RENAME") {
		return true
	}

	// Taking roles out revokes by name, so it misses a group that has got another name.
	if from.InCrew && !to.InCrew && (from.Crew != to.Crew || drifted(":crew RENAME")) {
		return true
	}

	// When the configuration adopts a group's new name, managed_roles keeps the old one, which a later removal goes by.
	return from.InCrew && from.Crew != to.Crew && drifted(":crew RENAME")
}
