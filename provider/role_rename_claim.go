package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/resource"
)

// roleRename is a claim that passes a role's old and new name to the resources that are planned after the role.
type roleRename struct{ from, to string }

func (r roleRename) Scope() string { return r.to }

func (roleRename) Conflict(roleRename) string { return "" }

func claimRoleRename() schema.CustomizeDiffFunc {
	return customdiff.When(customdiff.Changed("name")).Then(customdiff.Claim("name",
		customdiff.From(func(_ context.Context, plan *customdiff.Values, _ *resource.Session) ([]roleRename, error) {
			return []roleRename{{customdiff.Get[string](plan, customdiff.Prior("name")), customdiff.Get[string](plan, customdiff.Planned("name"))}}, nil
		})))
}

func roleNameBeforePlan(ctx context.Context, planned string) string {
	if renames := customdiff.Claimed[roleRename](ctx, planned); len(renames) > 0 {
		return renames[0].from
	}
	return planned
}
