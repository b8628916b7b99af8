package postgres

import (
	"context"
	"slices"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
)

// isNameList reports whether the server quotes each element of a parameter's value. It does not say so in any catalog.
func isNameList(parameter string) bool {
	return slices.Contains([]string{
		"search_path", "temp_tablespaces", "local_preload_libraries", "session_preload_libraries",
	}, strings.ToLower(parameter))
}

// parameterName quotes a name such as work_mem or app.tenant.
func parameterName(name string) string {
	return sqltext.Identifier(strings.Split(strings.ToLower(name), ".")...)
}

// setClause sends a list element by element, since one string would become one element.
func setClause(parameter, value string) string {
	spelled := sqltext.Literal(value)
	if names := sqltext.SplitNameList(value); isNameList(parameter) && len(names) > 0 {
		spelled = sqltext.Literals(names)
	}
	return " SET " + parameterName(parameter) + " TO " + spelled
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
	if a == b || isNameList(name) {
		return a == b || slices.Equal(sqltext.SplitNameList(a), sqltext.SplitNameList(b)), nil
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
