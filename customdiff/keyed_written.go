package customdiff

import (
	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/attr"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/truth"
)

// asWritten pairs, in place, the prior or the planned blocks that the SDK's Get returns with the configuration. Get has now one text and
// now the other of an attribute with a StateFunc, and so has the state of a list.
func (b boundBlocks) asWritten(got []dataBlock, d *schema.ResourceData) []dataBlock {
	if d.GetRawConfig().IsNull() {
		return got
	}
	written := b.indexWritten(b.blocksIn(d.GetRawConfig()))
	for i := range got {
		block := &got[i]
		stored, _ := b.identify(block.value.Stored(), i)
		for _, identity := range []string{block.identity, stored} {
			if config, found := written[identity]; found {
				block.identity, block.config, block.value = identity, config, block.value.Respell(attr.SpellingsOf(config).Stored)
				break
			}
		}
	}
	return got
}

// asSent gives planned blocks the texts that are written. From a set it removes the partial blocks that the SDK adds: of
// removed elements, and of those whose hash a StateFunc has changed.
func (b boundBlocks) asSent(got []dataBlock, d *schema.ResourceData) (blocks []dataBlock) {
	if d.GetRawPlan().IsNull() {
		return got
	}
	planned, positions := b.index(b.blocksIn(d.GetRawPlan())), map[string]int{}
	for _, block := range got {
		want, found := planned[block.identity]
		if !found && b.isSet() {
			continue
		}
		if block.config.Presence == attr.Known {
			block.fields, _ = attr.RespellGo(block.fields, block.config.Schema, "", attr.SpellingsOf(block.config).Written).(map[string]any)
		}
		if at, repeated := positions[block.identity]; !repeated || !b.isSet() {
			positions[block.identity], blocks = len(blocks), append(blocks, block)
		} else if attr.Differs(block.value, want) != truth.Yes {
			blocks[at] = block
		}
	}
	return blocks
}

func (b boundBlocks) blocksIn(resource cty.Value) []attr.Value {
	return attr.FromRaw(resource.GetAttr(b.Steps[0]), b.Top, b.Steps[0]).Collect(b.Steps[1:], nil)[0].Items
}
