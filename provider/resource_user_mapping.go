package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/resource"
)

func userMappingResource() *resource.Definition[postgres.UserMapping] {
	options := attribute.TextMap("All its options, such as `user` and `password`. Only a superuser can read another role's back, so for other admins a change made outside goes unseen.")
	options.Sensitive = true
	return &resource.Definition[postgres.UserMapping]{
		Kind:        "user mapping",
		Description: "How a role signs in to a foreign server of the provider's database.",
		Schema: map[string]*schema.Schema{
			"user_name":   attribute.RequiredText("The local role, or `public` for every role."),
			"server_name": attribute.RequiredText("The foreign server."),
			"options":     options,
		},
		Names:  []string{"user_name", "server_name"},
		Rules:  userMappingRules(),
		ID:     resource.DottedID("user_name", "server_name"),
		Import: resource.ImportDotted("user_name", "server_name"),
		Decode: func(v attribute.Values) postgres.UserMapping {
			return postgres.UserMapping{User: v.Name("user_name"), Server: v.Name("server_name"), Options: v.TextMap("options")}
		},
		Read:   readUserMapping,
		Create: func(_ context.Context, m postgres.UserMapping) executor.Write { return postgres.CreateUserMapping(m) },
		Update: func(_ context.Context, _, m postgres.UserMapping) executor.Write {
			return postgres.UpdateUserMapping(m)
		},
		Delete: func(_ context.Context, m postgres.UserMapping) executor.Write { return postgres.DropUserMapping(m) },
		AfterCreate: func(_ context.Context, c *resource.Call, m postgres.UserMapping, result executor.Result) {
			if result.Adopted {
				c.WarnAdopted("user mapping", m.User+"."+m.Server, "")
			}
		},
		Follows: []resource.Named{accessAt("user_name", statement.Role), accessAt("server_name", statement.ForeignServer)},
		Adopts:  resource.AdoptsIdentical,
	}
}

func userMappingRules() resource.Rules {
	return resource.Rules{
		customdiff.ChildOf(serverKind, "server_name").DeletedIfParentCascades().Replace(),
		heldByRole("user_name"),
	}
}

func readUserMapping(ctx context.Context, c *resource.Call, stored postgres.UserMapping) (attribute.Map, error) {
	found, err := postgres.ReadUserMapping(ctx, c.Reader, stored)
	encoded := attribute.Map{resource.OIDsKey: statement.OIDs{"user_name": {found.UserOID}, "server_name": {found.ServerOID}}}
	if !found.Hidden {
		encoded["options"] = map[string]string(found.Options)
	}
	return encoded, err
}
