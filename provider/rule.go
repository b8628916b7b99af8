package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
)

// rules are a resource's plan decisions, in the order in which they run.
type rules = []schema.CustomizeDiffFunc

// plannedValues lets the functions that read a resource's attributes read its plan.
func plannedValues(plan *customdiff.Values) values {
	return values{func(key string) any { return customdiff.Get[any](plan, customdiff.Planned(key)) }}
}

// fromPlan is a text that is unknown if anything that work reads is.
func fromPlan(work func(values, *postgres.Client) string) customdiff.Source[string] {
	return customdiff.From(func(_ context.Context, plan *customdiff.Values, s *session) (string, error) {
		return work(plannedValues(plan), s.client), nil
	})
}

// whenEdited spares an unchanged resource the checks of its arguments, which it has passed before.
func whenEdited(checks ...schema.CustomizeDiffFunc) schema.CustomizeDiffFunc {
	return customdiff.If(func(_ context.Context, d *schema.ResourceDiff, _ any) bool {
		return d.Id() == "" || len(d.GetChangedKeysPrefix("")) > 0
	}, customdiff.All(checks...))
}

// needsServer fails the plan if a feature is used on a server that is known to lack it. A plan does not connect just to
// find out, since the server may not exist yet: the apply then fails instead.
func needsServer(major int, key string, used customdiff.Condition) schema.CustomizeDiffFunc {
	return customdiff.When(used).RejectWith(key, fromPlan(func(_ values, client *postgres.Client) string {
		if err := postgres.RequireVersion(client.KnownMajor(), major, key); err != nil {
			return err.Error()
		}
		return ""
	}))
}
