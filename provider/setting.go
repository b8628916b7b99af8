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
)

// anyScope stands in a setting's ID for the role or database that it leaves out.
const anyScope = "*"

var parameterName = regexp.MustCompile(`^[\pL_][\pL\d_$]*(\.[\pL_][\pL\d_$]*)*$`)

func settingResource(server live) *resource {
	validateName := validation.ToDiagFunc(validation.StringMatch(parameterName, "a parameter's name looks like work_mem or app.tenant"))
	set := func(ctx context.Context, o *object) error {
		o.adopted = true // Whether or not it had a value, it is this instance's now.
		return o.client.SetSetting(ctx, plannedSetting(o.values))
	}
	return &resource{
		kind: "setting",
		description: "One parameter's value for the new sessions of a role, of a database, or of a role in a database. " +
			"Other parameters are left alone. Destroy resets it.",
		schema: map[string]*schema.Schema{
			"role":     optionalText("The role. Left out, it is any. At least one of `role` and `database` must be set."),
			"database": optionalText("The database. Left out, it is any."),
			"name": forceNew(byMeaning(validated(requiredText("The parameter. For a role in any database, `search_path`, `role`, `statement_timeout` and "+
				"`idle_in_transaction_session_timeout` are attributes of `postgresql_role` instead."), validateName), strings.EqualFold)),
			"value": server.decides(requiredText("The value, compared by meaning: `1GB` is `1024MB`. "+
				"A list has commas between its elements, and double quotes around one that holds a comma."),
				func(ctx context.Context, c comparison) (bool, error) {
					return c.client.SameSetting(ctx, c.prior.text("name"), c.prior.text("value"), c.planned.text("value"))
				}),
		},
		names: []string{"role", "database"},
		rules: settingRules(),
		id: func(v values) string {
			return cmp.Or(v.text("role"), anyScope) + "." + cmp.Or(v.text("database"), anyScope) + "." + v.text("name")
		},
		importer: importSetting,
		create:   set, read: readSetting, update: set,
		delete: func(ctx context.Context, o *object) error {
			return o.client.ResetSetting(ctx, plannedSetting(o.values))
		},
		adopts: adoptAlways, complete: true,
	}
}

func settingRules() rules {
	return rules{
		inDatabase(),
		heldByRole("role"),
		customdiff.When(customdiff.Planned("database").IsEmpty(), customdiff.Planned("role").IsEmpty()).Reject("", "Set role, database or both."),
		customdiff.When(customdiff.Planned("database").IsEmpty(), customdiff.Value(customdiff.Planned("name"), "is an attribute of a role", isRoleAttribute)).Reject("name",
			"postgresql_role manages this parameter for all databases, and would undo it. Set the role's own attribute, or give this setting a database."),
	}
}

func isRoleAttribute(parameter string) bool {
	return slices.Contains([]string{"search_path", "role", "statement_timeout", "idle_in_transaction_session_timeout"}, strings.ToLower(parameter))
}

func plannedSetting(v values) postgres.Setting {
	return postgres.Setting{Role: v.text("role"), Database: v.text("database"), Name: v.text("name"), Value: v.text("value")}
}

func readSetting(ctx context.Context, o *object) error {
	s := plannedSetting(o.values)
	stored, err := o.client.ReadSetting(ctx, s)
	if err != nil {
		return err
	}
	value, err := keepSpelling(s.Value, stored, func(a, b string) (bool, error) { return o.client.SameSetting(ctx, s.Name, a, b) })
	o.set(attributes{"value": value})
	return err
}

func importSetting(id string) (attributes, error) {
	parts := splitID(id)
	if len(parts) < 3 || parts[0] == anyScope && parts[1] == anyScope {
		return nil, idError(id, "role.database.name, with * for the one that is left out")
	}
	found := attributes{"name": strings.Join(parts[2:], ".")}
	for i, key := range []string{"role", "database"} {
		if parts[i] != anyScope {
			found[key] = parts[i]
		}
	}
	return found, nil
}
