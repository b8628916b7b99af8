package provider

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/resource"
)

func grantResource() *resource.Definition[grantModel] {
	schemaName := attribute.OptionalText("The schema. Ignored for `database`, `foreign_data_wrapper`, `foreign_server`, `language`, `tablespace` and `parameter`, and required for the rest.")
	schemaName.DiffSuppressFunc = func(_, _, _ string, d *schema.ResourceData) bool {
		return d.Id() != "" && !objectType(attribute.Of(d)).InSchema()
	}
	return &resource.Definition[grantModel]{
		Kind: "grant",
		Description: "A role's privileges on objects that exist now. Only the difference is sent, in one transaction, so access never lapses during a change. " +
			"Destroy revokes them, except from the objects' owner.",
		Schema: map[string]*schema.Schema{
			"role":     granteeAttribute(),
			"database": attribute.RequiredText("The database that holds the objects, or is the object. For `tablespace` and `parameter`, which belong to the whole server, it makes no difference."),
			"schema":   schemaName,
			"object_type": objectTypeAttribute(acl.OnDatabase, acl.OnSchema, acl.OnTable, acl.OnColumn, acl.OnSequence,
				acl.OnFunction, acl.OnProcedure, acl.OnRoutine, acl.OnType, acl.OnWrapper, acl.OnServer, acl.OnLanguage, acl.OnTablespace, acl.OnParameter),
			"objects": attribute.TextSet("The objects' names, in their exact case. Empty means all in the schema; tables include views, " +
				"materialized views and foreign tables. A routine is `name` for all its overloads, or `name(type, type)`. " +
				"`column`, `foreign_data_wrapper` and `foreign_server` take exactly one; `language`, `tablespace` and `parameter` at least one; `database` and `schema` none. " +
				"Types include domains, and a table's row type only if it is listed. A parameter's name has no case, and needs PostgreSQL 15."),
			"columns":           attribute.TextSet("The columns, for `column` only. Such a grant has exactly one privilege, and leaves the others alone."),
			"privileges":        privilegesAttribute(),
			"with_grant_option": attribute.Flag(false, "Whether the role can grant the privileges to others."),
			"exclusive":         attribute.Flag(true, "Whether the role holds nothing else on the objects. With `false`, the grant adds to others."),
			"drop_cascade":      attribute.Flag(false, "Whether a revoke also takes what the role has passed on to others with its grant option. Otherwise such a revoke fails, and names them."),
			"drift":             driftAttribute(),
		},
		Names:     []string{"role", "database", "schema", "columns"},
		Blamed:    []string{"objects"},
		Rules:     grantRules(),
		ID:        grantID,
		Import:    importGrant,
		Identity:  grantIdentity(),
		List:      listGrants(),
		Decode:    decodeStoredGrant,
		Spellings: privilegeSpellings(),
		Read:      readGrant, Create: createGrant, Update: updateGrant, Delete: deleteGrant,
		Written:            attribute.Map{"drift": ""},
		Follows:            grantNames(),
		InProviderDatabase: func(v attribute.Values) bool { return objectType(v).ServerWide() },
		AffectsOthers:      func(g grantModel) bool { return g.Cascade },
		Shared:             true,
		Adopts:             resource.AdoptsAsPlanned,
	}
}

func grantRules() resource.Rules {
	needsSchema := customdiff.Not(isOn(acl.OnDatabase, acl.OnWrapper, acl.OnServer, acl.OnLanguage, acl.OnTablespace, acl.OnParameter))
	return resource.Rules{
		heldByRole("role"),
		customdiff.ChildOf(databaseKind, "database").When(customdiff.Not(isOn(acl.OnTablespace, acl.OnParameter))).DeletedWithParent().Replace(),
		inSchema().When(needsSchema).DeletedWithParent().Replace(),
		customdiff.ChildOf(functionKind, "database", "schema", "objects.*").When(isOn(acl.OnFunction, acl.OnRoutine)).
			Through(routineName).AllIfEmpty().Movable().Restore(),
		customdiff.ChildOf(extensionKind, "database", "objects.*").When(isOn(acl.OnWrapper, acl.OnLanguage, acl.OnType)).Movable().Restore(),
		customdiff.ChildOf(serverKind, "database", "objects.*").When(isOn(acl.OnServer)).Movable().Restore(),
		customdiff.When(customdiff.Changed("objects", "columns")).Computed(resource.OIDsKey),
		customdiff.When(isOn(acl.OnDatabase), customdiff.Or(customdiff.Creating(), customdiff.Changed(), customdiff.Not(customdiff.Prior("drift").IsEmpty()))).
			WarnWith("The admin keeps CONNECT", customdiff.From(explainAdminConnect)),
		privilegeRules(decodeGrant,
			customdiff.When(needsSchema, customdiff.Planned("schema").IsEmpty()).
				Reject("schema", "This object_type needs the schema that holds the objects."),
			customdiff.When(isOn(acl.OnDatabase, acl.OnSchema), customdiff.Not(customdiff.Planned("objects").IsEmpty())).
				Reject("objects", `objects cannot be set when object_type is "database" or "schema". Remove it.`),
			customdiff.When(isOn(acl.OnColumn, acl.OnWrapper, acl.OnServer), customdiff.Not(customdiff.Planned("objects.#").Is(1))).
				Reject("objects", "This object_type takes exactly one object."),
			customdiff.When(isOn(acl.OnLanguage, acl.OnTablespace, acl.OnParameter), customdiff.Planned("objects").IsEmpty()).
				Reject("objects", "This object_type needs at least one object."),
			customdiff.When(isOn(acl.OnParameter)).Then(customdiff.Validate("objects.*", checkParameterName)),
			customdiff.When(isOn(acl.OnParameter)).RejectWith("object_type", resource.Advice(explainObstacle)),
			customdiff.When(isOn(acl.OnLanguage)).RejectWith("objects", resource.Advice(explainObstacle)),
			customdiff.When(isOn(acl.OnColumn), customdiff.Planned("columns").IsEmpty()).Reject("columns", "A grant on columns must list them."),
			customdiff.When(isOn(acl.OnColumn), customdiff.Not(customdiff.Planned("privileges.#").Is(1))).
				Reject("privileges", "A grant on columns takes exactly one privilege. Use a grant for each."),
			customdiff.When(customdiff.Not(isOn(acl.OnColumn)), customdiff.Not(customdiff.Planned("columns").IsEmpty())).Reject("columns", `Only object_type = "column" takes columns.`),
		),
	}
}

