package provider

import (
	"context"
	"maps"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/resource"
)

const importedOptionsKey = "options_imported"

func userMappingResource() *resource.Definition[postgres.UserMapping] {
	options := attribute.TextMap("All its options, such as `user` and `password`. Only a superuser can read another role's back, so for other admins a change made outside goes unseen.")
	options.Sensitive = true
	// Generated configuration never has a sensitive value.
	options.DiffSuppressFunc = func(_, _, _ string, d *schema.ResourceData) bool {
		return attribute.Prior(d).Flag(importedOptionsKey) && !attribute.Of(d).IsSet("options")
	}
	return &resource.Definition[postgres.UserMapping]{
		Kind:        "user mapping",
		Description: "How a role signs in to a foreign server.",
		Schema: map[string]*schema.Schema{
			"user_name":        attribute.RequiredText("The local role, or `public` for every role."),
			"server_name":      attribute.RequiredText("The foreign server."),
			"database":         attribute.Database(),
			"options":          options,
			importedOptionsKey: {Type: schema.TypeBool, Computed: true, Description: "Whether it has been imported, and `options` has been left out since. Its options are then left alone."},
		},
		Names:  []string{"user_name", "server_name", "database"},
		Rules:  userMappingRules(),
		ID:     resource.DottedID("user_name", "server_name"),
		Import: resource.ImportInAnyDatabase("user_name", "server_name"), IDLacksDatabase: true,
		Identity: resource.IdentifiedBy("database", "user_name", "server_name"),
		List: listInDatabases(postgres.UserMappingItem, func(item postgres.Item) identityNames {
			return identityNames{"database": item.Database, "user_name": item.Role, "server_name": item.Name}
		}),
		Decode: func(v attribute.Values) postgres.UserMapping {
			return postgres.UserMapping{Database: v.Name("database"), User: v.Name("user_name"), Server: v.Name("server_name"), Options: v.TextMap("options")}
		},
		Read:   readUserMapping,
		Create: func(_ context.Context, m postgres.UserMapping) executor.Write { return postgres.CreateUserMapping(m) },
		Update: func(_ context.Context, prior, m postgres.UserMapping) executor.Write {
			if maps.Equal(prior.Options, m.Options) { // Only a name has changed, and the server may have options that the state lacks.
				return executor.Nothing
			}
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
		inDatabaseThatStateMayLack(),
		customdiff.ChildOf(serverKind, "database", "server_name").DeletedIfParentCascades().Replace(),
		heldByRole("user_name"),
		resource.RefusesReplacement("options", func(prior, planned attribute.Values) string {
			if prior.Flag(importedOptionsKey) && !planned.IsSet("options") {
				return "The mapping was imported, and its replacement would have none of its options, such as its password. Write them here, or write {} for none."
			}
			return ""
		}),
		customdiff.When().Keep(importedOptionsKey),
		customdiff.When(customdiff.Prior(importedOptionsKey).Is(true)).Then(
			customdiff.When(customdiff.Configured("options"), customdiff.Changed()).SetNew(importedOptionsKey, false),
			customdiff.When(customdiff.Prior("options").IsEmpty(), customdiff.Changed("options")).Warn("User mapping may lose options that were never read",
				"It was imported without its options, which only a superuser can read. The apply puts the configured ones in the place of all that it has."),
		),
	}
}

func readUserMapping(ctx context.Context, c *resource.Call, stored postgres.UserMapping) (attribute.Map, error) {
	found, err := postgres.ReadUserMapping(ctx, c.Reader, stored)
	encoded := attribute.Map{resource.OIDsKey: statement.OIDs{"user_name": {found.UserOID}, "server_name": {found.ServerOID}}}
	if c.Imported {
		encoded[importedOptionsKey] = true
	}
	if !found.Hidden {
		encoded["options"] = map[string]string(found.Options)
	}
	return encoded, err
}
