package customdiff

import (
	"slices"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/truth"
)

// Not inverts a condition. What is unknown stays unknown.
func Not(c Condition) Condition {
	return Condition{text: c.negated(), negation: c.text, inverse: &c, late: c.late, binder: func(s *scope) (test, error) {
		inner, err := c.bind(s)
		return func(s *scope) (truth.Truth, error) {
			result, err := inner(s)
			return result.Not(), err
		}, err
	}}
}

// And is false if any condition is false, else unknown if any is unknown, else true. It stops at the first false one.
func And(conditions ...Condition) Condition { return combine(conditions, "and", truth.No) }

// Or is true if any condition is true, else unknown if any is unknown, else false. It stops at the first true one.
func Or(conditions ...Condition) Condition { return combine(conditions, "or", truth.Yes) }

func combine(conditions []Condition, word string, decisive truth.Truth) Condition {
	combined := joinWords(conditions, word)
	combined.late = slices.ContainsFunc(conditions, func(c Condition) bool { return c.late })
	combined.binder = func(s *scope) (test, error) {
		tests := make([]test, len(conditions))
		for i, c := range conditions {
			var err error
			if tests[i], err = c.bind(s); err != nil {
				return nil, err
			}
		}
		return func(s *scope) (truth.Truth, error) {
			result := decisive.Not()
			for _, test := range tests {
				switch t, err := test(s); {
				case err != nil || t == decisive:
					return t, err
				case t == truth.Maybe:
					result = truth.Maybe
				}
			}
			return result, nil
		}, nil
	}
	return combined
}

// Root makes a condition in [Blocks.When] about the resource instead of the block.
func Root(c Condition) Condition {
	rooted := c
	rooted.binder = func(s *scope) (test, error) {
		inner, err := c.bind(&s.root)
		return func(s *scope) (truth.Truth, error) { return inner(&s.root) }, err
	}
	return rooted
}
