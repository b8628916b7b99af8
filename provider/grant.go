package provider

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
)

func grantResource(server live) *resource {
	schemaName := optionalText("The schema. Ignored for `database`, `foreign_data_wrapper` and `foreign_server`, and required for the rest.")
	schemaName.DiffSuppressFunc = func(_, _, _ string, d *schema.ResourceData) bool {
		return d.Id() != "" && !objectType(values{d.Get}).InSchema()
	}
	grant := grantOf(plannedGrant)
	return &resource{
		kind: "grant",
		description: "A role's privileges on objects that exist now. Only the difference is sent, in one transaction, so access never lapses during a change. " +
			"Destroy revokes them, except from the objects' owner.",
		schema: map[string]*schema.Schema{
			"role":     granteeAttribute(),
			"database": requiredText("The database that holds the objects, or is the object."),
			"schema":   schemaName,
			"object_type": objectTypeAttribute(postgres.OnDatabase, postgres.OnSchema, postgres.OnTable, postgres.OnColumn, postgres.OnSequence,
				postgres.OnFunction, postgres.OnProcedure, postgres.OnRoutine, postgres.OnWrapper, postgres.OnServer),
			"objects": textSet("The objects' names, unquoted and without their schema. Empty means all in the schema; tables include views, " +
				"materialized views and foreign tables. A routine is `name` for all its overloads, or `name(type, type)`. " +
				"`column`, `foreign_data_wrapper` and `foreign_server` take exactly one; `database` and `schema` take none."),
			"columns":           textSet("The columns, for `column` only. Such a grant has exactly one privilege, and leaves the others alone."),
			"privileges":        privilegesAttribute(server),
			"with_grant_option": flag(false, "Whether the role can grant the privileges to others."),
			"exclusive":         flag(true, "Whether the role holds nothing else on the objects. With `false`, the grant adds to others."),
			"drift":             driftAttribute(),
		},
		names:    []string{"role", "database", "schema", "columns"},
		blamed:   []string{"objects"},
		rules:    grantRules(),
		id:       grantID,
		importer: importGrant,
		create:   grant.create, read: grant.read, update: grant.update, delete: grant.delete,
		adopts: adoptAlways, complete: true,
	}
}

func grantRules() rules {
	return rules{
		heldByRole("role"),
		inDatabase(),
		inSchema().When(customdiff.Not(isOn(postgres.OnDatabase, postgres.OnWrapper, postgres.OnServer))).DeletedWithParent().Replace(),
		customdiff.ChildOf(functionKind, "database", "schema", "objects.*").When(isOn(postgres.OnFunction, postgres.OnRoutine)).
			Through(routineName).AllIfEmpty().Movable().Restore(),
		customdiff.ChildOf(extensionKind, "database", "objects.*").When(isOn(postgres.OnWrapper)).Movable().Restore(),
		customdiff.ChildOf(serverKind, "objects.*").When(isOn(postgres.OnServer)).Movable().Restore(),
		grantOf(plannedGrant).rules(
			customdiff.When(customdiff.Not(isOn(postgres.OnDatabase, postgres.OnWrapper, postgres.OnServer)), customdiff.Planned("schema").IsEmpty()).
				Reject("schema", "This object_type needs the schema that holds the objects."),
			customdiff.When(isOn(postgres.OnDatabase, postgres.OnSchema), customdiff.Not(customdiff.Planned("objects").IsEmpty())).
				Reject("objects", "A database or a schema is named by the attribute of that name. Remove objects."),
			customdiff.When(isOn(postgres.OnColumn, postgres.OnWrapper, postgres.OnServer), customdiff.Not(customdiff.Planned("objects.#").Is(1))).
				Reject("objects", "This object_type takes exactly one object."),
			customdiff.When(isOn(postgres.OnColumn), customdiff.Planned("columns").IsEmpty()).Reject("columns", "A grant on columns must list them."),
			customdiff.When(isOn(postgres.OnColumn), customdiff.Not(customdiff.Planned("privileges.#").Is(1))).
				Reject("privileges", "A grant on columns takes exactly one privilege. Use a grant for each."),
			customdiff.When(customdiff.Not(isOn(postgres.OnColumn)), customdiff.Not(customdiff.Planned("columns").IsEmpty())).Reject("columns", `Only object_type = "column" takes columns.`),
		),
	}
}

func routineName(object string) string {
	name, _, _ := postgres.SplitSignature(object)
	return name
}

func objectType(v values) postgres.ObjectType { return postgres.ObjectType(v.text("object_type")) }

func plannedGrant(v values) postgres.Grant {
	return postgres.Grant{
		Role: v.text("role"), Database: v.text("database"), Schema: v.text("schema"), Type: objectType(v),
		Objects: v.texts("objects"), Columns: v.texts("columns"), Access: plannedAccess(v), Exclusive: v.flag("exclusive"),
	}
}

func grantID(v values) string {
	parts := []string{v.text("role"), v.text("database")}
	if objectType(v).InSchema() {
		parts = append(parts, v.text("schema"))
	}
	return strings.Join(slices.Concat(parts, []string{v.text("object_type")}, inHashOrder(v.texts("objects")), inHashOrder(v.texts("columns"))), "_")
}

// inHashOrder is the order that names have in the ID: by their decimal hashes, compared as text.
func inHashOrder(names []string) []string {
	return slices.SortedFunc(slices.Values(names), func(a, b string) int {
		return strings.Compare(strconv.Itoa(schema.HashString(a)), strconv.Itoa(schema.HashString(b)))
	})
}

func importGrant(id string) (attributes, error) {
	malformed := idError(id, "role.database.object_type[.schema][.object…], or role.database.column.schema.table.privilege.column…")
	parts := splitID(id)
	if len(parts) < 3 {
		return nil, malformed
	}
	found := attributes{"role": parts[0], "database": parts[1], "object_type": parts[2]}
	t, rest := postgres.ObjectType(parts[2]), parts[3:]
	if t.InSchema() && len(rest) > 0 {
		found["schema"], rest = rest[0], rest[1:]
	}
	switch {
	case t.Privileges(0) == 0, t == postgres.OnType, t.InSchema() && found["schema"] == nil,
		(t == postgres.OnDatabase || t == postgres.OnSchema) && len(rest) > 0,
		(t == postgres.OnWrapper || t == postgres.OnServer) && len(rest) != 1,
		t == postgres.OnColumn && (len(rest) < 3 || postgres.ParsePrivilege(rest[1]) == 0):
		return nil, malformed
	case t == postgres.OnColumn:
		found["objects"], found["privileges"], found["columns"] = rest[:1], rest[1:2], rest[2:]
	default:
		found["objects"] = rest
	}
	return found, nil
}
