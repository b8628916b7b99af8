package provider

import (
	"context"
	"errors"
	"maps"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
)

func indexResource(server live) *resource {
	word := func(description string, words ...string) *schema.Schema {
		return &schema.Schema{Type: schema.TypeString, Optional: true, ValidateFunc: validation.StringInSlice(words, true), Description: description}
	}
	columns := &schema.Schema{
		Type: schema.TypeList, Required: true, MinItems: 1, Description: "The keys, in order. A change replaces it.",
		Elem: &schema.Resource{Schema: map[string]*schema.Schema{
			"name":           optionalText("A column's name, unquoted. Give either this or `expression`."),
			"expression":     optionalText("An SQL expression, compared by meaning."),
			"order":          word("`asc`, the default, or `desc`.", "asc", "desc"),
			"nulls":          word("`first` or `last`. Defaults to `last`, or to `first` in descending order.", "first", "last"),
			"operator_class": optionalText("An operator class, such as `text_pattern_ops`. Defaults to the type's."),
		}},
	}
	return &resource{
		kind: "index",
		description: "An index, built and dropped without blocking writes. One that a failed build has left invalid is replaced. " +
			"A rename is made in place.",
		schema: map[string]*schema.Schema{
			"name":     requiredText("The index's name."),
			"database": databaseAttribute(),
			"schema":   {Type: schema.TypeString, Optional: true, Default: defaultSchema, Description: "The table's schema. Defaults to `public`."},
			"table":    forceNew(requiredText("The table or materialized view.")),
			"method": forceNew(byMeaning(&schema.Schema{
				Type: schema.TypeString, Optional: true, Default: "btree", Description: "The access method, such as `gin`. Defaults to `btree`.",
			}, strings.EqualFold)),
			"unique":             forceNew(flag(false, "Whether it refuses duplicates.")),
			"column":             server.decides(columns, sameIndexColumn),
			"include":            textList("Further columns to store in it. A change replaces it."),
			"where":              forceNew(server.decides(optionalText("An SQL condition on the rows to index, compared by meaning."), sameIndexFilter)),
			"storage_parameters": server.decides(textMap("All its storage parameters, such as `fillfactor`."), sameStorageParameters),
			"concurrently": flag(true, "Whether to build and drop it without blocking writes. A partitioned table's is then built partition by partition; "+
				"dropping that one always takes a brief lock."),
			"status": computedText("`valid`; `invalid` after a failed build; `building`; or `waiting` while some partitions lack it."),
		},
		names:    []string{"name", "database", "schema", "table", "include"},
		rules:    indexRules(),
		id:       dottedID("database", "schema", "name"),
		importer: dotted("database", "schema", "name"),
		create: func(ctx context.Context, o *object) error {
			superseded, err := o.client.CreateIndex(ctx, plannedIndex(o.values), o.flag("concurrently"))
			o.adopted, o.created = superseded, errors.Is(err, postgres.ErrLeftBehind)
			return err
		},
		read: readIndex,
		update: func(ctx context.Context, o *object) error {
			return o.client.UpdateIndex(ctx, o.prior().text("name"), plannedIndex(o.values))
		},
		delete: func(ctx context.Context, o *object) error {
			return o.client.DropIndex(ctx, plannedIndex(o.values), o.flag("concurrently"))
		},
		adopts: adoptIdentical, slow: true,
	}
}

func indexRules() rules {
	return rules{
		inDatabase(),
		inSchema().DeletedWithParent().Replace(), // It goes with its table, and a schema that keeps that cannot be dropped.
		customdiff.When(customdiff.Prior("status").Is(postgres.IndexInvalid)).Recreate("status"),
		customdiff.When(customdiff.Prior("status").Is(postgres.IndexInvalid)).Warn("Index is invalid",
			"A concurrent build or drop of it failed. No query uses it, and it may still slow down writes."),
		customdiff.When().ForceNew("column", "include"),
		customdiff.Keyed("column").When(customdiff.Planned("name").IsEmpty(), customdiff.Planned("expression").IsEmpty()).Reject("", "Give either name or expression."),
		customdiff.Keyed("column").When(customdiff.Configured("name")).Forbid("expression"),
	}
}

