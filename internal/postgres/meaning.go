package postgres

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Types and expressions are SQL. Whether two spellings mean the same is for the server to say.

func (c *Client) startType(ctx context.Context, database, spelling string) func() (oid string, err error) {
	r := c.enqueueShared(ctx, database, command("SELECT pg_catalog.to_regtype($1)::pg_catalog.oid", spelling).onUserPath())
	return func() (string, error) {
		result, err := r.wait(ctx)
		switch {
		case isUsersMistake(err):
			return "", nil
		case err != nil:
			return "", err
		}
		return string(result[0][0]), nil
	}
}

// argumentTypes returns the type OIDs of a signature's input arguments, spelt as pg_proc.proargtypes is. An argument
// may start with a mode and a name. known is false if one names no type.
func (c *Client) argumentTypes(ctx context.Context, database string, arguments []string) (types string, known bool, err error) {
	var oids []string
	for _, argument := range arguments {
		words := strings.Fields(argument)
		if len(words) > 1 && strings.EqualFold(words[0], "OUT") {
			continue
		}
		oid := ""
		for skip := 0; oid == "" && skip < min(len(words), 3); skip++ {
			if oid, err = c.startType(ctx, database, strings.Join(words[skip:], " "))(); err != nil {
				return "", false, err
			}
		}
		if oid == "" {
			return "", false, nil
		}
		oids = append(oids, oid)
	}
	return strings.Join(oids, " "), true, nil
}

// SameType reports whether two spellings name one type, as int and integer do. A length or precision does not count.
func (c *Client) SameType(ctx context.Context, database, a, b string) (bool, error) {
	if a == b {
		return true, nil
	}
	awaitA, awaitB := c.startType(ctx, database, a), c.startType(ctx, database, b)
	oidA, err := awaitA()
	if err != nil {
		return false, err
	}
	oidB, err := awaitB()
	return oidA != "" && oidA == oidB, err
}

var (
	setResult   = regexp.MustCompile(`(?is)^\s*SETOF\s+(.*)$`)
	tableResult = regexp.MustCompile(`(?is)^\s*TABLE\s*\((.*)\)\s*$`)
	namedColumn = regexp.MustCompile(`(?s)^("(?:[^"]|"")+"|\S+)\s+(.*)$`)
)

// splitResult takes a function's result apart into its shape, which includes a table's column names, and its types.
func splitResult(result string) (shape string, types []string) {
	if set := setResult.FindStringSubmatch(result); set != nil {
		return "SETOF", set[1:]
	}
	table := tableResult.FindStringSubmatch(result)
	if table == nil {
		return "", []string{result}
	}
	for _, column := range splitArguments(table[1]) {
		parts := namedColumn.FindStringSubmatch(column)
		if parts == nil {
			return "", []string{result}
		}
		name, quoted := unquote(parts[1])
		if !quoted {
			name = strings.ToLower(name)
		}
		shape, types = shape+identifier(name), append(types, parts[2])
	}
	return shape, types
}

// SameResult is SameType for what follows RETURNS, which may also be SETOF a type or a TABLE.
func (c *Client) SameResult(ctx context.Context, database, a, b string) (bool, error) {
	shapeA, typesA := splitResult(a)
	shapeB, typesB := splitResult(b)
	if shapeA != shapeB || len(typesA) != len(typesB) {
		return false, nil
	}
	for i := range typesA {
		if same, err := c.SameType(ctx, database, typesA[i], typesB[i]); !same {
			return false, err
		}
	}
	return true, nil
}

// SameValue reports whether two expressions give a value of the named type in the same way, as 'ripe' and 'ripe'::text do.
func (c *Client) SameValue(ctx context.Context, database, ofType, a, b string) (bool, error) {
	if a == b || a == "" || b == "" {
		return a == b, nil
	}
	return c.samePlan(ctx, database, "CAST("+expression(a)+" AS "+ofType+"), CAST("+expression(b)+" AS "+ofType+")")
}

// SameExpression reports whether two expressions over a table's row are one, as LOWER( kind ) and lower(kind) are.
func (c *Client) SameExpression(ctx context.Context, database string, over Table, a, b string) (bool, error) {
	if a == b || a == "" || b == "" {
		return a == b, nil
	}
	// A row of the table's type stands in for the table, which the admin may have no right to read.
	return c.samePlan(ctx, database, fmt.Sprintf("%s, %s FROM pg_catalog.json_populate_record(NULL::%s, '{}') AS %s",
		expression(a), expression(b), over.sql(), identifier(over.Name)))
}

// samePlan has the planner print two outputs in its own spelling. The query is not run.
func (c *Client) samePlan(ctx context.Context, database, selectList string) (bool, error) {
	result, err := c.enqueueShared(ctx, database, command("EXPLAIN (VERBOSE, FORMAT JSON) SELECT "+selectList).onUserPath()).wait(ctx)
	switch {
	case isUsersMistake(err):
		return false, nil
	case err != nil:
		return false, err
	}
	var plans []struct{ Plan struct{ Output []string } }
	if err := json.Unmarshal(result[0][0], &plans); err != nil {
		return false, fmt.Errorf("reading the server's plan: %w", err)
	}
	outputs := plans[0].Plan.Output
	return len(outputs) == 2 && len(slices.Compact(outputs)) == 1, nil
}

// expression encloses a user's expression. The line break ends a trailing comment.
func expression(text string) string { return "(" + text + "\n)" }
