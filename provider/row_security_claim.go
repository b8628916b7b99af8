package provider

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/resource"
)

// rowSecurityClaim is what one resource says of a table. Terraform plans a replacement twice, so equal claims do not conflict.
type rowSecurityClaim struct{ postgres.RowSecurity }

func (c rowSecurityClaim) Scope() string {
	return sqltext.Identifier(c.Database, c.Schema, sqltext.Unqualified(c.Name, c.Schema))
}

func (c rowSecurityClaim) Conflict(other rowSecurityClaim) string {
	if c.Enabled == other.Enabled && c.Force == other.Force && reflect.DeepEqual(c.Policies, other.Policies) {
		return ""
	}
	return "Two postgresql_row_security resources speak for the table " + c.Scope() + ", and would undo each other on every apply. Merge their policy blocks."
}

// claimRowSecurity uses the configured values, since only one of a replacement's two plans keeps the state's spelling.
func claimRowSecurity() schema.CustomizeDiffFunc {
	return customdiff.Claim("table", customdiff.From(func(_ context.Context, plan *customdiff.Values, s *resource.Session) ([]rowSecurityClaim, error) {
		config, planned := attribute.InPlan(plan, customdiff.Config), attribute.InPlan(plan, customdiff.Planned)
		claim := rowSecurityClaim{postgres.RowSecurity{
			Database: cmp.Or(config.Name("database"), s.Server().Database), Table: postgres.Table{Schema: planned.Name("schema"), Name: planned.Name("table")},
			Enabled: planned.Flag("enabled"), Force: planned.Flag("force"), Policies: attribute.Each(config.Blocks("policy"), decodePolicy),
		}}
		slices.SortFunc(claim.Policies, func(a, b postgres.Policy) int { return cmp.Compare(a.Name, b.Name) })
		return []rowSecurityClaim{claim}, nil
	}))
}
