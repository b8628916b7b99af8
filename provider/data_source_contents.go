package provider

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
)

// The data sources that list what one database holds.

const filterNote = " Only those that the admin may see are listed. The filters match the name and combine with AND; an empty one is off."

func schemasDataSource() *schema.Resource {
	names := computed(textSet("The schemas' names."))
	names.Optional = false
	return dataSource("The schemas of a database."+filterNote, withFilters(map[string]*schema.Schema{
		"include_system_schemas": flag(false, "Whether to include `information_schema` and the schemas that start with `pg_`."),
		"schemas":                names,
	}), func(ctx context.Context, o *object) (string, error) {
		found, err := o.client.ListSchemas(ctx, o.text("database"), o.flag("include_system_schemas"), nameFilter(o))
		o.set(attributes{"schemas": eachAs(found, func(r postgres.Relation) string { return r.Name })})
		return filterID(o, strconv.FormatBool(o.flag("include_system_schemas"))), err
	})
}

func tablesDataSource() *schema.Resource {
	return dataSource("The tables and views of a database."+filterNote, withFilters(map[string]*schema.Schema{
		"schemas":     textList("The schemas to look in. Defaults to all, the system's included."),
		"table_types": textList("The types to list, from `BASE TABLE`, `VIEW`, `FOREIGN` and `LOCAL TEMPORARY`. Defaults to all."),
		"tables":      relationsAttribute("table_type"),
	}), func(ctx context.Context, o *object) (string, error) {
		found, err := o.client.ListTables(ctx, o.text("database"), o.texts("schemas"), o.texts("table_types"), nameFilter(o))
		o.set(attributes{"tables": relationBlocks(found, "table_type")})
		return filterID(o, listID("ANY", o.texts("schemas")), listID("ANY", o.texts("table_types"))), err
	})
}

func sequencesDataSource() *schema.Resource {
	return dataSource("The sequences of a database."+filterNote, withFilters(map[string]*schema.Schema{
		"schemas":   textList("The schemas to look in. Defaults to all."),
		"sequences": relationsAttribute("data_type"),
	}), func(ctx context.Context, o *object) (string, error) {
		found, err := o.client.ListSequences(ctx, o.text("database"), o.texts("schemas"), nameFilter(o))
		o.set(attributes{"sequences": relationBlocks(found, "data_type")})
		return filterID(o, listID("ANY", o.texts("schemas"))), err
	})
}

func withFilters(own map[string]*schema.Schema) map[string]*schema.Schema {
	maps.Copy(own, map[string]*schema.Schema{
		"database":              requiredText("The database to look in."),
		"like_any_patterns":     textList("`LIKE` patterns, of which a name must match one."),
		"like_all_patterns":     textList("`LIKE` patterns, all of which a name must match."),
		"not_like_all_patterns": textList("`LIKE` patterns, none of which a name may match."),
		"regex_pattern":         optionalText("A POSIX regular expression that a name must match, case included."),
	})
	return own
}

func nameFilter(o *object) postgres.NameFilter {
	return postgres.NameFilter{
		LikeAny: o.texts("like_any_patterns"), LikeAll: o.texts("like_all_patterns"),
		NotLikeAll: o.texts("not_like_all_patterns"), Regex: o.text("regex_pattern"),
	}
}

func relationsAttribute(typeKey string) *schema.Schema {
	return computedObjects("What was found, by schema and name.",
		map[string]schema.ValueType{"schema_name": schema.TypeString, "object_name": schema.TypeString, typeKey: schema.TypeString})
}

func relationBlocks(found []postgres.Relation, typeKey string) []attributes {
	return eachAs(found, func(r postgres.Relation) attributes {
		return attributes{"schema_name": r.Schema, "object_name": r.Name, typeKey: r.Type}
	})
}

// filterID looks like SQL, and is only ever an ID.
func filterID(o *object, own ...string) string {
	f := nameFilter(o)
	return strings.Join(slices.Concat([]string{o.text("database")}, own,
		[]string{listID("ANY", f.LikeAny), listID("ALL", f.LikeAll), listID("ALL", f.NotLikeAll), f.Regex}), "_")
}

func listID(quantifier string, items []string) string {
	return quantifier + " (array[" + strings.Join(eachAs(items, func(item string) string { return "'" + item + "'" }), ",") + "])"
}
