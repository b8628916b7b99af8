package provider

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/resource"
)

func futureObjectTypes() []acl.ObjectType {
	return []acl.ObjectType{acl.OnTable, acl.OnSequence, acl.OnFunction, acl.OnRoutine, acl.OnType, acl.OnSchema}
}

func defaultPrivilegesResource() *resource.Definition[grantModel] {
	return &resource.Definition[grantModel]{
		Kind: "default privileges",
		Description: "All the privileges that a role gets on the objects that another makes from now on. " +
			"`function` and `routine` are the same entry on the server. Destroy revokes them, except the owner's own in the whole database, and does not bring back a built-in default.",
		Schema: map[string]*schema.Schema{
			"role":              granteeAttribute(),
			"database":          attribute.RequiredText("The database in which the objects are made."),
			"owner":             attribute.RequiredText("The role that makes the objects."),
			"schema":            attribute.OptionalText("The schema in which they are made. Left out, it is any. A schema's privileges add to the database's."),
			"object_type":       objectTypeAttribute(futureObjectTypes()...),
			"privileges":        privilegesAttribute(),
			"with_grant_option": attribute.Flag(false, "Whether the role can grant the privileges to others."),
			"drift":             driftAttribute(),
		},
		Names: []string{"role", "database", "owner", "schema"},
		Rules: defaultPrivilegesRules(),
		ID: func(v attribute.Values) string {
			return strings.Join([]string{v.Text("role"), v.Text("database"), cmp.Or(v.Text("schema"), "noschema"), v.Text("owner"), v.Text("object_type")}, "_")
		},
		Import:    importDefaultPrivileges,
		Identity:  resource.IdentifiedBy("role", "database", "owner", "object_type", "schema"),
		List:      listDefaultPrivileges(),
		Decode:    decodeDefaultPrivileges,
		Spellings: privilegeSpellings(),
		Read:      readGrant, Create: createGrant, Update: updateGrant, Delete: deleteGrant,
		Written: attribute.Map{"drift": ""},
		Follows: grantNames(accessAt(postgres.GrantCreator, statement.Role)),
		Shared:  true,
		Adopts:  resource.AdoptsAsPlanned,
	}
}

func defaultPrivilegesRules() resource.Rules {
	return resource.Rules{
		heldByRole("role"),
		heldByRole("owner"),
		inDatabase(),
		inSchema().DeletedWithParent().Replace(),
		privilegeRules(decodeDefaultPrivileges,
			customdiff.When(isOn(acl.OnSchema), customdiff.Not(customdiff.Planned("schema").IsEmpty())).Reject("schema", `schema cannot be set when object_type is "schema", because schemas are not made inside a schema. Remove it.`),
		),
	}
}

func decodeDefaultPrivileges(v attribute.Values) grantModel {
	return grantModel{
		Role: v.Name("role"), Database: v.Name("database"), Schema: v.Name("schema"), Type: objectType(v),
		Creator: v.Name("owner"), Access: decodeAccess(v), Exclusive: true,
	}
}

func importDefaultPrivileges(id string) (attribute.Map, error) {
	parts := resource.SplitID(id)
	if len(parts) < 4 || len(parts) > 5 || !slices.Contains(futureObjectTypes(), acl.ObjectType(parts[3])) {
		return nil, resource.IDError(id, "role.database.owner.object_type[.schema]")
	}
	found := attribute.Map{"role": parts[0], "database": parts[1], "owner": parts[2], "object_type": parts[3]}
	if len(parts) == 5 {
		found["schema"] = parts[4]
	}
	return found, nil
}
