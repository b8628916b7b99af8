package customdiff

import (
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/attr"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/truth"
)

// Blocks is a list or a set of blocks whose elements are told apart by a key. [Keyed] makes one.
//
// Prefer a TypeList: Terraform shows an edit as one line, where it shows a set's element as removed and added, and the
// SDK plans it in linear time. A reordered list still shows as a change, for which [Blocks.Changes] reports nothing.
// The toolkit never hides that, because Terraform marks sensitive values by position and would show one.
type Blocks struct {
	key string
	by  []string
	// each is set if the blocks have no key.
	each bool
}

// Keyed says that the blocks at key are identified by the given arguments of theirs. With none, the blocks of a list
// are identified by position.
func Keyed(key string, by ...string) Blocks { return Blocks{key: key, by: by} }

// Each is for [Blocks.When] on blocks that have no key, at any depth, as in Each("rule.*.filter"). The blocks of a list
// are compared by position. Those in a set have no prior version, so their rules can only look at the plan and the configuration.
func Each(key string) Blocks { return Blocks{key: key, each: true} }

// String describes the blocks.
func (b Blocks) String() string {
	if b.each {
		return describeCall("Each", b.key)
	}
	return describeCall("Keyed", append([]string{b.key}, b.by...)...)
}

// When starts a rule that runs once for each planned block. Its keys are relative to the block, and [Prior] is the
// block that had the same key, wherever it was. While a block's key is unknown, so is its prior version.
// Use [Root] for a condition about the resource, and [Subject.Root] for one value of the resource.
func (b Blocks) When(conditions ...Condition) Rule { return Rule{when: And(conditions...), blocks: &b} }

// Unique fails the plan for each block that repeats the key of another. It waits for keys that are unknown.
func (b Blocks) Unique() schema.CustomizeDiffFunc {
	return b.rule("Unique()", func(s *scope, bound boundBlocks, condition truth.Truth) (bool, error) {
		if condition != truth.Yes {
			return false, nil
		}
		var errs []error
		for _, planned := range s.each(attr.Planned, bound.Route) {
			seen := make(map[string]bool, len(planned.Items))
			for i, block := range planned.Items {
				identity, isKnown := bound.identify(block, i)
				if isKnown && seen[identity] {
					errs = append(errs, s.errorAt(block.Address, fmt.Errorf("another block has the same %s; give each its own", strings.Join(b.by, " and "))))
				}
				seen[identity] = seen[identity] || isKnown
			}
		}
		return len(errs) > 0, joined(errs)
	})
}

// CarryComputed makes the Computed attributes of a list's blocks follow their key. Terraform carries them by position, so
// an insert would give a block the ID of another. Those of a new block, or of one whose key is unknown, become unknown.
// A set needs no such rule: its edited blocks are planned unknown, and [Blocks.Changes] gives Update their prior values.
func (b Blocks) CarryComputed() schema.CustomizeDiffFunc {
	return b.rule("CarryComputed()", func(s *scope, bound boundBlocks, condition truth.Truth) (acted bool, _ error) {
		if bound.isSet() || s.Creating() {
			return false, nil
		}
		for _, block := range bound.pairs(s) {
			if planned := block[attr.Planned]; planned.IsKnown() && planned.Address != block[attr.Prior].Address {
				acted = s.carry(block, condition) || acted
			}
		}
		return acted, nil
	})
}

func (s *scope) carry(block attr.Pair, condition truth.Truth) (acted bool) {
	for _, p := range block.ComputedParts(nil) {
		if acted = true; condition != truth.Yes || p[attr.Prior].Presence == attr.Absent || !p[attr.Prior].IsKnown() {
			s.SetUnknown(p[attr.Planned])
		} else {
			s.SetPrior(p[attr.Planned].Address, p[attr.Prior].Address)
		}
	}
	return acted
}

func (b Blocks) rule(name string, work func(*scope, boundBlocks, truth.Truth) (acted bool, err error)) schema.CustomizeDiffFunc {
	name = b.String() + "." + name
	return newNode(name, func(root *scope) (func() error, error) {
		bound, err := b.bind(root.fields)
		return func() error {
			always := func(*scope) (truth.Truth, error) { return truth.Yes, nil }
			return fire(root.plan, name, []*scope{root}, always, func(s *scope, condition truth.Truth) (bool, error) { return work(s, bound, condition) })
		}, err
	}).run
}
