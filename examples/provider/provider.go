package main

import (
	"context"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/examples/provider/api"
)

func newProvider() *schema.Provider {
	return &schema.Provider{
		Schema: map[string]*schema.Schema{
			"endpoint": {Type: schema.TypeString, Required: true, Description: "The API's URL."},
		},
		ResourcesMap: map[string]*schema.Resource{
			"example_machine":     machineResource(),
			"example_image":       imageResource(),
			"example_volume":      volumeResource(),
			"example_policy_set":  policyResource(schema.TypeSet),
			"example_policy_list": policyResource(schema.TypeList),
			"example_warehouse":   warehouseResource(),
			"example_grant":       grantResource(),
			"example_cluster":     clusterResource(),
		},
		ConfigureContextFunc: func(_ context.Context, d *schema.ResourceData) (any, diag.Diagnostics) {
			return api.Client(d.Get("endpoint").(string)), nil
		},
	}
}
