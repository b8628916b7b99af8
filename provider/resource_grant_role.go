package provider

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/resource"
)

type membershipModel struct {
	postgres.Membership
	member                     string
	managedInherit, managedSet bool
}

func grantRoleResource() *resource.Definition[membershipModel] {
	option := func(description string) *schema.Schema {
		return &schema.Schema{
			Type: schema.TypeBool, Optional: true, Computed: true,
			Description: description + " Needs PostgreSQL 16. Left out, the server decides. Taking it out goes back to the server's default.",
		}
	}
	return &resource.Definition[membershipModel]{
		Kind: "membership",
		Description: "One role's membership in another, whoever granted it. An existing one is taken over. " +
			"Leave `roles` out of the member's `postgresql_role`, which would otherwise remove it. If the group has `members`, they must list the member.",
		Schema: map[string]*schema.Schema{
			"role":              attribute.RequiredText("The member."),
			"grant_role":        attribute.RequiredText("The role that it becomes a member of."),
			"with_admin_option": attribute.Flag(false, "Whether the member can grant the role to others."),
			"inherit":           option("Whether the member has the role's privileges without switching to it."),
			resource.ManagedKey: resource.ManagedAttribute(),
			"set":               option("Whether the member can switch to the role with `SET ROLE`."),
		},
		Names: []string{"role", "grant_role"},
		Rules: grantRoleRules(),
		ID: func(v attribute.Values) string {
			return fmt.Sprintf("%s_%s_%t", v.Text("role"), v.Text("grant_role"), v.Flag("with_admin_option"))
		},
		Import:   resource.ImportDotted("role", "grant_role"),
		Identity: resource.IdentifiedBy("role", "grant_role"),
		List: listOnServer(postgres.MembershipItem, func(item postgres.Item) identityNames {
			return identityNames{"role": item.Role, "grant_role": item.Name}
		}),
		Decode: decodeMembership,
		Read:   readMembership,
		Create: func(_ context.Context, m membershipModel) executor.Write {
			return postgres.SetMembership(m.member, m.Membership)
		},
		Update: func(_ context.Context, prior, m membershipModel) executor.Write {
			if m.Set == nil && prior.managedSet {
				m.Set = new(true)
			}
			m.DefaultInherit = m.Inherit == nil && prior.managedInherit
			return postgres.SetMembership(m.member, m.Membership)
		},
		Delete: func(_ context.Context, m membershipModel) executor.Write {
			return postgres.DropMembership(m.member, m.Membership)
		},
		Follows:   []resource.Named{accessAt("role", statement.Role), accessAt("grant_role", statement.Role)},
		Shared:    true,
		Adopts:    resource.AdoptsAlways,
		AdoptedBy: []string{"role", "grant_role"},
	}
}

func grantRoleRules() resource.Rules {
	return resource.Rules{
		heldByRole("role"),
		// A replaced role may pass its members on to its successor, so a membership that changes is revoked first.
		customdiff.When(customdiff.Not(customdiff.Changed("role", "grant_role"))).Then(heldByRole("grant_role")),
		customdiff.ChildOf(roleKind, "grant_role").Replace(),
		resource.TrackManaged(resource.Undoable{"inherit"}, resource.Undoable{"set"}),
		customdiff.When(resource.Undoable{"inherit"}.Removed()).Computed("inherit"),
		customdiff.When(resource.Undoable{"set"}.Removed()).SetNew("set", true),
		customdiff.Claim("role", customdiff.From(claimsOfGrantRole)),
		announceMembership(),
		givesNothing().Computed("inherit", "set"),
		givesNothing().Warn("Membership gives nothing", "Its inherit and set options are both off. Set them to false in the configuration if that is meant."),
		resource.NeedsServer(16, "inherit", customdiff.Configured("inherit")),
		resource.NeedsServer(16, "set", customdiff.Configured("set")),
	}
}

// givesNothing starts a rule for a membership that exists and gives nothing, although the configuration does not ask for that.
func givesNothing() customdiff.Rule {
	return customdiff.When(customdiff.Prior("inherit").Is(false), customdiff.Prior("set").Is(false),
		customdiff.Prior("with_admin_option").Is(false), customdiff.Not(customdiff.Configured("inherit", "set")))
}

func decodeMembership(v attribute.Values) membershipModel {
	return membershipModel{
		member: v.Name("role"), managedInherit: resource.Undoable{"inherit"}.WasManaged(v), managedSet: resource.Undoable{"set"}.WasManaged(v),
		Membership: postgres.Membership{
			Role: v.Name("grant_role"), Admin: v.Flag("with_admin_option"), Inherit: v.FlagIfSet("inherit"), Set: v.FlagIfSet("set"),
		},
	}
}

func readMembership(ctx context.Context, c *resource.Call, stored membershipModel) (attribute.Map, error) {
	m, err := postgres.ReadMembership(ctx, c.Reader, stored.member, stored.Membership)
	found := attribute.Map{"with_admin_option": m.Admin, resource.OIDsKey: statement.OIDs{"role": {m.MemberOID}, "grant_role": {m.RoleOID}}}
	if m.Inherit != nil {
		found["inherit"], found["set"] = *m.Inherit, *m.Set
	}
	return found, err
}
