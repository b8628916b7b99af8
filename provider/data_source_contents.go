package provider

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/resource"
)

// The data sources that list what one database holds.

const filterNote = " Only those that the admin may see are listed. The filters match the name and combine with AND; an empty one is off."

func schemasDataSource() *schema.Resource {
	names := attribute.Computed(attribute.TextSet("The schemas' names."))
	names.Optional = false
	return resource.DataSource("The schemas of a database."+filterNote, withFilters(map[string]*schema.Schema{
		"include_system_schemas": attribute.Flag(false, "Whether to include `information_schema` and the schemas that start with `pg_`."),
		"schemas":                names,
	}), func(ctx context.Context, r *executor.Reader, v attribute.Values) (string, attribute.Map, error) {
		found, err := postgres.ListSchemas(ctx, r, v.Name("database"), v.Flag("include_system_schemas"), nameFilter(v))
		return filterID(v, strconv.FormatBool(v.Flag("include_system_schemas"))),
			attribute.Map{"schemas": attribute.Each(found, func(s postgres.Relation) string { return s.Name })}, err
	})
}

func tablesDataSource() *schema.Resource {
	return resource.DataSource("The tables and views of a database."+filterNote, withFilters(map[string]*schema.Schema{
		"schemas":     attribute.TextList("The schemas to look in. Defaults to all, the system's included."),
		"table_types": attribute.TextList("The types to list, from `BASE TABLE`, `VIEW`, `FOREIGN` and `LOCAL TEMPORARY`. Defaults to all."),
		"tables":      relationsAttribute("table_type"),
	}), func(ctx context.Context, r *executor.Reader, v attribute.Values) (string, attribute.Map, error) {
		found, err := postgres.ListTables(ctx, r, v.Name("database"), v.Texts("schemas"), v.Texts("table_types"), nameFilter(v))
		return filterID(v, listID("ANY", v.Texts("schemas")), listID("ANY", v.Texts("table_types"))),
			attribute.Map{"tables": relationBlocks(found, "table_type")}, err
	})
}

func sequencesDataSource() *schema.Resource {
	return resource.DataSource("The sequences of a database."+filterNote, withFilters(map[string]*schema.Schema{
		"schemas":   attribute.TextList("The schemas to look in. Defaults to all."),
		"sequences": relationsAttribute("data_type"),
	}), func(ctx context.Context, r *executor.Reader, v attribute.Values) (string, attribute.Map, error) {
		found, err := postgres.ListSequences(ctx, r, v.Name("database"), v.Texts("schemas"), nameFilter(v))
		return filterID(v, listID("ANY", v.Texts("schemas"))),
			attribute.Map{"sequences": relationBlocks(found, "data_type")}, err
	})
}

func withFilters(own map[string]*schema.Schema) map[string]*schema.Schema {
	maps.Copy(own, map[string]*schema.Schema{
		"database":              attribute.RequiredText("The database to look in."),
		"like_any_patterns":     attribute.TextList("`LIKE` patterns, of which a name must match one."),
		"like_all_patterns":     attribute.TextList("`LIKE` patterns, all of which a name must match."),
		"not_like_all_patterns": attribute.TextList("`LIKE` patterns, none of which a name may match."),
		"regex_pattern":         attribute.OptionalText("A POSIX regular expression that a name must match, case included."),
	})
	return own
}

func nameFilter(v attribute.Values) postgres.NameFilter {
	return postgres.NameFilter{
		LikeAny: v.Texts("like_any_patterns"), LikeAll: v.Texts("like_all_patterns"),
		NotLikeAll: v.Texts("not_like_all_patterns"), Regex: v.Text("regex_pattern"),
	}
}

func relationsAttribute(typeKey string) *schema.Schema {
	return attribute.ComputedObjects("What was found, by schema and name.",
		map[string]schema.ValueType{"schema_name": schema.TypeString, "object_name": schema.TypeString, typeKey: schema.TypeString})
}

func relationBlocks(found []postgres.Relation, typeKey string) []attribute.Map {
	return attribute.Each(found, func(r postgres.Relation) attribute.Map {
		return attribute.Map{"schema_name": r.Schema, "object_name": r.Name, typeKey: r.Type}
	})
}

// filterID builds a data source's ID from its filters. The ID looks like SQL, but is never executed.
func filterID(v attribute.Values, own ...string) string {
	f := nameFilter(v)
	return strings.Join(slices.Concat([]string{v.Text("database")}, own,
		[]string{listID("ANY", f.LikeAny), listID("ALL", f.LikeAll), listID("ALL", f.NotLikeAll), f.Regex}), "_")
}

func listID(quantifier string, items []string) string {
	return quantifier + " (array[" + strings.Join(attribute.Each(items, func(item string) string { return "'" + item + "'" }), ",") + "])"
}
