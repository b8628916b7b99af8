package provider

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/resource"
)

type rowSecurityModel struct {
	postgres.RowSecurity
	// blocks has the policies as the user spelt them.
	blocks           []attribute.Values
	digests          expressionDigests
	disableOnDestroy bool
}

func rowSecurityResource() *resource.Definition[rowSecurityModel] {
	roles := attribute.TextSet("The roles that it applies to, with their members. Defaults to `public`, which is every role.")
	roles.MinItems = 1 // A list that evaluates to empty must not open the table to everybody.
	return &resource.Definition[rowSecurityModel]{
		Kind: "row security",
		Description: "One table's row security, with all its policies. A policy that has no block is dropped, and every change is one transaction. " +
			"Destroy drops the policies and leaves row security on, so the roles that are subject to it see no rows.",
		Schema: map[string]*schema.Schema{
			"database": attribute.Database(),
			"schema":   tableSchemaAttribute(),
			"table":    attribute.ForceNew(attribute.RequiredText("The table. Its partitions have row security of their own, for queries that name them.")),
			"enabled":  attribute.Flag(true, "Whether the policies are enforced."),
			"force":    attribute.Flag(false, "Whether the policies also apply to the table's owner."),
			"policy": {
				Type: schema.TypeList, Optional: true, Description: "The policies, in any order. With none, the roles that row security binds reach no rows.",
				Elem: &schema.Resource{Schema: map[string]*schema.Schema{
					"name":        attribute.RequiredText("The policy's name."),
					"command":     attribute.Choice("The SQL command that the policy applies to.", postgres.PolicyCommands()...),
					"roles":       roles,
					"restrictive": attribute.Flag(false, "Whether it narrows what the other policies allow, instead of adding to that."),
					"using":       attribute.Expression("An SQL condition on the rows that may be read, updated or deleted, compared by meaning."),
					"with_check":  attribute.Expression("An SQL condition on the rows that may be written, compared by meaning. Defaults to `using`."),
				}},
			},
			"disable_on_destroy": attribute.Flag(false, "Whether destroy turns row security off, which opens every row to the roles with privileges on the table."),
			digestsKey:           attribute.ComputedText("The provider's notes of how the server has printed each expression. Its format may change."),
		},
		Names:     []string{"database", "schema", "table"},
		Rules:     rowSecurityRules(),
		Spellings: rowSecuritySpellings(),
		ID:        resource.DottedID("database", "schema", "table"),
		Import:    resource.ImportDotted("database", "schema", "table"),
		Identity:  resource.IdentifiedBy("database", "schema", "table"),
		List: listInDatabases(postgres.RowSecurityItem, func(item postgres.Item) identityNames {
			return identityNames{"database": item.Database, "schema": item.Schema, "table": item.Name}
		}),
		Decode: decodeRowSecurity,
		Read:   readRowSecurity,
		Create: func(ctx context.Context, s rowSecurityModel) executor.Write { return setRowSecurity(ctx, s, s) },
		Update: setRowSecurity,
		Delete: deleteRowSecurity,

		Adopts:        resource.AdoptsAlways,
		AffectsOthers: func(rowSecurityModel) bool { return true },
		Slow:          true,
	}
}

func rowSecurityRules() resource.Rules {
	policies, command := customdiff.Keyed("policy", "name"), customdiff.Planned("command")
	has := func(key string) customdiff.Condition { return customdiff.Not(customdiff.Planned(key).IsEmpty()) }
	return resource.Rules{
		customdiff.Parent(rowSecurityKind, "database", "schema", "table"),
		inDatabase(),
		inSchema().DeletedWithParent().Replace(),
		customdiff.When(customdiff.Or(customdiff.Changed("policy"), customdiff.Holds("the plan replaces a function that it calls", callsNewFunction))).Computed(digestsKey),
		resource.WhenEdited(
			policies.Unique(),
			customdiff.Validate("policy.*.name", checkNameInPolicy),
			customdiff.Validate("policy.*.roles.*", checkNameInPolicy),
			policies.When(command.IsAnyCase("insert"), has("using")).Reject("using", "using cannot be set when command is insert. Set with_check instead."),
			policies.When(command.IsAnyCase("select", "delete"), has("with_check")).Reject("with_check", "with_check cannot be set when command is select or delete. Set using instead."),
		),
		customdiff.When(customdiff.Or(customdiff.Creating(), customdiff.Changed("schema", "table"))).RejectWith("table", resource.Advice(explainNotATable)),
		claimRowSecurity(),
		customdiff.When(customdiff.Creating()).Then(resource.WarnsAsApplyWill(func(ctx context.Context, _, planned attribute.Values) executor.Write {
			s := decodeRowSecurity(planned)
			return setRowSecurity(ctx, s, s)
		})),
	}
}

