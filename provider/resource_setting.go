package provider

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/resource"
)

// anyScope stands in a setting's ID for an omitted role or database.
const anyScope = "*"

var parameterName = regexp.MustCompile(`^[\pL_][\pL\d_$]*(\.[\pL_][\pL\d_$]*)*$`)

func settingResource() *resource.Definition[postgres.Setting] {
	validateName := validation.ToDiagFunc(validation.StringMatch(parameterName, "a parameter's name looks like work_mem or app.tenant"))
	sameValue := func(ctx context.Context, c resource.Comparison) (bool, error) {
		return postgres.SameSetting(ctx, c.Reader, c.Prior.Text("name"), c.Prior.Text("value"), c.Planned.Text("value"))
	}
	return &resource.Definition[postgres.Setting]{
		Kind: "setting",
		Description: "One parameter's value for the new sessions of a role, of a database, or of a role in a database. " +
			"Other parameters are left alone. Destroy resets it.",
		Schema: map[string]*schema.Schema{
			"role":     attribute.OptionalText("The role. Left out, it is any. At least one of `role` and `database` must be set."),
			"database": attribute.OptionalText("The database. Left out, it is any."),
			"name": attribute.ForceNew(attribute.ByMeaning(attribute.Validated(attribute.RequiredText("The parameter. For a role in any database, `search_path`, `role`, `statement_timeout` and "+
				"`idle_in_transaction_session_timeout` are attributes of `postgresql_role` instead."), validateName), strings.EqualFold)),
			"value": attribute.RequiredText("The value, compared by meaning: `1GB` is `1024MB`. " +
				"A list has commas between its elements, and double quotes around one that holds a comma."),
		},
		Names: []string{"role", "database"},
		Rules: settingRules(),
		ID: func(v attribute.Values) string {
			return cmp.Or(v.Text("role"), anyScope) + "." + cmp.Or(v.Text("database"), anyScope) + "." + v.Text("name")
		},
		Import:    importSetting,
		Identity:  resource.IdentifiedBy("role", "database", "name"),
		List:      listSettings(),
		Decode:    decodeSetting,
		Spellings: resource.Rules{customdiff.When(resource.Respelled(sameValue, "value")).Keep("value")},
		Read:      readSetting,
		Create:    func(_ context.Context, s postgres.Setting) executor.Write { return postgres.SetSetting(s) },
		Update:    func(_ context.Context, _, s postgres.Setting) executor.Write { return postgres.SetSetting(s) },
		Delete: func(ctx context.Context, s postgres.Setting) executor.Write {
			if resource.HasSameSuccessor(ctx, s.Role, s.Database, s.Name) { // A setting may be a restriction, which must not lapse.
				return executor.Nothing
			}
			return postgres.ResetSetting(s)
		},
		Follows:            []resource.Named{accessAt("role", statement.Role), accessAt("database", statement.Database)},
		InProviderDatabase: func(attribute.Values) bool { return true },
		Written:            attribute.Map{},
		Adopts:             resource.AdoptsAlways,
	}
}

func settingRules() resource.Rules {
	return resource.Rules{
		customdiff.Parent(settingKind, "role", "database", "name"),
		inDatabase(),
		heldByRole("role"),
		customdiff.When(customdiff.Or(customdiff.Creating(), customdiff.Changed("value"))).Then(attribute.Each(postgres.NameListParameters(), func(parameter string) schema.CustomizeDiffFunc {
			named := customdiff.Value(customdiff.Planned("name"), "is "+parameter, func(name string) bool { return strings.EqualFold(name, parameter) })
			return customdiff.When(named).Then(customdiff.Validate("value", func(value string) error { return postgres.CheckNameList(parameter, value) }))
		})...),
		customdiff.When(customdiff.Planned("database").IsEmpty(), customdiff.Planned("role").IsEmpty()).Reject("", "Set role, database or both."),
		customdiff.When(customdiff.Planned("database").IsEmpty(), customdiff.Value(customdiff.Planned("name"), "is an attribute of a role", isRoleAttribute)).Reject("name",
			"postgresql_role manages this parameter for all databases, and would undo it. Set the role's own attribute, or give this setting a database."),
	}
}

func isRoleAttribute(parameter string) bool {
	return slices.Contains([]string{"search_path", "role", "statement_timeout", "idle_in_transaction_session_timeout"}, strings.ToLower(parameter))
}

func decodeSetting(v attribute.Values) postgres.Setting {
	return postgres.Setting{Role: v.Name("role"), Database: v.Name("database"), Name: v.Text("name"), Value: v.Text("value")}
}

func readSetting(ctx context.Context, c *resource.Call, written postgres.Setting) (attribute.Map, error) {
	stored, oids, err := postgres.ReadSetting(ctx, c.Reader, written)
	if err != nil {
		return nil, err
	}
	value, err := keepSpelling(written.Value, stored, func(a, b string) (bool, error) { return postgres.SameSetting(ctx, c.Reader, written.Name, a, b) })
	return attribute.Map{"value": value, resource.OIDsKey: oids}, err
}

func importSetting(id string) (attribute.Map, error) {
	parts := resource.SplitID(id)
	if len(parts) < 3 || parts[0] == anyScope && parts[1] == anyScope {
		return nil, resource.IDError(id, "role.database.name, with * for the one that is left out")
	}
	found := attribute.Map{"name": strings.Join(parts[2:], ".")}
	for i, key := range []string{"role", "database"} {
		if parts[i] != anyScope {
			found[key] = parts[i]
		}
	}
	return found, nil
}
