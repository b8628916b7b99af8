package plantest_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/plantest"
)

func volume() *schema.Resource {
	return &schema.Resource{
		Schema: map[string]*schema.Schema{
			"size":  {Type: schema.TypeInt, Required: true},
			"price": {Type: schema.TypeFloat, Computed: true},
			"tags":  {Type: schema.TypeMap, Optional: true},
		},
		Timeouts:      &schema.ResourceTimeout{Create: schema.DefaultTimeout(time.Minute)},
		CustomizeDiff: customdiff.When(customdiff.Changed("size")).Computed("price"),
	}
}

func ExamplePlan() {
	result, err := plantest.Plan(volume(), plantest.Case{
		Prior:  plantest.Values{"size": 10, "price": 1.5},
		Config: plantest.Values{"size": plantest.Unknown},
	})
	fmt.Println(result.Action, result.Planned["price"], err)
	// Output: update (known after apply) <nil>
}

func TestACaseThatDoesNotFitIsAnError(t *testing.T) {
	for want, c := range map[string]plantest.Case{
		`Config: the schema has no "sise"`:  {Config: plantest.Values{"sise": 1}},
		"size takes a number, not a string": {Config: plantest.Values{"size": "1"}},
		"tags.k takes a string":             {Config: plantest.Values{"tags": plantest.Values{"k": []int{1}}}},
		"a state cannot hold Unknown":       {Prior: plantest.Values{"size": plantest.Unknown}},
		"neither a Prior nor a Config":      {},
	} {
		if _, err := plantest.Plan(volume(), c); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if _, err := plantest.Plan(nil, plantest.Case{Config: plantest.Values{}}); err == nil {
		t.Error("no error for a nil resource")
	}
}

func TestTheConfigurationIsValidated(t *testing.T) {
	got, err := plantest.Plan(volume(), plantest.Case{Config: plantest.Values{"timeouts": plantest.Values{"create": "2m"}}})
	if err != nil || got.Action != plantest.Failed || len(got.Errors) != 1 || got.Errors[0].Path != "size" {
		t.Errorf("got %v, %v", got, err)
	}
}
