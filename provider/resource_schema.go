package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/resource"
)

type schemaModel struct {
	postgres.SchemaChange
	policyBlocks             []policyBlock
	ifNotExists, dropCascade bool
}

func schemaResource() *resource.Definition[schemaModel] {
	return &resource.Definition[schemaModel]{
		Kind:        "schema",
		Description: "A schema. A rename is made in place, and keeps what the schema holds.",
		Schema: map[string]*schema.Schema{
			"name":          attribute.RequiredText("The schema's name."),
			"database":      attribute.Database(),
			"owner":         attribute.ServerText("The role that owns it. Defaults to the provider's admin."),
			"if_not_exists": attribute.Flag(true, "Whether to take over a schema that is already there, such as `public`. Destroy drops it either way."),
			"drop_cascade":  attribute.Flag(false, "Whether destroy also drops what it holds. Otherwise only an empty schema can be dropped."),
			"comment":       attribute.Comment(),
			"policy": {
				Type: schema.TypeSet, Optional: true, Deprecated: `Use postgresql_grant with object_type = "schema".`,
				Description: "All that one role may do in the schema. Blocks for the same role add up.",
				Elem: &schema.Resource{Schema: map[string]*schema.Schema{
					"role":              {Type: schema.TypeString, Optional: true, Default: "", Description: "The role. Defaults to every role."},
					"create":            attribute.Flag(false, "Whether it can create objects."),
					"create_with_grant": attribute.Flag(false, "Whether it can create objects, and let others."),
					"usage":             attribute.Flag(false, "Whether it can reach the objects."),
					"usage_with_grant":  attribute.Flag(false, "Whether it can reach the objects, and let others."),
				}},
			},
		},
		Names:  []string{"name", "database", "owner"},
		Rules:  schemaRules(),
		ID:     resource.DottedID("database", "name"),
		Import: resource.ImportDotted("database", "name"),
		Decode: decodeSchema,
		Read:   readSchema,
		Create: func(ctx context.Context, s schemaModel) executor.Write {
			return postgres.CreateSchema(s.SchemaChange, s.ifNotExists, claimedGrants(ctx))
		},
		Update: func(ctx context.Context, prior, planned schemaModel) executor.Write {
			planned.PriorPolicies = prior.Policies
			return postgres.UpdateSchema(prior.Name, planned.SchemaChange, claimedGrants(ctx))
		},
		Delete: func(_ context.Context, s schemaModel) executor.Write {
			return postgres.DropSchema(s.Database, s.Name, s.dropCascade)
		},
		AfterCreate:   warnOfAdoptedSchema,
		Adopts:        resource.AdoptsAsPlanned,
		AffectsOthers: func(s schemaModel) bool { return s.dropCascade },
		HoldsData:     func(schemaModel) bool { return true },
		Slow:          true,
	}
}

func schemaRules() resource.Rules {
	return resource.Rules{
		customdiff.Parent(schemaKind, "database", "name"),
		inProviderDatabase(customdiff.Parent(localSchemaKind, "name")),
		customdiff.When(customdiff.Prior("drop_cascade").Is(true)).Cascade(),
		inDatabaseWithData(),
		ownedBy("owner"),
		customdiff.ChildOf(roleKind, "policy.*.role").Movable().Restore(),
		resource.NotReserved("name"),
		claimGrants("policy", declaredPolicies),
	}
}

func decodeSchema(v attribute.Values) schemaModel {
	s := schemaModel{
		SchemaChange: postgres.SchemaChange{Database: v.Name("database"), Name: v.Name("name"), Owner: v.NameIfSet("owner")},
		policyBlocks: decodePolicyBlocks(v), ifNotExists: v.Flag("if_not_exists"), dropCascade: v.Flag("drop_cascade"),
	}
	if s.Policies = sumPolicies(s.policyBlocks); v.IsSet("comment") {
		s.Comment = new(v.Text("comment"))
	}
	return s
}

func warnOfAdoptedSchema(_ context.Context, c *resource.Call, s schemaModel, result executor.Result) {
	switch {
	case !result.Adopted, s.Name == postgres.DefaultSchema: // Every database has that schema, so taking it over is no surprise.
	case s.dropCascade:
		c.WarnAdopted("schema", s.Database+"."+s.Name, " with all that it holds")
	default:
		c.WarnAdopted("schema", s.Database+"."+s.Name, "")
	}
}

func readSchema(ctx context.Context, c *resource.Call, stored schemaModel) (attribute.Map, error) {
	found, err := postgres.ReadSchema(ctx, c.Reader, stored.Database, stored.Name)
	if err != nil {
		return nil, err
	}
	policies, err := encodePolicies(ctx, c.Reader, stored, found)
	return attribute.Map{"name": found.Name, "owner": found.Owner, "comment": found.Comment, "policy": policies}, err
}
