package customdiff

import (
	"sync"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// Validate fails the plan for each planned value at key that f refuses, on that value's line. T is the value's type, as
// in [Get]. It passes over values that are not set, and waits for unknown ones: unlike a ValidateFunc, it reaches each
// element of a set, and sees what earlier rules have planned.
func Validate[T any](key string, f func(T) error) schema.CustomizeDiffFunc {
	return When().then(action{name: describeCall("Validate", key), bind: func(s *scope) (effect, error) {
		if f == nil {
			return nil, errNilFunc
		}
		target, err := s.resolve(key)
		if err != nil {
			return nil, err
		}
		return func(s *scope, condition truth) (bool, error) {
			if condition != yes {
				return false, nil
			}
			var errs []error
			zeros := sync.OnceValue(func() map[string]bool { return s.writtenZeros(target) })
			for _, v := range s.each(plannedSide, target) {
				if v.presence != known || !v.usable() || v.empty() == yes && !zeros()[dotted(s.path(v.address))] {
					continue
				}
				if err := f(as[T](v)); err != nil {
					errs = append(errs, s.errorAt(v.address, err))
				}
			}
			return len(errs) > 0, joined(errs)
		}, checkType[T](key, target.leaf)
	}}).run
}

// writtenZeros returns the paths of the zeros in the configuration. The SDK also stores zeros for what is not set.
func (s *scope) writtenZeros(target route) map[string]bool {
	paths := map[string]bool{}
	for _, written := range s.each(configSide, target) {
		if written.configured() == yes && written.empty() == yes {
			paths[dotted(s.path(written.address))] = true
		}
	}
	return paths
}
