package customdiff

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/portable"
)

// ForceNew replaces the resource if any of the keys changes at any depth, or with no keys any argument, and the plan
// blames what changed. It does nothing on create or if they do not change: to replace on drift use [Rule.Recreate].
//
// While the condition or the change is unknown it replaces, as a schema's ForceNew does, and under [NewServer] a warning
// says so if it is the condition. A resource that holds data should reject [Unknown] values instead.
//
// The SDK wants an Update function unless the schema has ForceNew on every argument. It may be schema.NoopContext.
func (r Rule) ForceNew(keys ...string) schema.CustomizeDiffFunc {
	return r.then(action{name: describeCall("ForceNew", keys...), bind: func(s *scope) (effect, error) {
		routes, err := s.resolveOrArguments(keys)
		if slices.Contains(keys, "id") && s.fields["id"] == nil {
			err = errors.New(`"id" is not an argument; name what changes, or use Recreate`)
		}
		return func(s *scope, condition truth) (acted bool, _ error) {
			if s.isNew() == yes {
				return false, nil
			}
			for _, target := range routes {
				for _, p := range s.changes(target) {
					if differs(p[priorSide], p[plannedSide]) != no {
						s.force(p[plannedSide].address)
						acted = true
					}
				}
			}
			if acted {
				r.explainGuess(s, condition)
			}
			return acted, nil
		}, err
	}}).run
}

// Recreate replaces the resource even though nothing in its configuration has changed, and the plan shows the Computed
// attribute key becoming unknown and forcing that. It does nothing on create. While the condition is unknown it
// replaces, as [Rule.ForceNew] does.
//
// Delete will be called on the dead object, and must accept "not found". ignore_changes = all cancels the replacement.
//
// A saved plan may be applied after somebody has repaired the object. So under [NewServer] the apply calls Read again just
// before Delete, and fails if the object is there and the condition no longer holds for it. For that the rule must be listed
// as [Rule.PreventDestroy] must. There is no such check under create_before_destroy, where the new object comes first.
func (r Rule) Recreate(key string) schema.CustomizeDiffFunc {
	recreate := r.then(action{name: describeCall("Recreate", key), bind: func(s *scope) (effect, error) {
		target, err := s.resolve(key)
		if err == nil && !target.computed && key != "id" {
			err = fmt.Errorf(`%q is not Computed; name a Computed attribute or "id", or use ForceNew to replace on a change`, key)
		}
		return func(s *scope, condition truth) (bool, error) {
			if s.isNew() == yes {
				return false, nil
			}
			r.explainGuess(s, condition)
			if s.call != nil {
				s.call.stamp.Recreates = s.outer.describe(r.when.text)
			}
			if target.top.Computed && !s.nested {
				return true, portable.Recreate(s.d, key)
			}
			blamed := value{schema: idSchema(), address: "id"}
			if found := s.one(plannedSide, target); !target.many && !target.inSet && found.presence != absent && !strings.Contains(found.address, wildcard) {
				blamed = found
			}
			s.setUnknown(blamed).RequiresNew = true
			return true, nil
		}, err
	}})
	recreate.duty = recreateDuty
	return recreate.run
}

func (r Rule) explainGuess(s *scope, condition truth) {
	if condition == maybe && s.call != nil {
		s.call.warn(nil, s.titled("Replacement over a value that is not known yet"), fmt.Sprintf(
			"This resource must be replaced when %s, and that cannot be ruled out until apply. To find out first, apply what it depends on with -target.",
			s.outer.describe(r.when.text)))
	}
}
