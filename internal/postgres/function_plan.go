package postgres

import (
	"cmp"
	"slices"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// functionPlace is where a function lives.
type functionPlace struct {
	object      statement.Object
	schemaOwner string
}

// planFunction creates want if have is nil.
func planFunction(have *Function, want Function, place functionPlace) statement.Plan {
	verb, owner, effect := "CREATE", "", place.object.Created("")
	if have != nil {
		verb, owner, effect, want.Tuning = "CREATE OR REPLACE", have.Owner, statement.Effect{}, have.Tuning
		if want.Settings == nil {
			want.Settings = have.Settings
		}
	}
	rights := []string{place.schemaOwner, owner, want.Owner}
	define := masked(func(secret func(string) string) string { return verb + " FUNCTION " + want.definition(secret) }, rights...)
	return statement.InTransaction(want.Database, append([]statement.Statement{define.With(effect)},
		planOwnerAndName("ALTER FUNCTION "+want.signature(), place.object, owner, want.Owner, want.Name, rights...)...)...)
}

func planFunctionDrop(have Function, place functionPlace, cascade bool, dependents []string) statement.Plan {
	drop := planDrop("DROP FUNCTION IF EXISTS "+have.signature(), place.object, cascade, place.schemaOwner, have.Owner)
	drop.Cascades = dependents
	return statement.InTransaction(have.Database, drop)
}

func (f Function) signature() string {
	return sqltext.Identifier(f.Schema, f.Name) + "(" + strings.Join(f.Inputs(), ", ") + ")"
}

func (f Function) definition(secret func(string) string) string {
	sql := sqltext.Identifier(f.Schema, f.Name) + "(" + sqltext.Join(f.Arguments, ", ", Argument.sql) + ")"
	if f.Returns != "" || !slices.ContainsFunc(f.Arguments, func(a Argument) bool { return strings.HasSuffix(a.Mode, "OUT") }) {
		sql += " RETURNS " + cmp.Or(f.Returns, "void")
	}
	sql += " LANGUAGE " + sqltext.Identifier(f.Language) + " " + f.Volatility + " PARALLEL " + f.Parallel + f.Tuning
	if f.SecurityDefiner {
		sql += " SECURITY DEFINER"
	}
	if f.Strict {
		sql += " STRICT"
	}
	for _, name := range f.Settings.names() {
		sql += setClause(name, maskIfSecret(name, f.Settings[name], secret))
	}
	return sql + " AS " + sqltext.Literal(f.Body)
}

func (a Argument) sql() string {
	sql := a.Mode
	if a.Name != "" {
		name, _ := sqltext.Unquote(a.Name)
		sql += " " + sqltext.Identifier(name)
	}
	sql += " " + a.Type
	if a.Default != "" {
		sql += " DEFAULT " + sqltext.Expression(a.Default)
	}
	return sql
}
