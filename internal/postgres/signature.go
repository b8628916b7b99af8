package postgres

import (
	"context"
	"errors"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// SplitSignature takes "weigh(int, text)" apart. ok is false for a bare name.
func SplitSignature(text string) (name string, arguments []string, ok bool) {
	name, list, ok := strings.Cut(text, "(")
	if list, closed := strings.CutSuffix(strings.TrimSpace(list), ")"); ok && closed {
		return strings.TrimSpace(name), splitArguments(list), true
	}
	return text, nil, false
}

// splitArguments cuts at the commas that are outside quotes and parentheses.
func splitArguments(list string) []string {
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
	return arguments
}

// argumentTypes asks the server for the type OIDs of a signature's input arguments, spelt as pg_proc.proargtypes is.
// An argument may start with a mode and a name. ok is false if one names no type.
func (c *Client) argumentTypes(ctx context.Context, database string, arguments []string) (types string, ok bool, err error) {
	var readings [][]*request
	for _, argument := range arguments {
		words := strings.Fields(argument)
		if len(words) > 1 && strings.EqualFold(words[0], "OUT") {
			continue
		}
		var candidates []*request
		for skip := range min(len(words), 3) {
			candidates = append(candidates, c.enqueue(ctx, database,
				command("SELECT pg_catalog.to_regtype($1)::pg_catalog.oid", strings.Join(words[skip:], " ")).onUserPath()))
		}
		readings = append(readings, candidates)
	}
	oids := make([]string, len(readings))
	for i, candidates := range readings {
		for _, candidate := range candidates {
			result, err := candidate.wait(ctx)
			if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == codeSyntax {
				continue
			} else if err != nil {
				return "", false, err
			}
			if oids[i] = string(result[0][0]); oids[i] != "" {
				break
			}
		}
		if oids[i] == "" {
			return "", false, nil
		}
	}
	return strings.Join(oids, " "), true, nil
}
