package sqltext

import (
	"regexp"
	"strings"
)

// quotedRoutine is a signature whose name is in double quotes, and so may hold a parenthesis.
var quotedRoutine = regexp.MustCompile(`(?s)^\s*("(?:[^"]|"")*")\s*\((.*)$`)

// SplitSignature takes "weigh(int, text)" apart. ok is false for a bare name.
func SplitSignature(text string) (name string, arguments []string, ok bool) {
	name, list, ok := strings.Cut(text, "(")
	if parts := quotedRoutine.FindStringSubmatch(text); parts != nil {
		name, list = parts[1], parts[2]
	}
	if list, closed := strings.CutSuffix(strings.TrimSpace(list), ")"); ok && closed {
		if arguments = SplitArguments(list); arguments != nil || strings.TrimSpace(list) == "" {
			return strings.TrimSpace(name), arguments, true
		}
	}
	return text, nil, false
}

// SplitArguments cuts at the commas that are outside quotes and parentheses. It returns nil if those are not closed.
func SplitArguments(list string) []string {
	if strings.TrimSpace(list) == "" {
		return nil
	}
	var (
		arguments    []string
		depth, start int
		quoted       bool
	)
	for i, r := range list + "," {
		switch {
		case r == '"':
			quoted = !quoted
		case quoted:
		case r == '(':
			depth++
		case r == ')':
			depth--
		case r == ',' && depth == 0:
			arguments, start = append(arguments, strings.TrimSpace(list[start:i])), i+1
		}
	}
	if quoted || depth != 0 {
		return nil
	}
	return arguments
}
