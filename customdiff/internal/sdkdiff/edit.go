package sdkdiff

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/attr"
)

// UnknownText is how the SDK writes an unknown string. In a diff it tells a rule's unknown from a pending value.
const UnknownText = "74D93920-ED26-11E3-AC10-0800200C9A66"

// Force makes the changes at an address require a replacement. The plan does not blame those under the exceptions.
func (e *Editor) Force(address string, exceptions ...attr.Route) {
	name, _, _ := strings.Cut(address, ".")
	// This takes effect if the SDK rebuilds the attribute's diff.
	s := e.schema[name]
	if isShared(s) {
		unshare(s)
	}
	for _, step := range strings.Split(address, ".")[1:] {
		if e.schema[name].Computed || !attr.HoldsBlocks(s) && s.Type != attr.BlockType || step == "#" {
			break
		}
		s = attr.ChildOf(s, step)
	}
	forceSchema(s)
	// A block that has moved may hold what its predecessor did, and then the blame goes to what encloses the address.
	for !e.forceUnder(address, exceptions) && address != name {
		address = address[:strings.LastIndexByte(address, '.')]
	}
}

func (e *Editor) forceUnder(address string, exceptions []attr.Route) (found bool) {
	for _, at := range append([]string{address}, e.under(address)...) {
		change := e.diff.Attributes[at]
		if change == nil || slices.ContainsFunc(exceptions, func(r attr.Route) bool { return r.Covers(at) }) {
			continue
		}
		if s := attr.SchemaAt(e.schema, at); s != nil && attr.IsWriteOnly(s) {
			continue
		}
		// An empty string that comes or goes has the same text on both sides.
		if _, had := e.state.Attributes[at]; change.Old != change.New || change.NewComputed || had == change.NewRemoved {
			change.RequiresNew, found = true, true
		}
	}
	return found
}

func forceSchema(s *schema.Schema) {
	s.ForceNew = true
	if block, ok := s.Elem.(*schema.Resource); ok {
		for _, field := range block.Schema {
			forceSchema(field)
		}
	}
}

// isShared reports whether any block under s has a SchemaFunc, whose result the SDK does not copy for each plan.
func isShared(s *schema.Schema) bool {
	block, ok := s.Elem.(*schema.Resource)
	return ok && (block.SchemaFunc != nil || slices.ContainsFunc(slices.Collect(maps.Values(block.Schema)), isShared))
}

func unshare(s *schema.Schema) {
	block, ok := s.Elem.(*schema.Resource)
	if !ok {
		return
	}
	own := &schema.Resource{Schema: map[string]*schema.Schema{}}
	for name, field := range block.SchemaMap() {
		copied := *field
		unshare(&copied)
		own.Schema[name] = &copied
	}
	s.Elem = own
}

// The remaining edits leave it to their caller to invalidate the plan, so that a run of them stays linear.

func (e *Editor) dropChanges(address string) {
	delete(e.diff.Attributes, address)
	for _, at := range e.under(address) {
		delete(e.diff.Attributes, at)
	}
}

// isForced reports whether a change at or under an address requires a replacement.
func (e *Editor) isForced(address string) bool {
	return slices.ContainsFunc(append([]string{address}, e.under(address)...), func(at string) bool {
		return e.diff.Attributes[at] != nil && e.diff.Attributes[at].RequiresNew
	})
}

// SetUnknown plans an unknown value at any depth of lists.
func (e *Editor) SetUnknown(v attr.Value) *terraform.ResourceAttrDiff {
	change := &terraform.ResourceAttrDiff{New: UnknownText, NewComputed: true}
	e.dropChanges(v.Address)
	e.diff.Attributes[attr.CountAddress(v.Schema, v.Address)] = change
	return change
}

func (e *Editor) setText(address, text string) {
	if old, had := e.state.Attributes[address]; had && old == text {
		delete(e.diff.Attributes, address)
	} else {
		e.diff.Attributes[address] = &terraform.ResourceAttrDiff{Old: old, New: text}
	}
}

