package customdiff

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// Computed makes Computed attributes unknown, "(known after apply)", also while the condition is unknown.
// It leaves alone one that the configuration sets.
func (r Rule) Computed(keys ...string) schema.CustomizeDiffFunc {
	return r.then(action{name: describeCall("Computed", keys...), bind: func(s *scope) (effect, error) {
		routes, err := s.resolveAll(keys)
		for _, target := range routes {
			err = cmp.Or(err, checkSettable(target))
		}
		return func(s *scope, _ truth) (acted bool, err error) {
			for _, target := range routes {
				for _, planned := range s.unconfigured(target) {
					acted, err = true, cmp.Or(err, s.planUnknown(planned))
				}
			}
			return acted, err
		}, err
	}}).run
}

// SetNew plans a value for a Computed attribute, unless the configuration sets it. The value is a constant or a
// [Source]. While the condition or the source is unknown, so is the attribute. Inside a block, key must be a
// string, a number or a bool. The SDK cannot plan "" for a Computed string: use [Rule.Computed].
func (r Rule) SetNew(key string, value any) schema.CustomizeDiffFunc {
	return r.then(action{name: describeCall("SetNew", key), bind: func(s *scope) (effect, error) {
		target, err := s.resolve(key)
		if err != nil {
			return nil, err
		}
		if (s.nested || len(target.steps) > 1) && !isPrimitive(target.leaf) {
			return nil, fmt.Errorf("%q is a collection inside a block; set the top-level attribute", key)
		}
		source, ok := value.(valueSource)
		if !ok {
			source = constant(value)
			if v, err := fromGo(value, target.leaf, key); err != nil {
				return nil, err
			} else if v.presence == null || target.leaf.Type == schema.TypeString && v.text == "" {
				return nil, errors.New(`the SDK cannot plan nil or "" for a Computed attribute; use Computed`)
			}
		}
		get, err := source.bindValue(s, target)
		return func(s *scope, condition truth) (bool, error) { return s.setNew(target, condition, get) }, cmp.Or(checkSettable(target), err)
	}}).run
}

// Default plans a value for an Optional and Computed argument that the configuration leaves out, so that one that is
// removed goes back to it. It is When().SetNew(key, value).
func Default(key string, value any) schema.CustomizeDiffFunc { return When().SetNew(key, value) }

// valueSource is a Source of any type.
type valueSource interface {
	bindValue(*scope, route) (func(*scope) (value, error), error)
}

func (source Source[T]) bindValue(s *scope, target route) (func(*scope) (value, error), error) {
	get, err := source.bind(s)
	return func(s *scope) (value, error) {
		result, isKnown, err := get(s)
		if !isKnown || err != nil {
			return value{presence: unknown}, err
		}
		v, err := fromGo(result, target.leaf, target.key)
		if err != nil {
			err = misuse(describeCall("SetNew", target.key), err)
		}
		return v, err
	}, cmp.Or(err, checkType[T](target.key, target.leaf))
}

func (s *scope) setNew(target route, condition truth, get func(*scope) (value, error)) (acted bool, err error) {
	places := s.unconfigured(target)
	want := value{presence: unknown}
	if len(places) > 0 && condition == yes {
		if want, err = get(s); err != nil {
			return true, s.errorAt(places[0].address, err)
		}
	}
	for _, planned := range places {
		switch {
		case !want.isKnown():
			err = cmp.Or(err, s.planUnknown(planned))
		case planned.presence == known && differs(planned, want) == no:
			continue
		case strings.Contains(planned.address, "."):
			s.setText(planned.address, want.text)
		default:
			err = s.d.SetNew(planned.address, want.toGo())
		}
		acted = true
	}
	return acted, err
}

func checkSettable(target route) error {
	if !target.leaf.Computed {
		return fmt.Errorf("%q is not Computed; set Computed: true in its schema", target.key)
	}
	return checkOutsideSets(target)
}

func checkOutsideSets(target route) error {
	if target.inSet {
		return fmt.Errorf("%q is in an element of a set, which a plan can only add or remove; name the whole set, or make it a list", target.key)
	}
	return nil
}

// unconfigured returns the planned values at a key that exist and that the configuration leaves to the provider.
func (s *scope) unconfigured(target route) (found []value) {
	for _, p := range s.pairs(target, plannedSide, configSide) {
		if planned := p[plannedSide]; planned.presence != absent && planned.schema.Computed && p[configSide].configured() == no {
			found = append(found, planned)
		}
	}
	return found
}

func (s *scope) planUnknown(planned value) error {
	if !strings.Contains(planned.address, ".") {
		return s.d.SetNewComputed(planned.address)
	}
	if planned.isKnown() {
		s.setUnknown(planned)
	}
	return nil
}
