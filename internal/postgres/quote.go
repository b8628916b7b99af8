package postgres

import (
	"crypto/sha256"
	"encoding/csv"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"
)

// MaxNameBytes is the length at which PostgreSQL cuts a name.
const MaxNameBytes = 63

// Public is the grantee that stands for every role.
const Public = "public"

// Truncate returns the name that the server stores for the given one.
func Truncate(name string) string {
	if len(name) <= MaxNameBytes {
		return name
	}
	end := MaxNameBytes
	for end > 0 && !utf8.RuneStart(name[end]) {
		end--
	}
	return name[:end]
}

// interimName is what an object is called between two steps. It follows from the real name, so that a later run finds it.
func interimName(step, name string) string {
	sum := sha256.Sum256([]byte(Truncate(name)))
	return fmt.Sprintf("terraform_%s_%x", step, sum[:8])
}

// identifier quotes a name, or the parts of a qualified one. Quoted, "public" still means PUBLIC as a grantee.
func identifier(parts ...string) string { return pgx.Identifier(parts).Sanitize() }

// literal quotes text for commands that take no parameters. It holds under any standard_conforming_strings.
func literal(text string) string {
	quoted := "'" + strings.ReplaceAll(text, "'", "''") + "'"
	if strings.Contains(text, `\`) {
		return "E" + strings.ReplaceAll(quoted, `\`, `\\`)
	}
	return quoted
}

func identifiers(names []string) string {
	return joinEach(names, ", ", func(name string) string { return identifier(name) })
}

func literals(texts []string) string { return joinEach(texts, ", ", literal) }

// textArray spells a list as the value of an array parameter.
func textArray(texts []string) string {
	return "{" + joinEach(texts, ",", func(text string) string {
		return `"` + strings.ReplaceAll(strings.ReplaceAll(text, `\`, `\\`), `"`, `\"`) + `"`
	}) + "}"
}

func joinEach[T any](items []T, separator string, spell func(T) string) string {
	spelled := make([]string, len(items))
	for i, item := range items {
		spelled[i] = spell(item)
	}
	return strings.Join(spelled, separator)
}

// cascade is the ending of a DROP.
func cascade(on bool) string {
	if on {
		return " CASCADE"
	}
	return " RESTRICT"
}

// unquote takes the double quotes off a name that has them.
func unquote(name string) (bare string, quoted bool) {
	if len(name) < 2 || name[0] != '"' || name[len(name)-1] != '"' {
		return name, false
	}
	return strings.ReplaceAll(name[1:len(name)-1], `""`, `"`), true
}

// SplitName cuts a qualified name at its dots. A part in double quotes may hold dots, and "" for a double quote. It
// returns nil for anything else. Case is kept, with quotes or without.
func SplitName(text string) []string {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma = '.'
	records, err := reader.ReadAll()
	if err != nil || len(records) != 1 || slices.Contains(records[0], "") {
		return nil
	}
	return records[0]
}
