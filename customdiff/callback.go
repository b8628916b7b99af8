package customdiff

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/attr"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/truth"
)

// Values lets a callback read the plan, through [Get].
type Values struct {
	scope   *scope
	unknown bool
	err     error
}

// Known reports whether everything read so far is known. Once it is false the callback's result and error are ignored,
// so a callback needs it only to save a remote call.
func (v *Values) Known() bool { return !v.unknown && v.err == nil }

// Get returns a subject's value, or zero if it is not set or unknown. T is string, bool, int, float64, a slice for a
// list, a set or a key with a wildcard, a map, map[string]any for a block, or any. A wrong key or type fails the plan.
func Get[T any](v *Values, subject Subject) (result T) {
	r, err := subject.bind(v.scope)
	if err == nil {
		err = attr.CheckType[T](r.Key, r.Whole())
	}
	var found attr.Value
	if err == nil {
		found, err = r.one(v.scope)
	}
	if err != nil {
		v.err = cmp.Or(v.err, err)
		return result
	}
	v.unknown = v.unknown || !found.Usable()
	return attr.As[T](found)
}

// A Source works out a value during the plan. [From] makes one.
type Source[T any] struct {
	binder func(*scope) (func(*scope) (result T, isKnown bool, err error), error)
}

// From makes a Source of a function that reads the plan and the provider's meta, of type M. The result is unknown if
// anything that f has read is. An error from f fails the plan.
//
// f runs only when its rule needs it, so list what it reads: those keys are checked on every plan, and f is not called
// while one is unknown. Any other key is checked when f reads it.
func From[M, T any](f func(ctx context.Context, values *Values, meta M) (T, error), reads ...Subject) Source[T] {
	return Source[T]{func(s *scope) (func(*scope) (T, bool, error), error) {
		if f == nil {
			return nil, errNilFunc
		}
		meta, ok := s.meta.(M)
		if want := reflect.TypeFor[M](); !ok && want != reflect.TypeFor[any]() {
			return nil, fmt.Errorf("the provider's meta has type %T, not %s; change the type in the callback", s.meta, want)
		}
		routes := make([]boundSubject, len(reads))
		for i, subject := range reads {
			var err error
			if routes[i], err = subject.bind(s); err != nil {
				return nil, err
			}
		}
		return func(s *scope) (zero T, isKnown bool, err error) {
			for _, r := range routes {
				if found, err := r.one(s); err != nil || !found.Usable() {
					return zero, false, err
				}
			}
			values := &Values{scope: s}
			result, err := f(s.ctx, values, meta)
			switch {
			case values.err != nil:
				return zero, false, misuse("a callback", values.err)
			case values.unknown:
				return zero, false, nil
			}
			return result, true, err
		}, nil
	}}
}

func constant[T any](result T) Source[T] {
	return Source[T]{func(*scope) (func(*scope) (T, bool, error), error) {
		return func(*scope) (T, bool, error) { return result, true, nil }, nil
	}}
}

func (source Source[T]) bind(s *scope) (func(*scope) (T, bool, error), error) {
	if source.binder == nil {
		return nil, errors.New("a Source is empty; build it with From")
	}
	return source.binder(s)
}

// Holds is true when f is. It is [From] for a condition over several values or the provider's meta, and is unknown if
// anything that f has read is. The description completes "when …".
func Holds[M any](description string, f func(ctx context.Context, values *Values, meta M) (bool, error), reads ...Subject) Condition {
	return Condition{text: description, binder: func(s *scope) (test, error) {
		get, err := From(f, reads...).bind(s)
		return func(s *scope) (truth.Truth, error) {
			holds, isKnown, err := get(s)
			if !isKnown {
				return truth.Maybe, err
			}
			return truth.Of(holds), err
		}, err
	}}
}