// SetValue plans a primitive or a map by editing the diff, where the SDK's SetNew would take an empty one for unknown.
func (e *Editor) SetValue(planned, want attr.Value) {
	forces := !e.Creating() && (planned.Schema.ForceNew || e.isForced(planned.Address))
	texts := map[string]string{planned.Address: want.Stored().Text}
	if !attr.IsPrimitive(planned.Schema) {
		texts = map[string]string{attr.CountAddress(planned.Schema, planned.Address): strconv.Itoa(want.Size())}
		for key, element := range want.Fields {
			texts[planned.Address+"."+key] = element.Text
		}
	}
	e.dropChanges(planned.Address)
	delete(e.updated, planned.Address)
	for _, at := range e.under(planned.Address) {
		if old, had := e.state.Attributes[at]; had {
			e.diff.Attributes[at] = &terraform.ResourceAttrDiff{Old: old, NewRemoved: true, RequiresNew: forces}
		}
	}
	for at, text := range texts {
		e.setText(at, text)
		if change := e.diff.Attributes[at]; change != nil {
			// The apply works its diff out anew, and would again drop an empty text. It keeps an entry that has NewExtra.
			if change.RequiresNew = forces; text == "" || at == planned.Address+".%" && text == "0" {
				change.NewExtra = text
			}
			if at == planned.Address && planned.Schema.StateFunc != nil {
				change.NewExtra = want.Text
			}
		}
	}
}

// SetPrior plans, at one address, the prior value of the same or another.
func (e *Editor) SetPrior(to, from string) {
	e.dropChanges(to)
	if to == from {
		delete(e.updated, to)
		return
	}
	for _, at := range append([]string{to}, e.under(to)...) {
		if old, had := e.state.Attributes[at]; had {
			e.diff.Attributes[at] = &terraform.ResourceAttrDiff{Old: old, NewRemoved: true}
		}
	}
	for _, at := range append([]string{from}, e.under(from)...) {
		if text, had := e.state.Attributes[at]; had {
			e.setText(to+at[len(from):], text)
		}
	}
}

// MayKeep reports whether the diff has something to drop. A block that has moved always does.
func (e *Editor) MayKeep(prior, planned attr.Value) bool {
	changed := func(address string) bool { return e.diff.Attributes[address] != nil }
	return prior.Address != planned.Address || e.updated[planned.Address] ||
		changed(planned.Address) || slices.ContainsFunc(e.under(planned.Address), changed)
}

// Blur makes a planned value unknown, and keeps a replacement that its change has forced.
func (e *Editor) Blur(planned attr.Value) {
	if planned.Schema.Type == attr.BlockType {
		for _, field := range planned.Fields {
			e.Blur(field)
		}
		return
	}
	if name, _, _ := strings.Cut(planned.Address, "."); e.updated[name] {
		_ = e.d.SetNewComputed(name) // It has been set, so it is Computed.
		return
	}
	// The SDK puts the configured text back in place of an unknown element of a map.
	if whole, found := e.enclosingMap(planned.Address); found {
		planned = whole
	}
	forced := e.isForced(planned.Address)
	e.SetUnknown(planned).RequiresNew = forced
}

// DropUnknownOriginals forgets what StateFunc was given for values that are unknown. The SDK would hand that to a
// preview in place of the placeholder. The apply loses nothing, since Terraform first plans again with the real values.
func (e *Editor) DropUnknownOriginals() {
	for address, change := range e.diff.Attributes {
		// The code of a set's element starts with ~ while part of the element is unknown.
		if change != nil && change.NewExtra != nil && (change.NewComputed || strings.Contains(address, ".~")) {
			change.NewExtra = nil
		}
	}
}

// enclosingMap returns the place of the map that an address is, or is an element of.
func (e *Editor) enclosingMap(address string) (whole attr.Value, found bool) {
	for end := len(address); end > 0; end = strings.LastIndexByte(address[:end], '.') {
		if s := attr.SchemaAt(e.schema, address[:end]); s != nil && s.Type == schema.TypeMap {
			whole, found = attr.Value{Schema: s, Address: address[:end]}, true
		}
	}
	return whole, found
}

// KeepElement puts a removed element of a map back, or with isKnown false makes the map unknown. It reports whether planned is in a map.
func (e *Editor) KeepElement(prior, planned attr.Value, isKnown bool) bool {
	whole, found := e.enclosingMap(planned.Address)
	if !found || whole.Address == planned.Address {
		return false
	}
	if !isKnown {
		e.Blur(whole)
		return true
	}
	count, _ := flatReader{Editor: e, changes: e.diff.Attributes}.text(whole.Address + ".%")
	size, _ := strconv.Atoi(count) // A map that is gone has no count.
	e.setText(whole.Address+".%", strconv.Itoa(size+1))
	e.setText(planned.Address, prior.Text)
	return true
}
