package customdiff_test

import (
	"context"
	"strings"
	"testing"

	"github.com/hashicorp/go-cty/cty"
	sdk "github.com/hashicorp/terraform-plugin-sdk/v2/helper/customdiff"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/plantest"
)

func TestMisuseFailsThePlanThoughTheRuleDoesNotFire(t *testing.T) {
	never := customdiff.When(customdiff.Or())
	unreached := func(c customdiff.Condition) rule { return customdiff.When(customdiff.Or(), c).ForceNew() }
	answer := func(context.Context, *customdiff.Values, any) (int, error) { return 1, nil }
	no := func(context.Context, *schema.ResourceDiff, any) bool { return false }
	for _, c := range []struct {
		rule rule
		want string
	}{
		{never.Recreate("statsu"), `When(never).Recreate("statsu"): key "statsu": the schema has no "statsu"; the closest is "status"`},
		{never.Recreate("name"), `"name" is not Computed; name a Computed attribute`},
		{never.Computed("name"), `"name" is not Computed; set Computed: true`},
		{never.Computed(), "names no key"},
		{never.Computed("volume.*.serial"), "is in an element of a set"},
		{never.SetNew("name", "x"), "is not Computed"},
		{never.SetNew("status", 1), `"status" has type string, not int`},
		{never.Message("m").Then(), "only Require and Forbid"},
		{never.ZeroIsUnset().ForceNew(), "only Require and Forbid"},
		{customdiff.Each("volume").When(customdiff.Creating()).Require("size"), "use Keyed in place of Each"},
		{customdiff.Each("volume").When().ForceNew("size"), "use Keyed in place of Each"},
		{never.SetNew("status", nil), "cannot plan nil"},
		{never.SetNew("status", customdiff.From(answer)), `"status" has type string, not int`},
		{never.SetNew("retries", customdiff.From(answer, customdiff.Planned("sise"))), `the closest is "size"`},
		{never.SetID(customdiff.Source[string]{}), "build it with From"},
		{never.ForceNew("disk.size"), "follow it with an index or *"},
		{never.ForceNew("volume.0.size"), "have no position"},
		{never.ForceNew("disk.*.sise"), `the closest is "size"`},
		{never.Keep("name.0"), "has no parts"},
		{never.Require("status"), "cannot be configured"},
		{never.Reject("nme", "x"), `the closest is "name"`},
		{never.Warn("", "x"), "summary is empty"},
		{unreached(customdiff.Prior("size").Is("1")), `"size" has type int, not string`},
		{unreached(customdiff.Prior("size").Is()), "no value"},
		{unreached(customdiff.Decreased("name")), `"name" has type string, not float64`},
		{unreached(customdiff.Decreased("volume.*.size")), "pair them with Keyed"},
		{unreached(customdiff.Value(customdiff.Planned("members"), "", func([]int) bool { return true })), "has type []string, not []int"},
		{unreached(customdiff.Value[int](customdiff.Planned("size"), "", nil)), "is nil"},
		{unreached(customdiff.Condition{}), "Condition is empty"},
		{unreached(customdiff.Holds("", func(context.Context, *customdiff.Values, *testing.T) (bool, error) { return true, nil })), "not *testing.T"},
		{customdiff.When(customdiff.Holds("", func(_ context.Context, v *customdiff.Values, _ any) (bool, error) {
			return customdiff.Get[bool](v, customdiff.Planned("size")), nil
		})).ForceNew(), `"size" has type int, not bool`},
		{customdiff.Validate("size", func(string) error { return nil }), "change the type in the callback"},
		{customdiff.If(no, customdiff.All(never.ForceNew("sise"))), `the closest is "size"`},
		{never.Then(customdiff.Sequence(never.ForceNew("sise"))), `the closest is "size"`},
		{customdiff.When(customdiff.Changed("sise")).Then(), `the closest is "size"`},
		{never.Then(nil), "is nil"},
		{customdiff.Keyed("disk").When().Then(), "about the whole resource"},
		{customdiff.Keyed("disk").When(customdiff.Planned("kind").Root().IsEmpty()).ForceNew(), `the schema has no "kind"`},
		{unreached(customdiff.Config("size").Is("1")), `"size" has type int, not string`},
		{customdiff.Claim("sise", customdiff.Source[[]port]{}), `the closest is "size"`},
		{customdiff.Claim("size", customdiff.Source[[]port]{}), "build it with From"},
		{never.Preview(nil), "is nil"},
		{sdk.All(never.Preview(sayCalls("name"))), "list it in this package's All"},
		{customdiff.Keyed("disk").When().Preview(sayCalls("name")), "about the whole resource"},
		{nil, "is nil"},
		{customdiff.Rule{}.ForceNew(), "Condition is empty"},
		{customdiff.Keyed("zones", "name").Unique(), "name a list or a set of blocks"},
		{customdiff.Keyed("disk", "serial").Unique(), "cannot identify a block"},
		{customdiff.Keyed("volume").Unique(), "name the arguments that identify one"},
		{customdiff.Keyed("disk", "name").When().ForceNew("engine"), `the schema has no "engine"`},
		{customdiff.Keyed("disk", "name").When().PreventDestroy("x"), "about the whole resource"},
		{sdk.All(never.PreventDestroy("x")), "list it in this package's All"},
		{customdiff.Parent("thing", "members"), "name a string or a number"},
		{customdiff.ChildOf("thing", "zones.*", "name").Replace(), "only a child's last key"},
		{customdiff.ChildOf("thing").Replace(), "names no key"},
		{customdiff.ChildOf("thing", "name").When(customdiff.Changed("sise")).Restore(), `the closest is "size"`},
	} {
		got, err := plantest.Plan(resource(wide(), c.rule), plantest.Case{Config: V{}})
		if err != nil || len(got.Errors) != 1 || !strings.Contains(got.String(), c.want) || !strings.Contains(got.String(), "bug in the provider") {
			t.Errorf("got %v (%v), want an error with %q", got, err, c.want)
		}
	}
}

