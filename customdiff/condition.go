package customdiff

import (
	"errors"
	"slices"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/attr"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/truth"
)

// A Condition is true, false, or not known until apply. Over a key with a wildcard, it is true if it is true of any element.
type Condition struct {
	// text is a statement in English, and negation the opposite one, if that has a plain form.
	text, negation string
	// parts are the conditions that word joins, and inverse is what Not was given.
	parts   []Condition
	word    string
	inverse *Condition
	// binder checks the condition against the schema.
	binder func(*scope) (test, error)
	// late is set if the condition is about the outcome of the other rules.
	late bool
}

type test func(*scope) (truth.Truth, error)

// String describes the condition, with no value but its own constants.
func (c Condition) String() string { return c.text }

func (c Condition) bind(s *scope) (test, error) {
	if c.binder == nil {
		return nil, errors.New("a Condition is empty; build it with one of this package's functions")
	}
	return c.binder(s)
}

// onKeys builds a condition that is true if holds is true of any of the keys.
func onKeys(keys []string, predicate, negated string, holds func(*scope, attr.Route) truth.Truth) Condition {
	text, negation := anyKey(keys, predicate, negated)
	return Condition{text: text, negation: negation, binder: func(s *scope) (test, error) {
		routes, err := s.resolveAll(keys)
		return anyRoute(routes, holds), err
	}}
}

func anyRoute(routes []attr.Route, holds func(*scope, attr.Route) truth.Truth) test {
	return func(s *scope) (truth.Truth, error) {
		return anyOf(routes, func(r attr.Route) truth.Truth { return holds(s, r) }), nil
	}
}

func anyOf[T any](items []T, holds func(T) truth.Truth) truth.Truth {
	result := truth.No
	for i := 0; i < len(items) && result != truth.Yes; i++ {
		result = max(result, holds(items[i]))
	}
	return result
}

// Creating is true when there is no prior resource. That includes the second half of a replacement, which Terraform
// plans as a create. In [Blocks.When] it is true of a block that is being added.
func Creating() Condition {
	return Condition{text: creatingText, negation: "it exists already", binder: func(s *scope) (test, error) {
		return func(s *scope) (truth.Truth, error) { return s.isNew(), nil }, s.checkPaired()
	}}
}

// Replacing is true when the schema's ForceNew, a rule or a relationship replaces the resource. Under [NewServer] a rule
// that uses it runs after all the others; elsewhere, list it last. Terraform does not tell a provider of -replace,
// replace_triggered_by or a taint at this point, so it is false for those. [Rule.PreventDestroy] does stop them.
func Replacing() Condition {
	return Condition{text: "it is being replaced", negation: "it is not being replaced", late: true, binder: func(*scope) (test, error) {
		return func(s *scope) (truth.Truth, error) { return truth.Of(s.replacing()), nil }, nil
	}}
}

// Configured is true when the configuration sets any of the keys, even to a zero value. A default does not count.
// It is unknown while the value is, since that may turn out null.
func Configured(keys ...string) Condition {
	return onKeys(keys, "is set", "is not set", func(s *scope, r attr.Route) truth.Truth {
		return anyOf(s.each(attr.Config, r), attr.Value.Configured)
	})
}

// Unknown is true when any part of any of the keys depends on something that has not been applied yet, or an earlier
// rule has made it unknown. A Computed attribute that the provider merely has yet to fill in does not count.
// Unknown itself is always known.
func Unknown(keys ...string) Condition {
	return onKeys(keys, "is not known until apply", "is known", func(s *scope, r attr.Route) truth.Truth {
		return truth.Of(slices.ContainsFunc(s.each(attr.Planned, r), attr.Value.HasUnknown))
	})
}

// Func makes a condition of any function, such as one written for the SDK's If. It is never unknown: f sees unknown
// values as zero. Prefer [Holds]. The description completes "when …".
func Func(description string, f ResourceConditionFunc) Condition {
	return Condition{text: description, binder: func(*scope) (test, error) {
		if f == nil {
			return nil, errNilFunc
		}
		return func(s *scope) (truth.Truth, error) { return truth.Of(f(s.ctx, s.d, s.meta)), nil }, nil
	}}
}
