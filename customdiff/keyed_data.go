package customdiff

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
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
// them. A changed block has its own prior Computed values, and an added one has none.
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
	for _, prior := range priors {
		unclaimed[prior.identity] = prior
	}
	var changes Changes
	written := bound.written(d)
	for _, block := range planned {
		config, isWritten := written[block.identity]
		if !isWritten && written != nil && bound.isSet() && block.blank {
			continue // The SDK leaves an empty husk of some removed elements.
		}
		prior, existed := unclaimed[block.identity]
		delete(unclaimed, block.identity)
		bound.inherit(block, prior, config)
		if !existed {
			changes.Added = append(changes.Added, block.fields)
		} else if differs(prior.value, block.value) != no {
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
		key := value{fields: map[string]value{}}
		for _, name := range b.by {
			if key.fields[name], err = fromGo(fields[name], bound.fields[name], name); err != nil {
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
	fields, err := schemaOf(d)
	if err != nil {
		return boundBlocks{}, err
	}
	bound, err := b.bind(fields)
	if err == nil && bound.many {
		err = fmt.Errorf("%q has a wildcard; name one list or set", b.key)
	}
	return bound, err
}

// dataBlock is a block of a ResourceData.
type dataBlock struct {
	fields   map[string]any
	value    value
	identity string
	blank    bool // Its key is all zeros.
}

func (b boundBlocks) read(collection any) ([]dataBlock, error) {
	if set, ok := collection.(*schema.Set); ok {
		collection = set.List()
	}
	list, _ := collection.([]any)
	blocks, element := make([]dataBlock, len(list)), elementOf(b.leaf)
	for i, item := range list {
		block := &blocks[i]
		fields, _ := item.(map[string]any) // A block with nothing set is nil.
		block.fields = make(map[string]any, len(fields))
		maps.Copy(block.fields, fields)
		var err error
		if block.value, err = fromGo(block.fields, element, b.key); err != nil {
			return nil, err
		}
		block.identity, _ = b.identify(block.value, i)
		block.blank = strings.Trim(block.identity, ",") == ""
	}
	return blocks, nil
}

// written returns the configuration's blocks by identity, or nil if there is no configuration.
func (b boundBlocks) written(d *schema.ResourceData) map[string]value {
	config := d.GetRawConfig()
	if config.IsNull() {
		return nil
	}
	top := fromRaw(config.GetAttr(b.steps[0]), b.top, b.steps[0])
	return b.index(b.withDefaults(top.collect(b.steps[1:], nil)[0].items))
}

// inherit replaces the Computed values that a block got by position with those of its prior version, or with zeros.
func (b boundBlocks) inherit(block, prior dataBlock, config value) {
	for name, field := range b.fields {
		if !field.Computed || field.Optional && (config.presence != known || config.child(name).configured() != no) {
			continue
		}
		block.fields[name], block.value.fields[name] = field.ZeroValue(), value{schema: field, presence: pending}
		if kept, ok := prior.fields[name]; ok {
			block.fields[name] = kept
		}
	}
}
