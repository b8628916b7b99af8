package provider

import (
	"cmp"
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/resource"
)

type schemaModel struct {
	postgres.SchemaChange
	policyBlocks             []policyBlock
	ifNotExists, dropCascade bool
	known                    postgres.KnownSchema
	renamedTo                string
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
			"renamed_to":    attribute.ComputedText("The name that a schema with `policy` blocks has been given outside Terraform, until an apply has revoked their privileges there."),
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
		Names:    []string{"name", "database", "owner"},
		Rules:    schemaRules(),
		ID:       resource.DottedID("database", "name"),
		Import:   resource.ImportDotted("database", "name"),
		Identity: resource.IdentifiedBy("database", "name"),
		List:     listInDatabases(postgres.SchemaItem, byName),
		Decode:   decodeSchema,
		Read:     readSchema,
		Create: func(ctx context.Context, s schemaModel) executor.Write {
			return postgres.CreateSchema(s.SchemaChange, s.ifNotExists, claimedGrants(ctx))
		},
		Update: updateSchema,
		Delete: func(ctx context.Context, s schemaModel) executor.Write {
			return s.known.Releasing(postgres.DropSchema(s.Database, s.Name, s.dropCascade), claimedGrants(ctx))
		},
		Follows:       []resource.Named{}, // Store the OID, but follow no rename: a destroy would drop the renamed schema.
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
		announceSchemaChange(),
		customdiff.ChildOf(roleKind, "policy.*.role").Movable().Restore(),
		resource.NotReserved("name"),
		customdiff.When().Keep("renamed_to"), // The SDK would plan a value that the state lacks as unknown.
		// Plan an update, because a replacement would also replace the objects in the renamed schema.
		customdiff.When(customdiff.Not(customdiff.Prior("renamed_to").IsEmpty())).Then(
			customdiff.When().Computed("renamed_to", resource.OIDsKey),
			customdiff.When(customdiff.Not(customdiff.Configured("owner"))).Computed("owner"),
			customdiff.When().Warn("Schema has been renamed outside Terraform",
				"It keeps what it holds, and loses the privileges of the policy blocks. A new schema is made. If the rename is meant, put the new name in the configuration."),
		),
		claimGrants("policy", declaredPolicies),
		claimPlacesOfPolicies(),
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
	oids, system := resource.StoredOIDs(v)
	s.known = postgres.KnownSchema{Database: s.Database, Name: s.Name, OID: cmp.Or(oids["name"]...), System: system, Policies: s.Policies}
	s.renamedTo = v.Text("renamed_to")
	return s
}

func updateSchema(ctx context.Context, prior, planned schemaModel) executor.Write {
	if prior.renamedTo != "" && prior.renamedTo != planned.Name {
		prior.known.Database = planned.Database
		return prior.known.Releasing(postgres.CreateSchema(planned.SchemaChange, planned.ifNotExists || planned.Name == prior.Name, claimedGrants(ctx)), claimedGrants(ctx))
	}
	planned.PriorPolicies = prior.Policies
	return postgres.UpdateSchema(cmp.Or(prior.renamedTo, prior.Name), planned.SchemaChange, claimedGrants(ctx))
}

func warnOfAdoptedSchema(_ context.Context, c *resource.Call, s schemaModel, result executor.Result) {
	switch {
	case !result.Adopted, s.Name == postgres.DefaultSchema: // Every database has the public schema, so adopting it needs no warning.
	case s.dropCascade:
		c.WarnAdopted("schema", s.Database+"."+s.Name, " with all that it holds")
	default:
		c.WarnAdopted("schema", s.Database+"."+s.Name, "")
	}
}

func readSchema(ctx context.Context, c *resource.Call, stored schemaModel) (attribute.Map, error) {
	found, err := postgres.ReadSchema(ctx, c.Reader, stored.Database, stored.Name)
	if !c.AfterWrite && (errors.Is(err, pgerror.ErrNotFound) || err == nil && found.OID != stored.known.OID) {
		if name, err := stored.known.RenamedTo(ctx, c.Reader); name != "" || err != nil {
			return attribute.Map{"renamed_to": name}, err
		}
	}
	if err != nil {
		return nil, err
	}
	policies, err := encodePolicies(ctx, c.Reader, stored, found)
	return attribute.Map{
		"name": found.Name, "owner": found.Owner, "comment": found.Comment, "policy": policies,
		"renamed_to": "", resource.OIDsKey: statement.OIDs{"name": {found.OID}},
	}, err
}
