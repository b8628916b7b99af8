package customdiff

import (
	"cmp"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/truth"
)

// PreventDestroy fails any plan that would destroy the resource, with a message that should say how to lift the
// protection. That covers terraform destroy, removal from the configuration, and every replacement, -replace and
// replace_triggered_by included. Updates, and removed blocks with destroy = false, go ahead.
//
// Write the condition on [Prior] values, so that the protection is lifted by an apply of its own. An unknown condition
// protects. Where Terraform does not ask at plan time (before 1.3, or for a tainted resource) the delete is refused at apply.
//
// It needs [NewServer], and must be the resource's CustomizeDiff or be listed in this package's [All], [Sequence] or
// [Rule.Then]. That is how a destroy runs it without running unrelated rules.
func (r Rule) PreventDestroy(message string) schema.CustomizeDiffFunc {
	var guard *node
	guard = r.then(action{name: "PreventDestroy()", served: true, whole: true, bind: func(s *scope) (effect, error) {
		if !slices.Contains(s.call.resource.guards, guard) {
			return nil, errHidden
		}
		return func(s *scope, _ truth.Truth) (bool, error) {
			if !s.Creating() {
				s.call.stamp.ID, s.call.stamp.Refusal = s.PriorID(), cmp.Or(message, "It is protected"+r.when.clause()+".")
			}
			return false, nil
		}, nil
	}})
	guard.duty = guardDuty
	return guard.run
}
