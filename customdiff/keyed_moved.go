package customdiff

import (
	"maps"
	"slices"
	"strconv"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/attr"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/truth"
)

// realign returns a planned block as it would be had it not moved. The SDK has compared it with whatever was at its new
// address, so it has another block's computed values, and DiffSuppressFunc has not seen its own change.
func (s *scope) realign(p attr.Pair) attr.Value {
	prior, planned := p[attr.Prior], p[attr.Planned]
	switch {
	case prior.Address == planned.Address || prior.Presence == attr.Absent:
	case planned.Schema.Computed && p[attr.Config].Configured() == truth.No && planned.Presence != attr.Unknown, s.Suppresses(prior, planned):
		prior.Address = planned.Address
		return prior
	case planned.Schema.Type == attr.BlockType || planned.Schema.Type == schema.TypeMap:
		planned.Fields = maps.Clone(planned.Fields)
		for name := range planned.Fields {
			planned.Fields[name] = s.realignChild(p, name)
		}
	case planned.Schema.Type == schema.TypeList:
		planned.Items = slices.Clone(planned.Items)
		for i := range planned.Items {
			planned.Items[i] = s.realignChild(p, strconv.Itoa(i))
		}
	}
	return planned
}

func (s *scope) realignChild(p attr.Pair, step string) attr.Value {
	return s.realign(p.Child(step, []attr.Side{attr.Prior, attr.Planned, attr.Config}))
}
