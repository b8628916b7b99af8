package customdiff

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// pair holds the versions of one value, by side.
type pair [3]value

func (p pair) child(step string, sides []side) (child pair) {
	for _, from := range sides {
		child[from] = p[from].child(step)
	}
	return child
}

// collect follows steps on the given sides at once. A wildcard pairs the elements of a list by position and those of a
// map by key. Those of a set, or of an unknown collection, cannot be paired: each side becomes a set of what it leads to.
func (p pair) collect(steps []string, sides []side, found []pair) []pair {
	if len(steps) == 0 {
		return append(found, p)
	}
	if steps[0] != wildcard {
		return p.child(steps[0], sides).collect(steps[1:], sides, found)
	}
	if planned := p[plannedSide]; planned.schema.Type == schema.TypeSet || !planned.isKnown() || !p[priorSide].isKnown() {
		for _, from := range sides {
			p[from] = p[from].project(steps)
		}
		return append(found, p)
	}
	seen := map[string]bool{}
	for _, from := range sides {
		for _, step := range p[from].steps() {
			if !seen[step] {
				seen[step], found = true, p.child(step, sides).collect(steps[1:], sides, found)
			}
		}
	}
	return found
}

// project returns, as a set, the non-empty values that steps lead to.
func (v value) project(steps []string) value {
	if v.isKnown() && v.presence != known {
		return value{schema: &schema.Schema{Type: schema.TypeSet}, address: v.address}
	}
	v.items = slices.DeleteFunc(v.collect(steps, nil), func(item value) bool { return item.presence == pending || item.empty() == yes })
	v.schema, v.fields = &schema.Schema{Type: schema.TypeSet}, nil
	return v
}