// explainAdminConnect says nothing if the server cannot be asked.
func explainAdminConnect(ctx context.Context, plan *customdiff.Values, s *resource.Session) (string, error) {
	g := decodeGrant(attribute.InPlan(plan, customdiff.Planned))
	// Only a grant to PUBLIC is reason to connect to a server that may not exist yet.
	if !plan.Known() || g.Access.Held&(acl.Connect|acl.All) != 0 || s.Server().Login == "" && !strings.EqualFold(g.Role, acl.Public) {
		return "", nil
	}
	if gives, _ := postgres.GivesAdminConnect(ctx, s.Reader(), g); !gives {
		return "", nil
	}
	return fmt.Sprintf("The admin enters database %s through %s. Unless it has another way in by then, the apply also grants it CONNECT of its own.", g.Database, g.Role), nil
}

func explainObstacle(ctx context.Context, r *executor.Reader, plan *customdiff.Values) (string, error) {
	v := attribute.InPlan(plan, customdiff.Planned)
	g := grantModel{Type: objectType(v)}
	if g.Type == acl.OnLanguage { // Reading other attributes, which may be unknown, could make the answer unknown.
		g.Database, g.Objects, g.Access = v.Name("database"), v.Texts("objects"), decodeAccess(v)
		if !plan.Known() {
			return "", nil
		}
	}
	return postgres.GrantObstacle(ctx, r, g)
}

var parameterNamePattern = regexp.MustCompile(`^[A-Za-z_[:^ascii:]][\w$[:^ascii:]]*(\.[A-Za-z_[:^ascii:]][\w$[:^ascii:]]*)*$`)

func checkParameterName(name string) error {
	if !parameterNamePattern.MatchString(name) {
		return fmt.Errorf("%q is no parameter's name; write it without quotes, as in work_mem or pgaudit.log", name)
	}
	return nil
}

func routineName(object string) string {
	name, _, _ := sqltext.SplitSignature(object)
	return name
}

func objectType(v attribute.Values) acl.ObjectType { return acl.ObjectType(v.Text("object_type")) }

func decodeGrant(v attribute.Values) grantModel {
	g := grantModel{
		Role: v.Name("role"), Database: v.Name("database"), Type: objectType(v),
		Objects: v.Texts("objects"), Columns: v.Names("columns"), Access: decodeAccess(v), Exclusive: v.Flag("exclusive"), Cascade: v.Flag("drop_cascade"),
	}
	if g.Type.InSchema() {
		g.Schema = v.Name("schema")
	}
	return g
}

// decodeStoredGrant is decodeGrant plus the OIDs and the server's system ID, which only the state has.
func decodeStoredGrant(v attribute.Values) grantModel {
	g := decodeGrant(v)
	oids, system := resource.StoredOIDs(v)
	g.ObjectIDs, g.System = oids[postgres.GrantObjects], system
	return g
}

func grantID(v attribute.Values) string {
	parts := []string{v.Text("role"), v.Text("database")}
	if objectType(v).InSchema() {
		parts = append(parts, v.Text("schema"))
	}
	return strings.Join(slices.Concat(parts, []string{v.Text("object_type")}, inHashOrder(v.Texts("objects")), inHashOrder(v.Texts("columns"))), "_")
}

// inHashOrder is the order that names have in the ID: by their decimal hashes, compared as text.
func inHashOrder(names []string) []string {
	return slices.SortedFunc(slices.Values(names), func(a, b string) int {
		return strings.Compare(strconv.Itoa(schema.HashString(a)), strconv.Itoa(schema.HashString(b)))
	})
}
