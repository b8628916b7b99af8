package provider

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-cty/cty/msgpack"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// Some blocks are a list although their order has no meaning, because Terraform takes ten seconds to compare a set of 500
// blocks, and shows an edit as a remove and an add. Terraform compares lists by position, so these blocks are planned in the
// state's order. Reordering can reveal sensitive values, so the toolkit does not offer it. It is safe here, because every
// role can read these values in the server's catalogs.

// stableBlockOrder reorders the blocks of a configuration before it is planned.
type stableBlockOrder struct {
	tfprotov5.ProviderServer
	byType map[string]unorderedBlocks
}

// unorderedBlocks is a list of blocks in one resource.
type unorderedBlocks struct {
	object cty.Type
	name   string
	// keys are the arguments that tell the blocks apart.
	keys []string
}

func withStableBlockOrder(server tfprotov5.ProviderServer, resources map[string]*schema.Resource) stableBlockOrder {
	s := stableBlockOrder{server, map[string]unorderedBlocks{}}
	add := func(resource, name string, keys ...string) {
		s.byType[resource] = unorderedBlocks{resources[resource].CoreConfigSchema().ImpliedType(), name, keys}
	}
	add("postgresql_access", "grant", "role", "objects")
	add("postgresql_row_security", "policy", "name")
	return s
}

func (s stableBlockOrder) PlanResourceChange(ctx context.Context, req *tfprotov5.PlanResourceChangeRequest) (*tfprotov5.PlanResourceChangeResponse, error) {
	if blocks, ok := s.byType[req.TypeName]; ok {
		if err := blocks.reorder(req); err != nil {
			return nil, err
		}
	}
	return s.ProviderServer.PlanResourceChange(ctx, req)
}

func (u unorderedBlocks) reorder(req *tfprotov5.PlanResourceChangeRequest) error {
	if bytes.Equal(req.PriorState.MsgPack, req.ProposedNewState.MsgPack) {
		return nil
	}
	prior, err := msgpack.Unmarshal(req.PriorState.MsgPack, u.object)
	if err != nil || !u.hasKnownBlocks(prior) {
		return err
	}
	for _, encoded := range []*tfprotov5.DynamicValue{req.Config, req.ProposedNewState} {
		object, err := msgpack.Unmarshal(encoded.MsgPack, u.object)
		if err != nil || !u.hasKnownBlocks(object) {
			return err
		}
		attributes := object.AsValueMap()
		blocks := cty.ListVal(u.inPriorOrder(prior.GetAttr(u.name).AsValueSlice(), attributes[u.name].AsValueSlice()))
		if blocks.RawEquals(attributes[u.name]) {
			return nil
		}
		attributes[u.name] = blocks
		if encoded.MsgPack, err = msgpack.Marshal(cty.ObjectVal(attributes), u.object); err != nil {
			return err
		}
	}
	return nil
}

func (u unorderedBlocks) hasKnownBlocks(object cty.Value) bool {
	if object.IsNull() {
		return false
	}
	blocks := object.GetAttr(u.name)
	return blocks.IsKnown() && !blocks.IsNull() && blocks.LengthInt() > 0 && !slices.ContainsFunc(blocks.AsValueSlice(), func(block cty.Value) bool { return !block.IsKnown() })
}

// keyOf is "" while a part of the key is unknown.
func (u unorderedBlocks) keyOf(block cty.Value) string {
	var key strings.Builder
	for _, name := range u.keys {
		part := block.GetAttr(name)
		if !part.IsWhollyKnown() {
			return ""
		}
		if !part.IsNull() && (!part.CanIterateElements() || part.LengthInt() > 0) {
			key.WriteString(part.GoString())
		}
	}
	return key.String()
}

// inPriorOrder keeps the position of each block whose key is in the state. Other blocks fill the free positions, and the rest are appended.
func (u unorderedBlocks) inPriorOrder(prior, blocks []cty.Value) []cty.Value {
	places := map[string]int{}
	for i, block := range prior {
		places[u.keyOf(block)] = i
	}
	var (
		ordered, taken = make([]cty.Value, len(blocks)), make([]bool, len(blocks))
		others         []cty.Value
		anyUnknown     bool
	)
	for _, block := range blocks {
		key := u.keyOf(block)
		if place, found := places[key]; found && place < len(blocks) && !taken[place] {
			ordered[place], taken[place] = block, true
		} else {
			others, anyUnknown = append(others, block), anyUnknown || key == ""
		}
	}
	// An unknown key may turn out to match a block in the state, and the plan must stay valid wherever each block ends up.
	positionsAreUnknown := anyUnknown && len(others) > 1 && len(blocks)-len(others) < len(prior)
	for place := range ordered {
		if taken[place] {
			continue
		}
		if ordered[place], others = others[0], others[1:]; positionsAreUnknown {
			ordered[place] = withUnknownArguments(ordered[place])
		}
	}
	return ordered
}

func withUnknownArguments(block cty.Value) cty.Value {
	arguments := block.AsValueMap()
	for name, value := range arguments {
		arguments[name] = cty.UnknownVal(value.Type())
	}
	return cty.ObjectVal(arguments)
}
