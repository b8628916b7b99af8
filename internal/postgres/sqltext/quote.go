// Package sqltext writes a user's text into SQL so that it stays text, and reads names as people write them.
package sqltext

import (
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
)

// Unknown stands in a preview for a value that is not known until apply.
const Unknown = "(known after apply)"

// Hidden stands for a secret in a preview, a log or an error.
const Hidden = "(hidden)"

// Identifier quotes a name, or the parts of a qualified name. Quoted, "public" still means PUBLIC as a grantee.
func Identifier(parts ...string) string { return pgx.Identifier(parts).Sanitize() }

// Identifiers quotes each name, with commas between the names.
func Identifiers(names []string) string {
	return Join(names, ", ", func(name string) string { return Identifier(name) })
}

// Literal quotes text for commands that take no parameters. The result holds under any standard_conforming_strings.
func Literal(text string) string {
	quoted := "'" + strings.ReplaceAll(text, "'", "''") + "'"
	if strings.Contains(text, `\`) {
		return "E" + strings.ReplaceAll(quoted, `\`, `\\`)
	}
	return quoted
}

// Literals quotes each text, with commas between the texts.
func Literals(texts []string) string { return Join(texts, ", ", Literal) }

// Array spells a list as the value of an array parameter.
func Array(texts []string) string {
	return "{" + Join(texts, ",", func(text string) string {
		return `"` + strings.ReplaceAll(strings.ReplaceAll(text, `\`, `\\`), `"`, `\"`) + `"`
	}) + "}"
}

// Expression puts a user's expression in parentheses, with a line break to end any comment in the expression.
func Expression(text string) string {
	if strings.Contains(text, "--") {
		text += "\n"
	}
	return "(" + text + ")"
}

// Cascade is the ending of a DROP.
func Cascade(on bool) string {
	if on {
		return " CASCADE"
	}
	return " RESTRICT"
}

// Join spells each item, with a separator between the items.
func Join[T any](items []T, separator string, spell func(T) string) string {
	spelled := make([]string, len(items))
	for i, item := range items {
		spelled[i] = spell(item)
	}
	return strings.Join(spelled, separator)
}

// SomeOf lists, for a message, the first few of what may be thousands.
func SomeOf(items []string) string {
	const shown = 20
	if len(items) <= shown {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
}
