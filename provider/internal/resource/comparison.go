package resource

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
)

// A read keeps the user's spelling in the state while the server agrees with that spelling. Comparisons cover the two remaining cases: a state that
// has the server's spelling, as after an import, and a configuration in which only the spelling is edited.

// Comparison is a change that may be a mere change of spelling.
type Comparison struct {
	Reader *executor.Reader
	// Prior and Planned are the resource's values, or in a keyed rule the block's.
	Prior, Planned attribute.Values
	// Stored is the whole resource's prior values, under the names that its parents have on the server now.
	Stored attribute.Values
}

// Compare reports whether a change leaves the meaning as it is.
type Compare func(context.Context, Comparison) (bool, error)

// Respelled is true when any of the keys changes and same holds. It is false if the server cannot be asked, which plans an update.
func Respelled(same Compare, keys ...string) customdiff.Condition {
	return respelled(same, keys, false)
}

// RespelledOrUnreadable is [Respelled] for keys whose change replaces the resource. If the server cannot be asked, the state is kept, with a
// warning: a failed comparison never causes a replacement.
func RespelledOrUnreadable(same Compare, keys ...string) customdiff.Condition {
	return respelled(same, keys, true)
}

func respelled(same Compare, keys []string, stateStands bool) customdiff.Condition {
	holds := func(ctx context.Context, plan *customdiff.Values, s *Session) (bool, error) {
		// A guess about a locked table could differ between the plan and the apply, which Terraform would refuse.
		var agrees bool
		err := executor.WhenUnlocked(ctx, s.Reader(), func(r *executor.Reader) (err error) {
			agrees, err = same(ctx, Comparison{
				Reader: r, Prior: attribute.InPlan(plan, customdiff.Prior), Planned: attribute.InPlan(plan, customdiff.Planned),
				Stored: attribute.InPlan(plan, func(key string) customdiff.Subject { return customdiff.Current(key).Root() }),
			})
			return err
		})
		unreadable, mayGoOn := explainUnreadable(err)
		switch {
		case mayGoOn:
			return stateStands, customdiff.AddWarning(ctx, "", unreadable.Summary, unreadable.Detail)
		case errors.Is(err, pgerror.ErrIncomparable): // No later plan could tell either, so the edit would never be applied.
			return false, nil
		case errors.Is(err, pgerror.ErrNotFound): // The next refresh takes the object out of the state.
			return stateStands, nil
		case err != nil:
			return false, fmt.Errorf("asking the server whether the change to %s is only one of spelling: %w", strings.Join(keys, " or "), err)
		}
		return agrees, nil
	}
	return customdiff.And(customdiff.Changed(keys...), customdiff.Holds("it means the same", holds, attribute.Each(keys, customdiff.Planned)...))
}
