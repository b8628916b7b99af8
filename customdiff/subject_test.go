package customdiff_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
)

func TestWritten(t *testing.T) {
	written := customdiff.Config
	for _, c := range []struct {
		why           string
		condition     customdiff.Condition
		prior, config V
		want          string
	}{
		{"a default does not count", written("tier").Is(""), nil, V{}, "true"},
		{"nor does one in a block", written("disk.0.kind").IsEmpty(), nil, V{"disk": L{V{"name": "x"}}}, "true"},
		{"a suppressed spelling", written("engine").Is("PG"), V{"engine": "pg"}, V{"engine": "PG"}, "true"},
		{"Computed and left out, on create", written("region").Is(""), nil, V{}, "true"},
		{"Computed and left out, with a prior value", written("region").Is("eu"), V{"region": "eu"}, V{}, "false"},
		{"a function gets the zero", customdiff.Value(written("retries"), "is 0", func(n int) bool { return n == 0 }), nil, V{}, "true"},
		{"an element of a set", written("members.*").Is("b"), nil, V{"members": L{"a", "b"}}, "true"},
		{"unknown", written("region").Is("eu"), V{"region": "eu"}, V{"region": unknown}, "unknown"},
	} {
		if got := truthOf(t, c.condition, c.prior, c.config); got != c.want {
			t.Errorf("%s: %s is %s, want %s", c.why, c.condition, got, c.want)
		}
	}
}

func TestRootSubjectInsideABlock(t *testing.T) {
	planned, disks := customdiff.Planned, customdiff.Keyed("disk", "name")
	describe := customdiff.From(func(_ context.Context, v *customdiff.Values, _ any) (string, error) {
		get := func(s customdiff.Subject) string { return customdiff.Get[string](v, s) }
		return fmt.Sprintf("%s of %s, once %s, ID %s, tier %q", get(planned("name")), get(planned("name").Root()),
			get(customdiff.Prior("name").Root()), get(customdiff.Prior("id").Root()), get(customdiff.Config("tier").Root())), nil
	}, planned("engine").Root())
	prior := V{"name": "old"}
	config := V{"name": "new", "public": true, "disk": L{V{"name": "x"}}}
	check(t, resource(wide(), disks.When(planned("public").Root().Is(true)).WarnWith("Disk", describe)),
		row{"the block and the resource", prior, config, `update` + "\n" + `Warning: Disk (test): x of new, once old, ID test, tier ""`, nil},
		row{"a false condition", prior, with(config, "public", false), "update", nil},
		row{"a listed read is unknown", prior, with(config, "engine", unknown), "update", nil},
		row{"another read is unknown", prior, with(config, "name", unknown), "update", nil},
	)
}
