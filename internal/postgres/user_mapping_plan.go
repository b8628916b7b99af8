package postgres

import (
	"slices"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

func (m UserMapping) target() string {
	return " FOR " + sqltext.Identifier(m.User) + " SERVER " + sqltext.Identifier(m.Server)
}

// planUserMapping masks every option's value, since the plan hides them all.
func planUserMapping(want UserMapping, replace bool, serverOwner, database string) statement.Plan {
	spell := func(show func(name, value string) string) string {
		return "CREATE USER MAPPING" + want.target() + optionsClause(nil, want.Options, show)
	}
	create := statement.New(spell(func(_, value string) string { return value }), serverOwner)
	create.Masked, create.Unlogged = spell(func(_, _ string) string { return sqltext.Hidden }), true
	for _, name := range want.Options.names() {
		if !slices.Contains([]string{"user", "username", "user_name"}, name) { // An error that names a role must stay readable.
			create.Secrets = append(create.Secrets, want.Options[name])
		}
	}
	if !replace {
		return statement.InTransaction(database, create)
	}
	plan := statement.InTransaction(database, planUserMappingDrop(want, serverOwner), create)
	plan.Adopts = true
	return plan
}

func planUserMappingDrop(m UserMapping, serverOwner string) statement.Statement {
	return statement.New("DROP USER MAPPING IF EXISTS"+m.target(), serverOwner)
}
