package customdiff

import (
	"sync"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/attr"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/truth"
)

// Validate fails the plan for each planned value at key that f refuses, on that value's line. T is the value's type, as
// in [Get]. It passes over values that are not set, and waits for unknown ones: unlike a ValidateFunc, it reaches each
// element of a set, and sees what earlier rules have planned. Where the schema has a StateFunc, f gets the value as it is written.
func Validate[T any](key string, f func(T) error) schema.CustomizeDiffFunc {
	return When().then(action{name: describeCall("Validate", key), bind: func(s *scope) (effect, error) {
		if f == nil {
			return nil, errNilFunc
		}
		target, err := s.resolve(key)
		if err != nil {
			return nil, err
		}
		return func(s *scope, condition truth.Truth) (bool, error) {
			if condition != truth.Yes {
				return false, nil
			}
			var errs []error
			zeros := sync.OnceValue(func() map[string]bool { return s.writtenZeros(target) })
			for _, v := range s.beforeStateFunc(target) {
				if v.Presence != attr.Known || !v.Usable() || v.Empty() == truth.Yes && !zeros()[attr.Dotted(s.path(v.Address))] {
					continue
				}
				if err := f(attr.As[T](v)); err != nil {
					errs = append(errs, s.errorAt(v.Address, err))
				}
			}
			return len(errs) > 0, joined(errs)
		}, attr.CheckType[T](key, target.Leaf)
	}}).run
}

// beforeStateFunc returns the planned values at a key, as they are written. Of one that is left out, only the stored text is known.
func (s *scope) beforeStateFunc(target attr.Route) (found []attr.Value) {
	if !attr.HasStateFunc(target.Leaf) {
		return s.each(attr.Planned, target)
	}
	if given, ok := s.Given(target.Steps[0]); ok {
		return given.Collect(target.Steps[1:], nil)
	}
	for _, written := range s.each(attr.Config, target) {
		found = append(found, written.WithDefaults())
	}
	return found
}

// writtenZeros returns the paths of the zeros in the configuration. The SDK also stores zeros for what is not set.
func (s *scope) writtenZeros(target attr.Route) map[string]bool {
	paths := map[string]bool{}
	for _, written := range s.each(attr.Config, target) {
		if written.Configured() == truth.Yes && written.Empty() == truth.Yes {
			paths[attr.Dotted(s.path(written.Address))] = true
		}
	}
	return paths
}
