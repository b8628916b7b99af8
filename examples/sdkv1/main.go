// Command sdkv1 is an example provider on terraform-plugin-sdk v1 that replaces a dead object through package portable.
// With EXAMPLE_RULES=off it leaves the rule out.
package main

import (
	"os"

	"github.com/hashicorp/terraform-plugin-sdk/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/plugin"
	"github.com/hashicorp/terraform-plugin-sdk/terraform"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/examples/provider/api"
)

func main() {
	plugin.Serve(&plugin.ServeOpts{ProviderFunc: newProvider})
}

func newProvider() terraform.ResourceProvider {
	machine := machineResource()
	if os.Getenv("EXAMPLE_RULES") == "off" {
		machine.CustomizeDiff = nil
	}
	return &schema.Provider{
		Schema: map[string]*schema.Schema{
			"endpoint": {Type: schema.TypeString, Required: true, Description: "The API's URL."},
		},
		ResourcesMap: map[string]*schema.Resource{"example_machine": machine},
		ConfigureFunc: func(d *schema.ResourceData) (any, error) {
			return api.Client(d.Get("endpoint").(string)), nil
		},
	}
}
