package main

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/examples/provider/api"
)

// removeRules turns the provider into the one that its author had before the rules. Copy nothing from this file.
func removeRules(provider *schema.Provider) {
	resources := provider.ResourcesMap
	for _, resource := range resources {
		resource.CustomizeDiff = nil
	}
	policyCalls{unkeyedBlocks{}}.attach(resources["example_policy_set"])
	policyCalls{unkeyedBlocks{}}.attach(resources["example_policy_list"])
	resources["example_cluster"].CustomizeDiff = diffClusterByHand
	attachClusterCalls(resources["example_cluster"], flattenClusterIfPresent)
}

// unkeyedBlocks tells blocks apart by their whole value, and stores them in the API's order.
type unkeyedBlocks struct{}

func (unkeyedBlocks) Changes(d *schema.ResourceData) (customdiff.Changes, error) {
	prior, planned := d.GetChange("my_block")
	return customdiff.Changes{Removed: subtractBlocks(prior, planned), Added: subtractBlocks(planned, prior)}, nil
}

func (unkeyedBlocks) Set(d *schema.ResourceData, remote []attributes) error {
	return d.Set("my_block", remote)
}

func subtractBlocks(from, others any) []attributes {
	return slices.DeleteFunc(listBlocks(from), func(block attributes) bool {
		return slices.ContainsFunc(listBlocks(others), func(other attributes) bool { return maps.Equal(block, other) })
	})
}

func listBlocks(collection any) (blocks []attributes) {
	if set, ok := collection.(*schema.Set); ok {
		collection = set.List()
	}
	for _, block := range collection.([]any) {
		blocks = append(blocks, block.(attributes))
	}
	return blocks
}

// diffClusterByHand looks right, but HasChange ignores DiffSuppressFunc.
func diffClusterByHand(_ context.Context, d *schema.ResourceDiff, _ any) error {
	switch {
	case d.Id() == "":
	case d.HasChange("settings"):
		return errors.Join(d.SetNewComputed("user_data"), d.ForceNew("user_data"))
	case d.HasChanges("auto_scale", "node_type"):
		return d.SetNewComputed("revision")
	}
	return nil
}

func flattenClusterIfPresent(c api.Cluster) attributes {
	flat := flattenCluster(c)
	if c.Tags == nil {
		delete(flat, "tags")
	}
	return flat
}
