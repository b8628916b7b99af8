package customdiff

import (
	"errors"
	"maps"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// All runs every function in order and joins their errors, as the SDK's does. Each sees what the earlier ones planned.
// Under [NewServer] each error becomes a diagnostic of its own, on its attribute's line.
func All(funcs ...schema.CustomizeDiffFunc) schema.CustomizeDiffFunc {
	return group(funcs, func(p *plan, members []*node) error {
		var errs []error
		for _, member := range members {
			if err := member.apply(p); err != nil {
				errs = append(errs, err)
			}
		}
		if len(errs) == 1 && errors.As(errs[0], new(cty.PathError)) {
			return errs[0] // The SDK finds the line of a bare PathError only.
		}
		return errors.Join(errs...)
	})
}

// Sequence runs the functions in order and stops at the first error, as the SDK's does.
func Sequence(funcs ...schema.CustomizeDiffFunc) schema.CustomizeDiffFunc {
	return group(funcs, func(p *plan, members []*node) error {
		for _, member := range members {
			if err := member.apply(p); err != nil {
				return err
			}
		}
		return nil
	})
}

func group(funcs []schema.CustomizeDiffFunc, apply func(*plan, []*node) error) schema.CustomizeDiffFunc {
	whole, members := &node{kinds: map[string]int{}}, make([]*node, len(funcs))
	for i, f := range funcs {
		members[i] = nodeOf(f)
		whole.guards = append(whole.guards, members[i].guards...)
		maps.Copy(whole.kinds, members[i].kinds)
	}
	whole.apply = func(p *plan) error { return apply(p, members) }
	whole.check = func(p *plan) (err error) {
		for _, member := range members {
			if member.check != nil {
				err = errors.Join(err, member.check(p))
			}
		}
		return err
	}
	return whole.run
}
