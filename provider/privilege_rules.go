package provider

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/resource"
)

func isOn(types ...acl.ObjectType) customdiff.Condition {
	return customdiff.Planned("object_type").Is(attribute.Each(types, func(t acl.ObjectType) any { return string(t) })...)
}

// privilegeSpellings suppress a change to privileges if the state has the same privileges in the server's spelling, as after an import.
func privilegeSpellings() resource.Rules {
	same := func(_ context.Context, c resource.Comparison) (bool, error) {
		planned := c.Planned.Texts("privileges")
		misspelt := slices.ContainsFunc(planned, func(name string) bool { return acl.ParsePrivilege(name) == 0 })
		meant := objectType(c.Prior).Expand(acl.ParsePrivileges(planned), c.Reader.KnownServer().Major).Names()
		return !misspelt && slices.Equal(slices.Sorted(slices.Values(meant)), slices.Sorted(slices.Values(c.Prior.Texts("privileges")))), nil
	}
	return resource.Rules{customdiff.When(resource.Respelled(same, "privileges")).Keep("privileges")}
}

// privilegeRules are the rules that postgresql_grant and postgresql_default_privileges share. checks validate one resource's own arguments.
func privilegeRules(decode func(attribute.Values) grantModel, checks ...schema.CustomizeDiffFunc) schema.CustomizeDiffFunc {
	return customdiff.All(
		customdiff.When(customdiff.Not(customdiff.Prior("drift").IsEmpty())).Computed("drift", resource.OIDsKey),
		customdiff.Sequence(
			resource.WhenEdited(append(checks,
				customdiff.When().RejectWith("privileges", resource.FromPlan(wrongPrivilege)),
				customdiff.When(customdiff.Planned("role").Is(acl.Public), customdiff.Planned("with_grant_option").Is(true),
					customdiff.Not(customdiff.Planned("privileges").IsEmpty())).Reject("with_grant_option", "Only a role can have the grant option, not public."),
			)...),
			claimGrants("privileges", func(plan *customdiff.Values, _ statement.Server) []postgres.Grant {
				return []postgres.Grant{decode(attribute.InPlan(plan, customdiff.Planned))}
			}),
			claimPlacesOfGrants("privileges", func(v attribute.Values) []postgres.Grant { return []postgres.Grant{decode(v)} }),
		),
	)
}

func wrongPrivilege(v attribute.Values, server statement.Server) string {
	return wrongPrivilegeOn(objectType(v), v.Texts("privileges"), server)
}

func wrongPrivilegeOn(t acl.ObjectType, names []string, server statement.Server) string {
	for _, name := range names {
		switch privilege := acl.ParsePrivilege(name); {
		case privilege&(t.Privileges(0)|acl.All) == 0:
			return fmt.Sprintf("A %s has no privilege %q. Choose from %s and ALL.", t, name, t.Privileges(server.Major))
		case privilege == acl.Maintain:
			if err := server.Require(17, "MAINTAIN"); err != nil {
				return err.Error()
			}
		}
	}
	return ""
}
