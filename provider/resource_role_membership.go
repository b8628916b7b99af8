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

// memberOfAttribute declares roles, which manages nothing while it is left out. Removing roles revokes the listed memberships once.
func memberOfAttribute() *schema.Schema {
	return undoneIfRemoved("roles", "managed_roles", attribute.TextSet("All the roles that it is a direct member of; `[]` for none. "+
		"Leave it out to manage memberships with `postgresql_grant_role`. Taking it out revokes the memberships that it listed."))
}

// undoneIfRemoved suppresses the diff of a list that is left out, except for the removal of the names in the attribute managedKey.
func undoneIfRemoved(listKey, managedKey string, list *schema.Schema) *schema.Schema {
	omitted := attribute.UnmanagedIfOmitted(listKey, list).DiffSuppressFunc
	list.DiffSuppressFunc = func(key, prior, planned string, d *schema.ResourceData) bool {
		return omitted(key, prior, planned, d) && (key == listKey+".#" || !resource.StateLists(d, managedKey, prior))
	}
	return list
}

// trackListed copies the list in key to managedKey once an apply sends the list, as [resource.TrackManaged] does for other arguments.
func trackListed(key, managedKey string) schema.CustomizeDiffFunc {
	written := customdiff.From(func(_ context.Context, plan *customdiff.Values, _ *resource.Session) ([]string, error) {
		return customdiff.Get[[]string](plan, customdiff.Config(key)), nil
	})
	removed := customdiff.And(customdiff.Not(customdiff.Prior(managedKey).IsEmpty()), customdiff.Not(customdiff.Configured(key)))
	return customdiff.All(
		customdiff.When().Keep(managedKey),
		customdiff.When(customdiff.Or(customdiff.Creating(), customdiff.Changed(key), removed)).SetNew(managedKey, written),
	)
}

// followMemberOf returns the OIDs of the groups in managed_roles and, if any group has been renamed, the groups' current names.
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
