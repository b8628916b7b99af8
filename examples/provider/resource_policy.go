package main

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/examples/provider/api"
)

// policyResource is scenario 3: each my_block is an object of its own in the API. kind is TypeSet or TypeList.
func policyResource(kind schema.ValueType) *schema.Resource {
	blocks := customdiff.Keyed("my_block", "attribute1")
	resource := &schema.Resource{
		Schema: map[string]*schema.Schema{
			"name": {Type: schema.TypeString, Required: true, ForceNew: true},
			"my_block": {Type: kind, Optional: true, Elem: &schema.Resource{Schema: map[string]*schema.Schema{
				"attribute1": {Type: schema.TypeString, Required: true, Description: "The block's key."},
				"attribute2": {Type: schema.TypeString, Required: true, Description: "Can be edited."},
				"attribute3": {Type: schema.TypeString, Required: true, Description: "Fixed."},
				"block_id":   {Type: schema.TypeString, Computed: true},
			}}},
		},
		CustomizeDiff: customdiff.All(
			blocks.Unique(),
			blocks.When().ForceNew("attribute3"),
		),
	}
	if kind == schema.TypeList {
		resource.CustomizeDiff = customdiff.All(resource.CustomizeDiff, blocks.CarryComputed())
	}
	policyCalls{blocks}.attach(resource)
	return resource
}

// blockPairing is what Update and Read use of [customdiff.Blocks].
type blockPairing interface {
	Changes(d *schema.ResourceData) (customdiff.Changes, error)
	Set(d *schema.ResourceData, remote []attributes) error
}

type policyCalls struct {
	blocks blockPairing
}

func (p policyCalls) attach(resource *schema.Resource) {
	resource.CreateContext, resource.ReadContext, resource.UpdateContext = p.create, p.read, p.update
	resource.DeleteContext = crud[api.Policy]{collection: api.Client.Policies}.delete
}

func (p policyCalls) create(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	policy, err := meta.(api.Client).Policies().Create(ctx, api.Policy{Name: d.Get("name").(string)})
	if err != nil {
		return diag.FromErr(err)
	}
	d.SetId(policy.ID)
	return p.update(ctx, d, meta)
}

func (p policyCalls) update(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	changes, err := p.blocks.Changes(d)
	if err != nil {
		return diag.FromErr(err)
	}
	remote := meta.(api.Client).Blocks()
	var failures []error
	for _, block := range changes.Removed {
		failures = append(failures, remote.Delete(ctx, block["block_id"].(string)))
	}
	for _, change := range changes.Changed {
		_, err := remote.Update(ctx, change.Prior["block_id"].(string), expandBlock(d.Id(), change.Planned))
		failures = append(failures, err)
	}
	for _, block := range changes.Added {
		_, err := remote.Create(ctx, expandBlock(d.Id(), block))
		failures = append(failures, err)
	}
	return append(diag.FromErr(errors.Join(failures...)), p.read(ctx, d, meta)...)
}

func (p policyCalls) read(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
	policy, err := meta.(api.Client).Policies().Get(ctx, d.Id())
	if errors.Is(err, api.ErrNotFound) {
		d.SetId("")
		return nil
	} else if err != nil {
		return diag.FromErr(err)
	}
	var remote []attributes
	for _, b := range policy.Blocks {
		remote = append(remote, attributes{"attribute1": b.Attribute1, "attribute2": b.Attribute2, "attribute3": b.Attribute3, "block_id": b.ID})
	}
	return diag.FromErr(errors.Join(d.Set("name", policy.Name), p.blocks.Set(d, remote)))
}

func expandBlock(policy string, block attributes) api.Block {
	return api.Block{
		Policy:     policy,
		Attribute1: block["attribute1"].(string),
		Attribute2: block["attribute2"].(string),
		Attribute3: block["attribute3"].(string),
	}
}
