package customdiff

import (
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"
)

// unknownText is how the SDK writes an unknown string. In a diff it tells a rule's unknown from a pending value.
const unknownText = "74D93920-ED26-11E3-AC10-0800200C9A66"

// force makes the changes at an address require a replacement.
func (p *plan) force(address string) {
	name, _, _ := strings.Cut(address, ".")
	if s := p.schema[name]; s.Computed {
		forceSchema(s) // Takes effect if SetNew has the SDK rebuild this attribute's diff.
	}
	// A block that has moved may hold what its predecessor did, and then the blame goes to what encloses the address.
	for !p.forceUnder(address) && address != name {
		address = address[:strings.LastIndexByte(address, '.')]
	}
}

func (p *plan) forceUnder(address string) (found bool) {
	for _, at := range append([]string{address}, p.under(address)...) {
		if change := p.diff.Attributes[at]; change != nil && (change.Old != change.New || change.NewComputed) {
			change.RequiresNew, found = true, true
		}
	}
	return found
}

func forceSchema(s *schema.Schema) {
	s.ForceNew = true
	if block, ok := s.Elem.(*schema.Resource); ok {
		for _, field := range block.Schema { // Not SchemaMap: what a SchemaFunc returns is shared between plans.
			forceSchema(field)
		}
	}
}

// The remaining edits leave it to their caller to invalidate the plan, so that a run of them stays linear.

func (p *plan) dropChanges(address string) {
	delete(p.diff.Attributes, address)
	for _, at := range p.under(address) {
		delete(p.diff.Attributes, at)
	}
}

// setUnknown plans an unknown value at any depth of lists.
func (p *plan) setUnknown(v value) *terraform.ResourceAttrDiff {
	p.dropChanges(v.address)
	change := &terraform.ResourceAttrDiff{New: unknownText, NewComputed: true}
	p.diff.Attributes[countAddress(v.schema, v.address)] = change
	return change
}

func (p *plan) setText(address, text string) {
	if old, had := p.state.Attributes[address]; had && old == text {
		delete(p.diff.Attributes, address)
	} else {
		p.diff.Attributes[address] = &terraform.ResourceAttrDiff{Old: old, New: text}
	}
}

// setPrior plans, at one address, the prior value of the same or another.
func (p *plan) setPrior(to, from string) {
	p.dropChanges(to)
	if to == from {
		delete(p.updated, to)
		return
	}
	for _, at := range append([]string{to}, p.under(to)...) {
		if old, had := p.state.Attributes[at]; had {
			p.diff.Attributes[at] = &terraform.ResourceAttrDiff{Old: old, NewRemoved: true}
		}
	}
	for _, at := range append([]string{from}, p.under(from)...) {
		if text, had := p.state.Attributes[at]; had {
			p.setText(to+at[len(from):], text)
		}
	}
}
