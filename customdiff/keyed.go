package customdiff

import (
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// Blocks is a list or a set of blocks whose elements are told apart by a key. [Keyed] makes one.
//
// Prefer a TypeList: Terraform shows an edit as one line, where it shows a set's element as removed and added, and the
// SDK plans it in linear time. A reordered list still shows as a change, for which [Blocks.Changes] reports nothing.
// The toolkit never hides that, because Terraform marks sensitive values by position and would show one.
type Blocks struct {
	key string
	by  []string
}

// Keyed says that the blocks at key are identified by the given arguments of theirs. With none, the blocks of a list
// are identified by position.
func Keyed(key string, by ...string) Blocks { return Blocks{key, by} }

// String describes the blocks.
func (b Blocks) String() string { return describeCall("Keyed", append([]string{b.key}, b.by...)...) }

// When starts a rule that runs once for each planned block. Its keys are relative to the block, and [Prior] is the
// block that had the same key, wherever it was. While a block's key is unknown, so is its prior version.
// Use [Root] for a condition about the resource, and [Subject.Root] for one value of the resource.
func (b Blocks) When(conditions ...Condition) Rule { return Rule{when: And(conditions...), blocks: &b} }

// Unique fails the plan for each block that repeats the key of another. It waits for keys that are unknown.
func (b Blocks) Unique() schema.CustomizeDiffFunc {
	return b.rule("Unique()", func(s *scope, bound boundBlocks, condition truth) (bool, error) {
		if condition != yes {
			return false, nil
		}
		var errs []error
		for _, planned := range s.each(plannedSide, bound.route) {
			seen := make(map[string]bool, len(planned.items))
			for i, block := range planned.items {
				identity, isKnown := bound.identify(block, i)
				if isKnown && seen[identity] {
					errs = append(errs, s.errorAt(block.address, fmt.Errorf("another block has the same %s; give each its own", strings.Join(b.by, " and "))))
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
	return b.rule("CarryComputed()", func(s *scope, bound boundBlocks, condition truth) (acted bool, _ error) {
		if bound.isSet() || s.creating() {
			return false, nil
		}
		for _, block := range bound.pairs(s) {
			if planned := block[plannedSide]; planned.isKnown() && planned.address != block[priorSide].address {
				acted = s.carry(block, condition) || acted
			}
		}
		return acted, nil
	})
}

func (s *scope) carry(block pair, condition truth) (acted bool) {
	for _, p := range block.computedParts(nil) {
		if acted = true; condition != yes || p[priorSide].presence == absent || !p[priorSide].isKnown() {
			s.setUnknown(p[plannedSide])
		} else {
			s.setPrior(p[plannedSide].address, p[priorSide].address)
		}
	}
	return acted
}

func (b Blocks) rule(name string, work func(*scope, boundBlocks, truth) (acted bool, err error)) schema.CustomizeDiffFunc {
	name = b.String() + "." + name
	return newNode(name, func(root *scope) (func() error, error) {
		bound, err := b.bind(root.fields)
		return func() error {
			always := func(*scope) (truth, error) { return yes, nil }
			return fire(root.plan, name, []*scope{root}, always, func(s *scope, condition truth) (bool, error) { return work(s, bound, condition) })
		}, err
	}).run
}
