package provider

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/resource"
)

type indexModel struct {
	postgres.Index
	// writtenColumns has the column blocks as the user spelt them.
	writtenColumns []attribute.Map
	concurrently   bool
}

func indexResource() *resource.Definition[indexModel] {
	word := func(description string, words ...string) *schema.Schema {
		return &schema.Schema{Type: schema.TypeString, Optional: true, ValidateFunc: validation.StringInSlice(append(words, ""), true), Description: description}
	}
	columns := &schema.Schema{
		Type: schema.TypeList, Required: true, MinItems: 1, Description: "The keys, in order. A change replaces it.",
		Elem: &schema.Resource{Schema: map[string]*schema.Schema{
			"name":           attribute.OptionalText("A column's name, unquoted. Give either this or `expression`."),
			"expression":     attribute.Expression("An SQL expression, compared by meaning."),
			"order":          word("`asc`, the default, or `desc`.", "asc", "desc"),
			"nulls":          word("`first` or `last`. Defaults to `last`, or to `first` in descending order.", "first", "last"),
			"operator_class": attribute.OptionalText("An operator class, such as `text_pattern_ops`. Defaults to the type's."),
		}},
	}
	return &resource.Definition[indexModel]{
		Kind: "index",
		Description: "An index, built and dropped without blocking writes. One that a failed build has left invalid is replaced. " +
			"A valid one stays until its replacement is valid. A rename is made in place.",
		Schema: map[string]*schema.Schema{
			"name":     attribute.RequiredText("The index's name."),
			"database": attribute.Database(),
			"schema":   tableSchemaAttribute(),
			"table":    attribute.ForceNew(attribute.RequiredText("The table or materialized view.")),
			"method": attribute.ForceNew(attribute.ByMeaning(&schema.Schema{
				Type: schema.TypeString, Optional: true, Default: "btree", Description: "The access method, such as `gin`. Defaults to `btree`.",
			}, strings.EqualFold)),
			"unique":             attribute.ForceNew(attribute.Flag(false, "Whether it refuses duplicates.")),
			"column":             columns,
			"include":            attribute.TextList("Further columns to store in it. A change replaces it."),
			"where":              attribute.ForceNew(attribute.Expression("An SQL condition on the rows to index, compared by meaning.")),
			"storage_parameters": attribute.TextMap("All its storage parameters, such as `fillfactor`. On a partitioned table, a change replaces it."),
			"concurrently": attribute.Flag(true, "Whether to build and drop it without blocking writes. A partitioned table's is then built partition by partition; "+
				"dropping that one always takes a brief lock."),
			"status": attribute.ComputedText("`valid`; `invalid` after a failed build; `building`; or `waiting` while some partitions lack it."),
		},
		Names:     []string{"name", "database", "schema", "table", "include"},
		Rules:     indexRules(),
		ID:        resource.DottedID("database", "schema", "name"),
		Import:    resource.ImportDotted("database", "schema", "name"),
		Identity:  resource.IdentifiedBy("database", "schema", "name"),
		List:      listInDatabases(postgres.IndexItem, byName),
		Decode:    decodeIndex,
		Spellings: indexSpellings(),
		Read:      readIndex,
		Create: func(_ context.Context, x indexModel) executor.Write {
			return postgres.CreateIndex(x.Index, x.concurrently)
		},
		Update: func(_ context.Context, prior, x indexModel) executor.Write {
			return postgres.UpdateIndex(prior.Name, x.Index)
		},
		Delete: deleteIndex,
		Adopts: resource.AdoptsIdentical, TaintsLeftovers: true,
		Slow: true,
	}
}

func indexRules() resource.Rules {
	return resource.Rules{
		customdiff.Parent(indexKind, "database", "schema", "name"),
		inDatabase(),
		inSchema().DeletedWithParent().Replace(), // An index is dropped with its table, and a schema cannot be dropped while the table remains.
		customdiff.When(customdiff.Prior("status").Is(postgres.IndexInvalid)).Recreate("status"),
		customdiff.When(customdiff.Prior("status").Is(postgres.IndexInvalid)).Warn("Index is invalid",
			"A concurrent build or drop of it failed. No query uses it, and it may still slow down writes."),
		customdiff.When().ForceNew("column", "include"),
		// PostgreSQL cannot change the parameters of a partitioned table's index.
		customdiff.When(customdiff.Changed("storage_parameters"), customdiff.Holds("its table is partitioned", isPartitioned)).ForceNew("storage_parameters"),
		customdiff.Keyed("column").When(customdiff.Planned("name").IsEmpty(), customdiff.Planned("expression").IsEmpty()).Reject("", "Give either name or expression."),
		customdiff.Keyed("column").When(customdiff.Not(customdiff.Config("name").IsEmpty())).ZeroIsUnset().Forbid("expression"),
	}
}

