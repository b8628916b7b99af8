package main

import (
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/examples/provider/api"
)

// warehouseResource is the parent in scenario 4: deleting a warehouse silently deletes its grants.
func warehouseResource() *schema.Resource {
	calls := crud[api.Warehouse]{
		collection: api.Client.Warehouses,
		expand: func(d *schema.ResourceData) api.Warehouse {
			return api.Warehouse{Name: d.Get("name").(string), Region: d.Get("region").(string)}
		},
		flatten: func(w api.Warehouse) attributes { return attributes{"name": w.Name, "region": w.Region} },
	}
	return &schema.Resource{
		Schema: map[string]*schema.Schema{
			"name":   {Type: schema.TypeString, Required: true, ForceNew: true},
			"region": {Type: schema.TypeString, Required: true, ForceNew: true},
		},
		CustomizeDiff: customdiff.Parent("warehouse", "name"),
		CreateContext: calls.create,
		ReadContext:   calls.read,
		DeleteContext: calls.delete,
	}
}
