package customdiff

import (
	"errors"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/truth"
)

// A Rule is conditions that await their action. Each of its methods completes it into a [schema.CustomizeDiffFunc].
type Rule struct {
	when   Condition
	blocks *Blocks // nil if the rule is about the resource
	// These are for Require and Forbid alone.
	message     string
	zeroIsUnset bool
}

// When starts a rule that acts when all the conditions are true, or with none always.
// Each action says what it does while they are unknown.
func When(conditions ...Condition) Rule { return Rule{when: And(conditions...)} }

// action is what a rule does.
type action struct {
	name string
	// bind checks the action against the schema.
	bind  func(*scope) (effect, error)
	stage stage
	// served actions need NewServer. Whole ones cannot apply to a block.
	served, whole bool
	// checksConfig marks Require and Forbid.
	checksConfig bool
}

// effect is called unless the condition is false, and reports whether it did anything.
type effect func(s *scope, condition truth.Truth) (acted bool, err error)

func (r Rule) then(a action) *node {
	name := "When(" + r.when.text + ")." + a.name
	if r.blocks != nil {
		name = r.blocks.String() + "." + name
	}
	return newNode(name, func(root *scope) (func() error, error) {
		if a.served && root.call == nil {
			return nil, errNoServer
		}
		if a.whole && r.blocks != nil {
			return nil, errNotForBlocks
		}
		if !a.checksConfig && (r.message != "" || r.zeroIsUnset) {
			return nil, errOnlyForConfig
		}
		shape, scopes, err := r.bindScopes(root)
		if err != nil {
			return nil, err
		}
		holds, err := r.when.bind(shape)
		if err != nil {
			return nil, err
		}
		act, err := a.bind(shape)
		work := func() error { return fire(root.plan, name, scopes(), holds, act) }
		return func() error { return root.schedule(max(a.stage, r.when.stage()), work) }, err
	})
}

// bindScopes returns the scope that the rule's keys are checked in, and those that it runs in.
func (r Rule) bindScopes(root *scope) (*scope, func() []*scope, error) {
	if r.blocks == nil {
		return root, func() []*scope { return []*scope{root} }, nil
	}
	bound, err := r.blocks.resolve(root.fields)
	blocks, unpaired := boundBlocks.unpaired, err == nil && r.blocks.each && (bound.InSet || bound.isSet())
	if !unpaired {
		blocks = boundBlocks.pairs
		bound, err = r.blocks.bind(root.fields)
	}
	if err != nil {
		return nil, nil, err
	}
	shape := scope{plan: root.plan, fields: bound.fields, inSet: unpaired || bound.isSet(), nested: true, unpaired: unpaired, outer: root.outer}
	return &shape, func() (scopes []*scope) {
		for _, block := range blocks(bound, root) {
			inner := shape
			inner.block = &block
			scopes = append(scopes, &inner)
		}
		return scopes
	}, nil
}

func fire(p *plan, name string, scopes []*scope, holds test, act effect) error {
	var errs []error
	fired := truth.No
	for _, s := range scopes {
		condition, err := holds(s)
		if condition = min(condition, s.outer.truth); err == nil && condition != truth.No {
			var acted bool
			if acted, err = act(s, condition); acted {
				fired = max(fired, condition)
			}
		}
		if err != nil {
			errs = append(errs, err)
		}
	}
	if fired != truth.No {
		p.Invalidate()
		p.fired(name, fired)
	}
	return joined(errs)
}

// joined keeps a lone error bare, so that it keeps its path without NewServer.
func joined(errs []error) error {
	if len(errs) == 1 {
		return errs[0]
	}
	return errors.Join(errs...)
}