// isPartitioned is false if the server cannot be asked. The update then fails, which loses nothing.
func isPartitioned(ctx context.Context, plan *customdiff.Values, s *resource.Session) (bool, error) {
	found, _ := postgres.ReadIndex(ctx, s.Reader(), decodeIndexName(attribute.InPlan(plan, customdiff.Current)))
	return found.Partitioned, nil
}

func decodeIndexColumn(block attribute.Values) postgres.IndexColumn {
	descending, nulls := strings.EqualFold(block.Text("order"), "desc"), block.Text("nulls")
	return postgres.IndexColumn{
		Name: block.Name("name"), Expression: block.Text("expression"), OperatorClass: block.Text("operator_class"),
		Descending: descending, NullsFirst: strings.EqualFold(nulls, "first") || descending && nulls == "",
	}
}

// decodeIndexName reads only the attributes that identify the index.
func decodeIndexName(v attribute.Values) postgres.Index {
	return postgres.Index{Database: v.Name("database"), Schema: v.Name("schema"), Name: v.Name("name")}
}

func decodeIndex(v attribute.Values) indexModel {
	x := indexModel{Index: decodeIndexName(v), concurrently: v.Flag("concurrently")}
	x.Table, x.Method, x.Unique, x.Where = v.Name("table"), v.Text("method"), v.Flag("unique"), v.Text("where")
	x.Include, x.Parameters = v.Names("include"), v.TextMap("storage_parameters")
	for _, block := range v.Blocks("column") {
		written := attribute.Map{}
		for _, key := range indexColumnKeys() {
			written[key] = block.Text(key)
		}
		x.Columns, x.writtenColumns = append(x.Columns, decodeIndexColumn(block)), append(x.writtenColumns, written)
	}
	return x
}

func indexColumnKeys() []string {
	return []string{"name", "expression", "operator_class", "order", "nulls"}
}

func deleteIndex(ctx context.Context, x indexModel) executor.Write {
	switch next, replaced := customdiff.Successor(ctx); {
	case !replaced:
		return postgres.DropIndex(x.Index, x.concurrently)
	case cmp.Or(next[0], x.Database) == x.Database && next[1] == x.Schema && next[2] != "":
		return postgres.RetireIndex(x.Index, sqltext.Truncate(next[2]), x.concurrently)
	}
	return postgres.DropReplacedIndex(x.Index, x.concurrently)
}

// readIndex leaves out the columns and the filter if a lock on the table keeps them from being read or compared.
func readIndex(ctx context.Context, c *resource.Call, written indexModel) (attribute.Map, error) {
	found, err := postgres.ReadIndex(ctx, c.SQLReader(), written.Index)
	if err != nil {
		return nil, err
	}
	if c.Imported && found.Undeclared != "" {
		return nil, fmt.Errorf("it has %s, which no argument can hold and a replacement would lose; leave it to the script that made it", found.Undeclared)
	}
	encoded := attribute.Map{
		"table": found.Table, "method": keepCase(written.Method, found.Method), "unique": found.Unique, "include": found.Include,
		"status": found.Status, "storage_parameters": keepParameterSpellings(written.Parameters, found.Parameters),
	}
	if sqltext.Unqualified(written.Table, written.Schema) == found.Table {
		encoded["table"] = written.Table
	}
	if found.Locked {
		return encoded, pgerror.ErrTableLocked
	}
	where, errWhere := keepSpelling(written.Where, found.Where, func(a, b string) (bool, error) {
		return c.Presuming(postgres.SameExpression(ctx, c.Reader, found.Database, found.On(), a, b))
	})
	columns, errColumns := encodeIndexColumns(ctx, c, written, found)
	if err = cmp.Or(errWhere, errColumns); err == nil {
		encoded["where"], encoded["column"] = where, columns
	}
	return encoded, err
}
