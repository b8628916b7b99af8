package resource

import (
	"context"
	"time"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
)

// FromPlan is a text that the function work computes from the planned values. The text is unknown if work reads an unknown value.
func FromPlan(work func(attribute.Values, statement.Server) string) customdiff.Source[string] {
	return customdiff.From(func(_ context.Context, plan *customdiff.Values, s *Session) (string, error) {
		return work(attribute.InPlan(plan, customdiff.Planned), s.Server()), nil
	})
}

// WhenEdited skips the checks for an unchanged resource, whose arguments have passed those checks before.
func WhenEdited(checks ...schema.CustomizeDiffFunc) schema.CustomizeDiffFunc {
	return customdiff.When(customdiff.Or(customdiff.Creating(), customdiff.Changed())).Then(checks...)
}

// NeedsServer fails the plan if a feature is used on a server that is known to lack the feature. A plan does not connect
// just to find out, since the server may not exist yet: the apply then fails instead.
func NeedsServer(major int, key string, used customdiff.Condition) schema.CustomizeDiffFunc {
	return customdiff.When(used).RejectWith(key, FromPlan(func(_ attribute.Values, server statement.Server) string {
		if err := server.Require(major, key); err != nil {
			return err.Error()
		}
		return ""
	}))
}

// NeverReplacedOverUnknown is for a resource that holds data, and the keys whose change would replace the resource.
func NeverReplacedOverUnknown(keys ...string) schema.CustomizeDiffFunc {
	return customdiff.All(attribute.Each(keys, func(key string) schema.CustomizeDiffFunc {
		return customdiff.When(customdiff.Not(customdiff.Creating()), customdiff.Unknown(key)).Reject(key,
			"This value is not known until apply, and a change to it would replace the resource and lose its data. "+
				"Apply what it depends on first, with -target.")
	})...)
}

// RefusesReplacement fails the plan of a replacement if explain returns a reason. Unlike a rule on customdiff.Replacing, it also sees the
// replacements that -replace and replace_triggered_by ask for.
func RefusesReplacement(key string, explain func(prior, planned attribute.Values) string) schema.CustomizeDiffFunc {
	return customdiff.When().Preview(func(_ context.Context, calls customdiff.Calls, _ any) diag.Diagnostics {
		if calls.Delete == nil || calls.Create == nil {
			return nil
		}
		if problem := explain(attribute.Of(calls.Delete), attribute.Of(calls.Create)); problem != "" {
			return diag.Diagnostics{{Severity: diag.Error, Summary: key + ": " + problem, AttributePath: cty.GetAttrPath(key)}}
		}
		return nil
	})
}

// adviceTimeout bounds a read that only a warning depends on.
const adviceTimeout = 10 * time.Second

// Advice is a text for a warning that needs the server, which may not exist yet. It is empty if the server cannot be asked.
func Advice(work func(context.Context, *executor.Reader, *customdiff.Values) (string, error)) customdiff.Source[string] {
	return customdiff.From(func(ctx context.Context, plan *customdiff.Values, s *Session) (string, error) {
		ctx, cancel := context.WithTimeout(ctx, adviceTimeout)
		defer cancel()
		if text, err := work(ctx, s.Reader(), plan); err == nil {
			return text, nil
		}
		return "", nil
	})
}
