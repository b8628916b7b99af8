package provider

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
)

func futureObjectTypes() []postgres.ObjectType {
	return []postgres.ObjectType{postgres.OnTable, postgres.OnSequence, postgres.OnFunction, postgres.OnRoutine, postgres.OnType, postgres.OnSchema}
}

func defaultPrivilegesResource(server live) *resource {
	grant := grantOf(plannedDefaultPrivileges)
	return &resource{
		kind: "default privileges",
		description: "All the privileges that a role gets on the objects that another makes from now on. " +
			"`function` and `routine` are the same entry on the server. Destroy revokes them, except the owner's own in the whole database, and does not bring back a built-in default.",
		schema: map[string]*schema.Schema{
			"role":              granteeAttribute(),
			"database":          requiredText("The database in which the objects are made."),
			"owner":             requiredText("The role that makes the objects."),
			"schema":            optionalText("The schema in which they are made. Left out, it is any. A schema's privileges add to the database's."),
			"object_type":       objectTypeAttribute(futureObjectTypes()...),
			"privileges":        privilegesAttribute(server),
			"with_grant_option": flag(false, "Whether the role can grant the privileges to others."),
			"drift":             driftAttribute(),
		},
		names: []string{"role", "database", "owner", "schema"},
		rules: defaultPrivilegesRules(),
		id: func(v values) string {
			return strings.Join([]string{v.text("role"), v.text("database"), cmp.Or(v.text("schema"), "noschema"), v.text("owner"), v.text("object_type")}, "_")
		},
		importer: importDefaultPrivileges,
		create:   grant.create, read: grant.read, update: grant.update, delete: grant.delete,
		adopts: adoptAlways, complete: true,
	}
}

func defaultPrivilegesRules() rules {
	return rules{
		heldByRole("role"),
		heldByRole("owner"),
		inDatabase(),
		inSchema().DeletedWithParent().Replace(),
		grantOf(plannedDefaultPrivileges).rules(
			customdiff.When(isOn(postgres.OnSchema), customdiff.Not(customdiff.Planned("schema").IsEmpty())).Reject("schema", "Schemas are not made inside a schema. Remove schema."),
		),
	}
}

func plannedDefaultPrivileges(v values) postgres.Grant {
	return postgres.Grant{
		Role: v.text("role"), Database: v.text("database"), Schema: v.text("schema"), Type: objectType(v),
		Creator: v.text("owner"), Access: plannedAccess(v), Exclusive: true,
	}
}

func importDefaultPrivileges(id string) (attributes, error) {
	parts := splitID(id)
	if len(parts) < 4 || len(parts) > 5 || !slices.Contains(futureObjectTypes(), postgres.ObjectType(parts[3])) {
		return nil, idError(id, "role.database.owner.object_type[.schema]")
	}
	found := attributes{"role": parts[0], "database": parts[1], "owner": parts[2], "object_type": parts[3]}
	if len(parts) == 5 {
		found["schema"] = parts[4]
	}
	return found, nil
}
