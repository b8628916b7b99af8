package postgres

import (
	"maps"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

func planForeignServerCreate(want ForeignServer, database string) statement.Plan {
	create := masked(func(secret func(string) string) string {
		sql := "CREATE SERVER " + sqltext.Identifier(want.Name)
		if want.Type != "" {
			sql += " TYPE " + sqltext.Literal(want.Type)
		}
		return sql + " FOREIGN DATA WRAPPER " + sqltext.Identifier(want.Wrapper) + serverOptionsClause(nil, want.Options, secret)
	}).With(foreignServerObject(database, want.Name).Created(""))
	return statement.InTransaction(database, append([]statement.Statement{create},
		planForeignServerAlter(ForeignServer{Name: want.Name, Options: want.Options}, want, database)...)...)
}

func planForeignServerAlter(have, want ForeignServer, database string) []statement.Statement {
	alter, rights := "ALTER SERVER "+sqltext.Identifier(have.Name), []string{have.Owner, want.Owner}
	var statements []statement.Statement
	if want.Version == "" && have.Version != "" {
		statements = append(statements, statement.New(alter+" VERSION NULL", rights...))
	} else if want.Version != have.Version {
		statements = append(statements, statement.New(alter+" VERSION "+sqltext.Literal(want.Version), rights...))
	}
	if !maps.Equal(have.Options, want.Options) {
		statements = append(statements, masked(func(secret func(string) string) string {
			return alter + serverOptionsClause(have.Options, want.Options, secret)
		}, rights...))
	}
	return append(statements, planOwnerAndName(alter, foreignServerObject(database, have.Name), have.Owner, want.Owner, want.Name, rights...)...)
}

func serverOptionsClause(have, want Pairs, secret func(string) string) string {
	return optionsClause(have, want, func(name, value string) string { return maskIfSecret(name, value, secret) })
}

func planForeignServerDrop(have ForeignServer, cascade bool, dependents []string, database string) statement.Plan {
	drop := planDrop("DROP SERVER "+sqltext.Identifier(have.Name), foreignServerObject(database, have.Name), cascade, have.Owner)
	drop.Cascades = dependents
	return statement.InTransaction(database, drop)
}

// optionsClause is what takes an object's options from have to want, or nothing. show gives each value as it is to be written.
func optionsClause(have, want Pairs, show func(name, value string) string) string {
	var changes []string
	for _, name := range have.names() {
		if _, kept := want[name]; !kept {
			changes = append(changes, "DROP "+sqltext.Identifier(name))
		}
	}
	for _, name := range want.names() {
		if value, had := have[name]; !had {
			changes = append(changes, sqltext.Identifier(name)+" "+sqltext.Literal(show(name, want[name])))
		} else if value != want[name] {
			changes = append(changes, "SET "+sqltext.Identifier(name)+" "+sqltext.Literal(show(name, want[name])))
		}
	}
	if len(changes) == 0 {
		return ""
	}
	return " OPTIONS (" + strings.Join(changes, ", ") + ")"
}
