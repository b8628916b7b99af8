package provider_test

import (
	"maps"
	"slices"
	"testing"
)

func TestRulesKeepOneInstanceFromDroppingAnothersObject(t *testing.T) {
	// An apply gives these again if another instance has taken them away.
	shared := []string{"default_privileges", "grant", "grant_role"}
	var cases []ruleCase
	for _, name := range slices.Sorted(maps.Keys(plainResources)) {
		want, errors := "failed", []string{"Two instances stand for"}
		kept, destroyed := ruleCase{resource: name}, ruleCase{resource: name, destroy: true}
		for _, c := range []ruleCase{
			{reason: "a destroy is planned after the instance that stays", earlier: []ruleCase{kept}, destroy: true, want: "delete"},
			{reason: "a destroy is planned before the instance that stays", earlier: []ruleCase{destroyed}, want: "no-op"},
		} {
			if c.resource = name; name == "access" {
				c.want, c.errors = want, []string{"access could lapse"}
			} else if !slices.Contains(shared, name) {
				c.want, c.errors = want, errors
			}
			cases = append(cases, c)
		}
	}
	role := func(id string, c ruleCase) ruleCase {
		c.resource, c.both, c.state = "role", attributes{"name": id}, attributes{"id": id}
		return c
	}
	destroyed, twoInstances := []ruleCase{role("picker", ruleCase{destroy: true})}, []string{"Two instances stand for role picker"}
	checkRules(t, append(cases,
		role("picker", ruleCase{reason: "an update keeps the object too", earlier: destroyed, config: attributes{"login": true}, want: "failed", errors: twoInstances}),
		role("picker", ruleCase{reason: "both instances may go", earlier: destroyed, destroy: true, want: "delete"}),
		role("picker", ruleCase{reason: "both instances may stay", earlier: []ruleCase{role("picker", ruleCase{})}, want: "no-op"}),
		role("picker", ruleCase{reason: "a new address may start afresh if nothing is lost", earlier: destroyed, create: true, want: "create"}),
		role("picker", ruleCase{reason: "a replacement is no second instance", replace: true, want: "replace"}),
		role("packer", ruleCase{reason: "another name is another object", earlier: destroyed, want: "no-op"}),
		ruleCase{reason: "a role's namesake is another object", resource: "database", earlier: destroyed,
			both: attributes{"name": "picker"}, state: attributes{"id": "picker"}, want: "no-op"},
	))
}

func TestRulesFinishARoleReplacementThatWasCutShort(t *testing.T) {
	const retired = "terraform_retired_0123456789abcdef_16400"
	state := attributes{"id": retired, "name": retired}
	checkRules(t, []ruleCase{
		{reason: "a retired role is replaced rather than renamed back", resource: "role", state: state, want: "replace (id)", planned: attributes{"name": "picker"}},
		{reason: "a retired role can be destroyed", resource: "role", state: state, destroy: true, want: "delete"},
		{reason: "any other name is renamed back", resource: "role", state: attributes{"id": "retired", "name": "retired"}, want: "update"},
		{reason: "a retired role's grants are made again", resource: "grant", earlier: []ruleCase{{resource: "role", state: state}},
			state: attributes{"role": retired}, want: "replace (role)", warnings: []string{"is replaced too"}},
	})
}
