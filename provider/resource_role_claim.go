package provider

import (
	"context"
	"fmt"
	"slices"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/resource"
)

// membershipClaim is what one resource declares about a role's members or groups: either the whole list, or a single name. Claims fail the plan in
// which one resource would revoke a membership that another resource grants.
type membershipClaim struct {
	// role and list name the list, which is "members" or "roles".
	role, list string
	// all is the whole list, sorted. It applies only if the field one is "".
	all []string
	// one is the single name, and by describes the resource that declares that name.
	one, by string
}

func (c membershipClaim) Scope() string { return c.list + " " + c.role }

func (c membershipClaim) Conflict(other membershipClaim) string {
	if c.one != "" {
		c, other = other, c
	}
	if c.one != "" || other.one == "" {
		return ""
	}
	if _, listed := slices.BinarySearch(c.all, other.one); listed {
		return ""
	}
	return fmt.Sprintf("The %s argument of role %q lacks %q, and %s grants that membership, so they would undo each other on every apply. "+
		"Add %[3]q to that list, or declare the membership in one place only.", c.list, c.role, other.one, other.by)
}

// claimsOfList claims a role's whole list. For each role in the list, it also claims the matching entry in that role's opposite list.
func claimsOfList(plan *customdiff.Values, list, opposite string) []membershipClaim {
	v := attribute.InPlan(plan, customdiff.Config)
	role, all := v.Name("name"), slices.Sorted(slices.Values(v.Names(list)))
	claims, by := []membershipClaim{{role: role, list: list, all: all}}, fmt.Sprintf("the %s argument of role %q", list, role)
	for _, name := range all {
		claims = append(claims, membershipClaim{role: name, list: opposite, one: role, by: by})
	}
	return claims
}

// claimsOfMembers claims nothing until an apply sends members: under ignore_changes, Terraform presents the state's list as configured.
func claimsOfMembers(_ context.Context, plan *customdiff.Values, _ *resource.Session) ([]membershipClaim, error) {
	if !(resource.Undoable{"members"}).WasManaged(attribute.InPlan(plan, customdiff.Planned)) {
		return nil, nil
	}
	return claimsOfList(plan, "members", "roles"), nil
}

func claimsOfRoles(_ context.Context, plan *customdiff.Values, _ *resource.Session) ([]membershipClaim, error) {
	return claimsOfList(plan, "roles", "members"), nil
}

func claimsOfGrantRole(_ context.Context, plan *customdiff.Values, s *resource.Session) ([]membershipClaim, error) {
	v, server := attribute.InPlan(plan, customdiff.Planned), s.Server()
	if v.Name("role") == server.Login && v.Flag("with_admin_option") && !server.Superuser && server.AtLeast(16) {
		return nil, nil // No members argument revokes this membership of the admin.
	}
	return []membershipClaim{{role: v.Name("grant_role"), list: "members", one: v.Name("role"), by: "a postgresql_grant_role"}}, nil
}
