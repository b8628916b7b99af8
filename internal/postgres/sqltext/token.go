package sqltext

import (
	"errors"
	"regexp"
	"slices"
	"strings"
)

// This is as much of PostgreSQL's lexer as tells where a user's SQL ends. What the SQL means is for the server to say.

const wordPattern = `[A-Za-z_\x{80}-\x{10FFFF}][\w$\x{80}-\x{10FFFF}]*`

var (
	// A string goes on after a line break and another quote, and an escape string then keeps its escapes.
	token = regexp.MustCompile(`^(?s:\s+|--[^\n\r]*|[eE]'(?:[^'\\]|\\.|''|'[ \t\f]*(?:--[^\n\r]*)?[\n\r](?:\s|--[^\n\r]*[\n\r])*')*'|[eE]'|'(?:[^']|'')*'|"(?:[^"]|"")*"|` +
		wordPattern + `|\$(?:[A-Za-z_\x{80}-\x{10FFFF}][\w\x{80}-\x{10FFFF}]*)?\$|/\*|.)`)
	word = regexp.MustCompile(`^` + wordPattern + `$`)
)

// tokens leaves out white space, and has "--" for each comment.
func tokens(text string) ([]string, error) {
	var found []string
	for text != "" {
		next := token.FindString(text)
		length := len(next)
		switch {
		case next == "'", next == `"`, strings.EqualFold(next, "e'"):
			return nil, errors.New("a quote is not closed")
		case len(next) > 1 && next[0] == '$':
			end := strings.Index(text[length:], next)
			if end < 0 {
				return nil, errors.New("a dollar quote is not closed")
			}
			length += end + length
			next = text[:length]
		case next == "/*":
			if length, next = commentLength(text), "--"; length < 0 {
				return nil, errors.New("a comment is not closed")
			}
		case strings.HasPrefix(next, "--"):
			next = "--"
		}
		if text = text[length:]; strings.TrimSpace(next) != "" {
			found = append(found, next)
		}
	}
	return found, nil
}

// commentLength returns -1 for a comment that does not end. Comments nest.
func commentLength(text string) int {
	for i, depth := 0, 0; i+1 < len(text); i++ {
		switch text[i : i+2] {
		case "/*":
			depth, i = depth+1, i+1
		case "*/":
			if depth, i = depth-1, i+1; depth == 0 {
				return i + 1
			}
		}
	}
	return -1
}

// CheckExpression fails for text that would not stay inside the parentheses of [Expression].
func CheckExpression(text string) error {
	found, err := tokens(text)
	depth := 0
	for _, next := range found {
		switch {
		case next == "(":
			depth++
		case next == ")" && depth == 0:
			return errors.New("it closes a parenthesis that it has not opened")
		case next == ")":
			depth--
		case next == ";":
			return errors.New("it has a semicolon")
		}
	}
	if depth > 0 {
		return errors.New("a parenthesis is not closed")
	}
	return err
}

// CheckType is [CheckExpression] for a type, which has no parentheses around it to end a comment.
func CheckType(text string) error {
	if found, _ := tokens(text); slices.Contains(found, "--") {
		return errors.New("it has a comment")
	}
	return CheckExpression(text)
}

// Fold returns the name that the server makes of a word: without its double quotes, or else with A to Z in lower case.
func Fold(text string) string {
	if name, quoted := Unquote(text); quoted || !word.MatchString(text) {
		return Truncate(name)
	}
	return Truncate(strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, text))
}

// Collations lists the names in an expression's COLLATE clauses, without their schemas.
func Collations(expression string) []string {
	var names []string
	found, _ := tokens(expression)
	found = slices.DeleteFunc(found, func(next string) bool { return next == "--" })
	for i := 1; i < len(found); i++ {
		if strings.EqualFold(found[i-1], "COLLATE") {
			if i+2 < len(found) && found[i+1] == "." {
				i += 2
			}
			names = append(names, Fold(found[i]))
		}
	}
	return names
}

// Calls lists the names that stand before a parenthesis in an expression.
func Calls(expression string) []string {
	var names []string
	found, _ := tokens(expression)
	for i := 1; i < len(found); i++ {
		if found[i] == "(" && (word.MatchString(found[i-1]) || found[i-1][0] == '"') {
			names = append(names, Fold(found[i-1]))
		}
	}
	return names
}

// IsStandardBody reports whether a function's body has the SQL standard's form, which is not a string.
func IsStandardBody(body string) bool {
	found, _ := tokens(body)
	found = slices.DeleteFunc(found, func(next string) bool { return next == "--" })
	return len(found) > 1 && (strings.EqualFold(found[0], "RETURN") || strings.EqualFold(found[0]+" "+found[1], "BEGIN ATOMIC"))
}
