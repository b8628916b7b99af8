package customdiff

import (
	"maps"
	"slices"
	"strconv"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// computedParts appends the parts of a block that the configuration leaves to the provider.
func (p pair) computedParts(found []pair) []pair {
	planned := p[plannedSide]
	if planned.schema.Computed && p[configSide].configured() == no {
		return append(found, p)
	}
	if planned.schema.Type == blockType || planned.schema.Type == schema.TypeList && holdsBlocks(planned.schema) {
		for _, step := range planned.steps() {
			found = p.child(step, []side{priorSide, plannedSide, configSide}).computedParts(found)
		}
	}
	return found
}

// realign returns a planned block as it would be had it not moved. The SDK has compared it with whatever was at its new
// address, so it has another block's computed values, and DiffSuppressFunc has not seen its own change.
func (s *scope) realign(p pair) value {
	prior, planned := p[priorSide], p[plannedSide]
	switch {
	case prior.address == planned.address || prior.presence == absent:
	case planned.schema.Computed && p[configSide].configured() == no && planned.presence != unknown, s.suppresses(prior, planned):
		prior.address = planned.address
		return prior
	case planned.schema.Type == blockType || planned.schema.Type == schema.TypeMap:
		planned.fields = maps.Clone(planned.fields)
		for name := range planned.fields {
			planned.fields[name] = s.realignChild(p, name)
		}
	case planned.schema.Type == schema.TypeList:
		planned.items = slices.Clone(planned.items)
		for i := range planned.items {
			planned.items[i] = s.realignChild(p, strconv.Itoa(i))
		}
	}
	return planned
}

func (s *scope) realignChild(p pair, step string) value {
	return s.realign(p.child(step, []side{priorSide, plannedSide, configSide}))
}

func (s *scope) suppresses(prior, planned value) bool {
	suppress := planned.schema.DiffSuppressFunc
	if suppress == nil || !isPrimitive(planned.schema) || differs(prior, planned) != yes {
		return false
	}
	data, err := schema.InternalMap(s.schema).Data(s.state, s.diff)
	return err == nil && suppress(planned.address, prior.text, planned.text, data)
}
