package customdiff

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/attr"
)

// boundBlocks is Blocks that have been checked against the schema.
type boundBlocks struct {
	attr.Route
	by     []string
	fields map[string]*schema.Schema
}

func (b Blocks) resolve(fields map[string]*schema.Schema) (bound boundBlocks, err error) {
	if bound.Route, err = attr.Resolve(fields, b.key); err != nil {
		return bound, err
	}
	if bound.by, bound.fields = b.by, attr.FieldsOf(bound.Leaf); !attr.HoldsBlocks(bound.Leaf) {
		err = fmt.Errorf("%q is a %s; name a list or a set of blocks", b.key, attr.GoType(bound.Leaf))
	}
	return bound, err
}

// bind is resolve for blocks that must be paired with their prior versions.
func (b Blocks) bind(fields map[string]*schema.Schema) (boundBlocks, error) {
	bound, err := b.resolve(fields)
	switch {
	case err != nil:
		return bound, err
	case bound.InSet:
		return bound, fmt.Errorf("%q is inside a set, whose elements have no prior version; make that a list", b.key)
	case len(b.by) == 0 && bound.isSet():
		return bound, fmt.Errorf("%q is a set, whose elements have no position; name the arguments that identify one", b.key)
	}
	for _, name := range b.by {
		if field := bound.fields[name]; field == nil {
			return bound, attr.NoSuchAttribute(bound.fields, name)
		} else if !attr.IsPrimitive(field) || field.Computed {
			return bound, fmt.Errorf("%q cannot identify a block; name a string, number or bool that is not Computed", name)
		}
	}
	return bound, nil
}

func (b boundBlocks) isSet() bool { return b.Leaf.Type == schema.TypeSet }

func (b boundBlocks) identify(block attr.Value, position int) (identity string, isKnown bool) {
	if len(b.by) == 0 {
		return strconv.Itoa(position), true
	}
	for _, name := range b.by {
		part := block.Child(name)
		if !part.IsKnown() {
			return "", false
		}
		identity += part.Fingerprint() + ","
	}
	return identity, true
}

// pairs returns each planned block with its prior and its configured version.
func (b boundBlocks) pairs(s *scope) (blocks []attr.Pair) {
	element := attr.ElementOf(b.Leaf)
	for _, whole := range s.pairs(b.Route, attr.Prior, attr.Planned, attr.Config) {
		if planned := whole[attr.Planned]; planned.Presence == attr.Pending {
			continue
		} else if !planned.IsKnown() {
			anyBlock := attr.Value{Schema: element, Address: planned.Address + "." + attr.Wildcard, Presence: attr.Unknown}
			whole[attr.Planned].Items = []attr.Value{anyBlock}
		}
		blocks = append(blocks, b.match(s, whole, element)...)
	}
	return blocks
}

// unpaired returns each configured block with what is planned for it, and no prior version.
func (b boundBlocks) unpaired(s *scope) (blocks []attr.Pair) {
	for _, written := range s.start(attr.Config, b.Route).Collect(append(slices.Clip(b.Steps[1:]), attr.Wildcard), nil) {
		blocks = append(blocks, attr.Pair{{Schema: written.Schema}, written.WithDefaults().Stored(), written})
	}
	return blocks
}

func (b boundBlocks) match(s *scope, whole attr.Pair, element *schema.Schema) []attr.Pair {
	unclaimed := b.index(whole[attr.Prior].Items)
	var written map[string]attr.Value
	if b.isSet() {
		written = b.indexWritten(whole[attr.Config].Items)
	}
	blocks := make([]attr.Pair, len(whole[attr.Planned].Items))
	var undecided []*attr.Pair
	for i, planned := range whole[attr.Planned].Items {
		block := &blocks[i]
		*block = attr.Pair{{Schema: element}, planned, {Schema: element, Address: planned.Address, Presence: attr.Unknown}}
		identity, isKnown := b.identify(planned, i)
		if config, ok := written[identity]; ok && isKnown {
			block[attr.Config] = config
		} else if !b.isSet() && planned.IsKnown() {
			block[attr.Config] = whole[attr.Config].Child(strconv.Itoa(i))
		}
		if prior, ok := unclaimed[identity]; !isKnown || !planned.IsKnown() {
			undecided = append(undecided, block)
		} else if ok {
			delete(unclaimed, identity)
			block[attr.Prior] = prior
			block[attr.Planned] = s.realign(*block)
		}
	}
	if len(unclaimed) > 0 {
		for _, block := range undecided {
			block[attr.Prior].Presence = attr.Unknown
		}
	}
	return blocks
}

func (b boundBlocks) index(blocks []attr.Value) map[string]attr.Value {
	index := make(map[string]attr.Value, len(blocks))
	for i, block := range blocks {
		if identity, isKnown := b.identify(block, i); isKnown {
			index[identity] = block
		}
	}
	return index
}

// indexWritten finds configured blocks by the keys that they will be planned with.
func (b boundBlocks) indexWritten(blocks []attr.Value) map[string]attr.Value {
	index := make(map[string]attr.Value, len(blocks))
	for i, block := range blocks {
		key := attr.Value{Fields: make(map[string]attr.Value, len(b.by))}
		for _, name := range b.by {
			key.Fields[name] = block.Child(name).WithDefaults().Stored()
		}
		if identity, isKnown := b.identify(key, i); isKnown {
			index[identity] = block
		}
	}
	return index
}
