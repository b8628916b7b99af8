package customdiff

import (
	"errors"
	"fmt"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/attr"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/truth"
)

// A Subject is a value that a condition is about.
type Subject struct {
	side attr.Side
	key  string
	// root is set if the key is relative to the resource even inside a block.
	root bool
	// current is set if the value follows the renames that have been applied.
	current bool
}

// Prior is the value in the state, after the refresh. It is always known. On create there is none.
// The key "id" is the resource's ID.
func Prior(key string) Subject { return Subject{side: attr.Prior, key: key} }

// Current is [Prior] with the renames followed that this apply has already made: a reference of a [Relationship] has the
// new name of its [Parent] once that parent's Update has succeeded. Use it in a callback that looks the existing object
// up remotely, because Terraform plans a child again during the apply, after its parent's update.
//
// It is always known, and on create there is none. In a plan, and for any other key, it is the prior value.
func Current(key string) Subject { return Subject{side: attr.Prior, key: key, current: true} }

// Planned is the value that the plan has so far: after defaults, StateFunc, DiffSuppressFunc and earlier rules. It is unknown
// only if the configuration or a rule makes it so. A Computed attribute that is left to the provider has its prior value, or is empty.
func Planned(key string) Subject { return Subject{side: attr.Planned, key: key} }

// Config is the value as the configuration has it, on create and on no change alike: no default, DiffSuppressFunc or
// rule affects it. An argument that is left out is zero, even a Computed one. The value is unknown only if the
// configuration's is. A destroy has no configuration, so there Config is the prior value.
func Config(key string) Subject { return Subject{side: attr.Config, key: key} }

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
	case s.side == attr.Prior:
		return "the prior " + s.key
	case s.side == attr.Config:
		return "the configured " + s.key
	}
	return s.key
}

// Is is true when the subject equals one of the values, and unknown while it is unknown. An argument that is not set
// equals its zero value. A Computed attribute that was never read equals nothing, and nor does a missing element.
func (s Subject) Is(values ...any) Condition {
	return s.isAmong(values, "", func(constant, v attr.Value) truth.Truth { return attr.Differs(constant, v).Not() })
}

// IsAnyCase is [Subject.Is] for a string, without regard to upper and lower case.
func (s Subject) IsAnyCase(values ...string) Condition {
	constants := make([]any, len(values))
	for i, text := range values {
		constants[i] = text
	}
	return s.isAmong(constants, " in any case", func(constant, v attr.Value) truth.Truth { return truth.Of(strings.EqualFold(constant.Text, v.Text)) })
}

func (s Subject) isAmong(values []any, manner string, equal func(constant, v attr.Value) truth.Truth) Condition {
	texts := make([]string, len(values))
	for i, constant := range values {
		texts[i] = fmt.Sprintf("%#v", constant)
	}
	negation := " is not "
	if len(values) > 1 {
		negation = " is neither "
	}
	return Condition{
		text:     s.String() + " is " + strings.Join(texts, " or ") + manner,
		negation: s.String() + negation + strings.Join(texts, " nor ") + manner,
		binder: func(in *scope) (test, error) {
			r, err := s.bind(in)
			if err != nil {
				return nil, err
			}
			if len(values) == 0 {
				return nil, errors.New("its Is has no value; give it at least one")
			}
			constants := make([]attr.Value, len(values))
			for i, constant := range values {
				if constants[i], err = attr.FromGo(constant, r.Leaf, s.key); err != nil {
					return nil, err
				}
			}
			return func(in *scope) (truth.Truth, error) {
				return r.anyValue(in, func(v attr.Value) truth.Truth {
					if !v.IsKnown() {
						return truth.Maybe
					}
					return min(truth.Of(s.exists(v)), anyOf(constants, func(constant attr.Value) truth.Truth { return equal(constant, v) }))
				})
			}, nil
		},
	}
}

// exists reports whether a known value can stand for itself or for zero.
func (s Subject) exists(v attr.Value) bool {
	return v.Presence == attr.Known || v.Presence == attr.Null && (s.side == attr.Config || !v.Schema.Computed || s.side == attr.Planned && v.Schema.Optional)
}

// IsEmpty is true when the subject is missing, null, zero or has no elements, and unknown while it is unknown.
func (s Subject) IsEmpty() Condition {
	return Condition{text: s.String() + " is empty", negation: s.String() + " is not empty", binder: func(in *scope) (test, error) {
		r, err := s.bind(in)
		return func(in *scope) (truth.Truth, error) { return r.anyValue(in, attr.Value.Empty) }, err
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
		holds := func(v attr.Value) truth.Truth {
			if !v.Usable() {
				return truth.Maybe
			}
			return truth.Of(subject.exists(v) && f(attr.As[T](v)))
		}
		if err = attr.CheckType[T](r.Key, r.Leaf); err != nil && attr.CheckType[T](r.Key, r.Whole()) == nil {
			return func(s *scope) (truth.Truth, error) {
				found, err := r.one(s)
				if err != nil {
					return truth.No, err
				}
				return holds(found), nil
			}, nil
		}
		return func(s *scope) (truth.Truth, error) { return r.anyValue(s, holds) }, err
	}}
}
