package provider

import (
	"bytes"
	"context"
	"slices"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-cty/cty/msgpack"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
)

// Terraform compares a set of 500 blocks for ten seconds, so the blocks of postgresql_access are a list. It shows a list by
// position, where one inserted block would change every later one. So the blocks are planned in the order that the state has.
// The toolkit does not offer this, because it moves values out from under their sensitive marks. These blocks hold only
// names, which the plan's list of who loses what prints anyway.

// stableAccessOrder reorders the configuration of a postgresql_access before it is planned.
type stableAccessOrder struct {
	tfprotov5.ProviderServer
	object cty.Type
}

func (s stableAccessOrder) PlanResourceChange(ctx context.Context, req *tfprotov5.PlanResourceChangeRequest) (*tfprotov5.PlanResourceChangeResponse, error) {
	if req.TypeName == "postgresql_access" {
		if err := s.reorder(req); err != nil {
			return nil, err
		}
	}
	return s.ProviderServer.PlanResourceChange(ctx, req)
}

func (s stableAccessOrder) reorder(req *tfprotov5.PlanResourceChangeRequest) error {
	if bytes.Equal(req.PriorState.MsgPack, req.ProposedNewState.MsgPack) {
		return nil
	}
	prior, err := msgpack.Unmarshal(req.PriorState.MsgPack, s.object)
	if err != nil || !hasBlocks(prior) {
		return err
	}
	for _, encoded := range []*tfprotov5.DynamicValue{req.Config, req.ProposedNewState} {
		object, err := msgpack.Unmarshal(encoded.MsgPack, s.object)
		if err != nil || !hasBlocks(object) {
			return err
		}
		attributes := object.AsValueMap()
		blocks := cty.ListVal(inPriorOrder(prior.GetAttr("grant").AsValueSlice(), attributes["grant"].AsValueSlice()))
		if blocks.RawEquals(attributes["grant"]) {
			return nil
		}
		attributes["grant"] = blocks
		if encoded.MsgPack, err = msgpack.Marshal(cty.ObjectVal(attributes), s.object); err != nil {
			return err
		}
	}
	return nil
}

func hasBlocks(object cty.Value) bool {
	if object.IsNull() {
		return false
	}
	blocks := object.GetAttr("grant")
	return blocks.IsKnown() && !blocks.IsNull() && blocks.LengthInt() > 0 && !slices.ContainsFunc(blocks.AsValueSlice(), func(block cty.Value) bool { return !block.IsKnown() })
}

// accessBlockKey is the role and the objects, or "" while either is unknown.
func accessBlockKey(block cty.Value) string {
	role, objects := block.GetAttr("role"), block.GetAttr("objects")
	if !role.IsKnown() || !objects.IsWhollyKnown() {
		return ""
	}
	key := role.GoString()
	if !objects.IsNull() && objects.LengthInt() > 0 {
		key += objects.GoString()
	}
	return key
}

// inPriorOrder leaves each block where its key was. The other blocks take the places that have come free, and then follow.
func inPriorOrder(prior, blocks []cty.Value) []cty.Value {
	places := map[string]int{}
	for i, block := range prior {
		places[accessBlockKey(block)] = i
	}
	var (
		ordered, taken = make([]cty.Value, len(blocks)), make([]bool, len(blocks))
		others         []cty.Value
		anyUnknown     bool
	)
	for _, block := range blocks {
		key := accessBlockKey(block)
		if place, found := places[key]; found && place < len(blocks) && !taken[place] {
			ordered[place], taken[place] = block, true
		} else {
			others, anyUnknown = append(others, block), anyUnknown || key == ""
		}
	}
	// An unknown key may turn out to be one that had a place, and the plan must hold whichever block ends up where.
	mayMove := anyUnknown && len(others) > 1 && len(blocks)-len(others) < len(prior)
	for place := range ordered {
		if taken[place] {
			continue
		}
		if ordered[place], others = others[0], others[1:]; mayMove {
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
