package customdiff

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/attr"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/truth"
)

// Computed makes Computed attributes unknown, "(known after apply)", also while the condition is unknown.
// It leaves alone one that the configuration sets.
func (r Rule) Computed(keys ...string) schema.CustomizeDiffFunc {
	return r.then(action{name: describeCall("Computed", keys...), bind: func(s *scope) (effect, error) {
		routes, err := s.resolveAll(keys)
		for _, target := range routes {
			err = cmp.Or(err, checkSettable(target))
		}
		return func(s *scope, _ truth.Truth) (acted bool, err error) {
			for _, target := range routes {
				for _, place := range s.unconfigured(target) {
					acted, err = true, cmp.Or(err, s.planUnknown(place[attr.Planned]))
				}
			}
			return acted, err
		}, err
	}}).run
}

// SetNew plans a value for a Computed attribute, unless the configuration sets it. The value is a constant or a
// [Source]. While the condition or the source is unknown, so is the attribute. Inside a block, key must be a
// string, a number or a bool. Unlike the SDK's SetNew, it can plan "" and an empty map, and it heeds a DiffSuppressFunc.
//
// A source that reads a Computed value which the provider has yet to fill in is unknown, although a condition takes that value as empty.
func (r Rule) SetNew(key string, value any) schema.CustomizeDiffFunc {
	return r.then(action{name: describeCall("SetNew", key), bind: func(s *scope) (effect, error) {
		target, err := s.resolve(key)
		if err != nil {
			return nil, err
		}
		if (s.nested || len(target.Steps) > 1) && !attr.IsPrimitive(target.Leaf) {
			return nil, fmt.Errorf("%q is a collection inside a block; set the top-level attribute", key)
		}
		source, ok := value.(valueSource)
		if !ok {
			source = constant(value)
			if v, err := attr.FromGo(value, target.Leaf, key); err != nil {
				return nil, err
			} else if v.Presence == attr.Null {
				return nil, errors.New("the SDK cannot plan nil for a Computed attribute; give an empty value, or use Computed")
			}
		}
		get, err := source.bindValue(s, target)
		return func(s *scope, condition truth.Truth) (bool, error) { return s.setNew(target, condition, get) }, cmp.Or(checkSettable(target), err)
	}}).run
}

// Default plans a value for an Optional and Computed argument that the configuration leaves out, so that one that is
// removed goes back to it. It is When().SetNew(key, value).
func Default(key string, value any) schema.CustomizeDiffFunc { return When().SetNew(key, value) }

// valueSource is a Source of any type.
type valueSource interface {
	bindValue(*scope, attr.Route) (func(*scope) (attr.Value, error), error)
}

func (source Source[T]) bindValue(s *scope, target attr.Route) (func(*scope) (attr.Value, error), error) {
	get, err := source.bind(s)
	return func(s *scope) (attr.Value, error) {
		result, isKnown, err := get(s.awaitingProvider())
		if !isKnown || err != nil {
			return attr.Value{Presence: attr.Unknown}, err
		}
		v, err := attr.FromGo(result, target.Leaf, target.Key)
		if err != nil {
			err = misuse(describeCall("SetNew", target.Key), err)
		}
		return v, err
	}, cmp.Or(err, attr.CheckType[T](target.Key, target.Leaf))
}

func (s *scope) setNew(target attr.Route, condition truth.Truth, get func(*scope) (attr.Value, error)) (acted bool, err error) {
	places := s.unconfigured(target)
	want := attr.Value{Presence: attr.Unknown}
	if len(places) > 0 && condition == truth.Yes {
		if want, err = get(s); err != nil {
			return true, s.errorAt(places[0][attr.Planned].Address, err)
		}
	}
	for _, place := range places {
		switch prior, planned := place[attr.Prior], place[attr.Planned]; {
		case !want.IsKnown():
			err = cmp.Or(err, s.planUnknown(planned))
		case prior.IsKnown() && s.StaysAsIs(prior, want):
			if !s.MayKeep(prior, planned) {
				continue
			}
			s.SetPrior(planned.Address, prior.Address)
		case planned.Presence == attr.Known && attr.Differs(planned, want.Stored()) == truth.No:
			continue
		case strings.Contains(planned.Address, ".") || want.Schema.Type == schema.TypeMap || want.Empty() == truth.Yes && want.Schema.Type == schema.TypeString:
			s.SetValue(planned, want)
		default:
			err = s.d.SetNew(planned.Address, want.ToGo())
		}
		acted = true
	}
	return acted, err
}

func checkSettable(target attr.Route) error {
	if !target.Leaf.Computed {
		return fmt.Errorf("%q is not Computed; set Computed: true in its schema", target.Key)
	}
	return checkOutsideSets(target)
}

func checkOutsideSets(target attr.Route) error {
	if target.InSet {
		return fmt.Errorf("%q is in an element of a set, which a plan can only add or remove; name the whole set, or make it a list", target.Key)
	}
	return nil
}

// unconfigured returns the versions of the values at a key that are planned and that the configuration leaves to the provider.
func (s *scope) unconfigured(target attr.Route) (found []attr.Pair) {
	for _, p := range s.pairs(target, attr.Prior, attr.Planned, attr.Config) {
		if planned := p[attr.Planned]; planned.Presence != attr.Absent && planned.Schema.Computed && p[attr.Config].Configured() == truth.No {
			found = append(found, p)
		}
	}
	return found
}

func (s *scope) planUnknown(planned attr.Value) error {
	if !strings.Contains(planned.Address, ".") {
		return s.d.SetNewComputed(planned.Address)
	}
	if planned.IsKnown() {
		s.SetUnknown(planned)
	}
	return nil
}
