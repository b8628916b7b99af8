package attr

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/truth"
)

// Side is one of the three versions of a resource that a plan holds.
type Side uint8

// The state, the plan so far, and the configuration.
const (
	Prior Side = iota
	Planned
	Config
)

// Pair holds the versions of one value, by side.
type Pair [3]Value

// Child takes one step on each of the given sides.
func (p Pair) Child(step string, sides []Side) (child Pair) {
	for _, from := range sides {
		child[from] = p[from].Child(step)
	}
	return child
}

// Collect follows steps on the given sides at once. A wildcard pairs the elements of a list by position and those of a
// map by key. Those of a set, or of an unknown collection, cannot be paired: each side becomes a set of what it leads to.
func (p Pair) Collect(steps []string, sides []Side, found []Pair) []Pair {
	if len(steps) == 0 {
		return append(found, p)
	}
	if steps[0] != Wildcard {
		return p.Child(steps[0], sides).Collect(steps[1:], sides, found)
	}
	if planned := p[Planned]; planned.Schema.Type == schema.TypeSet || !planned.IsKnown() || !p[Prior].IsKnown() {
		for _, from := range sides {
			p[from] = p[from].project(steps)
		}
		return append(found, p)
	}
	seen := map[string]bool{}
	for _, from := range sides {
		for _, step := range p[from].Steps() {
			if !seen[step] {
				seen[step], found = true, p.Child(step, sides).Collect(steps[1:], sides, found)
			}
		}
	}
	return found
}

// project returns, as a set, the non-empty values that steps lead to.
func (v Value) project(steps []string) Value {
	if v.IsKnown() && v.Presence != Known {
		return Value{Schema: &schema.Schema{Type: schema.TypeSet}, Address: v.Address}
	}
	v.Items = slices.DeleteFunc(v.Collect(steps, nil), func(item Value) bool { return item.Presence == Pending || item.Empty() == truth.Yes })
	v.Schema, v.Fields = &schema.Schema{Type: schema.TypeSet}, nil
	return v
}

// ComputedParts appends the parts of a block that the configuration leaves to the provider.
func (p Pair) ComputedParts(found []Pair) []Pair {
	planned := p[Planned]
	if planned.Schema.Computed && p[Config].Configured() == truth.No {
		return append(found, p)
	}
	if planned.Schema.Type == BlockType || planned.Schema.Type == schema.TypeList && HoldsBlocks(planned.Schema) {
		for _, step := range planned.Steps() {
			found = p.Child(step, []Side{Prior, Planned, Config}).ComputedParts(found)
		}
	}
	return found
}

// IsProjection reports whether a value stands for all that a wildcard leads to in a set or in an unknown collection.
func (v Value) IsProjection() bool { return v.Schema.Type == schema.TypeSet && v.Schema.Elem == nil }
