package provider

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
)

// policyBlock is one of a schema's policy blocks, as it is written. Its Grantable may exceed its Held.
type policyBlock struct {
	role string
	acl.Access
}

func (b policyBlock) grantee() string { return cmp.Or(sqltext.Truncate(b.role), acl.Public) }

func policyPrivileges() map[string]acl.Privileges {
	return map[string]acl.Privileges{"create": acl.Create, "usage": acl.Usage}
}

func decodePolicyBlocks(v attribute.Values) []policyBlock {
	return attribute.Each(v.Blocks("policy"), func(written attribute.Values) policyBlock {
		block := policyBlock{role: written.Text("role")}
		for key, privilege := range policyPrivileges() {
			if written.Flag(key) {
				block.Held |= privilege
			}
			if written.Flag(key + "_with_grant") {
				block.Grantable |= privilege
			}
		}
		return block
	})
}

func (b policyBlock) encode() attribute.Map {
	encoded := attribute.Map{"role": b.role}
	for key, privilege := range policyPrivileges() {
		encoded[key], encoded[key+"_with_grant"] = b.Held&privilege != 0, b.Grantable&privilege != 0
	}
	return encoded
}

func sumPolicies(blocks []policyBlock) postgres.Policies {
	sum := postgres.Policies{}
	for _, block := range blocks {
		sum[block.grantee()] = sum[block.grantee()].With(block.Access).With(acl.Access{Held: block.Grantable})
	}
	return sum
}

// declaredPolicies reads the configuration, where an omitted database or owner is empty rather than unknown.
func declaredPolicies(plan *customdiff.Values, server statement.Server) []postgres.Grant {
	written := attribute.InPlan(plan, customdiff.Config)
	var grants []postgres.Grant
	for role, access := range sumPolicies(decodePolicyBlocks(written)) {
		grants = append(grants, postgres.Schema{
			Database: cmp.Or(written.Name("database"), server.Database), Name: written.Name("name"),
			Owner: cmp.Or(written.Name("owner"), attribute.InPlan(plan, customdiff.Prior).Name("owner")),
		}.PolicyGrant(role, access))
	}
	return grants
}

// encodePolicies keeps a role's blocks as written while the server agrees, and else returns one block with the role's actual privileges.
func encodePolicies(ctx context.Context, r *executor.Reader, written schemaModel, found postgres.Schema) ([]attribute.Map, error) {
	drifted := map[string]policyBlock{}
	var blocks []policyBlock
	for _, block := range written.policyBlocks {
		role, err := postgres.ResolveGrantee(ctx, r, block.grantee())
		switch {
		case err != nil:
			return nil, err
		case found.Satisfies(role, written.Policies[block.grantee()]):
			blocks = append(blocks, block)
		default:
			drifted[role] = policyBlock{block.role, found.ACL.Access(role)}
		}
	}
	return attribute.Each(slices.AppendSeq(blocks, maps.Values(drifted)), policyBlock.encode), nil
}
