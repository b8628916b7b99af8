package provider

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
)

// neverReplacedOverUnknown is for a resource that holds data, and the keys whose change would replace it.
func neverReplacedOverUnknown(keys ...string) schema.CustomizeDiffFunc {
	return customdiff.All(eachAs(keys, func(key string) schema.CustomizeDiffFunc {
		return customdiff.When(customdiff.Not(customdiff.Creating()), customdiff.Unknown(key)).Reject(key,
			"This value is not known until apply, and a change to it would replace the resource and lose its data. "+
				"Apply what it depends on first, with -target.")
	})...)
}

// lostTables names what a replacement would destroy, in the database and, if a key is given, the schema of the prior state.
func lostTables(databaseKey, schemaKey string) customdiff.Source[string] {
	return customdiff.From(func(ctx context.Context, plan *customdiff.Values, s *session) (string, error) {
		var schemas []string
		if schemaKey != "" {
			schemas = append(schemas, customdiff.Get[string](plan, customdiff.Prior(schemaKey)))
		}
		const general = "Everything in it will be lost, apart from what Terraform manages and creates anew"
		// The warning stands without the names, as for a database that is closed.
		tables, _ := s.client.ListTables(ctx, customdiff.Get[string](plan, customdiff.Prior(databaseKey)), schemas, []string{"BASE TABLE"}, postgres.NameFilter{})
		tables = slices.DeleteFunc(tables, func(t postgres.Relation) bool { return t.Schema == "pg_catalog" || t.Schema == "information_schema" })
		if len(tables) == 0 {
			return general + ".", nil
		}
		return general + ". That includes the rows of " + someOf(eachAs(tables, func(t postgres.Relation) string { return t.Schema + "." + t.Name })) + ".", nil
	})
}

// warnOfCascade names what a replacement with drop_cascade takes along, which no line of the plan shows.
func warnOfCascade(dependents func(context.Context, *postgres.Client, values) ([]string, error)) schema.CustomizeDiffFunc {
	return customdiff.When(customdiff.Prior("drop_cascade").Is(true), customdiff.Replacing()).WarnWith("drop_cascade will drop other objects too",
		customdiff.From(func(ctx context.Context, plan *customdiff.Values, s *session) (string, error) {
			found, _ := dependents(ctx, s.client, values{func(key string) any { return customdiff.Get[any](plan, customdiff.Prior(key)) }})
			if len(found) == 0 {
				return "", nil
			}
			return "The replacement drops " + someOf(found) + ".", nil
		}))
}

// someOf lists the first few of what may be thousands.
func someOf(items []string) string {
	const shown = 10
	if len(items) <= shown {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
}
