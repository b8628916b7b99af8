package provider

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/resource"
)

func accessResource() *resource.Definition[postgres.Access] {
	return &resource.Definition[postgres.Access]{
		Kind: "access",
		Description: "All that anybody may do in one schema, or on one database. It covers today's objects and tomorrow's. Whatever else anybody holds there " +
			"is revoked, and the plan lists who loses what. Owners, superusers, the admin's way in and an extension's objects are left alone. " +
			"Destroy revokes only what the blocks give.",
		Schema: map[string]*schema.Schema{
			"database": attribute.RequiredText("The database that holds the schema, or that the privileges are on."),
			"schema":   attribute.OptionalText("The schema. Left out, the resource speaks for the privileges on the database itself."),
			"grant": {
				Type: schema.TypeList, Optional: true,
				Description: "One role's privileges. A role may have one block for all objects, and further blocks that name `objects`. " +
					"Their order does not matter. Privileges may be in any case, or `ALL`.",
				Elem: &schema.Resource{Schema: map[string]*schema.Schema{
					"role":       granteeAttribute(),
					"privileges": attribute.PackedList("The privileges on the schema or the database itself."),
					"tables":     attribute.PackedList("The privileges on tables, views, materialized views and foreign tables."),
					"sequences":  attribute.PackedList("The privileges on sequences."),
					"routines":   attribute.PackedList("The privileges on functions, procedures and aggregates."),
					"types":      attribute.PackedList("The privileges on types and domains."),
					"objects": attribute.PackedList("Narrows `tables`, `sequences`, `routines` and `types` to the objects of these names, in their exact case. " +
						"A routine is `name` for all its overloads, or `name(type, type)`."),
				}},
			},
			"ignore_roles": attribute.TextSet("The roles whose privileges are left alone, such as those that other tools or `postgresql_grant` manage. It may have `public`."),
			"drift":        attribute.ComputedText("Empty, unless the server differs from the blocks. Then it has a line for each change that the plan makes."),
		},
		Names:     []string{"database", "schema", "ignore_roles"},
		Rules:     accessRules(),
		Spellings: resource.Rules{customdiff.When(resource.Respelled(sameAccess, "grant")).Keep("grant")},
		ID: func(v attribute.Values) string {
			return strings.TrimSuffix(v.Text("database")+"."+v.Text("schema"), ".")
		},
		Import:   importAccess,
		Identity: resource.IdentifiedBy("database", "schema"),
		List:     listAccess(),
		Decode:   decodeAccessResource,
		Read:     readAccess,
		Create:   func(_ context.Context, a postgres.Access) executor.Write { return postgres.SetAccess(a) },
		Update:   func(_ context.Context, _, a postgres.Access) executor.Write { return postgres.SetAccess(a) },
		Delete:   deleteAccess,
		Written:  attribute.Map{"drift": ""},
		Follows:  []resource.Named{accessAt(postgres.GrantDatabase, statement.Database), accessAt(postgres.GrantSchema, statement.Schema)},

		InProviderDatabase: func(v attribute.Values) bool { return v.Text("schema") == "" },
		Adopts:             resource.AdoptsAlways,
		Shared:             true, // claimAccess is stricter than the usual check for two instances of one object.
		Slow:               true,
	}
}

func isSystemSchema(name string) bool {
	return strings.HasPrefix(name, "pg_") || name == "information_schema"
}

func accessRules() resource.Rules {
	return resource.Rules{
		customdiff.Parent(accessKind, "database", "schema"),
		inDatabase(),
		inSchema().DeletedWithParent().Replace(),
		customdiff.ChildOf(roleKind, "grant.*.role").Movable().Restore(),
		customdiff.When(customdiff.Or(customdiff.Not(customdiff.Prior("drift").IsEmpty()),
			customdiff.Holds("the plan changes its schema or who creates there", isAffectedByEarlierChange))).Computed("drift", resource.OIDsKey),
		customdiff.Sequence(
			resource.WhenEdited(
				customdiff.When(customdiff.Value(customdiff.Planned("schema"), "is PostgreSQL's own", isSystemSchema)).
					Reject("schema", "Every role needs what this schema gives to PUBLIC. Use postgresql_grant for single privileges there."),
				customdiff.When().RejectWith("grant", resource.FromPlan(wrongAccessBlock)),
			),
			claimAccess(),
		),
		resource.WarnsAsApplyWill(setAccessBeforeRenames),
	}
}

// deleteAccess revokes nothing if a replacement manages the same schema or database, so that access never lapses.
func deleteAccess(ctx context.Context, a postgres.Access) executor.Write {
	if resource.HasSameSuccessor(ctx, a.Database, a.Schema) {
		return executor.Nothing
	}
	return postgres.RevokeAccess(a)
}

