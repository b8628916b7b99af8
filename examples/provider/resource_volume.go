package main

import (
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/examples/provider/api"
)

// volumeResource is the rest of scenario 2: only some changes need a new volume. It can grow in place, and the user can
// drop the snapshot that it came from out of the configuration.
func volumeResource() *schema.Resource {
	calls := crud[api.Volume]{
		collection: api.Client.Volumes,
		expand: func(d *schema.ResourceData) api.Volume {
			return api.Volume{Size: d.Get("size").(int), Snapshot: d.Get("snapshot").(string)}
		},
		flatten: func(v api.Volume) attributes { return attributes{"size": v.Size} },
	}
	return &schema.Resource{
		Schema: map[string]*schema.Schema{
			"size":     {Type: schema.TypeInt, Required: true},
			"snapshot": {Type: schema.TypeString, Optional: true},
		},
		CustomizeDiff: customdiff.All(
			customdiff.When(customdiff.Decreased("size")).ForceNew("size"),
			customdiff.When(customdiff.Configured("snapshot")).ForceNew("snapshot"),
		),
		CreateContext: calls.create,
		ReadContext:   calls.read,
		UpdateContext: calls.update,
		DeleteContext: calls.delete,
	}
}
