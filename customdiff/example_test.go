package customdiff_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/plantest"
)

// show prints the plan of a resource that has the given attributes and rule, from a prior state to a configuration.
func show(attributes map[string]*schema.Schema, rule schema.CustomizeDiffFunc, prior, config plantest.Values, keys ...string) {
	result, err := plantest.Plan(&schema.Resource{Schema: attributes, CustomizeDiff: rule}, plantest.Case{Prior: prior, Config: config})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result)
	for _, key := range keys {
		fmt.Println(key, "=", result.Planned[key])
	}
}

// An object that the API still returns, but that is dead, is replaced.
func Example() {
	resource := &schema.Resource{
		Schema:        map[string]*schema.Schema{"status": {Type: schema.TypeString, Computed: true}},
		CustomizeDiff: customdiff.When(customdiff.Prior("status").Is("gone")).Recreate("status"),
	}

	result, err := plantest.Plan(resource, plantest.Case{Prior: plantest.Values{"status": "gone"}, Config: plantest.Values{}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result)
	// Output: replace (status)
}

func ExampleAll() {
	rules := customdiff.All(
		customdiff.When(customdiff.Planned("engine").Is("mysql")).Require("size"),
		customdiff.When(customdiff.Configured("engine")).Forbid("image"),
	)

	attributes := fields{"engine": text(), "size": number(), "image": text()}
	show(attributes, rules, nil, plantest.Values{"engine": "mysql", "image": "x"})
	show(attributes, rules, nil, plantest.Values{"engine": plantest.Unknown, "image": "x"})
	// Output:
	// failed
	// Error: size: must be set when engine is "mysql"
	// Error: image: cannot be set when engine is set
	// create
}

func ExampleRule_ForceNew() {
	noUpdateAPI := customdiff.When().ForceNew()

	attributes := fields{"disk": blocks(schema.TypeList, fields{"size": number()})}
	show(attributes, noUpdateAPI, plantest.Values{"disk": []plantest.Values{{"size": 1}}}, plantest.Values{"disk": []plantest.Values{{"size": 2}}})
	// Output: replace (disk.0.size)
}

func ExampleDecreased() {
	rule := customdiff.When(customdiff.Decreased("size")).ForceNew("size")

	show(fields{"size": number()}, rule, plantest.Values{"size": 2}, plantest.Values{"size": 3})
	show(fields{"size": number()}, rule, plantest.Values{"size": 2}, plantest.Values{"size": 1})
	// Output:
	// update
	// replace (size)
}

func ExampleTransition() {
	rule := customdiff.When(customdiff.Transition("tier", "leaves premium", func(prior, _ string) (bool, error) {
		return prior == "premium", nil
	})).ForceNew("tier")

	show(fields{"tier": text()}, rule, plantest.Values{"tier": "premium"}, plantest.Values{"tier": "basic"})
	// Output: replace (tier)
}

func ExampleValue() {
	privileged := customdiff.Value(customdiff.Planned("listener.*.port"), "is below 1024", func(port int) bool { return port < 1024 })
	rule := customdiff.When(privileged).Require("user")

	attributes := fields{"user": text(), "listener": blocks(schema.TypeSet, fields{"port": number()})}
	show(attributes, rule, nil, plantest.Values{"listener": []plantest.Values{{"port": 8080}, {"port": 80}}})
	// Output:
	// failed
	// Error: user: must be set when listener.*.port is below 1024
}

func ExampleHolds() {
	low, high := customdiff.Planned("min"), customdiff.Planned("max")
	inverted := customdiff.Holds("min exceeds max", func(_ context.Context, v *customdiff.Values, _ any) (bool, error) {
		return customdiff.Get[int](v, low) > customdiff.Get[int](v, high), nil
	}, low, high)
	rule := customdiff.When(inverted).Reject("max", "must be at least min")

	attributes := fields{"min": number(), "max": number()}
	show(attributes, rule, nil, plantest.Values{"min": 2, "max": 1})
	show(attributes, rule, nil, plantest.Values{"min": 2, "max": plantest.Unknown})
	// Output:
	// failed
	// Error: max: must be at least min
	// create
}

func ExampleRule_Computed() {
	rule := customdiff.When(customdiff.Changed("code")).Computed("version")

	attributes := fields{"code": text(), "version": computed(schema.TypeInt)}
	show(attributes, rule, plantest.Values{"code": "a", "version": 1}, plantest.Values{"code": "b"}, "version")
	// Output:
	// update
	// version = (known after apply)
}

func ExampleDefault() {
	attributes := fields{"retries": {Type: schema.TypeInt, Optional: true, Computed: true}}
	show(attributes, customdiff.Default("retries", 3), plantest.Values{"retries": 9}, plantest.Values{}, "retries")
	// Output:
	// update
	// retries = 3
}

func ExampleFrom() {
	url := customdiff.From(func(_ context.Context, v *customdiff.Values, _ any) (string, error) {
		return "/sites/" + customdiff.Get[string](v, customdiff.Planned("name")), nil
	}, customdiff.Planned("name"))
	rules := customdiff.All(customdiff.When().SetNew("url", url), customdiff.When().SetID(url))

	attributes := fields{"name": text(), "url": computed(schema.TypeString)}
	show(attributes, rules, plantest.Values{"id": "/sites/a", "name": "a", "url": "/sites/a"}, plantest.Values{"name": "b"}, "url", "id")
	// Output:
	// update
	// url = /sites/b
	// id = /sites/b
}

func ExampleRule_Keep() {
	rule := customdiff.When(customdiff.Equivalent("policy", customdiff.SameJSON)).Keep("policy")

	show(fields{"policy": text()}, rule, plantest.Values{"policy": `{"a":1,"b":2}`}, plantest.Values{"policy": `{"b": 2, "a": 1}`})
	// Output: no-op
}

func ExampleSuppress() {
	attributes := fields{"ttl": {Type: schema.TypeString, Optional: true, DiffSuppressFunc: customdiff.Suppress(customdiff.SameDuration)}}
	show(attributes, nil, plantest.Values{"ttl": "1m0s"}, plantest.Values{"ttl": "60s"})
	// Output: no-op
}

func ExampleValidate() {
	rule := customdiff.Validate("zones.*", func(zone string) error {
		if !strings.HasPrefix(zone, "eu-") {
			return errors.New("must be in Europe")
		}
		return nil
	})

	show(fields{"zones": texts(schema.TypeList)}, rule, nil, plantest.Values{"zones": []any{"eu-1", plantest.Unknown, "us-1"}})
	// Output:
	// failed
	// Error: zones.2: must be in Europe
}

func ExampleRule_Warn() {
	rule := customdiff.When(customdiff.Replacing()).Warn("Data will be lost", "A new volume starts empty.")

	attributes := fields{"zone": {Type: schema.TypeString, Optional: true, ForceNew: true}}
	show(attributes, rule, plantest.Values{"id": "vol-1", "zone": "a"}, plantest.Values{"zone": "b"})
	// Output:
	// replace (zone)
	// Warning: Data will be lost (vol-1): A new volume starts empty.
}

func ExampleRule_PreventDestroy() {
	rule := customdiff.When(customdiff.Prior("protected").Is(true)).PreventDestroy("Set protected = false and apply that first.")

	show(fields{"protected": flag()}, rule, plantest.Values{"id": "db-1", "protected": true}, nil)
	// Output:
	// failed
	// Error: Cannot destroy db-1: it is protected: Set protected = false and apply that first.
}

func ExampleAddWarning() {
	handWritten := func(ctx context.Context, d *schema.ResourceDiff, _ any) error {
		if d.Get("size").(int) > 100 {
			return customdiff.ErrorAt("size", errors.New("the quota is 100"))
		}
		return customdiff.AddWarning(ctx, "size", "Billing starts at once", "Each unit is charged by the hour.")
	}

	show(fields{"size": number()}, handWritten, nil, plantest.Values{"size": 1})
	show(fields{"size": number()}, handWritten, nil, plantest.Values{"size": 101})
	// Output:
	// create
	// Warning: Billing starts at once: Each unit is charged by the hour.
	// failed
	// Error: the quota is 100
}

func ExampleKeyed() {
	nodes := customdiff.Keyed("node", "name")
	rules := customdiff.All(nodes.Unique(), nodes.CarryComputed(), nodes.When().ForceNew("zone"))

	attributes := fields{"node": blocks(schema.TypeList, fields{"name": text(), "zone": text(), "uid": computed(schema.TypeInt)})}
	prior := plantest.Values{"node": []plantest.Values{{"name": "a", "zone": "x", "uid": 1}}}
	show(attributes, rules, prior, plantest.Values{"node": []plantest.Values{{"name": "b", "zone": "y"}, {"name": "a", "zone": "x"}}}, "node")
	show(attributes, rules, prior, plantest.Values{"node": []plantest.Values{{"name": "a", "zone": "y"}}})
	// Output:
	// update
	// node = [map[name:b uid:(known after apply) zone:y] map[name:a uid:1 zone:x]]
	// replace (node.0.zone)
}

func ExampleBlocks_Changes() {
	// What the SDK hands to Update when the size of node "a" has changed.
	d, err := schema.InternalMap{"node": blocks(schema.TypeList, fields{"name": text(), "size": number()})}.Data(
		&terraform.InstanceState{ID: "x", Attributes: map[string]string{"node.#": "1", "node.0.name": "a", "node.0.size": "1"}},
		&terraform.InstanceDiff{Attributes: map[string]*terraform.ResourceAttrDiff{"node.0.size": {Old: "1", New: "2"}}},
	)
	if err != nil {
		log.Fatal(err)
	}

	changes, err := customdiff.Keyed("node", "name").Changes(d)
	fmt.Println(changes.Added, changes.Changed, changes.Removed, err)
	// Output: [] [{map[name:a size:1] map[name:a size:2]}] [] <nil>
}

func ExampleChildOf() {
	planner := plantest.New(&schema.Provider{ResourcesMap: map[string]*schema.Resource{
		"acme_warehouse": {Schema: fields{"name": text()}, CustomizeDiff: customdiff.Parent("warehouse", "name")},
		"acme_grant": {
			Schema:        fields{"warehouse": text()},
			CustomizeDiff: customdiff.ChildOf("warehouse", "warehouse").DeletedWithParent().Replace(),
		},
	}})

	ctx, grant := context.Background(), plantest.Values{"warehouse": "main"}
	fmt.Println(planner.Plan(ctx, "acme_warehouse", plantest.Case{
		Prior: plantest.Values{"id": "main", "name": "main"}, Config: plantest.Values{"name": "main"}, Replace: true,
	}))
	result, err := planner.Plan(ctx, "acme_grant", plantest.Case{Prior: grant, Config: grant})
	fmt.Println(result.Action, result.ReplacePaths, err)
	fmt.Println(result.Warnings[0].Summary)
	// Output:
	// replace <nil>
	// replace [warehouse] <nil>
	// Replacing warehouse main affects what depends on it
}

func ExampleNewServer() {
	provider := &schema.Provider{ResourcesMap: map[string]*schema.Resource{"acme_thing": {Schema: fields{"name": text()}}}}

	// In main, this is the GRPCProviderFunc of plugin.ServeOpts, or an argument of tf5muxserver.NewMuxServer.
	serve := func() tfprotov5.ProviderServer { return customdiff.NewServer(provider) }

	metadata, err := serve().GetMetadata(context.Background(), &tfprotov5.GetMetadataRequest{})
	fmt.Println(metadata.Resources, err)
	// Output: [{acme_thing}] <nil>
}
