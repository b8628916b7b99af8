package provider

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
)

func isOn(types ...postgres.ObjectType) customdiff.Condition {
	return customdiff.Planned("object_type").Is(eachAs(types, func(t postgres.ObjectType) any { return string(t) })...)
}

// rules are those that both resources have, with one's own checks of its arguments.
func (grant grantOf) rules(checks ...schema.CustomizeDiffFunc) schema.CustomizeDiffFunc {
	return customdiff.All(
		customdiff.When(customdiff.Not(customdiff.Prior("drift").IsEmpty())).Computed("drift"),
		customdiff.Sequence(
			whenEdited(append(checks,
				customdiff.When().RejectWith("privileges", fromPlan(wrongPrivilege)),
				customdiff.When(customdiff.Planned("role").Is(postgres.Public), customdiff.Planned("with_grant_option").Is(true),
					customdiff.Not(customdiff.Planned("privileges").IsEmpty())).Reject("with_grant_option", "Only a role can have the grant option, not public."),
			)...),
			customdiff.When().RejectWith("privileges", customdiff.From(func(_ context.Context, plan *customdiff.Values, s *session) (string, error) {
				if g := grant(plannedValues(plan)); plan.Known() {
					return claim(s.client, g), nil
				}
				return "", nil
			})),
		),
	)
}

func wrongPrivilege(v values, client *postgres.Client) string {
	t := objectType(v)
	for _, name := range v.texts("privileges") {
		switch privilege := postgres.ParsePrivilege(name); {
		case privilege&(t.Privileges(0)|postgres.All) == 0:
			return fmt.Sprintf("A %s has no privilege %q. Choose from %s and ALL.", t, name, t.Privileges(client.KnownMajor()))
		case privilege == postgres.Maintain:
			if err := postgres.RequireVersion(client.KnownMajor(), 17, "MAINTAIN"); err != nil {
				return err.Error()
			}
		}
	}
	return ""
}

// claim registers a configured grant, and describes any conflict with one planned before it.
func claim(client *postgres.Client, g postgres.Grant) string {
	rival, conflict := client.Claim(g)
	if !conflict {
		return ""
	}
	fix := "Merge them, or set exclusive = false on each postgresql_grant so that they add up."
	if g.Creator != "" {
		fix = "Merge them into one."
	} else if g.Type == postgres.OnSchema {
		fix += " A schema's policy block is an exclusive grant, so replace it by a postgresql_grant."
	}
	return fmt.Sprintf("Two grants in database %q would undo each other on every apply:\n\n  %s\n  %s\n\n%s", g.Database, g, rival, fix)
}
