package provider

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/resource"
)

type publicationModel struct {
	postgres.PublicationChange
	// tables and blocks are two views of one list. Both are read, and the configuration sets either.
	tables                     []string
	blocks                     []postgres.WantedTable
	schemas                    []string
	managedTables, dropCascade bool
}

func publicationResource() *resource.Definition[publicationModel] {
	operations := attribute.Computed(attribute.TextList("The operations to publish, from `insert`, `update`, `delete` and `truncate`. Defaults to all four."))
	operations.MinItems = 1
	operations.Elem = &schema.Schema{Type: schema.TypeString, ValidateFunc: validation.StringInSlice(postgres.PublishedOperations(), true)}
	tables := attribute.Computed(attribute.TextSet("The tables, as `schema.table` or a bare name, unquoted. Their row filters and column lists are left alone. " +
		"A table is published with the inheritance children that it has at that time. " +
		"No other table is then published, apart from those of `schemas`. Taking the argument out unpublishes them. With `all_tables`, this lists what is published."))
	blocks := &schema.Schema{
		Type: schema.TypeList, Optional: true, Computed: true,
		Description: "The tables, each with its row filter and column list. Use either this or `tables`.",
		Elem: &schema.Resource{Schema: map[string]*schema.Schema{
			"name":    attribute.RequiredText("The table, as `schema.table` or a bare name, unquoted."),
			"columns": attribute.TextSet("The columns to publish. Defaults to all. Needs PostgreSQL 15."),
			"where":   attribute.Expression("An SQL condition on the rows to publish, compared by meaning. Needs PostgreSQL 15."),
		}},
	}
	return &resource.Definition[publicationModel]{
		Kind:        "publication",
		Description: "A publication. Every change is made in one transaction, so no table is unpublished or unfiltered in between.",
		Schema: map[string]*schema.Schema{
			"name":                             attribute.RequiredText("The publication's name."),
			"database":                         attribute.Database(),
			"owner":                            attribute.ServerText("The role that owns it. Defaults to the provider's admin."),
			"all_tables":                       attribute.ForceNew(&schema.Schema{Type: schema.TypeBool, Optional: true, Computed: true, Description: "Whether it publishes every table, now and later."}),
			"tables":                           tables,
			"table":                            blocks,
			"schemas":                          attribute.TextSet("The schemas whose tables it publishes, now and later. Needs PostgreSQL 15."),
			"publish_param":                    operations,
			"publish_via_partition_root_param": attribute.Flag(false, "Whether a partition's changes are published as its root table's. Needs PostgreSQL 13."),
			resource.ManagedKey:                resource.ManagedAttribute(),
			"drop_cascade":                     attribute.Flag(false, "Whether destroy also drops what needs it."),
		},
		Names:     []string{"name", "database", "owner", "schemas"},
		Blamed:    []string{"tables"},
		Rules:     publicationRules(),
		ID:        resource.DottedID("database", "name"),
		Import:    resource.ImportDotted("database", "name"),
		Identity:  resource.IdentifiedBy("database", "name"),
		List:      listInDatabases(postgres.PublicationItem, byName),
		Repeated:  repeatedTables,
		Decode:    decodePublication,
		Spellings: publicationSpellings(),
		Read:      readPublication,
		Create: func(ctx context.Context, p publicationModel) executor.Write {
			return postgres.CreatePublication(p.PublicationChange, resource.Predecessors(ctx)...)
		},
		Update: updatePublication,
		Delete: func(ctx context.Context, p publicationModel) executor.Write {
			if next, replaced := resource.Successor(ctx); replaced && next[1] == p.Name {
				return postgres.LeavePublicationToSuccessor(p.Database, p.Name, next[0])
			}
			return postgres.DropPublication(p.Database, p.Name, p.dropCascade)
		},
		Succession: &resource.Succession[publicationModel]{
			Keys: []string{"database", "name"},
			Read: func(ctx context.Context, r *executor.Reader, p publicationModel) (postgres.Predecessor, error) {
				return postgres.PublicationPredecessor(ctx, r, p.Database, p.Name)
			},
		},
		Follows: []resource.Named{{Key: "name", Kind: statement.Publication}},
		Adopts:  resource.AdoptsIdentical,
		Slow:    true,
	}
}

func listedTables() resource.Undoable { return resource.Undoable{"tables", "table"} }

