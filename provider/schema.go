package provider

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
)

func schemaResource() *resource {
	return &resource{
		kind:        "schema",
		description: "A schema. A rename is made in place, and keeps what the schema holds.",
		schema: map[string]*schema.Schema{
			"name":          requiredText("The schema's name."),
			"database":      databaseAttribute(),
			"owner":         serverText("The role that owns it. Defaults to the provider's admin."),
			"if_not_exists": flag(true, "Whether to take over a schema that is already there, such as `public`. Destroy drops it either way."),
			"drop_cascade":  flag(false, "Whether destroy also drops what it holds. Otherwise only an empty schema can be dropped."),
			"comment":       commentAttribute(),
			"policy": {
				Type: schema.TypeSet, Optional: true, Deprecated: `Use postgresql_grant with object_type = "schema".`,
				Description: "All that one role may do in the schema. Blocks for the same role add up.",
				Elem: &schema.Resource{Schema: map[string]*schema.Schema{
					"role":              {Type: schema.TypeString, Optional: true, Default: "", Description: "The role. Defaults to every role."},
					"create":            flag(false, "Whether it can create objects."),
					"create_with_grant": flag(false, "Whether it can create objects, and let others."),
					"usage":             flag(false, "Whether it can reach the objects."),
					"usage_with_grant":  flag(false, "Whether it can reach the objects, and let others."),
				}},
			},
		},
		names:    []string{"name", "database", "owner"},
		rules:    schemaRules(),
		id:       dottedID("database", "name"),
		importer: dotted("database", "name"),
		create:   createSchema, read: readSchema, update: updateSchema,
		delete: func(ctx context.Context, o *object) error {
			return o.client.DropSchema(ctx, o.text("database"), o.text("name"), o.flag("drop_cascade"))
		},
		adopts: adoptAlways, slow: true,
	}
}

func schemaRules() rules {
	return rules{
		customdiff.Parent(schemaKind, "database", "name"),
		inProviderDatabase(customdiff.Parent(localSchemaKind, "name")),
		customdiff.When(customdiff.Prior("drop_cascade").Is(true)).Cascade(),
		inDatabaseWithData(),
		ownedBy("owner"),
		customdiff.ChildOf(roleKind, "policy.*.role").Movable().Restore(),
		notReserved("name"),
		claimPolicies,
		customdiff.When(customdiff.Replacing()).WarnWith("Replacing a schema loses its data", lostTables("database", "name")),
		warnOfCascade(func(ctx context.Context, client *postgres.Client, prior values) ([]string, error) {
			return client.SchemaDependents(ctx, prior.text("database"), prior.text("name"))
		}),
	}
}

func policyPrivileges() map[string]postgres.Privileges {
	return map[string]postgres.Privileges{"create": postgres.Create, "usage": postgres.Usage}
}

func policyRole(block values) string { return cmp.Or(block.text("role"), postgres.Public) }

func policies(v values) postgres.Policies {
	sum := postgres.Policies{}
	for _, block := range v.blocks("policy") {
		access := sum[policyRole(block)]
		for key, privilege := range policyPrivileges() {
			if grantable := block.flag(key + "_with_grant"); grantable || block.flag(key) {
				access = access.With(postgres.NewAccess(privilege, grantable))
			}
		}
		sum[policyRole(block)] = access
	}
	return sum
}

// claimPolicies reads the configuration, where an omitted database or owner is null rather than unknown.
func claimPolicies(_ context.Context, d *schema.ResourceDiff, meta any) error {
	config, client := rawValues(d.GetRawConfig()), sessionOf(meta).client
	if len(config.elements("policy")) == 0 || !d.GetRawConfig().IsWhollyKnown() {
		return nil
	}
	s := postgres.Schema{
		Database: cmp.Or(config.text("database"), client.Database()), Name: config.text("name"),
		Owner: cmp.Or(config.text("owner"), rawValues(d.GetRawState()).text("owner")),
	}
	for role, access := range policies(config) {
		if conflict := claim(client, s.PolicyGrant(role, access)); conflict != "" {
			return customdiff.ErrorAt("policy", errors.New(conflict))
		}
	}
	return nil
}

func plannedSchema(o *object) postgres.SchemaChange {
	want := postgres.SchemaChange{
		Database: o.text("database"), Name: o.text("name"), Owner: o.configuredText("owner"),
		Policies: policies(o.values), PriorPolicies: policies(o.prior()),
	}
	if !o.configured("comment").IsNull() {
		want.Comment = new(o.text("comment"))
	}
	return want
}

func createSchema(ctx context.Context, o *object) error {
	adopted, err := o.client.CreateSchema(ctx, plannedSchema(o), o.flag("if_not_exists"))
	switch {
	case err != nil || !adopted:
	case o.text("name") == "public": // Every database has one, so taking it over is no surprise.
		o.adopted = true
	case o.flag("drop_cascade"):
		o.warnAdopted("schema", dottedID("database", "name")(o.values), " with all that it holds")
	default:
		o.warnAdopted("schema", dottedID("database", "name")(o.values), "")
	}
	return err
}

func readSchema(ctx context.Context, o *object) error {
	found, err := o.client.ReadSchema(ctx, o.text("database"), o.text("name"))
	if err != nil {
		return err
	}
	o.set(attributes{"name": found.Name, "owner": found.Owner, "comment": found.Comment, "policy": observedPolicies(o.values, found)})
	return nil
}

// observedPolicies keeps a role's blocks as written while the server agrees, and else has one block for what it holds.
func observedPolicies(v values, found postgres.Schema) []attributes {
	written := policies(v)
	drifted := map[string]attributes{}
	var blocks []attributes
	for _, block := range v.blocks("policy") {
		role := policyRole(block)
		stored, held, satisfied := attributes{"role": block.text("role")}, found.Access(role), found.Satisfies(role, written[role])
		for key, privilege := range policyPrivileges() {
			stored[key], stored[key+"_with_grant"] = block.flag(key), block.flag(key+"_with_grant")
			if !satisfied {
				stored[key], stored[key+"_with_grant"] = held.Held&privilege != 0, held.Grantable&privilege != 0
			}
		}
		if satisfied {
			blocks = append(blocks, stored)
		} else {
			drifted[role] = stored
		}
	}
	return slices.AppendSeq(blocks, maps.Values(drifted))
}

func updateSchema(ctx context.Context, o *object) error {
	return o.client.UpdateSchema(ctx, o.prior().text("name"), plannedSchema(o))
}
