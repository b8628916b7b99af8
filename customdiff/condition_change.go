package customdiff

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/attr"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/truth"
)

// Changed is true when the plan changes any of the keys at any depth, or with no keys any argument. It sees the plan
// after DiffSuppressFunc and earlier rules, and takes null and zero to be the same, as the SDK does. A write-only argument
// never changes, since no state has it. Changed is false on create, and unknown while an unknown value may turn out to be the prior one.
func Changed(keys ...string) Condition {
	if len(keys) == 0 {
		return changed("any argument changes", "no argument changes", nil, nil)
	}
	text, negation := anyKey(keys, "changes", "does not change")
	return changed(text, negation, keys, nil)
}

// ChangedExcept is [Changed] for every argument, apart from what the keys lead to, at any depth.
func ChangedExcept(keys ...string) Condition {
	other := " other than " + strings.Join(keys, " or ") + " changes"
	return changed("an argument"+other, "no argument"+other, nil, keys)
}

func changed(text, negation string, keys, exceptKeys []string) Condition {
	return Condition{text: text, negation: negation, binder: func(s *scope) (test, error) {
		routes, errKeys := s.resolveEach(keys)
		exceptions, errExceptions := s.resolveEach(exceptKeys)
		return func(s *scope) (truth.Truth, error) {
			if s.Untouched() {
				return truth.No, nil
			}
			if len(routes) == 0 { // Most plans change nothing, and never need the list of arguments.
				routes = s.arguments()
			}
			return anyOf(routes, func(r attr.Route) truth.Truth { return s.anyChange(r, attr.Differs, exceptions...) }), nil
		}, cmp.Or(errKeys, errExceptions, s.checkPaired())
	}}
}

// Cleared is true when key was not empty and will be. It is false on create, and unknown while the new value is.
func Cleared(key string) Condition {
	return Condition{text: key + " is cleared", negation: key + " is not cleared", binder: func(s *scope) (test, error) {
		r, err := s.resolve(key)
		return func(s *scope) (truth.Truth, error) {
			return s.anyChange(r, func(prior, planned attr.Value) truth.Truth { return min(prior.Empty().Not(), planned.Empty()) }), nil
		}, cmp.Or(err, s.checkPaired())
	}}
}

func (s *scope) anyChange(r attr.Route, holds func(prior, planned attr.Value) truth.Truth, exceptions ...attr.Route) truth.Truth {
	if s.isNew() == truth.Yes {
		return truth.No
	}
	return anyOf(s.changes(r, exceptions...), func(p attr.Pair) truth.Truth { return holds(p[attr.Prior], p[attr.Planned]) })
}

// Decreased is true when a number goes down; "disks.#" is the length of a list. It is false on create, and unknown
// while the new value is.
func Decreased(key string) Condition {
	decreased := Transition(key, "decreases", func(prior, planned float64) (bool, error) { return planned < prior, nil })
	decreased.negation = key + " does not decrease"
	return decreased
}

// Transition is true when key changes and f is true of the change. T is the key's type, as in [Get]. f is not called
// on create, on no change, for an element that is added or removed, or while the new value is unknown, which makes the
// condition unknown. An error fails the plan, on the key's line. The description completes "when key …".
func Transition[T any](key, description string, f func(prior, planned T) (bool, error)) Condition {
	return Condition{text: key + " " + description, binder: func(s *scope) (test, error) {
		if f == nil {
			return nil, errNilFunc
		}
		r, err := s.resolvePaired(key)
		if err != nil {
			return nil, err
		}
		return func(s *scope) (truth.Truth, error) {
			var errs error
			result := s.anyChange(r, func(prior, planned attr.Value) truth.Truth {
				if prior.Presence == attr.Absent || planned.Presence == attr.Absent || attr.Differs(prior, planned) == truth.No {
					return truth.No
				}
				if !prior.Usable() || !planned.Usable() {
					return truth.Maybe
				}
				holds, err := f(attr.As[T](prior), attr.As[T](planned))
				if err != nil {
					errs = errors.Join(errs, s.errorAt(planned.Address, err))
				}
				return truth.Of(holds)
			})
			return result, errs
		}, attr.CheckType[T](key, r.Leaf)
	}}
}

// resolvePaired resolves a key whose prior and planned values must be compared one to one.
func (s *scope) resolvePaired(key string) (attr.Route, error) {
	r, err := attr.Resolve(s.fields, key)
	if err == nil && r.InSet {
		err = fmt.Errorf("%q leads into a set, whose elements have no prior version; pair them with Keyed", key)
	}
	return r, cmp.Or(err, s.checkPaired())
}
