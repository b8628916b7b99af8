package customdiff

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// boundBlocks is Blocks that have been checked against the schema.
type boundBlocks struct {
	route
	by     []string
	fields map[string]*schema.Schema
}

func (b Blocks) bind(fields map[string]*schema.Schema) (bound boundBlocks, err error) {
	if bound.route, err = resolve(fields, b.key); err != nil {
		return bound, err
	}
	bound.by, bound.fields = b.by, fieldsOf(bound.leaf)
	switch {
	case !holdsBlocks(bound.leaf):
		return bound, fmt.Errorf("%q is a %s; name a list or a set of blocks", b.key, goType(bound.leaf))
	case bound.inSet:
		return bound, fmt.Errorf("%q is inside a set, whose elements have no prior version; make that a list", b.key)
	case len(b.by) == 0 && bound.isSet():
		return bound, fmt.Errorf("%q is a set, whose elements have no position; name the arguments that identify one", b.key)
	}
	for _, name := range b.by {
		if field := bound.fields[name]; field == nil {
			return bound, noSuchAttribute(bound.fields, name)
		} else if !isPrimitive(field) || field.Computed {
			return bound, fmt.Errorf("%q cannot identify a block; name a string, number or bool that is not Computed", name)
		}
	}
	return bound, nil
}

func (b boundBlocks) isSet() bool { return b.leaf.Type == schema.TypeSet }

func (b boundBlocks) identify(block value, position int) (identity string, isKnown bool) {
	if len(b.by) == 0 {
		return strconv.Itoa(position), true
	}
	for _, name := range b.by {
		part := block.child(name)
		if !part.isKnown() {
			return "", false
		}
		identity += part.fingerprint() + ","
	}
	return identity, true
}

// pairs returns each planned block with its prior and its configured version.
func (b boundBlocks) pairs(s *scope) (blocks []pair) {
	element := elementOf(b.leaf)
	for _, whole := range s.pairs(b.route, priorSide, plannedSide, configSide) {
		if planned := whole[plannedSide]; planned.presence == pending {
			continue
		} else if !planned.isKnown() {
			anyBlock := value{schema: element, address: planned.address + "." + wildcard, presence: unknown}
			whole[plannedSide].items = []value{anyBlock}
		}
		blocks = append(blocks, b.match(s, whole, element)...)
	}
	return blocks
}

func (b boundBlocks) match(s *scope, whole pair, element *schema.Schema) []pair {
	unclaimed := b.index(whole[priorSide].items)
	var written map[string]value
	if b.isSet() {
		written = b.index(b.withDefaults(whole[configSide].items))
	}
	blocks := make([]pair, len(whole[plannedSide].items))
	var undecided []*pair
	for i, planned := range whole[plannedSide].items {
		block := &blocks[i]
		*block = pair{{schema: element}, planned, {schema: element, address: planned.address, presence: unknown}}
		identity, isKnown := b.identify(planned, i)
		if config, ok := written[identity]; ok && isKnown {
			block[configSide] = config
		} else if !b.isSet() && planned.isKnown() {
			block[configSide] = whole[configSide].child(strconv.Itoa(i))
		}
		if prior, ok := unclaimed[identity]; !isKnown || !planned.isKnown() {
			undecided = append(undecided, block)
		} else if ok {
			delete(unclaimed, identity)
			block[priorSide] = prior
			block[plannedSide] = s.realign(*block)
		}
	}
	if len(unclaimed) > 0 {
		for _, block := range undecided {
			block[priorSide].presence = unknown
		}
	}
	return blocks
}

func (b boundBlocks) index(blocks []value) map[string]value {
	index := make(map[string]value, len(blocks))
	for i, block := range blocks {
		if identity, isKnown := b.identify(block, i); isKnown {
			index[identity] = block
		}
	}
	return index
}

// withDefaults gives configured blocks the keys that they will be planned with.
func (b boundBlocks) withDefaults(blocks []value) []value {
	blocks = slices.Clone(blocks)
	for i := range blocks {
		for _, name := range b.by {
			if part := blocks[i].child(name); part.presence == null && part.schema.Default != nil {
				if filled, err := fromGo(part.schema.Default, part.schema, part.address); err == nil {
					blocks[i].fields = maps.Clone(blocks[i].fields)
					blocks[i].fields[name] = filled
				}
			}
		}
	}
	return blocks
}
