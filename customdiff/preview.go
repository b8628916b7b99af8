package customdiff

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/protocol"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/truth"
)

// The placeholders that [Calls] has for what the configuration leaves unknown.
const (
	// UnknownText, which is "(known after apply)", stands for an unknown string, and is the key of the one element of an unknown map.
	UnknownText = protocol.PlaceholderText
	// UnknownNumber, which is the lowest int32, stands for an unknown number.
	UnknownNumber = protocol.PlaceholderNumber
)

// Calls is what the apply will ask of a resource. It is never built for a plan with no change.
//
// An argument that the configuration leaves unknown holds a placeholder, in Get and in GetRawConfig: [UnknownText],
// [UnknownNumber], or for a bool the opposite of the prior value, and true on create. A list, a set, a map or a list of
// blocks that is wholly unknown has one element of placeholders. A Computed attribute that is left to the provider stays
// unset, as it does in the apply.
type Calls struct {
	// Each is the data that the CRUD function will get, or nil if the function is not part of the change.
	// A replacement has Delete and Create, and any other change has one of the three.
	Delete, Create, Update *schema.ResourceData
	// LeftToParent says that the apply will skip Delete, because a parent's Delete removes the object. Under
	// create_before_destroy, of which Terraform does not tell a provider, the apply calls Delete all the same.
	LeftToParent bool
	// Unknown lists, sorted, the top-level keys that hold a placeholder.
	Unknown []string
}

// A PreviewFunc looks at a finished plan. Its diagnostics are added to the plan, and an error fails the plan.
// [Restoring], [Successor] and [Claimed] work on ctx. Nothing that the function does to the calls changes the plan.
type PreviewFunc func(ctx context.Context, calls Calls, meta any) diag.Diagnostics

// Preview calls f with what the apply will hand to Create, Update and Delete, none of which it runs. It calls f once,
// after all other rules and before any dependant is planned, when the condition is true or unknown and the plan has a
// change and no error. On no change it does not call f. Terraform plans each create and update again during the apply,
// which calls f again; the new half of a replacement is then a plain create.
//
// Terraform 1.3 and later also plan a destroy. The condition then sees a plan that changes nothing: see [Destroying].
//
// Terraform does not tell a provider of -replace or replace_triggered_by until a second call, whose warnings it drops.
// If the condition held in either call, f gets Delete and Create in the second. Its warnings go to the log, and to the
// plan of the first dependant that follows the replacement. If the configuration has changed too, f has by then been
// called for an Update. A tainted resource looks like a create. In a replacement that the first call knows of, Create
// has the prior values of arguments under ignore_changes, where the apply will use the configured ones.
//
// It needs [NewServer], and must be listed as [Rule.PreventDestroy] must.
func (r Rule) Preview(f PreviewFunc) schema.CustomizeDiffFunc {
	var preview *node
	preview = r.then(action{name: "Preview()", stage: lastStage, served: true, whole: true, bind: func(s *scope) (effect, error) {
		position := slices.Index(s.call.resource.previews, preview)
		switch {
		case f == nil:
			return nil, errNilFunc
		case position < 0:
			return nil, errHidden
		}
		return func(s *scope, _ truth.Truth) (bool, error) {
			s.call.previewsDue = append(s.call.previewsDue, position)
			return false, nil
		}, nil
	}})
	preview.duty, preview.preview = previewDuty, f
	return preview.run
}

// Destroying is true for a destroy, which runs only [Rule.Preview] and [Rule.PreventDestroy] rules, and when [Replacing]
// is. It is false on create and on no change, and is never unknown.
func Destroying() Condition {
	return Condition{text: "it is being destroyed", negation: "it is not being destroyed", late: true, binder: func(*scope) (test, error) {
		return func(s *scope) (truth.Truth, error) {
			return truth.Of(s.call != nil && s.call.destroying || s.replacing()), nil
		}, nil
	}}
}
