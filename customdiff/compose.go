package customdiff

import (
	"errors"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// All runs every function in order and joins their errors, as the SDK's does. Each sees what the earlier ones planned.
// Under [NewServer] each error becomes a diagnostic of its own, on its attribute's line.
func All(funcs ...schema.CustomizeDiffFunc) schema.CustomizeDiffFunc {
	return group(nodesOf(funcs), applyAll).run
}

func applyAll(p *plan, members []*node, outer enclosing) error {
	var errs []error
	for _, member := range members {
		if err := member.apply(p, outer); err != nil {
			errs = append(errs, err)
		}
	}
	if len(errs) == 1 && errors.As(errs[0], new(cty.PathError)) {
		return errs[0] // The SDK finds the line of a bare PathError only.
	}
	return errors.Join(errs...)
}

// Sequence runs the functions in order and stops at the first error, as the SDK's does.
func Sequence(funcs ...schema.CustomizeDiffFunc) schema.CustomizeDiffFunc {
	return group(nodesOf(funcs), func(p *plan, members []*node, outer enclosing) error {
		for _, member := range members {
			if err := member.apply(p, outer); err != nil {
				return err
			}
		}
		return nil
	}).run
}