// setAccessBeforeRenames keeps a role that the plan renames from being listed among those that lose privileges.
func setAccessBeforeRenames(ctx context.Context, prior, planned attribute.Values) executor.Write {
	a := decodeAccessResource(planned)
	if prior.Text("database") != "" {
		a.Database, a.Schema = prior.Name("database"), prior.Name("schema")
	}
	for i, g := range a.Grants {
		a.Grants[i].Role = roleNameBeforePlan(ctx, g.Role)
	}
	a.Ignored = attribute.Each(a.Ignored, func(role string) string { return roleNameBeforePlan(ctx, role) })
	return postgres.SetAccess(a)
}

// accessArguments maps each privilege argument of a grant block to its object type.
func accessArguments(a postgres.Access) map[string]acl.ObjectType {
	return map[string]acl.ObjectType{"privileges": a.Container(), "tables": acl.OnTable, "sequences": acl.OnSequence, "routines": acl.OnRoutine, "types": acl.OnType}
}

func decodeAccessResource(v attribute.Values) postgres.Access {
	a := postgres.Access{Database: v.Name("database"), Schema: v.Name("schema"), Ignored: v.Names("ignore_roles")}
	arguments := accessArguments(a)
	for _, block := range v.Blocks("grant") {
		g := postgres.AccessGrant{Role: block.Name("role"), Objects: attribute.Unpack(block.Text("objects")), Privileges: map[acl.ObjectType]acl.Privileges{}}
		for key, t := range arguments {
			g.Privileges[t] = acl.ParsePrivileges(attribute.Unpack(block.Text(key)))
		}
		a.Grants = append(a.Grants, g)
	}
	return a
}

func wrongAccessBlock(v attribute.Values, server statement.Server) string {
	a, seen := postgres.Access{Schema: v.Name("schema"), Ignored: v.Names("ignore_roles")}, map[string]bool{}
	arguments := accessArguments(a)
	for _, block := range v.Blocks("grant") {
		role, objects, onContents := block.Text("role"), attribute.Unpack(block.Text("objects")), false
		for key, t := range arguments {
			onContents = onContents || t != a.Container() && len(attribute.Unpack(block.Text(key))) > 0
			if problem := wrongPrivilegeOn(t, attribute.Unpack(block.Text(key)), server); problem != "" {
				return fmt.Sprintf("In the block for %q, %s: %s", role, key, problem)
			}
		}
		switch {
		case role == "" || strings.ContainsRune(role, 0):
			return "role must be a role's name, or public."
		case objects != nil && len(objects) == 0: // A list that evaluates to empty must not grant on every object.
			return fmt.Sprintf("In the block for %q, objects is empty. Leave it out for all objects, or leave the block out for none.", role)
		case slices.Contains(a.Ignored, role):
			return fmt.Sprintf("%q has a block and is in ignore_roles. Take it out of one of them.", role)
		case a.Schema == "" && (onContents || len(objects) > 0):
			return fmt.Sprintf("Without schema, the block for %q can have only privileges, which are on the database itself.", role)
		case len(objects) > 0 && !onContents:
			return fmt.Sprintf("The block for %q names objects, and needs tables, sequences, routines or types to say what the role may do with them.", role)
		case len(objects) == 0 && seen[role]:
			return fmt.Sprintf("%q has two blocks for all objects. Merge them.", role)
		}
		seen[role] = seen[role] || len(objects) == 0
	}
	return ""
}

// sameAccess reports whether the blocks differ only in spelling or grouping, as they may after an import.
func sameAccess(_ context.Context, c resource.Comparison) (bool, error) {
	server := c.Reader.KnownServer()
	return server.Major != 0 && wrongAccessBlock(c.Planned, server) == "" && decodeAccessResource(c.Prior).Equal(decodeAccessResource(c.Planned), server.Major), nil
}

func importAccess(id string) (attribute.Map, error) {
	switch parts := resource.SplitID(id); len(parts) {
	case 1:
		return attribute.Map{"database": parts[0]}, nil
	case 2:
		return attribute.Map{"database": parts[0], "schema": parts[1]}, nil
	}
	return nil, resource.IDError(id, "database[.schema]")
}

// readAccess leaves the grant blocks as they are written, so that drift never shows as an edit to a block.
func readAccess(ctx context.Context, c *resource.Call, a postgres.Access) (attribute.Map, error) {
	state, err := postgres.ReadAccess(ctx, c.Reader, a, c.Imported)
	found := attribute.Map{"drift": strings.Join(state.Drift, "\n"), resource.OIDsKey: state.OIDs}
	if c.Imported && len(state.Drift) > 0 {
		return nil, fmt.Errorf("grant blocks cannot express all that is held here, so the first apply would change it: %s.\n\n"+
			"Import postgresql_grant resources instead. Or write the resource without importing it, with ignore_roles for those roles: its first plan lists who loses what", sqltext.SomeOf(state.Drift))
	}
	if c.Imported {
		found["grant"] = attribute.Each(state.Grants, func(g postgres.AccessGrant) attribute.Map {
			block := attribute.Map{"role": g.Role, "objects": attribute.Pack(g.Objects)}
			for key, t := range accessArguments(a) {
				if g.Privileges[t] != 0 {
					block[key] = attribute.Pack(g.Privileges[t].Names())
				}
			}
			return block
		})
	}
	return found, err
}