func TestRulesWithoutNewServer(t *testing.T) {
	plan := func(r rule) (*terraform.InstanceDiff, error) {
		state := &terraform.InstanceState{ID: "a", Attributes: map[string]string{"status": "gone", "size": "2"}}
		return resource(wide(), r).SimpleDiff(context.Background(), state, terraform.NewResourceConfigRaw(V{"size": 1}), nil)
	}
	never := customdiff.When(customdiff.Or())
	for _, r := range []rule{
		never.Warn("a", "b"), never.PreventDestroy("a"), never.Cascade(), nameAsID(), customdiff.Parent("a", "name"), customdiff.ChildOf("a", "name").Replace(),
		customdiff.Claim("", customdiff.Source[[]port]{}), never.Preview(sayCalls("name")),
		func(ctx context.Context, _ *schema.ResourceDiff, _ any) error {
			return customdiff.AddWarning(ctx, "", "a", "b")
		},
	} {
		if _, err := plan(r); err == nil || !strings.Contains(err.Error(), "customdiff.NewServer") {
			t.Errorf("got %v, want to be told of NewServer", err)
		}
	}
	for key, r := range map[string]rule{
		"status": customdiff.When(customdiff.Prior("status").Is("gone")).Recreate("status"),
		"size":   customdiff.When(customdiff.Decreased("size")).ForceNew("size"),
	} {
		if diff, err := plan(r); err != nil || !diff.Attributes[key].RequiresNew {
			t.Errorf("%s does not force a replacement: %v", key, err)
		}
	}
	_, err := plan(customdiff.When().Reject("size", "no"))
	if located, ok := err.(cty.PathError); !ok || !located.Path.Equals(cty.GetAttrPath("size")) { //nolint:errorlint // The SDK does not unwrap.
		t.Errorf("a lone error has lost its path: %#v", err)
	}
	for _, d := range []*schema.ResourceDiff{nil, {}} {
		if err := never.ForceNew()(context.Background(), d, nil); err == nil || !strings.Contains(err.Error(), "plantest") {
			t.Errorf("a diff that the SDK did not make: got %v", err)
		}
	}
}
