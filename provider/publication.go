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
)

func publishedOperations() []string { return []string{"insert", "update", "delete", "truncate"} }

func publicationResource(server live) *resource {
	operations := computed(textList("The operations to publish, from `insert`, `update`, `delete` and `truncate`. Defaults to all four."))
	operations.MinItems = 1
	operations.Elem = &schema.Schema{Type: schema.TypeString, ValidateFunc: validation.StringInSlice(publishedOperations(), true)}
	tables := computed(textSet("The tables, as `schema.table` or a bare name, unquoted. Their row filters and column lists are left alone. " +
		"With `all_tables`, this lists what is published."))
	tables.ConflictsWith = []string{"all_tables", "table"}
	blocks := &schema.Schema{
		Type: schema.TypeList, Optional: true, Computed: true,
		Description: "The tables, each with its row filter and column list. Use either this or `tables`.",
		Elem: &schema.Resource{Schema: map[string]*schema.Schema{
			"name":    requiredText("The table, as `schema.table` or a bare name, unquoted."),
			"columns": textSet("The columns to publish. Defaults to all. Needs PostgreSQL 15."),
			"where":   optionalText("An SQL condition on the rows to publish, compared by meaning. Needs PostgreSQL 15."),
		}},
	}
	return &resource{
		kind:        "publication",
		description: "A publication. Every change is made in one transaction, so no table is unpublished or unfiltered in between.",
		schema: map[string]*schema.Schema{
			"name":       requiredText("The publication's name."),
			"database":   databaseAttribute(),
			"owner":      serverText("The role that owns it. Defaults to the provider's admin."),
			"all_tables": forceNew(&schema.Schema{Type: schema.TypeBool, Optional: true, Computed: true, Description: "Whether it publishes every table, now and later."}),
			"tables":     server.decides(tables, sameTables),
			"table":      server.decides(blocks, sameTableBlock),
			"schemas":    textSet("The schemas whose tables it publishes, now and later. Needs PostgreSQL 15."),
			"publish_param": server.decides(operations, func(_ context.Context, c comparison) (bool, error) {
				return slices.Equal(plannedOperations(c.prior), plannedOperations(c.planned)), nil
			}),
			"publish_via_partition_root_param": flag(false, "Whether a partition's changes are published as its root table's. Needs PostgreSQL 13."),
			"drop_cascade":                     flag(false, "Whether destroy also drops what needs it."),
		},
		names:    []string{"name", "database", "owner", "schemas"},
		blamed:   []string{"tables"},
		rules:    publicationRules(),
		id:       dottedID("database", "name"),
		importer: dotted("database", "name"),
		create: func(ctx context.Context, o *object) error {
			return o.client.CreatePublication(ctx, plannedPublication(o))
		},
		read: readPublication,
		update: func(ctx context.Context, o *object) error {
			return o.client.UpdatePublication(ctx, o.prior().text("name"), plannedPublication(o))
		},
		delete: func(ctx context.Context, o *object) error {
			return o.client.DropPublication(ctx, o.text("database"), o.text("name"), o.flag("drop_cascade"))
		},
		adopts: adoptIdentical, slow: true,
	}
}

func publicationRules() rules {
	return rules{
		inDatabase(),
		ownedBy("owner"),
		customdiff.ChildOf(schemaKind, "database", "schemas.*").Movable().Restore(),
		customdiff.Keyed("table", "name").Unique(),
		customdiff.When(customdiff.Configured("table"), customdiff.Changed("table.*.name")).Computed("tables"),
		// Left out, all_tables would stay on, and the list would be ignored.
		customdiff.When(customdiff.Prior("all_tables").Is(true), customdiff.Configured("tables", "table", "schemas")).SetNew("all_tables", false),
		customdiff.When(customdiff.Planned("all_tables").Is(true)).Forbid("table", "schemas"),
		customdiff.Validate("publish_param", rejectRepeats),
		customdiff.When(customdiff.Configured("tables"), filtersRows(customdiff.Prior)).Warn("Publication has a row filter or a column list",
			"It hides data from subscribers, and tables leaves it alone. Use table blocks to manage it."),
		needsServer(13, "publish_via_partition_root_param", customdiff.Planned("publish_via_partition_root_param").Is(true)),
		needsServer(15, "schemas", customdiff.Not(customdiff.Planned("schemas").IsEmpty())),
		needsServer(15, "table", filtersRows(customdiff.Planned)),
	}
}

func filtersRows(side func(key string) customdiff.Subject) customdiff.Condition {
	isSet := func(text string) bool { return text != "" }
	return customdiff.Or(customdiff.Value(side("table.*.where"), "is set", isSet), customdiff.Value(side("table.*.columns.*"), "is set", isSet))
}

func rejectRepeats(operations []string) error {
	if len(slices.Compact(slices.Sorted(slices.Values(eachAs(operations, strings.ToLower))))) < len(operations) {
		return errors.New("an operation is listed twice; list each once")
	}
	return nil
}

// plannedOperations has the server's order and case.
func plannedOperations(v values) []string {
	return slices.DeleteFunc(publishedOperations(), func(operation string) bool {
		return !slices.ContainsFunc(v.texts("publish_param"), func(written string) bool { return strings.EqualFold(written, operation) })
	})
}

func plannedPublication(o *object) postgres.PublicationChange {
	want := postgres.PublicationChange{
		Database: o.text("database"), Name: o.text("name"), Owner: o.configuredText("owner"), AllTables: o.flag("all_tables"),
		ViaRoot: o.flag("publish_via_partition_root_param"), Publish: plannedOperations(o.values), Tables: wantedTables(o),
	}
	if schemas := o.texts("schemas"); len(schemas) > 0 || o.data.HasChange("schemas") {
		want.Schemas = &schemas
	}
	return want
}

func readPublication(ctx context.Context, o *object) error {
	found, err := o.client.ReadPublication(ctx, o.text("database"), o.text("name"))
	if err != nil {
		return err
	}
	// Schemas are read only once the configuration has named one, or on import, which leaves the owner empty.
	if imported := o.text("owner") == "" && !o.justWritten(); imported || len(o.texts("schemas")) > 0 {
		o.set(attributes{"schemas": found.Schemas})
	}
	if !slices.Equal(plannedOperations(o.values), found.Publish) {
		o.set(attributes{"publish_param": found.Publish})
	}
	blocks, err := observedTableBlocks(ctx, o, found)
	o.set(attributes{
		"owner": found.Owner, "all_tables": found.AllTables, "publish_via_partition_root_param": found.ViaRoot,
		"tables": observedTables(o.texts("tables"), found), "table": blocks,
	})
	return err
}
