package customdiff

import (
	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/truth"
)

// SetID plans the ID that Update will give the resource, for an ID that contains a name. Without it, whatever refers to
// the ID goes stale, or fails with "inconsistent final plan". The ID is unknown while the condition or the source is,
// unless the source gives the present one. It does nothing on create, on replacement, or on a plan
// that is otherwise empty. It needs [NewServer].
func (r Rule) SetID(id Source[string]) schema.CustomizeDiffFunc {
	return r.then(action{name: "SetID()", served: true, stage: lateStage, whole: true, bind: func(s *scope) (effect, error) {
		get, err := id.bind(s)
		return func(s *scope, condition truth.Truth) (bool, error) {
			if s.Creating() || s.Untouched() && len(s.call.restored) == 0 || s.replacing() {
				return false, nil
			}
			text, isKnown, err := get(s.awaitingProvider())
			if err != nil || isKnown && text == s.PriorID() {
				return false, err
			}
			planned := cty.UnknownVal(cty.String)
			if condition == truth.Yes && isKnown && text != "" {
				planned = cty.StringVal(text)
			}
			s.call.id = &planned
			return true, nil
		}, err
	}}).run
}
