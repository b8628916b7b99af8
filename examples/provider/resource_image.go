package main

import (
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/examples/provider/api"
)

// imageResource is scenario 2: the API can only create and delete an image.
func imageResource() *schema.Resource {
	calls := crud[api.Image]{collection: api.Client.Images, expand: expandImage, flatten: flattenImage}
	return &schema.Resource{
		Schema: map[string]*schema.Schema{
			"name":   {Type: schema.TypeString, Required: true},
			"labels": {Type: schema.TypeMap, Optional: true, Elem: &schema.Schema{Type: schema.TypeString}},
			"disk": {Type: schema.TypeList, Optional: true, Elem: &schema.Resource{Schema: map[string]*schema.Schema{
				"size":   {Type: schema.TypeInt, Required: true},
				"mounts": {Type: schema.TypeList, Optional: true, Elem: &schema.Schema{Type: schema.TypeString}},
			}}},
		},
		CustomizeDiff: customdiff.When().ForceNew(),
		CreateContext: calls.create,
		ReadContext:   calls.read,
		UpdateContext: schema.NoopContext, // The SDK wants one. The rule sees to it that it is never called.
		DeleteContext: calls.delete,
	}
}

func expandImage(d *schema.ResourceData) api.Image {
	image := api.Image{Name: d.Get("name").(string), Labels: map[string]string{}}
	for name, label := range d.Get("labels").(map[string]any) {
		image.Labels[name] = label.(string)
	}
	for _, block := range d.Get("disk").([]any) {
		disk := api.Disk{Size: block.(attributes)["size"].(int)}
		for _, mount := range block.(attributes)["mounts"].([]any) {
			path, _ := mount.(string) // The SDK gives nil for "".
			disk.Mounts = append(disk.Mounts, path)
		}
		image.Disks = append(image.Disks, disk)
	}
	return image
}

func flattenImage(image api.Image) attributes {
	var disks []attributes
	for _, disk := range image.Disks {
		disks = append(disks, attributes{"size": disk.Size, "mounts": disk.Mounts})
	}
	return attributes{"name": image.Name, "labels": image.Labels, "disk": disks}
}
