package sqltext

import (
	"encoding/csv"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// MaxNameBytes is the length at which PostgreSQL cuts a name.
const MaxNameBytes = 63

// Truncate returns the name that the server stores for the given name.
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

// Unquote takes the double quotes off a name that has them.
func Unquote(name string) (bare string, quoted bool) {
	if len(name) < 2 || name[0] != '"' || name[len(name)-1] != '"' {
		return name, false
	}
	return strings.ReplaceAll(name[1:len(name)-1], `""`, `"`), true
}

// SplitName cuts a qualified name at its dots. A part in double quotes may hold dots, and "" for a double quote.
// SplitName returns nil for anything else. Case is kept, with quotes or without.
func SplitName(text string) []string {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma = '.'
	records, err := reader.ReadAll()
	if err != nil || len(records) != 1 || slices.Contains(records[0], "") {
		return nil
	}
	return records[0]
}

// Unqualified returns the plain name in "apples" or barn.apples, if the schema is barn. Any other text is returned as it is.
func Unqualified(text, schema string) string {
	if !strings.ContainsAny(text, `."`) {
		return text
	}
	if parts := SplitName(text); len(parts) == 1 || len(parts) == 2 && parts[0] == schema {
		return parts[len(parts)-1]
	}
	return text
}

var listedName = regexp.MustCompile(`"(?:[^"]|"")*"|[^\s,"](?:[^,]*[^\s,])?`)

// SplitNameList reads a list-valued setting as the server stores it: "$user", sales, "a, b".
func SplitNameList(value string) []string {
	names := listedName.FindAllString(value, -1)
	for i, name := range names {
		names[i], _ = Unquote(name)
	}
	return names
}
