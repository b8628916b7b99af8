package consumer

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/plantest"
)

func TestDeadServerIsReplaced(t *testing.T) {
	server := &schema.Resource{
		Schema: map[string]*schema.Schema{
			"name":   {Type: schema.TypeString, Required: true, ForceNew: true},
			"status": {Type: schema.TypeString, Computed: true},
		},
		CustomizeDiff: customdiff.When(customdiff.Prior("status").Is("gone")).Recreate("status"),
	}
	for status, want := range map[string]plantest.Action{"gone": plantest.Replace, "running": plantest.NoOp} {
		got, err := plantest.Plan(server, plantest.Case{
			Prior:  plantest.Values{"name": "web", "status": status},
			Config: plantest.Values{"name": "web"},
		})
		if err != nil || got.Action != want {
			t.Errorf("status %s: got %v, %v, want %s", status, got, err, want)
		}
	}
}
