package provider

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/resource"
)

// accessClaim is a postgresql_access, or a grant in a schema or database that a postgresql_access could manage. Claims fail the plan if two
// resources would undo each other, or if a destroy would revoke what another resource grants: an apply runs the two in any order.
type accessClaim struct {
	place postgres.Access
	// grant is nil for a postgresql_access, whose grant blocks are in place.Grants.
	grant     *postgres.Grant
	destroyed bool
	major     int
}

func (c accessClaim) Scope() string { return c.place.Database + "\x00" + c.place.Schema }

const forgetInstead = "so access could lapse. Have Terraform forget it instead, with a removed block that has destroy = false, or with terraform state rm."

func (c accessClaim) Conflict(other accessClaim) string {
	if c.grant != nil {
		c, other = other, c
	}
	if c.grant != nil || c.destroyed && other.destroyed {
		return ""
	}
	access, major := "the postgresql_access of "+c.place.String(), max(c.major, other.major)
	switch {
	case other.grant == nil && (c.destroyed || other.destroyed):
		return "The plan destroys " + access + " at one address and has it at another, so access could lapse. Add a moved block."
	case other.grant == nil && !c.place.Equal(other.place, major):
		return "Two postgresql_access resources speak for " + c.place.String() + ", and would undo each other on every apply. Merge their blocks."
	case other.grant == nil:
	case other.destroyed && c.place.Overlaps(*other.grant, major):
		return fmt.Sprintf("Destroying the grant of %s would revoke what %s gives, %s", other.grant, access, forgetInstead)
	case c.destroyed && c.place.Overlaps(*other.grant, major):
		return fmt.Sprintf("Destroying %s would revoke what the grant of %s gives, %s", access, other.grant, forgetInstead)
	case !c.destroyed && !other.destroyed && c.place.ConflictsWith(*other.grant, major):
		return fmt.Sprintf("The grant of %s and %s would undo each other on every apply. Move the grant into a grant block, or list %q in ignore_roles.",
			other.grant, access, other.grant.Role)
	}
	return ""
}

// claimPlaces records the claims of a resource that stays, and of a resource that is destroyed and not replaced.
func claimPlaces(key string, claims func(attribute.Values) []accessClaim) schema.CustomizeDiffFunc {
	return customdiff.All(
		customdiff.Claim(key, customdiff.From(func(_ context.Context, plan *customdiff.Values, s *resource.Session) ([]accessClaim, error) {
			return attribute.Each(claims(attribute.InPlan(plan, customdiff.Planned)), func(c accessClaim) accessClaim {
				c.major = s.Server().Major
				return c
			}), nil
		})),
		customdiff.When(customdiff.Destroying()).Preview(func(ctx context.Context, calls customdiff.Calls, _ any) diag.Diagnostics {
			if calls.Delete == nil || calls.Create != nil {
				return nil
			}
			for _, c := range claims(attribute.Of(calls.Delete)) {
				c.destroyed = true
				if conflict := customdiff.AddClaim(ctx, c); conflict != "" {
					return diag.Errorf("%s", conflict)
				}
			}
			return nil
		}),
	)
}

func claimAccess() schema.CustomizeDiffFunc {
	return claimPlaces("grant", func(v attribute.Values) []accessClaim { return []accessClaim{{place: decodeAccessResource(v)}} })
}

// claimPlacesOfGrants records the claims of a resource whose grants could conflict with a postgresql_access.
func claimPlacesOfGrants(key string, declared func(attribute.Values) []postgres.Grant) schema.CustomizeDiffFunc {
	return claimPlaces(key, func(v attribute.Values) (claims []accessClaim) {
		for _, g := range declared(v) {
			if place, ok := g.CoveringAccess(); ok {
				claims = append(claims, accessClaim{place: place, grant: &g})
			}
		}
		return claims
	})
}

// claimPlacesOfPolicies is for a schema's policy blocks, which are revoked only along with the schema.
func claimPlacesOfPolicies() schema.CustomizeDiffFunc {
	return customdiff.Claim("policy", customdiff.From(func(_ context.Context, plan *customdiff.Values, s *resource.Session) ([]accessClaim, error) {
		return attribute.Each(declaredPolicies(plan, s.Server()), func(g postgres.Grant) accessClaim {
			place, _ := g.CoveringAccess()
			return accessClaim{place: place, grant: &g, major: s.Server().Major}
		}), nil
	}))
}
