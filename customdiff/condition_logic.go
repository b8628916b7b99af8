package customdiff

import (
	"cmp"
	"strings"
)

// Not inverts a condition. What is unknown stays unknown.
func Not(c Condition) Condition {
	return Condition{text: "not (" + c.text + ")", late: c.late, binder: func(s *scope) (test, error) {
		inner, err := c.bind(s)
		return func(s *scope) (truth, error) {
			result, err := inner(s)
			return result.not(), err
		}, err
	}}
}

// And is false if any condition is false, else unknown if any is unknown, else true. It stops at the first false one.
func And(conditions ...Condition) Condition { return combine(conditions, " and ", "always", no) }

// Or is true if any condition is true, else unknown if any is unknown, else false. It stops at the first true one.
func Or(conditions ...Condition) Condition {
	either := combine(conditions, " or ", "never", yes)
	if len(conditions) > 1 {
		either.text = "(" + either.text + ")"
	}
	return either
}

func combine(conditions []Condition, word, none string, decisive truth) Condition {
	texts, late := make([]string, len(conditions)), false
	for i, c := range conditions {
		texts[i], late = c.text, late || c.late
	}
	return Condition{text: cmp.Or(strings.Join(texts, word), none), late: late, binder: func(s *scope) (test, error) {
		tests := make([]test, len(conditions))
		for i, c := range conditions {
			var err error
			if tests[i], err = c.bind(s); err != nil {
				return nil, err
			}
		}
		return func(s *scope) (truth, error) {
			result := decisive.not()
			for _, test := range tests {
				switch t, err := test(s); {
				case err != nil || t == decisive:
					return t, err
				case t == maybe:
					result = maybe
				}
			}
			return result, nil
		}, nil
	}}
}

// Root makes a condition in [Blocks.When] about the resource instead of the block.
func Root(c Condition) Condition {
	return Condition{text: c.text, late: c.late, binder: func(s *scope) (test, error) {
		inner, err := c.bind(&s.root)
		return func(s *scope) (truth, error) { return inner(&s.root) }, err
	}}
}
