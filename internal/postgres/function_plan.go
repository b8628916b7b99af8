package postgres

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// functionPlace is where a function lives.
type functionPlace struct {
	object      statement.Object
	schemaOwner string
	// typeRights are the roles whose rights it takes to name the function's types.
	typeRights []string
}

// functionSuccession is what a function that replaces others must know.
type functionSuccession struct {
	predecessors []Predecessor
	// fresh is what a new function starts out with, as the role creator makes it.
	fresh   acl.List
	creator string
	// owner is what the predecessors' owner is called now, or empty if it is gone or the successor names its own.
	owner string
	// lendsCreate says that owner lacks CREATE on the schema, without which only a superuser can give it a function.
	lendsCreate bool
}

// planFunction creates want if have is nil.
func planFunction(have *Function, want Function, place functionPlace, succession functionSuccession) statement.Plan {
	verb, owner, effect, earlier := "CREATE", "", place.object.Created(""), have
	if have != nil {
		verb, owner, effect, want.Tuning = "CREATE OR REPLACE", have.Owner, statement.Effect{}, have.Tuning
		if want.Settings == nil {
			want.Settings = have.Settings
		}
	} else if len(succession.predecessors) > 0 {
		if earlier = &succession.predecessors[0].Function; want.Settings == nil {
			want.Settings = earlier.Settings
		}
		if len(succession.predecessors) == 1 {
			want.Tuning = earlier.estimatesFor(want)
		}
		if succession.owner != succession.creator {
			want.Owner = cmp.Or(want.Owner, succession.owner)
		}
	}
	want.Arguments = withStoredNames(want.Arguments, earlier)
	rights := append([]string{place.schemaOwner, owner, want.Owner}, place.typeRights...)
	define := masked(func(secret func(string) string) string { return verb + " FUNCTION " + want.definition(secret) }, rights...)
	var emptyLists []statement.Statement
	for _, name := range want.Settings.names() {
		emptyLists = append(emptyLists, planEmptyList(name, want.Settings[name])...)
	}
	handOver := planOwnerAndName("ALTER FUNCTION "+want.signature(), place.object, owner, want.Owner, want.Name, rights...)
	if succession.lendsCreate {
		create, heir := "CREATE ON SCHEMA "+sqltext.Identifier(want.Schema), sqltext.Identifier(want.Owner)
		handOver = append(slices.Insert(handOver, 0, statement.New("GRANT "+create+" TO "+heir, rights...)), statement.New("REVOKE "+create+" FROM "+heir, rights...))
	}
	plan := statement.InTransaction(want.Database, slices.Concat(emptyLists, []statement.Statement{define.With(effect)},
		planAsClosedAs(succession.predecessors, place.object, "FUNCTION "+want.signature(), succession.fresh, succession.creator, rights...),
		handOver)...)
	if have == nil && earlier != nil && want.SecurityDefiner && earlier.Owner != succession.creator && cmp.Or(want.Owner, succession.owner) == "" {
		plan.Warnings = []statement.Warning{{
			Summary: fmt.Sprintf("Function %s.%s now runs as the admin", want.Schema, want.Name),
			Detail:  fmt.Sprintf("The function that it replaces belonged to role %q, which is gone. Set owner.", earlier.Owner),
		}}
	}
	return plan
}

// withStoredNames folds the arguments' names as the server would, apart from those that an earlier function has as written.
func withStoredNames(written []Argument, earlier *Function) []Argument {
	arguments := slices.Clone(written)
	for i, a := range written {
		if earlier == nil || !slices.ContainsFunc(earlier.Arguments, func(old Argument) bool { return old.Name == a.Name }) {
			arguments[i].Name = sqltext.Fold(a.Name)
		}
	}
	return arguments
}

// planOwnerTrial changes nothing, and fails unless the admin can act for the function's owner. The schema's owner could drop it without that.
func planOwnerTrial(have Function, rights []string) statement.Step {
	return statement.Step{
		Database: have.Database, Statements: []statement.Statement{statement.New("ALTER FUNCTION "+have.signature()+" "+have.Volatility, rights...)},
		Purpose: fmt.Sprintf("acting for role %q, which is to own the replacement too (grant the admin that role, or give the function another owner first)", have.Owner),
	}
}

func planFunctionDrop(have Function, place functionPlace, cascade bool, dependents []string) statement.Plan {
	drop := planDrop("DROP FUNCTION IF EXISTS "+have.signature(), place.object, cascade, append([]string{place.schemaOwner, have.Owner}, place.typeRights...)...)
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
	if f.HasStandardBody() {
		return sql + " " + f.Body
	}
	return sql + " AS " + sqltext.Literal(f.Body)
}

func (a Argument) sql() string {
	sql := a.Mode
	if a.Name != "" {
		sql += " " + sqltext.Identifier(a.Name)
	}
	sql += " " + a.Type
	if a.Default != "" {
		sql += " DEFAULT " + sqltext.Expression(a.Default)
	}
	return sql
}