func plannedIndexColumn(block values) postgres.IndexColumn {
	descending, nulls := strings.EqualFold(block.text("order"), "desc"), block.text("nulls")
	return postgres.IndexColumn{
		Name: block.text("name"), Expression: block.text("expression"), OperatorClass: block.text("operator_class"),
		Descending: descending, NullsFirst: strings.EqualFold(nulls, "first") || descending && nulls == "",
	}
}

func plannedIndex(v values) postgres.Index {
	x := postgres.Index{
		Database: v.text("database"), Schema: v.text("schema"), Table: v.text("table"), Name: v.text("name"), Method: v.text("method"),
		Unique: v.flag("unique"), Include: v.texts("include"), Where: v.text("where"), Parameters: v.textMap("storage_parameters"),
	}
	for _, block := range v.blocks("column") {
		x.Columns = append(x.Columns, plannedIndexColumn(block))
	}
	return x
}

func findIndex(ctx context.Context, client *postgres.Client, v values) (postgres.Index, error) {
	return client.ReadIndex(ctx, v.text("database"), v.text("schema"), v.text("name"))
}

func readIndex(ctx context.Context, o *object) error {
	found, err := findIndex(ctx, o.client, o.values)
	if err != nil {
		return err
	}
	where, errWhere := keepSpelling(o.text("where"), found.Where, func(a, b string) (bool, error) {
		return o.client.SameExpression(ctx, found.Database, found.On(), a, b)
	})
	columns, errColumns := observedIndexColumns(ctx, o, found)
	o.set(attributes{
		"table": found.Table, "method": keepCase(o.text("method"), found.Method), "unique": found.Unique, "column": columns,
		"include": found.Include, "where": where, "status": found.Status,
		"storage_parameters": observedStorageParameters(o.textMap("storage_parameters"), found.Parameters),
	})
	return errors.Join(errWhere, errColumns)
}

func observedIndexColumns(ctx context.Context, o *object, found postgres.Index) ([]attributes, error) {
	written := o.blocks("column")
	blocks := make([]attributes, len(found.Columns))
	for i, k := range found.Columns {
		blocks[i] = attributes{"name": k.Name, "expression": k.Expression, "operator_class": k.OperatorClass, "order": "", "nulls": ""}
		if k.Descending {
			blocks[i]["order"] = "desc"
		}
		if k.NullsFirst != k.Descending {
			blocks[i]["nulls"] = map[bool]string{true: "first", false: "last"}[k.NullsFirst]
		}
		if i >= len(written) {
			continue
		}
		if same, err := o.client.HasColumn(ctx, found, i, plannedIndexColumn(written[i])); err != nil {
			return nil, err
		} else if same {
			for key := range blocks[i] {
				blocks[i][key] = written[i].text(key)
			}
		}
	}
	return blocks, nil
}

func observedStorageParameters(written, stored postgres.Pairs) map[string]string {
	kept, _ := keepPairSpelling(written, stored, func(_, a, b string) (bool, error) { return postgres.SameParameter(a, b), nil })
	return kept
}

func sameIndexColumn(ctx context.Context, c comparison) (bool, error) {
	found, err := findIndex(ctx, c.client, c.prior)
	if err != nil {
		return false, err
	}
	return c.client.HasColumn(ctx, found, c.position, plannedIndexColumn(c.planned.blocks("column")[c.position]))
}

func sameIndexFilter(ctx context.Context, c comparison) (bool, error) {
	found, err := findIndex(ctx, c.client, c.prior)
	if err != nil {
		return false, err
	}
	return c.client.SameExpression(ctx, found.Database, found.On(), found.Where, c.planned.text("where"))
}

func sameStorageParameters(_ context.Context, c comparison) (bool, error) {
	want := c.planned.textMap("storage_parameters")
	return maps.Equal(observedStorageParameters(want, c.prior.textMap("storage_parameters")), want), nil
}