func publicationRules() resource.Rules {
	allTables := resource.Undoable{"all_tables"}
	return resource.Rules{
		customdiff.Parent(publicationKind, "database", "name"),
		inDatabase(),
		ownedBy("owner"),
		customdiff.ChildOf(schemaKind, "database", "schemas.*").Movable().Restore(),
		customdiff.Keyed("table", "name").Unique(),
		// Generated configuration has every argument, so all_tables may be set together with empty tables, table and schemas.
		customdiff.When(customdiff.Config("all_tables").Is(true)).Then(
			customdiff.When().ZeroIsUnset().Forbid("tables", "table", "schemas"), customdiff.When(customdiff.Not(customdiff.Changed("all_tables"))).Keep("tables")),
		resource.TrackManaged(listedTables(), allTables),
		customdiff.When(allTables.Removed()).SetNew("all_tables", false),
		customdiff.When(listedTables().Removed()).Then(customdiff.Default("tables", []string{}), customdiff.Default("table", []attribute.Map{})),
		customdiff.When(customdiff.Configured("table"), customdiff.Changed("table.*.name")).Computed("tables"),
		// An omitted all_tables would stay true, and the listed tables or schemas would be ignored.
		customdiff.When(customdiff.Prior("all_tables").Is(true), customdiff.Configured("tables", "table", "schemas")).SetNew("all_tables", false),
		customdiff.When(customdiff.Configured("tables"), customdiff.Configured("table"), customdiff.Holds("they name different tables", listsDiffer)).
			Reject("tables", "tables and the table blocks name different tables. Use only one of the two."),
		customdiff.Validate("publish_param", rejectRepeats),
		customdiff.When(customdiff.Configured("tables"), customdiff.Not(customdiff.Configured("table")), filtersRows(customdiff.Prior)).Warn("Publication has a row filter or a column list",
			"It hides data from subscribers, and tables leaves it alone. Use table blocks to manage it."),
		resource.WhenEdited(customdiff.When().WarnWith("Publication has a table without a usable replica identity", resource.Advice(describeUnidentified))),
		customdiff.When(customdiff.Not(customdiff.Creating()), customdiff.Changed("name")).RejectWith("name", resource.Advice(explainLossyRename)),
		resource.NeedsServer(13, "publish_via_partition_root_param", customdiff.Planned("publish_via_partition_root_param").Is(true)),
		resource.NeedsServer(15, "schemas", customdiff.Not(customdiff.Planned("schemas").IsEmpty())),
		resource.NeedsServer(15, "table", filtersRows(customdiff.Planned)),
	}
}

func filtersRows(side func(key string) customdiff.Subject) customdiff.Condition {
	isSet := func(text string) bool { return text != "" }
	return customdiff.Or(customdiff.Value(side("table.*.where"), "is set", isSet), customdiff.Value(side("table.*.columns.*"), "is set", isSet))
}

func rejectRepeats(operations []string) error {
	if len(slices.Compact(slices.Sorted(slices.Values(attribute.Each(operations, strings.ToLower))))) < len(operations) {
		return errors.New("an operation is listed twice; list each once")
	}
	return nil
}

// decodeOperations returns publish_param in the server's order and case.
func decodeOperations(v attribute.Values) []string {
	return slices.DeleteFunc(postgres.PublishedOperations(), func(operation string) bool {
		return !slices.ContainsFunc(v.Texts("publish_param"), func(written string) bool { return strings.EqualFold(written, operation) })
	})
}

func decodePublication(v attribute.Values) publicationModel {
	p := publicationModel{
		PublicationChange: postgres.PublicationChange{
			Database: v.Name("database"), Name: v.Name("name"), Owner: v.NameIfSet("owner"), AllTables: v.Flag("all_tables"),
			ViaRoot: v.Flag("publish_via_partition_root_param"), Publish: decodeOperations(v),
		},
		tables: v.Texts("tables"), blocks: attribute.Each(v.Blocks("table"), decodeTableBlock), schemas: v.Names("schemas"),
		managedTables: listedTables().WasManaged(v), dropCascade: v.Flag("drop_cascade"),
	}
	if v.IsSet("table") {
		p.Tables = &p.blocks
	} else if v.IsSet("tables") && !p.AllTables {
		p.Tables = new(attribute.Each(p.tables, listedTable))
	}
	if len(p.schemas) > 0 {
		p.Schemas = &p.schemas
	}
	return p
}

func updatePublication(_ context.Context, prior, planned publicationModel) executor.Write {
	if planned.Tables == nil && prior.managedTables {
		planned.Tables = &[]postgres.WantedTable{}
	}
	if len(prior.schemas) > 0 || planned.Tables != nil {
		planned.Schemas = &planned.schemas
	}
	planned.Listed = prior.tables
	return postgres.UpdatePublication(prior.Name, planned.PublicationChange)
}

// readPublication leaves out the table blocks if a lock on a table keeps a filter from being read or compared.
func readPublication(ctx context.Context, c *resource.Call, written publicationModel) (attribute.Map, error) {
	found, err := postgres.ReadPublication(ctx, c.Reader, written.Database, written.Name)
	if err != nil {
		return nil, err
	}
	if c.Imported && len(found.Publish) == 0 {
		return nil, errors.New("it publishes no operation, which publish_param cannot say; give it one first, or leave it unmanaged")
	}
	encoded := attribute.Map{
		"owner": found.Owner, "all_tables": found.AllTables, "publish_via_partition_root_param": found.ViaRoot,
		resource.OIDsKey: statement.OIDs{"name": {found.OID}},
	}
	// The schemas attribute is read only once the configuration has named a schema, or on import. Otherwise a published schema shows in tables as
	// "name.*", which is drift only for a configuration that lists its tables.
	var wholeSchemas []string
	if c.Imported || len(written.schemas) > 0 {
		encoded["schemas"] = found.Schemas
	} else {
		wholeSchemas = attribute.Each(found.Schemas, func(name string) string { return name + ".*" })
	}
	encoded["tables"] = append(encodeTables(written.tables, found), wholeSchemas...)
	if c.Imported && found.AllTables { // Generated configuration must not list tables beside all_tables.
		encoded["tables"] = []string{}
	}
	if !slices.Equal(written.Publish, found.Publish) {
		encoded["publish_param"] = found.Publish
	}
	blocks, err := encodeTableBlocks(ctx, c, written.blocks, found)
	if err == nil {
		encoded["table"] = append(blocks, attribute.Each(wholeSchemas, func(name string) attribute.Map { return attribute.Map{"name": name} })...)
	}
	return encoded, err
}
