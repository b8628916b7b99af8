package main

import (
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/examples/provider/api"
)

// machineResource is scenario 1: the API still returns a dead machine, with the status "gone".
func machineResource() *schema.Resource {
	calls := crud[api.Machine]{
		collection: api.Client.Machines,
		expand:     func(d *schema.ResourceData) api.Machine { return api.Machine{Name: d.Get("name").(string)} },
		flatten:    func(m api.Machine) attributes { return attributes{"name": m.Name, "status": m.Status} },
	}
	return &schema.Resource{
		Schema: map[string]*schema.Schema{
			"name":   {Type: schema.TypeString, Required: true, ForceNew: true},
			"status": {Type: schema.TypeString, Computed: true},
		},
		CustomizeDiff: customdiff.When(customdiff.Prior("status").Is("gone")).Recreate("status"),
		CreateContext: calls.create,
		ReadContext:   calls.read,
		DeleteContext: calls.delete,
	}
}
