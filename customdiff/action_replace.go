package customdiff

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/attr"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/truth"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/portable"
)

// ForceNew replaces the resource if any of the keys changes at any depth, or with no keys any argument, and the plan
// blames what changed. It does nothing on create or if they do not change: to replace on drift use [Rule.Recreate].
// A write-only argument never changes, so name the argument that holds its version.
//
// While the condition or the change is unknown it replaces, as a schema's ForceNew does, and under [NewServer] a warning
// says so if it is the condition. A resource that holds data should reject [Unknown] values instead.
//
// The SDK wants an Update function unless the schema has ForceNew on every argument. It may be schema.NoopContext.
func (r Rule) ForceNew(keys ...string) schema.CustomizeDiffFunc {
	return r.forceNew(describeCall("ForceNew", keys...), keys, nil)
}

// ForceNewExcept is [Rule.ForceNew] for every argument, apart from what the keys lead to, at any depth. It suits an API
// that can update only a few things, such as "tags" or "disk.*.label".
func (r Rule) ForceNewExcept(keys ...string) schema.CustomizeDiffFunc {
	return r.forceNew(describeCall("ForceNewExcept", keys...), nil, keys)
}

func (r Rule) forceNew(name string, keys, exceptKeys []string) schema.CustomizeDiffFunc {
	return r.then(action{name: name, bind: func(s *scope) (effect, error) {
		routes, err := s.resolveOrArguments(keys)
		if slices.Contains(keys, "id") && s.fields["id"] == nil {
			err = errors.New(`"id" is not an argument; name what changes, or use Recreate`)
		}
		exceptions, errExceptions := s.resolveEach(exceptKeys)
		return func(s *scope, condition truth.Truth) (acted bool, _ error) {
			if s.isNew() == truth.Yes {
				return false, nil
			}
			for _, target := range routes {
				for _, p := range s.changes(target, exceptions...) {
					if attr.Differs(p[attr.Prior], p[attr.Planned]) != truth.No {
						s.Force(p[attr.Planned].Address, s.fromRoot(exceptions)...)
						acted = true
					}
				}
			}
			if acted {
				r.explainGuess(s, condition)
			}
			return acted, nil
		}, cmp.Or(err, errExceptions, s.checkPaired())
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
		if err == nil && !target.Computed && key != "id" {
			err = fmt.Errorf(`%q is not Computed; name a Computed attribute or "id", or use ForceNew to replace on a change`, key)
		}
		return func(s *scope, condition truth.Truth) (bool, error) {
			if s.isNew() == truth.Yes {
				return false, nil
			}
			r.explainGuess(s, condition)
			if s.call != nil {
				s.call.stamp.Recreates = s.outer.describe(r.when.text)
			}
			if target.Top.Computed && !s.nested {
				return true, portable.Recreate(s.d, key)
			}
			blamed := attr.Value{Schema: attr.IDSchema(), Address: "id"}
			if found := s.one(attr.Planned, target); !target.Many && !target.InSet && found.Presence != attr.Absent && !strings.Contains(found.Address, attr.Wildcard) {
				blamed = found
			}
			s.SetUnknown(blamed).RequiresNew = true
			return true, nil
		}, err
	}})
	recreate.duty = recreateDuty
	return recreate.run
}

func (r Rule) explainGuess(s *scope, condition truth.Truth) {
	if condition == truth.Maybe && s.call != nil {
		s.call.warn(nil, s.titled("Replacement over a value that is not known yet"), fmt.Sprintf(
			"This resource must be replaced when %s, and that cannot be ruled out until apply. To find out first, apply what it depends on with -target.",
			s.outer.describe(r.when.text)))
	}
}
