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
}

// Prior is the value in the state, after the refresh. It is always known. On create there is none.
// The key "id" is the resource's ID.
func Prior(key string) Subject { return Subject{priorSide, key} }

// Planned is the value that the plan has so far: after defaults, DiffSuppressFunc and earlier rules.
func Planned(key string) Subject { return Subject{plannedSide, key} }

// String names the subject.
func (s Subject) String() string {
	if s.side == priorSide {
		return "the prior " + s.key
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
		r, err := in.resolve(s.key)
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
			return anyOf(in.each(s.side, r), func(v value) truth {
				if !v.isKnown() {
					return maybe
				}
				return min(truthOf(v.exists()), anyOf(constants, func(constant value) truth { return differs(constant, v).not() }))
			}), nil
		}, nil
	}}
}

// exists reports whether a known value can stand for itself or for zero.
func (v value) exists() bool { return v.presence == known || v.presence == null && !v.schema.Computed }

// IsEmpty is true when the subject is missing, null, zero or has no elements, and unknown while it is unknown.
func (s Subject) IsEmpty() Condition {
	return onKeys(s.String()+" is empty", []string{s.key}, func(in *scope, r route) truth {
		return anyOf(in.each(s.side, r), value.empty)
	})
}

// Value is true when f is true of the subject. T is the subject's type, as in [Get]; with a wildcard it is the type of
// one element, or a slice to get all of them in one call. f is not called on a missing value, nor on an unknown one,
// which makes the condition unknown. The description completes "when subject …".
func Value[T any](subject Subject, description string, f func(T) bool) Condition {
	return Condition{text: subject.String() + " " + description, binder: func(s *scope) (test, error) {
		if f == nil {
			return nil, errNilFunc
		}
		r, err := s.resolve(subject.key)
		if err != nil {
			return nil, err
		}
		holds := func(v value) truth {
			if !v.usable() {
				return maybe
			}
			return truthOf(v.exists() && f(as[T](v)))
		}
		if err = checkType[T](r.key, r.leaf); err != nil && checkType[T](r.key, r.whole()) == nil {
			return func(s *scope) (truth, error) { return holds(s.one(subject.side, r)), nil }, nil
		}
		return func(s *scope) (truth, error) { return anyOf(s.each(subject.side, r), holds), nil }, err
	}}
}
