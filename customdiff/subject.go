package customdiff

import (
	"errors"
	"fmt"
	"strings"
)

// A Subject is a value that a condition is about.
type Subject struct {
	side side
	key  string
	// root is set if the key is relative to the resource even inside a block.
	root bool
	// current is set if the value follows the renames that have been applied.
	current bool
}

// Prior is the value in the state, after the refresh. It is always known. On create there is none.
// The key "id" is the resource's ID.
func Prior(key string) Subject { return Subject{side: priorSide, key: key} }

// Current is [Prior] with the renames followed that this apply has already made: a reference of a [Relationship] has the
// new name of its [Parent] once that parent's Update has succeeded. Use it in a callback that looks the existing object
// up remotely, because Terraform plans a child again during the apply, after its parent's update.
//
// It is always known, and on create there is none. In a plan, and for any other key, it is the prior value.
func Current(key string) Subject { return Subject{side: priorSide, key: key, current: true} }

// Planned is the value that the plan has so far: after defaults, DiffSuppressFunc and earlier rules.
func Planned(key string) Subject { return Subject{side: plannedSide, key: key} }

// Written is the value as the configuration has it, on create and on no change alike: no default, DiffSuppressFunc or
// rule affects it. An argument that is left out is zero, even a Computed one. The value is unknown only if the
// configuration's is. A destroy has no configuration, so there Written is the prior value.
func Written(key string) Subject { return Subject{side: configSide, key: key} }

// Root makes a subject in [Blocks.When] about the resource instead of the block, in conditions, in [Get] and among the
// reads of [From] and [Holds]. On create, on no change and on unknown it reads as it does outside a block.
func (s Subject) Root() Subject {
	s.root = true
	return s
}

// String names the subject.
func (s Subject) String() string {
	switch {
	case s.current:
		return "the current " + s.key
	case s.side == priorSide:
		return "the prior " + s.key
	case s.side == configSide:
		return "the configured " + s.key
	}
	return s.key
}

// Is is true when the subject equals one of the values, and unknown while it is unknown. An argument that is not set
// equals its zero value. A Computed attribute that was never read equals nothing, and nor does a missing element.
func (s Subject) Is(values ...any) Condition {
	texts := make([]string, len(values))
	for i, constant := range values {
		texts[i] = fmt.Sprintf("%#v", constant)
	}
	return Condition{text: s.String() + " is " + strings.Join(texts, " or "), binder: func(in *scope) (test, error) {
		r, err := s.bind(in)
		if err != nil {
			return nil, err
		}
		if len(values) == 0 {
			return nil, errors.New("its Is has no value; give it at least one")
		}
		constants := make([]value, len(values))
		for i, constant := range values {
			if constants[i], err = fromGo(constant, r.leaf, s.key); err != nil {
				return nil, err
			}
		}
		return func(in *scope) (truth, error) {
			return r.anyValue(in, func(v value) truth {
				if !v.isKnown() {
					return maybe
				}
				return min(truthOf(s.exists(v)), anyOf(constants, func(constant value) truth { return differs(constant, v).not() }))
			})
		}, nil
	}}
}

// exists reports whether a known value can stand for itself or for zero.
func (s Subject) exists(v value) bool {
	return v.presence == known || v.presence == null && (s.side == configSide || !v.schema.Computed)
}

// IsEmpty is true when the subject is missing, null, zero or has no elements, and unknown while it is unknown.
func (s Subject) IsEmpty() Condition {
	return Condition{text: s.String() + " is empty", binder: func(in *scope) (test, error) {
		r, err := s.bind(in)
		return func(in *scope) (truth, error) { return r.anyValue(in, value.empty) }, err
	}}
}

// Value is true when f is true of the subject. T is the subject's type, as in [Get]; with a wildcard it is the type of
// one element, or a slice to get all of them in one call. f is not called on a missing value, nor on an unknown one,
// which makes the condition unknown. The description completes "when subject …".
func Value[T any](subject Subject, description string, f func(T) bool) Condition {
	return Condition{text: subject.String() + " " + description, binder: func(s *scope) (test, error) {
		if f == nil {
			return nil, errNilFunc
		}
		r, err := subject.bind(s)
		if err != nil {
			return nil, err
		}
		holds := func(v value) truth {
			if !v.usable() {
				return maybe
			}
			return truthOf(subject.exists(v) && f(as[T](v)))
		}
		if err = checkType[T](r.key, r.leaf); err != nil && checkType[T](r.key, r.whole()) == nil {
			return func(s *scope) (truth, error) {
				found, err := r.one(s)
				if err != nil {
					return no, err
				}
				return holds(found), nil
			}, nil
		}
		return func(s *scope) (truth, error) { return r.anyValue(s, holds) }, err
	}}
}
