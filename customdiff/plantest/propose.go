package plantest

import (
	"slices"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
)

// propose is Terraform's proposed new state: the configuration, with the prior values of Computed attributes that it
// leaves out. Blocks of a list go by position. Those of a set go with a prior block that differs in nothing configured.
func propose(block *tfprotov5.SchemaBlock, prior, config cty.Value) cty.Value {
	if config.IsNull() || !config.IsKnown() || prior.IsNull() || config.LengthInt() == 0 {
		return config
	}
	proposed := config.AsValueMap()
	for _, attribute := range block.Attributes {
		if attribute.Computed && proposed[attribute.Name].IsNull() {
			proposed[attribute.Name] = prior.GetAttr(attribute.Name)
		}
	}
	for _, nested := range block.BlockTypes {
		proposed[nested.TypeName] = proposeBlocks(nested, prior.GetAttr(nested.TypeName), proposed[nested.TypeName])
	}
	return cty.ObjectVal(proposed)
}

func proposeBlocks(nested *tfprotov5.SchemaNestedBlock, prior, config cty.Value) cty.Value {
	if config.Type().IsObjectType() {
		return propose(nested.Block, prior, config)
	}
	if !config.IsKnown() || config.LengthInt() == 0 {
		return config
	}
	priors, blocks := prior.AsValueSlice(), config.AsValueSlice()
	if config.Type().IsListType() {
		for i := range min(len(priors), len(blocks)) {
			blocks[i] = propose(nested.Block, priors[i], blocks[i])
		}
		return cty.ListVal(blocks)
	}
	for i, written := range blocks {
		match := slices.IndexFunc(priors, func(candidate cty.Value) bool { return same(candidate, propose(nested.Block, candidate, written)) })
		if match >= 0 {
			blocks[i] = priors[match]
			priors = slices.Delete(priors, match, match+1)
		}
	}
	return cty.SetVal(blocks)
}
