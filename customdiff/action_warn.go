package customdiff

import (
	"cmp"
	"context"
	"errors"
	"reflect"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/attr"
)

// Warn adds a warning to the plan. The resource's ID is added to the summary, because Terraform folds warnings whose
// summaries are equal. While the condition is unknown it waits for the apply. It needs [NewServer].
//
// State the fact rather than promising an action: ignore_changes can cancel a replacement. Terraform 0.13 shows no
// plan warnings.
func (r Rule) Warn(summary, detail string) schema.CustomizeDiffFunc {
	return r.WarnWith(summary, constant(cmp.Or(detail, "This is shown"+cmp.Or(r.when.clause(), " in every plan")+".")))
}

// WarnWith is [Rule.Warn] with a detail that is worked out when the rule fires. An empty one means no warning.
func (r Rule) WarnWith(summary string, detail Source[string]) schema.CustomizeDiffFunc {
	return r.then(action{name: describeCall("Warn", summary), served: true, bind: func(s *scope) (effect, error) {
		if summary == "" {
			return nil, errors.New("its summary is empty; give it one")
		}
		return withMessage(s, detail, func(s *scope, text string) error {
			s.call.warn(s.path(s.address("")), s.titled(summary), text)
			return nil
		})
	}}).run
}

func (p *plan) titled(summary string) string {
	if p.Creating() {
		return summary
	}
	return summary + " (" + p.PriorID() + ")"
}

// AddWarning adds a warning to the plan from a CustomizeDiffFunc of your own, on the line of key, or of the resource if
// key is "". The summary is used as it is. It returns an error unless the provider is served through [NewServer].
func AddWarning(ctx context.Context, key, summary, detail string) error {
	c := callFrom(ctx)
	if c == nil {
		return misuse(describeCall("AddWarning", key, summary), errNoServer)
	}
	c.warn(attr.PathOf(nil, key), summary, detail)
	return nil
}

// ErrorAt puts an error from a CustomizeDiffFunc of your own on the line of key. It returns nil for nil.
func ErrorAt(key string, err error) error {
	if err == nil {
		return nil
	}
	return attr.PathOf(nil, key).NewError(locatedError{err})
}

// locatedError marks the errors of ErrorAt, which must be plain PathErrors for the SDK to find their lines.
type locatedError struct{ error }

func isFromErrorAt(err error) bool {
	var found cty.PathError
	return errors.As(err, &found) && reflect.ValueOf(found).Field(0).Elem().Type() == reflect.TypeFor[locatedError]()
}
