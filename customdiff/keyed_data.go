package customdiff

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/attr"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/sdkdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/truth"
)

// Changes is what an Update must do to keyed blocks. Each block is as the SDK's Get returns it.
type Changes struct {
	Added, Removed []map[string]any
	Changed        []Change
}

// A Change is a block whose key stayed and whose arguments did not.
type Change struct {
	Prior, Planned map[string]any
}

// Changes returns the blocks that Create or Update must add, change and remove. One that has only moved is in none of
// them. A changed block has its own prior Computed values, and an added one has none. Where the schema has a StateFunc, a
// planned block has the value as it is written, and a prior block what the state has.
func (b Blocks) Changes(d *schema.ResourceData) (Changes, error) {
	bound, err := b.bindData(d)
	if err != nil {
		return Changes{}, misuse(b.String()+".Changes", err)
	}
	before, after := d.GetChange(b.key)
	priors, errBefore := bound.read(before)
	planned, errAfter := bound.read(after)
	if err := cmp.Or(errBefore, errAfter); err != nil {
		return Changes{}, misuse(b.String()+".Changes", err)
	}
	unclaimed := make(map[string]dataBlock, len(priors))
	for _, prior := range bound.asWritten(priors, d) {
		unclaimed[prior.identity] = prior
	}
	var changes Changes
	for _, block := range bound.asSent(bound.asWritten(planned, d), d) {
		prior, existed := unclaimed[block.identity]
		delete(unclaimed, block.identity)
		bound.inherit(block, prior)
		if !existed {
			changes.Added = append(changes.Added, block.fields)
		} else if attr.Differs(prior.value, block.value) != truth.No {
			changes.Changed = append(changes.Changed, Change{Prior: prior.fields, Planned: block.fields})
		}
	}
	for _, prior := range priors {
		if _, ok := unclaimed[prior.identity]; ok {
			changes.Removed = append(changes.Removed, prior.fields)
		}
	}
	return changes, nil
}

// Set is d.Set for Read: it stores the remote's blocks in the order that the state or the plan has, with any others
// last, so that the remote's own order never shows as a change.
func (b Blocks) Set(d *schema.ResourceData, remote []map[string]any) error {
	bound, err := b.bindData(d)
	if err != nil {
		return misuse(b.String()+".Set", err)
	}
	current, err := bound.read(d.Get(b.key))
	if err != nil {
		return misuse(b.String()+".Set", err)
	}
	positions := make(map[string]int, len(current))
	for i, block := range current {
		positions[block.identity] = i
	}
	places := make([][]any, len(current)+1)
	for i, fields := range remote {
		key := attr.Value{Fields: map[string]attr.Value{}}
		for _, name := range b.by {
			if key.Fields[name], err = attr.FromGo(fields[name], bound.fields[name], name); err != nil {
				return misuse(b.String()+".Set", err)
			}
		}
		identity, _ := bound.identify(key, i)
		position, ok := positions[identity]
		if !ok {
			position = len(current)
		}
		places[position] = append(places[position], fields)
	}
	return d.Set(b.key, slices.Concat(places...))
}

func (b Blocks) bindData(d *schema.ResourceData) (boundBlocks, error) {
	fields, err := sdkdiff.SchemaOf(d)
	if err != nil {
		return boundBlocks{}, err
	}
	bound, err := b.bind(fields)
	if err == nil && bound.Many {
		err = fmt.Errorf("%q has a wildcard; name one list or set", b.key)
	}
	return bound, err
}

// dataBlock is a block of a ResourceData.
type dataBlock struct {
	fields map[string]any
	// value has the texts that the state has or will have, and config is the block as written, if that is known.
	value, config attr.Value
	identity      string
}

func (b boundBlocks) read(collection any) ([]dataBlock, error) {
	if set, ok := collection.(*schema.Set); ok {
		collection = set.List()
	}
	list, _ := collection.([]any)
	blocks, element := make([]dataBlock, len(list)), attr.ElementOf(b.Leaf)
	for i, item := range list {
		block := &blocks[i]
		fields, _ := item.(map[string]any) // A block with nothing set is nil.
		block.fields = make(map[string]any, len(fields))
		maps.Copy(block.fields, fields)
		var err error
		if block.value, err = attr.FromGo(block.fields, element, b.Key); err != nil {
			return nil, err
		}
		block.identity, _ = b.identify(block.value, i)
	}
	return blocks, nil
}

// inherit replaces the Computed values that a block got by position with those of its prior version, or with zeros.
func (b boundBlocks) inherit(block, prior dataBlock) {
	config := block.config
	for name, field := range b.fields {
		if !field.Computed || field.Optional && (config.Presence != attr.Known || config.Child(name).Configured() != truth.No) {
			continue
		}
		block.fields[name], block.value.Fields[name] = field.ZeroValue(), attr.Value{Schema: field, Presence: attr.Pending}
		if kept, ok := prior.fields[name]; ok {
			block.fields[name] = kept
		}
	}
}
