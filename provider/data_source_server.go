package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/resource"
)

// The data sources that list server-wide objects.

// serverListing builds a data source with a single attribute, key. Its fields are those that describe gives, typed by their values.
func serverListing[T any](key, description, fieldNotes string,
	list func(context.Context, *executor.Reader) ([]T, error), describe func(T) attribute.Map,
) *schema.Resource {
	var zero T
	fields := map[string]schema.ValueType{}
	for name, value := range describe(zero) {
		switch value.(type) {
		case bool:
			fields[name] = schema.TypeBool
		case int:
			fields[name] = schema.TypeInt
		case []string:
			fields[name] = schema.TypeSet
		default:
			fields[name] = schema.TypeString
		}
	}
	return resource.DataSource(description, map[string]*schema.Schema{key: attribute.ComputedObjects(fieldNotes, fields)},
		func(ctx context.Context, r *executor.Reader, _ attribute.Values) (string, attribute.Map, error) {
			found, err := list(ctx, r)
			return key, attribute.Map{key: attribute.Each(found, describe)}, err
		})
}

func rolesDataSource() *schema.Resource {
	return serverListing("roles", "Every role on the server, without passwords.",
		"The roles by name, with the attributes of `postgresql_role`.", postgres.ListRoles, encodeRole)
}

func databasesDataSource() *schema.Resource {
	return serverListing("databases", "Every database on the server, with its status.",
		"The databases by name, with the attributes of `postgresql_database`.", postgres.ListDatabases, encodeDatabase)
}

func slotsDataSource() *schema.Resource {
	return serverListing("slots", "Every replication slot on the server, with its status.",
		"The slots by name. A physical one has no `database` or `plugin`. `wal_status` is as on `postgresql_replication_slot`, "+
			"and PostgreSQL 17 and later give an `invalidation_reason`.",
		postgres.ListSlots, func(s postgres.Slot) attribute.Map {
			return attribute.Map{
				"name": s.Name, "database": s.Database, "plugin": s.Plugin, "active": s.Active,
				"wal_status": s.WALStatus, "invalidation_reason": s.InvalidationReason,
			}
		})
}
