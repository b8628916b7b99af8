package provider

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
)

func grantRoleResource() *resource {
	option := func(description string) *schema.Schema {
		return &schema.Schema{
			Type: schema.TypeBool, Optional: true, Computed: true,
			Description: description + " Needs PostgreSQL 16. Left out, the server decides.",
		}
	}
	return &resource{
		kind: "membership",
		description: "One role's membership in another, whoever granted it. An existing one is taken over. " +
			"Leave `roles` out of the member's `postgresql_role`, which would otherwise remove it.",
		schema: map[string]*schema.Schema{
			"role":              requiredText("The member."),
			"grant_role":        requiredText("The role that it becomes a member of."),
			"with_admin_option": flag(false, "Whether the member can grant the role to others."),
			"inherit":           option("Whether the member has the role's privileges without switching to it."),
			"set":               option("Whether the member can switch to the role with `SET ROLE`."),
		},
		names: []string{"role", "grant_role"},
		rules: grantRoleRules(),
		id: func(v values) string {
			return fmt.Sprintf("%s_%s_%t", v.text("role"), v.text("grant_role"), v.flag("with_admin_option"))
		},
		importer: dotted("role", "grant_role"),
		create:   setMembership, read: readMembership, update: setMembership,
		delete: func(ctx context.Context, o *object) error {
			return o.client.DropMembership(ctx, o.text("role"), storedMembership(o))
		},
		adopts: adoptAlways, identity: []string{"role", "grant_role"},
	}
}

func grantRoleRules() rules {
	return rules{
		heldByRole("role"),
		heldByRole("grant_role"),
		useless().Computed("inherit", "set"),
		useless().Warn("Membership gives nothing", "Its inherit and set options are both off. Set them to false in the configuration if that is meant."),
		needsServer(16, "inherit", customdiff.Configured("inherit")),
		needsServer(16, "set", customdiff.Configured("set")),
	}
}

// useless starts a rule for a membership that exists and gives nothing, although the configuration does not ask for that.
func useless() customdiff.Rule {
	return customdiff.When(customdiff.Prior("inherit").Is(false), customdiff.Prior("set").Is(false),
		customdiff.Prior("with_admin_option").Is(false), customdiff.Not(customdiff.Configured("inherit", "set")))
}

func storedMembership(o *object) postgres.Membership {
	m := postgres.Membership{Role: o.text("grant_role"), Admin: o.flag("with_admin_option")}
	for key, option := range map[string]**bool{"inherit": &m.Inherit, "set": &m.Set} {
		raw := o.configured(key)
		if !o.justWritten() {
			raw = rawAttribute(o.data.GetRawState(), key)
		}
		if !raw.IsNull() {
			*option = new(raw.True())
		}
	}
	return m
}

func setMembership(ctx context.Context, o *object) error {
	o.adopted = true // Whether or not it was there, it is this instance's now.
	return o.client.SetMembership(ctx, o.text("role"), storedMembership(o))
}

func readMembership(ctx context.Context, o *object) error {
	m, err := o.client.ReadMembership(ctx, o.text("role"), storedMembership(o))
	if err != nil {
		return err
	}
	o.set(attributes{"with_admin_option": m.Admin})
	if m.Inherit != nil {
		o.set(attributes{"inherit": *m.Inherit, "set": *m.Set})
	}
	return nil
}
