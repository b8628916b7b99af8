package postgres

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// isNameList reports whether the server quotes each element of a parameter's value. It does not say so in any catalog.
func isNameList(parameter string) bool {
	return slices.Contains([]string{
		"search_path", "temp_tablespaces", "local_preload_libraries", "session_preload_libraries",
	}, strings.ToLower(parameter))
}

var listedName = regexp.MustCompile(`"(?:[^"]|"")*"|[^\s,"](?:[^,]*[^\s,])?`)

// splitNameList reads a list-valued setting as the server stores it: "$user", sales, "a, b".
func splitNameList(value string) []string {
	names := listedName.FindAllString(value, -1)
	for i, name := range names {
		names[i], _ = unquote(name)
	}
	return names
}

// parameterName quotes a name such as work_mem or app.tenant.
func parameterName(name string) string {
	return identifier(strings.Split(strings.ToLower(name), ".")...)
}

// setClause sends a list element by element, since one string would become one element.
func setClause(parameter, value string) string {
	spelled := literal(value)
	if names := splitNameList(value); isNameList(parameter) && len(names) > 0 {
		spelled = literals(names)
	}
	return " SET " + parameterName(parameter) + " TO " + spelled
}

func unitSize(unit string) float64 {
	return map[string]float64{
		"us": 0.001, "ms": 1, "s": 1e3, "min": 60e3, "h": 3600e3, "d": 86400e3,
		"B": 1, "kB": 1 << 10, "8kB": 8 << 10, "MB": 1 << 20, "GB": 1 << 30, "TB": 1 << 40,
	}[unit]
}

// quantity reads a number with an optional unit, such as 30000 or '1.5 min', in a parameter's own unit.
func quantity(value, baseUnit string) (float64, bool) {
	value = strings.TrimSpace(value)
	if whole, err := strconv.ParseInt(value, 0, 64); err == nil {
		return float64(whole), true
	}
	number := strings.TrimRight(value, "dhimnsuBkMGT")
	amount, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if unit := value[len(number):]; unit != "" {
		return amount * unitSize(unit) / unitSize(baseUnit), err == nil && unitSize(unit) != 0 && unitSize(baseUnit) != 0
	}
	return amount, err == nil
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

func parameters() catalog[parameter] {
	return catalog[parameter]{sql: `SELECT lower(name) AS key, vartype AS type, unit FROM pg_settings`}
}

// SameSetting reports whether two values of a parameter mean the same, as 1GB and 1024MB do.
func (c *Client) SameSetting(ctx context.Context, name, a, b string) (bool, error) {
	if a == b || isNameList(name) {
		return a == b || slices.Equal(splitNameList(a), splitNameList(b)), nil
	}
	known, err := parameters().start(ctx, c, c.options.Database, strings.ToLower(name))()
	if len(known) == 0 {
		return false, err
	}
	switch known[0].Type {
	case "bool", "enum":
		return truthValue(a) == truthValue(b), nil
	case "integer", "real":
		amountA, okA := quantity(a, known[0].Unit)
		amountB, okB := quantity(b, known[0].Unit)
		return okA && okB && amountA == amountB, nil
	}
	return false, nil
}

// Setting returns a parameter's value, whatever the case of its name.
func (p Pairs) Setting(name string) (value string, ok bool) {
	for stored, value := range p {
		if strings.EqualFold(stored, name) {
			return value, true
		}
	}
	return "", false
}
