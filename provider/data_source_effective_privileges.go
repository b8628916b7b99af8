package provider

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/resource"
)

func effectivePrivilegesDataSource() *schema.Resource {
	attributes := map[string]*schema.Schema{
		"database":   attribute.RequiredText("The database that holds the object, or is the object."),
		"schema":     attribute.OptionalText("The schema that holds the table, or is the object."),
		"table":      attribute.OptionalText("The table, view, materialized view or foreign table."),
		"privileges": attribute.TextSet("The privileges to look for, in any case. Left out, all."),
		"holders":    attribute.ComputedTextSet("Every role in `access`, superusers included, and `public` if everybody has a privilege."),
		// The fields are all primitive, since the SDK takes quadratic time to store collections within a list.
		"access": attribute.ComputedObjects("One entry for each role, privilege and reason. `source` is `direct`, `role`, `public`, `owner` or `superuser`. "+
			"`via` is the role that is the grantee, the owner or the superuser, if that is another role. `set_role` is the role to switch to first, "+
			"if the privilege is not inherited. `column` is set for a privilege on one column. The server's own `pg_` roles show only in `via` and `set_role`.",
			map[string]schema.ValueType{
				"role": schema.TypeString, "privilege": schema.TypeString, "column": schema.TypeString, "source": schema.TypeString,
				"via": schema.TypeString, "set_role": schema.TypeString, "grantable": schema.TypeBool,
			}),
	}
	for _, key := range []string{"database", "schema", "table"} {
		attributes[key].ValidateFunc = validation.StringIsNotEmpty
	}
	attributes["table"].RequiredWith = []string{"schema"}
	return resource.DataSource("Who can do what on a database, a schema or a table, and why. It speaks of that object alone: "+
		"to reach a table, a role also needs `CONNECT` on the database and `USAGE` on the schema.", attributes, readEffectivePrivileges)
}

func readEffectivePrivileges(ctx context.Context, r *executor.Reader, v attribute.Values) (string, attribute.Map, error) {
	path := slices.DeleteFunc([]string{v.Text("database"), v.Text("schema"), v.Text("table")}, func(name string) bool { return name == "" })
	kind := []acl.ObjectType{acl.OnDatabase, acl.OnSchema, acl.OnTable}[max(len(path), 1)-1]
	for _, name := range v.Texts("privileges") { // A misspelt privilege would make a check pass.
		if acl.ParsePrivilege(name)&(kind.Privileges(0)|acl.All) == 0 {
			return "", nil, fmt.Errorf("privileges: a %s has no privilege %q; choose from %s and ALL", kind, name, kind.Privileges(0))
		}
	}
	found, err := postgres.ReadEffectivePrivileges(ctx, r, v.Name("database"), v.Name("schema"), v.Name("table"))
	if wanted := kind.Expand(acl.ParsePrivileges(v.Texts("privileges")), 0).Names(); len(wanted) > 0 {
		found = slices.DeleteFunc(found, func(p postgres.EffectivePrivilege) bool { return !slices.Contains(wanted, p.Privilege) })
	}
	return strings.Join(path, "."), attribute.Map{
		"holders": slices.Compact(attribute.Each(found, func(p postgres.EffectivePrivilege) string { return p.Role })),
		"access": attribute.Each(found, func(p postgres.EffectivePrivilege) attribute.Map {
			return attribute.Map{
				"role": p.Role, "privilege": p.Privilege, "column": p.Column, "source": p.Source, "via": p.Via, "set_role": p.SetRole, "grantable": p.Grantable,
			}
		}),
	}, err
}
