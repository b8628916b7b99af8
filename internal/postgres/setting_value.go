package postgres

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// NameListParameters are those of whose values the server quotes each element. It does not say so in any catalog.
func NameListParameters() []string {
	return []string{"search_path", "temp_tablespaces", "local_preload_libraries", "session_preload_libraries"}
}

func isNameList(parameter string) bool {
	return slices.Contains(NameListParameters(), strings.ToLower(parameter))
}

// parameterName quotes a name such as work_mem or app.tenant.
func parameterName(name string) string {
	return sqltext.Identifier(strings.Split(strings.ToLower(name), ".")...)
}

// isEmptyLibraryList is the one value that SET cannot spell: it would make a list of one library with an empty name, after
// which nobody can log in.
func isEmptyLibraryList(parameter, value string) bool {
	return isNameList(parameter) && strings.HasSuffix(strings.ToLower(parameter), "_libraries") && len(nonEmptyNames(value)) == 0
}

func nonEmptyNames(list string) []string {
	return slices.DeleteFunc(sqltext.SplitNameList(list), func(name string) bool { return name == "" })
}

// CheckNameList fails for a list that is typed as SQL would read it, where that is not what it means here.
func CheckNameList(parameter, value string) error {
	if !isNameList(parameter) {
		return nil
	}
	for _, name := range nonEmptyNames(value) {
		meant := strings.ToLower(name)
		switch {
		case strings.Contains(value, sqltext.Identifier(name)):
		case strings.HasPrefix(name, "'"):
			return fmt.Errorf("the single quotes of %s in %s would be part of the name; leave them out, or use double quotes", name, parameter)
		case strings.EqualFold(parameter, "search_path") && name != meant && slices.Contains([]string{DefaultSchema, "$user", "pg_catalog", "pg_temp"}, meant):
			return fmt.Errorf("names in %s keep their case, so %s is not %s; write %[3]s, or %[4]s for a schema of exactly that name", parameter, name, meant, sqltext.Identifier(name))
		}
	}
	return nil
}

// planEmptyList goes before a statement with a setClause.
func planEmptyList(parameter, value string) []statement.Statement {
	if !isEmptyLibraryList(parameter, value) {
		return nil
	}
	return []statement.Statement{statement.New("SELECT pg_catalog.set_config(" + sqltext.Literal(strings.ToLower(parameter)) + ", '', true)")}
}

// setClause sends a list element by element, since one string would become one element.
func setClause(parameter, value string) string {
	spelled := "TO " + sqltext.Literal(value)
	switch names := nonEmptyNames(value); {
	case isEmptyLibraryList(parameter, value):
		spelled = "FROM CURRENT"
	case isNameList(parameter):
		spelled = "TO " + cmp.Or(sqltext.Literals(names), "''")
	}
	return " SET " + parameterName(parameter) + " " + spelled
}

func truthValue(value string) string {
	switch value = strings.ToLower(strings.TrimSpace(value)); value {
	case "true", "t", "yes", "y", "1":
		return "on"
	case "false", "f", "no", "n", "0":
		return "off"
	}
	return value
}

type parameter struct{ Type, Unit string }

func parameters() executor.Catalog[parameter] {
	return executor.Catalog[parameter]{SQL: `SELECT lower(name) AS key, vartype AS type, unit FROM pg_settings`}
}

// SameSetting reports whether two values of a parameter mean the same, as 1GB and 1024MB do.
func SameSetting(ctx context.Context, r *executor.Reader, name, a, b string) (bool, error) {
	switch {
	case a == b:
		return true, nil
	case isEmptyLibraryList(name, a):
		return slices.Equal(sqltext.SplitNameList(a), sqltext.SplitNameList(b)), nil
	case isNameList(name):
		return slices.Equal(nonEmptyNames(a), nonEmptyNames(b)), nil
	}
	known, err := parameters().Start(ctx, r, r.Database(), strings.ToLower(name))()
	if len(known) == 0 {
		return false, err
	}
	switch known[0].Type {
	case "bool", "enum":
		return truthValue(a) == truthValue(b), nil
	case "integer", "real":
		amountA, okA := sqltext.Quantity(a, known[0].Unit)
		amountB, okB := sqltext.Quantity(b, known[0].Unit)
		return okA && okB && amountA == amountB, nil
	}
	return false, nil
}
