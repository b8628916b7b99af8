package provider

import (
	"context"
	"errors"
	"maps"
	"regexp"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
)

// wrappedBody is the older way to write a body. Only comments and the clauses of CREATE FUNCTION may stand before its
// dollar quote, so code that merely holds a dollar-quoted string is left whole.
var wrappedBody = regexp.MustCompile(`(?is)^(?:\s|--[^\n]*\n|/\*.*?\*/)*` +
	`(?:(?:AS|LANGUAGE|RETURNS|IMMUTABLE|STABLE|VOLATILE|STRICT|CALLED|SECURITY|PARALLEL|COST|ROWS|LEAKPROOF|SET)\b[^$;]*)?` +
	`(\$[a-z_]*\$)\s(.*)\s(\$[a-z_]*\$)`)

func unwrapBody(body string) string {
	if parts := wrappedBody.FindStringSubmatch(body); parts != nil && parts[1] == parts[3] && !strings.Contains(parts[2], parts[1]) {
		return parts[2]
	}
	return body
}

// sameArgument finds the function first, so that a database or schema that has been renamed is an error and not a difference.
func sameArgument(ctx context.Context, c comparison) (bool, error) {
	found, err := c.client.ReadFunction(ctx, functionSignature(c.prior))
	if err != nil || c.position >= len(found.Arguments) {
		return false, err
	}
	want := plannedArgument(c.planned.blocks("arg")[c.position])
	spelled, err := keepArgumentSpelling(ctx, c.client, found.Database, want, found.Arguments[c.position])
	return spelled == want, err
}

func keepArgumentSpelling(ctx context.Context, client *postgres.Client, database string, written, stored postgres.Argument) (postgres.Argument, error) {
	kept := stored
	if postgres.SameArgumentName(stored.Name, written.Name) {
		kept.Name = written.Name
	}
	var errType, errDefault error
	kept.Type, errType = keepSpelling(written.Type, stored.Type, func(a, b string) (bool, error) {
		return client.SameType(ctx, database, a, b)
	})
	kept.Default, errDefault = keepSpelling(written.Default, stored.Default, func(a, b string) (bool, error) {
		return client.SameValue(ctx, database, stored.Type, a, b)
	})
	return kept, errors.Join(errType, errDefault)
}

func observedArguments(ctx context.Context, o *object, found postgres.Function) ([]attributes, error) {
	written := o.blocks("arg")
	blocks := make([]attributes, len(found.Arguments))
	for i, a := range found.Arguments {
		if i < len(written) {
			var err error
			if a, err = keepArgumentSpelling(ctx, o.client, found.Database, plannedArgument(written[i]), a); err != nil {
				return nil, err
			}
			a.Mode = keepCase(written[i].text("mode"), a.Mode)
		}
		blocks[i] = attributes{"name": a.Name, "type": a.Type, "mode": a.Mode, "default": a.Default}
	}
	return blocks, nil
}

func sameSettings(ctx context.Context, c comparison) (bool, error) {
	if c.planned.get("settings") == nil {
		return true, nil
	}
	want := c.planned.textMap("settings")
	spelled, err := observedSettings(ctx, c.client, want, c.prior.textMap("settings"))
	return maps.Equal(spelled, want), err
}

func observedSettings(ctx context.Context, client *postgres.Client, written, stored postgres.Pairs) (map[string]string, error) {
	return keepPairSpelling(written, stored, func(name, a, b string) (bool, error) { return client.SameSetting(ctx, name, a, b) })
}

// keepPairSpelling is keepSpelling for parameters, whose names have no case.
func keepPairSpelling(written, stored postgres.Pairs, same func(name, a, b string) (bool, error)) (map[string]string, error) {
	kept := map[string]string{}
	for name, value := range stored {
		for spelling := range written {
			name = keepCase(spelling, name)
		}
		if text, ok := written[name]; ok && text != value {
			if agrees, err := same(name, text, value); err != nil {
				return nil, err
			} else if agrees {
				value = text
			}
		}
		kept[name] = value
	}
	return kept, nil
}
