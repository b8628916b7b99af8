package provider

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/resource"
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

// keepBodySpelling keeps the user's spelling of an SQL-standard body while the server prints the same text as just after the write. The server
// cannot compare two such bodies without storing them.
func keepBodySpelling(written functionModel, found postgres.Function, afterWrite bool) (body, digest string) {
	if !found.HasStandardBody() {
		return found.Body, ""
	}
	if digest = fmt.Sprintf("%.16x", sha256.Sum256([]byte(found.Body))); afterWrite || digest == written.bodyDigest {
		return written.Body, digest
	}
	return found.Body, digest
}

func functionSpellings() resource.Rules {
	sameResult := func(ctx context.Context, c resource.Comparison) (bool, error) {
		return postgres.SameResult(ctx, c.Reader, c.Stored.Name("database"), c.Prior.Text("returns"), c.Planned.Text("returns"))
	}
	sameDefault := func(ctx context.Context, c resource.Comparison) (bool, error) {
		return postgres.SameValue(ctx, c.Reader, c.Stored.Name("database"), c.Prior.Text("type"), c.Prior.Text("default"), c.Planned.Text("default"))
	}
	sameSettings := func(ctx context.Context, c resource.Comparison) (bool, error) {
		want := c.Planned.TextMap("settings")
		spelled, err := keepSettingSpellings(ctx, c.Reader, want, c.Prior.TextMap("settings"))
		return maps.Equal(spelled, want), err
	}
	arguments := customdiff.Keyed("arg")
	return resource.Rules{
		customdiff.When(resource.RespelledOrUnreadable(sameResult, "returns")).Keep("returns"),
		arguments.When(resource.RespelledOrUnreadable(sameArgument, "name", "type", "mode")).Keep("name", "type", "mode"),
		arguments.When(resource.Respelled(sameDefault, "default")).Keep("default"),
		customdiff.When(resource.Respelled(sameSettings, "settings")).Keep("settings"),
	}
}

func sameArgument(ctx context.Context, c resource.Comparison) (bool, error) {
	mode := func(block attribute.Values) string { return strings.ToUpper(cmp.Or(block.Text("mode"), "IN")) }
	database, prior, planned := c.Stored.Name("database"), c.Prior.Text("name"), c.Planned.Text("name")
	if mode(c.Prior) != mode(c.Planned) {
		return false, nil
	}
	if prior != planned { // Only the stored name tells whether the server has folded its case.
		like := decodeSignature(c.Stored)
		like.Database, like.Schema = database, c.Stored.Name("schema")
		found, err := postgres.ReadFunction(ctx, c.Reader, like)
		if !slices.ContainsFunc(found.Arguments, func(a postgres.Argument) bool {
			return postgres.SameArgumentName(a.Name, prior) && postgres.SameArgumentName(a.Name, planned)
		}) {
			return false, err
		}
	}
	return postgres.SameType(ctx, c.Reader, database, c.Prior.Text("type"), c.Planned.Text("type"))
}

// encodeArguments keeps the user's spelling of each part that the server agrees with.
func encodeArguments(ctx context.Context, c *resource.Call, written functionModel, found postgres.Function) ([]attribute.Map, error) {
	blocks := make([]attribute.Map, len(found.Arguments))
	for i, stored := range found.Arguments {
		kept := stored
		if sqltext.Fold(stored.Name) != stored.Name {
			kept.Name = sqltext.Identifier(stored.Name)
		}
		if i < len(written.Arguments) {
			spelling := written.Arguments[i]
			if postgres.SameArgumentName(stored.Name, spelling.Name) {
				kept.Name = spelling.Name
			}
			var errType, errDefault error
			kept.Type, errType = keepSpelling(spelling.Type, stored.Type, func(a, b string) (bool, error) {
				return postgres.SameType(ctx, c.Reader, found.Database, a, b)
			})
			kept.Default, errDefault = keepSpelling(spelling.Default, stored.Default, func(a, b string) (bool, error) {
				return c.Presuming(postgres.SameValue(ctx, c.Reader, found.Database, stored.Type, a, b))
			})
			if kept.Mode = keepCase(written.writtenModes[i], stored.Mode); errType != nil || errDefault != nil {
				return nil, cmp.Or(errType, errDefault)
			}
		}
		blocks[i] = attribute.Map{"name": kept.Name, "type": kept.Type, "mode": kept.Mode, "default": kept.Default}
	}
	return blocks, nil
}

func keepSettingSpellings(ctx context.Context, r *executor.Reader, written, stored postgres.Pairs) (map[string]string, error) {
	return keepPairSpellings(written, stored, func(name, a, b string) (bool, error) { return postgres.SameSetting(ctx, r, name, a, b) })
}
