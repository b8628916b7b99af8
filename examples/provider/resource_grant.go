package main

import (
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/examples/provider/api"
)

// grantResource is the child in scenario 4. A warehouse cannot be renamed, so the reference to it is ForceNew.
func grantResource() *schema.Resource {
	calls := crud[api.Grant]{
		collection: api.Client.Grants,
		expand: func(d *schema.ResourceData) api.Grant {
			return api.Grant{Warehouse: d.Get("warehouse").(string), Role: d.Get("role").(string)}
		},
		flatten: func(g api.Grant) attributes { return attributes{"warehouse": g.Warehouse, "role": g.Role} },
	}
	return &schema.Resource{
		Schema: map[string]*schema.Schema{
			"warehouse": {Type: schema.TypeString, Required: true, ForceNew: true},
			"role":      {Type: schema.TypeString, Required: true, ForceNew: true},
		},
		CustomizeDiff: customdiff.ChildOf("warehouse", "warehouse").DeletedWithParent().Replace(),
		CreateContext: calls.create,
		ReadContext:   calls.read,
		DeleteContext: calls.delete,
	}
}
