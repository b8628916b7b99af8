package postgres

import (
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

func planSetting(s Setting, reset bool, databaseOwner string) []statement.Statement {
	alter := "ALTER DATABASE " + sqltext.Identifier(s.Database)
	if s.Role != "" {
		if alter = "ALTER ROLE " + sqltext.Identifier(s.Role); s.Database != "" {
			alter += " IN DATABASE " + sqltext.Identifier(s.Database)
		}
	}
	if reset {
		return []statement.Statement{statement.New(alter+" RESET "+parameterName(s.Name), databaseOwner)}
	}
	return append(planEmptyList(s.Name, s.Value), masked(func(secret func(string) string) string {
		return alter + setClause(s.Name, maskIfSecret(s.Name, s.Value, secret))
	}, databaseOwner))
}
