package customdiff

import (
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/truth"
)

// Then runs the rules as [All] does, with this rule's condition added to the condition of each. The condition is worked
// out once, before the first of the rules, on create and on no change as on any other plan.
//
// While the condition is false, the rules are only checked for misuse. While it is unknown, each action does what it
// does under an unknown condition of its own: [Parent] and relationships apply, [Blocks.CarryComputed] plans unknown
// values, and [Validate], [Claim], [Blocks.Unique] and functions from other packages wait.
//
// A nested rule's error message names only that rule's own conditions. Then cannot follow [Blocks.When].
func (r Rule) Then(rules ...schema.CustomizeDiffFunc) schema.CustomizeDiffFunc {
	name := "When(" + r.when.text + ").Then()"
	return group(nodesOf(rules), func(p *plan, members []*node, outer enclosing) error {
		if r.blocks != nil {
			return misuse(r.blocks.String()+"."+name, errNotForBlocks)
		}
		if r.message != "" || r.zeroIsUnset {
			return misuse(name, errOnlyForConfig)
		}
		if err := p.open(); err != nil {
			return misuse(name, err)
		}
		holds, err := r.when.bind(&p.root)
		if err != nil {
			return misuse(name, err)
		}
		if outer.truth == truth.No {
			return applyAll(p, members, outer)
		}
		return p.schedule(r.when.stage(), func() error {
			condition, err := holds(&p.root)
			if err != nil {
				return err
			}
			return applyAll(p, members, outer.and(condition, r.when.text))
		})
	}).run
}

// enclosing is the outcome of the conditions around a rule, such as that of [Rule.Then].
type enclosing struct {
	truth truth.Truth
	// undecided describes the conditions that are unknown.
	undecided string
}

func unconditional() enclosing { return enclosing{truth: truth.Yes} }

func (e enclosing) and(condition truth.Truth, text string) enclosing {
	if e.truth = min(e.truth, condition); condition == truth.Maybe {
		e.undecided = e.describe(text)
	}
	return e
}

// describe puts the unknown enclosing conditions before the text of another condition.
func (e enclosing) describe(text string) string {
	switch {
	case e.undecided == "":
		return text
	case text == And().text:
		return e.undecided
	}
	return e.undecided + " and " + text
}
