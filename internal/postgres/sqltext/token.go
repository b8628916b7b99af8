package sqltext

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// This is as much of PostgreSQL's lexer as tells where a user's SQL ends. What the SQL means is for the server to say.

const wordPattern = `[A-Za-z_\x{80}-\x{10FFFF}][\w$\x{80}-\x{10FFFF}]*`

var (
	token = regexp.MustCompile(`^(?s:[\s\v]+|--[^\n\r]*|[eE]?'|"(?:[^"]|"")*"|` + wordPattern + `|\$(?:[A-Za-z_\x{80}-\x{10FFFF}][\w\x{80}-\x{10FFFF}]*)?\$|/\*|.)`)
	word  = regexp.MustCompile(`^` + wordPattern + `$`)
	// A string goes on after a line break and another quote, and an escape string then keeps its escapes.
	continuation = regexp.MustCompile(`^[ \t\f\v]*(?:--[^\n\r]*)?[\n\r](?:[\s\v]|--[^\n\r]*[\n\r])*'`)
)

// tokens leaves out white space, and has "--" for each comment. It reads strings as the SQL standard does.
func tokens(text string) ([]string, error) {
	var found []string
	for text != "" {
		next := token.FindString(text)
		length, unclosed := len(next), "quote"
		switch {
		case next == `"`:
			length = -1
		case next == "'", strings.EqualFold(next, "e'"):
			length = stringLength(text, length, length > 1)
			next = text[:max(length, 0)]
		case len(next) > 1 && next[0] == '$':
			if end := strings.Index(text[length:], next); end >= 0 {
				length += end + length
				next = text[:length]
			} else {
				length, unclosed = -1, "dollar quote"
			}
		case next == "/*":
			length, next, unclosed = commentLength(text), "--", "comment"
		case strings.HasPrefix(next, "--"):
			next = "--"
		}
		if length < 0 {
			return found, fmt.Errorf("a %s is not closed", unclosed)
		}
		if text = text[length:]; strings.Trim(next, " \t\n\r\f\v") != "" {
			found = append(found, next)
		}
	}
	return found, nil
}

// withoutComments returns no tokens for text that does not end.
func withoutComments(text string) []string {
	found, err := tokens(text)
	return slices.DeleteFunc(found, func(next string) bool { return next == "--" || err != nil })
}

// stringLength takes the position after the opening quote, and returns -1 for a string that does not end.
func stringLength(text string, start int, escapes bool) int {
	for i := start; i < len(text); i++ {
		switch {
		case escapes && text[i] == '\\', strings.HasPrefix(text[i:], "''"):
			i++
		case text[i] == '\'':
			gap := len(continuation.FindString(text[i+1:]))
			if gap == 0 {
				return i + 1
			}
			i += gap
		}
	}
	return -1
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
	depth, errPlace := openParentheses(found)
	if err = cmp.Or(err, errPlace); err == nil && depth > 0 {
		return errors.New("a parenthesis is not closed")
	}
	return err
}

func openParentheses(found []string) (depth int, _ error) {
	for _, next := range found {
		switch {
		case next == "(":
			depth++
		case next == ")" && depth == 0:
			return 0, errors.New("it closes a parenthesis that it has not opened")
		case next == ")":
			depth--
		case next == ";":
			return 0, errors.New("it has a semicolon")
		}
	}
	return depth, nil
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
	return Truncate(LowerASCII(text))
}

// LowerASCII puts A to Z in lower case and leaves other letters alone, as the server does with names.
func LowerASCII(text string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, text)
}

// Collations lists the names in an expression's COLLATE clauses, without their schemas.
func Collations(expression string) []string {
	var names []string
	found := withoutComments(expression)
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

// Call is a name that stands before a parenthesis. Schema is empty if the name has none.
type Call struct{ Schema, Name string }

// Calls lists the calls in an expression.
func Calls(expression string) []Call {
	var calls []Call
	found := withoutComments(expression)
	for i := 1; i < len(found); i++ {
		if found[i] == "(" && isName(found[i-1]) {
			call := Call{Name: Fold(found[i-1])}
			if i >= 3 && found[i-2] == "." {
				call.Schema = Fold(found[i-3])
			}
			calls = append(calls, call)
		}
	}
	return calls
}

func isName(next string) bool { return word.MatchString(next) || next[0] == '"' }

// Names lists the words and quoted names in an expression, folded.
func Names(expression string) []string {
	var names []string
	for _, next := range withoutComments(expression) {
		if isName(next) {
			names = append(names, Fold(next))
		}
	}
	return names
}

// IsStandardBody reports whether a function's body has the SQL standard's form, which is not a string.
func IsStandardBody(body string) bool {
	found := withoutComments(body)
	return len(found) > 1 && (strings.EqualFold(found[0], "RETURN") || strings.EqualFold(found[0]+" "+found[1], "BEGIN ATOMIC"))
}
