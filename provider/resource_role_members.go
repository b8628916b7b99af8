package provider

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/resource"
)

// membersModel is a role's members argument. managed has the members that the configuration has listed.
type membersModel struct {
	names, managed []string
	managedOIDs    []int64
	isSet          bool
}

func membersAttribute() *schema.Schema {
	return undoneIfRemoved("members", "managed_members", attribute.TextSet("All the roles that are direct members of it; `[]` for none. "+
		"Left out, they are not managed. Taking it out revokes the memberships that it listed. The admin option by which the admin manages the role always stays."))
}

func membersRules() schema.CustomizeDiffFunc {
	return customdiff.All(
		trackListed("members", "managed_members"),
		resource.TrackManaged(resource.Undoable{"members"}),
		customdiff.When(customdiff.Configured("members")).Then(resource.WhenEdited(customdiff.When().RejectWith("members", customdiff.From(wrongMember)))),
		customdiff.When(customdiff.Configured("members")).Then(customdiff.Claim("members", customdiff.From(claimsOfMembers))),
		customdiff.When(customdiff.Configured("roles")).Then(customdiff.Claim("roles", customdiff.From(claimsOfRoles))),
		customdiff.ChildOf(roleKind, "members.*").When(customdiff.Configured("members")).Movable().Restore(),
	)
}

func wrongMember(_ context.Context, plan *customdiff.Values, _ *resource.Session) (string, error) {
	v := attribute.InPlan(plan, customdiff.Config)
	name, groups := v.Name("name"), v.Names("roles")
	for _, member := range v.Names("members") {
		switch {
		case member == "" || member == acl.Public:
			return fmt.Sprintf("Only a role can be a member. Remove %q.", member), nil
		case member == name:
			return fmt.Sprintf("A role cannot be a member of itself. Remove %q.", member), nil
		case slices.Contains(groups, member):
			return fmt.Sprintf("Two roles cannot be members of each other. Remove %q from members or from roles.", member), nil
		}
	}
	return "", nil
}

func (m membersModel) onCreate() postgres.MembersChange {
	if !m.isSet {
		return postgres.MembersChange{}
	}
	return postgres.MembersChange{All: &m.names}
}

func (m membersModel) onUpdate(ctx context.Context, prior membersModel) (change postgres.MembersChange) {
	// Under ignore_changes, members is merely the refreshed list.
	if m.isSet && (!slices.Equal(prior.names, m.names) || customdiff.Restoring(ctx, "members")) {
		change.All = &m.names
	} else if !m.isSet {
		change.Leavers, change.LeaverOIDs = slices.Clone(prior.managed), prior.managedOIDs
		for _, member := range prior.managed {
			change.Leavers = append(change.Leavers, resource.SuccessorOf(ctx, member)...) // A replacement keeps its groups.
		}
	}
	return change
}

// follow is followMemberOf for managed_members.
func (m membersModel) follow(role postgres.Role, byOID bool) (names []string, oids []int64) {
	listed, known, renamed := map[string]bool{}, map[int64]bool{}, false
	for _, name := range m.managed {
		listed[name] = true
	}
	for _, oid := range m.managedOIDs {
		known[oid] = byOID
	}
	for _, grant := range role.MemberGrants {
		if listed[grant.Member] || known[grant.MemberOID] {
			names, oids, renamed = append(names, grant.Member), append(oids, grant.MemberOID), renamed || !listed[grant.Member]
		}
	}
	if !renamed {
		names = nil
	}
	return names, slices.Compact(oids)
}
