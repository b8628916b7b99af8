package provider

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/resource"
)

// grantClaim is a grant that the configuration declares. Claims fail the plan of two grants that would undo each other, and keep the removal of one
// grant from revoking privileges that another grant gives.
type grantClaim struct {
	postgres.Grant
	major int
}

func (c grantClaim) Conflict(earlier grantClaim) string {
	if !c.Conflicts(earlier.Grant, c.major) {
		return ""
	}
	fix := "Merge them, or set exclusive = false on each postgresql_grant so that they add up."
	if c.Creator != "" {
		fix = "Merge them into one."
	} else if c.Type == acl.OnSchema {
		fix += " A schema's policy block is an exclusive grant, so replace it by a postgresql_grant."
	}
	place := fmt.Sprintf("in database %q", c.Database)
	if c.Type == acl.OnTablespace || c.Type == acl.OnParameter {
		place = "on this server"
	}
	return fmt.Sprintf("Two grants %s would undo each other on every apply:\n\n  %s\n  %s\n\n%s", place, c.Grant, earlier.Grant, fix)
}

func claimGrants(key string, declared func(*customdiff.Values, statement.Server) []postgres.Grant) schema.CustomizeDiffFunc {
	return customdiff.Claim(key, customdiff.From(func(_ context.Context, plan *customdiff.Values, s *resource.Session) ([]grantClaim, error) {
		server := s.Server()
		return attribute.Each(declared(plan, server), func(g postgres.Grant) grantClaim { return grantClaim{g, server.Major} }), nil
	}))
}

func claimedGrants(ctx context.Context) postgres.OtherGrants {
	return func(scope string) []postgres.Grant {
		return attribute.Each(customdiff.Claimed[grantClaim](ctx, scope), func(c grantClaim) postgres.Grant { return c.Grant })
	}
}
