package customdiff

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
)

// Changed is true when the plan changes any of the keys at any depth, or with no keys any argument. It sees the plan
// after DiffSuppressFunc and earlier rules, and takes null and zero to be the same, as the SDK does.
// It is false on create, and unknown while an unknown value may turn out to be the prior one.
func Changed(keys ...string) Condition {
	return Condition{text: cmp.Or(strings.Join(keys, " or "), "any argument") + " changes", binder: func(s *scope) (test, error) {
		var routes []route
		var err error
		if len(keys) > 0 {
			routes, err = s.resolveAll(keys)
		}
		return func(s *scope) (truth, error) {
			if s.untouched() {
				return no, nil
			}
			if routes == nil { // Most plans change nothing, and never need the list of arguments.
				routes = s.arguments()
			}
			return anyOf(routes, func(r route) truth { return s.anyChange(r, differs) }), nil
		}, err
	}}
}

// Cleared is true when key was not empty and will be. It is false on create, and unknown while the new value is.
func Cleared(key string) Condition {
	return onKeys(key+" is cleared", []string{key}, func(s *scope, r route) truth {
		return s.anyChange(r, func(prior, planned value) truth { return min(prior.empty().not(), planned.empty()) })
	})
}

func (s *scope) anyChange(r route, holds func(prior, planned value) truth) truth {
	if s.isNew() == yes {
		return no
	}
	return anyOf(s.changes(r), func(p pair) truth { return holds(p[priorSide], p[plannedSide]) })
}

// Decreased is true when a number goes down; "disks.#" is the length of a list. It is false on create, and unknown
// while the new value is.
func Decreased(key string) Condition {
	return Transition(key, "decreases", func(prior, planned float64) (bool, error) { return planned < prior, nil })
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
		return func(s *scope) (truth, error) {
			var errs error
			result := s.anyChange(r, func(prior, planned value) truth {
				if prior.presence == absent || planned.presence == absent || differs(prior, planned) == no {
					return no
				}
				if !prior.usable() || !planned.usable() {
					return maybe
				}
				holds, err := f(as[T](prior), as[T](planned))
				if err != nil {
					errs = errors.Join(errs, s.errorAt(planned.address, err))
				}
				return truthOf(holds)
			})
			return result, errs
		}, checkType[T](key, r.leaf)
	}}
}

// resolvePaired resolves a key whose prior and planned values must be compared one to one.
func (s *scope) resolvePaired(key string) (route, error) {
	r, err := resolve(s.fields, key)
	if err == nil && r.inSet {
		err = fmt.Errorf("%q leads into a set, whose elements have no prior version; pair them with Keyed", key)
	}
	return r, err
}
