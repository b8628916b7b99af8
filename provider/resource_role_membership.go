package provider

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/resource"
)

// memberOfAttribute manages nothing while it is left out, apart from ending once the memberships that it had listed.
func memberOfAttribute() *schema.Schema {
	roles := attribute.UnmanagedIfOmitted("roles", attribute.TextSet("All the roles that it is a direct member of; `[]` for none. "+
		"Leave it out to manage memberships with `postgresql_grant_role`. Taking it out revokes the memberships that it listed."))
	omitted := roles.DiffSuppressFunc
	roles.DiffSuppressFunc = func(key, prior, planned string, d *schema.ResourceData) bool {
		return omitted(key, prior, planned, d) && (key == "roles.#" || !resource.StateLists(d, "managed_roles", prior))
	}
	return roles
}

// trackMemberOf counts the list once an apply sends it, as [resource.TrackManaged] does.
func trackMemberOf() schema.CustomizeDiffFunc {
	written := customdiff.From(func(_ context.Context, plan *customdiff.Values, _ *resource.Session) ([]string, error) {
		return customdiff.Get[[]string](plan, customdiff.Config("roles")), nil
	})
	removed := customdiff.And(customdiff.Not(customdiff.Prior("managed_roles").IsEmpty()), customdiff.Not(customdiff.Configured("roles")))
	return customdiff.All(
		customdiff.When().Keep("managed_roles"),
		customdiff.When(customdiff.Or(customdiff.Creating(), customdiff.Changed("roles"), removed)).SetNew("managed_roles", written),
	)
}

// followMemberOf returns the OIDs of the groups in managed_roles and, if any has been renamed, the names that they have now.
func followMemberOf(stored roleModel, role postgres.Role, byOID bool) (names []string, oids []int64) {
	var renamed bool
	for _, m := range role.Memberships {
		if listed := slices.Contains(stored.managedMemberOf, m.Role); listed || byOID && slices.Contains(stored.managedOIDs, m.RoleOID) {
			names, oids, renamed = append(names, m.Role), append(oids, m.RoleOID), renamed || !listed
		}
	}
	if !renamed {
		names = nil
	}
	return names, slices.Compact(oids)
}