func explainNotATable(ctx context.Context, r *executor.Reader, plan *customdiff.Values) (string, error) {
	planned := attribute.InPlan(plan, customdiff.Planned)
	like := postgres.RowSecurity{
		Database: cmp.Or(attribute.InPlan(plan, customdiff.Config).Name("database"), r.Database()), Table: postgres.Table{Schema: planned.Name("schema"), Name: planned.Name("table")},
	}
	if !plan.Known() {
		return "", nil
	}
	if other, err := postgres.IsOtherRelation(ctx, r, like); !other {
		return "", err
	}
	return "This is a view or another relation that cannot have row security. Name the underlying table.", nil
}

func checkNameInPolicy(name string) error {
	if name == "" || strings.ContainsRune(name, 0) || name != sqltext.Truncate(name) {
		return errors.New("a name must have 1 to 63 bytes, and no NUL character")
	}
	return nil
}

func decodePolicy(block attribute.Values) postgres.Policy {
	roles := slices.Sorted(slices.Values(block.Names("roles")))
	if len(roles) == 0 || slices.ContainsFunc(roles, func(role string) bool { return strings.EqualFold(role, acl.Public) }) {
		roles = []string{acl.Public}
	}
	return postgres.Policy{
		Name: block.Name("name"), Command: cmp.Or(strings.ToLower(block.Text("command")), postgres.PolicyCommands()[0]), Restrictive: block.Flag("restrictive"),
		Roles: roles, Using: strings.TrimSpace(block.Text("using")), WithCheck: strings.TrimSpace(block.Text("with_check")),
	}
}

// decodeSecuredTable reads only the attributes that identify the resource.
func decodeSecuredTable(v attribute.Values) postgres.RowSecurity {
	return postgres.RowSecurity{Database: v.Name("database"), Table: postgres.Table{Schema: v.Name("schema"), Name: v.Name("table")}}
}

func decodeRowSecurity(v attribute.Values) rowSecurityModel {
	s := rowSecurityModel{
		RowSecurity: decodeSecuredTable(v), blocks: v.Blocks("policy"),
		digests: decodeDigests(v.Text(digestsKey)), disableOnDestroy: v.Flag("disable_on_destroy"),
	}
	s.Enabled, s.Force, s.Policies = v.Flag("enabled"), v.Flag("force"), attribute.Each(s.blocks, decodePolicy)
	return s
}

func setRowSecurity(_ context.Context, prior, planned rowSecurityModel) executor.Write {
	return postgres.SetRowSecurity(planned.RowSecurity, prior.digests.has)
}

// deleteRowSecurity does nothing if the replacement manages the same table, so the policies are never missing in between.
func deleteRowSecurity(ctx context.Context, s rowSecurityModel) executor.Write {
	if next, replaced := resource.Successor(ctx); replaced && cmp.Or(next[0], s.Database) == s.Database && next[1] == s.Schema && next[2] == s.Name {
		return executor.Nothing
	}
	return postgres.DropRowSecurity(s.RowSecurity, s.disableOnDestroy)
}

// readRowSecurity keeps the blocks' order and spelling, and puts the policies that have no block last.
func readRowSecurity(ctx context.Context, c *resource.Call, written rowSecurityModel) (attribute.Map, error) {
	found, err := postgres.ReadRowSecurity(ctx, c.Reader, written.RowSecurity)
	if err != nil {
		return nil, err
	}
	var (
		blocks    []attribute.Map
		spellings = newPolicySpellings(c, found, written.digests)
	)
	for i, want := range written.Policies {
		if p, exists := found.Policy(want.Name); exists {
			block, err := spellings.encode(ctx, p, written.blocks[i])
			if blocks = append(blocks, block); err != nil {
				return nil, err
			}
		}
	}
	for _, p := range found.Policies {
		if _, hasBlock := written.Policy(p.Name); !hasBlock {
			blocks = append(blocks, encodePolicy(p))
		}
	}
	return attribute.Map{"enabled": found.Enabled, "force": found.Force, "policy": blocks, digestsKey: spellings.confirmed.String()}, nil
}

func encodePolicy(p postgres.Policy) attribute.Map {
	return attribute.Map{"name": p.Name, "command": p.Command, "restrictive": p.Restrictive, "roles": p.Roles, "using": p.Using, "with_check": p.WithCheck}
}
