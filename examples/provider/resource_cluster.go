package main

import (
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/examples/provider/api"
)

// clusterResource is scenario 5: the server fills in and respells what the user wrote, and none of that is a change.
func clusterResource() *schema.Resource {
	resource := &schema.Resource{
		Schema: map[string]*schema.Schema{
			"node_type": {Type: schema.TypeString, Optional: true, Computed: true},
			"settings":  {Type: schema.TypeString, Required: true, DiffSuppressFunc: customdiff.Suppress(customdiff.SameJSON)},
			"auto_scale": {Type: schema.TypeList, Optional: true, Computed: true, MaxItems: 1, Elem: &schema.Resource{Schema: map[string]*schema.Schema{
				"min": {Type: schema.TypeInt, Required: true},
				"max": {Type: schema.TypeInt, Required: true, DiffSuppressFunc: serverPicksZero, Description: "0 lets the server pick."},
			}}},
			"revision":  {Type: schema.TypeInt, Computed: true},
			"user_data": {Type: schema.TypeString, Computed: true},
			"tags":      {Type: schema.TypeList, Computed: true, Elem: &schema.Schema{Type: schema.TypeString}},
		},
		CustomizeDiff: customdiff.All(
			customdiff.Default("node_type", api.DefaultNodeType),
			customdiff.When(customdiff.Changed("auto_scale", "node_type")).Computed("revision"),
			customdiff.When(customdiff.Changed("settings")).Recreate("user_data"),
		),
	}
	attachClusterCalls(resource, flattenCluster)
	return resource
}

// serverPicksZero asks the raw configuration, because an unknown number also reads as zero.
func serverPicksZero(_, prior, planned string, d *schema.ResourceData) bool {
	return prior != "" && planned == "0" && d.GetRawConfig().GetAttr("auto_scale").IsWhollyKnown()
}

func attachClusterCalls(resource *schema.Resource, flatten func(api.Cluster) attributes) {
	calls := crud[api.Cluster]{collection: api.Client.Clusters, expand: expandCluster, flatten: flatten}
	resource.CreateContext, resource.ReadContext = calls.create, calls.read
	resource.UpdateContext, resource.DeleteContext = calls.update, calls.delete
}

func expandCluster(d *schema.ResourceData) api.Cluster {
	return api.Cluster{
		NodeType:  d.Get("node_type").(string),
		Settings:  d.Get("settings").(string),
		AutoScale: api.AutoScale{Min: d.Get("auto_scale.0.min").(int), Max: d.Get("auto_scale.0.max").(int)},
	}
}

func flattenCluster(c api.Cluster) attributes {
	return attributes{
		"node_type":  c.NodeType,
		"settings":   c.Settings,
		"auto_scale": []attributes{{"min": c.AutoScale.Min, "max": c.AutoScale.Max}},
		"revision":   c.Revision,
		"user_data":  c.UserData,
		"tags":       c.Tags, // Even when nil: a Computed list that is never set is unknown in every plan.
	}
}
