package customdiff

import (
	"maps"
	"slices"
	"strconv"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// presence says whether a value is there, and known.
type presence uint8

const (
	absent  presence = iota // Not even its place exists: no such element, or no prior resource.
	null                    // Not set, which the SDK reads as zero.
	known                   // Its parts may still be unknown.
	unknown                 // It depends on something that has not been applied, or a rule made it so.
	pending                 // Computed, and left for the provider to fill in. It is unknown, but no change.
)

// value is an attribute or a part of one. Unlike the SDK's Go values it keeps unknowns, and unlike cty's it builds
// and reads a large set without hashing it.
type value struct {
	schema   *schema.Schema
	address  string // in the SDK's flat state and diff
	presence presence
	text     string           // a primitive, in one spelling per value
	items    []value          // a list or a set
	fields   map[string]value // a block or a map
}

func primitive(s *schema.Schema, address, text string) value {
	v := value{schema: s, address: address, presence: known, text: text}
	switch {
	case s.Type == schema.TypeString:
	case text == "":
		v.presence = null
	case s.Type == schema.TypeBool:
		v.text = strconv.FormatBool(text == "true" || text == "1")
	case s.Type == schema.TypeFloat:
		v.text = strconv.FormatFloat(v.number(), 'f', -1, 64)
	}
	return v
}

func (v value) number() float64 {
	number, _ := strconv.ParseFloat(v.text, 64) // No text is zero.
	return number
}

func (v value) isKnown() bool { return v.presence < unknown }

func (v value) size() int { return len(v.items) + len(v.fields) }

// hasUnknown reports whether any part is unknown. Pending parts do not count.
func (v value) hasUnknown() bool {
	for _, field := range v.fields {
		if field.hasUnknown() {
			return true
		}
	}
	return v.presence == unknown || slices.ContainsFunc(v.items, value.hasUnknown)
}

// usable reports whether a callback can be given the value.
func (v value) usable() bool { return v.isKnown() && !v.hasUnknown() }

func (v value) empty() truth {
	switch {
	case !v.isKnown():
		return maybe
	case v.presence != known:
		return yes
	case v.schema.Type == schema.TypeString:
		return truthOf(v.text == "")
	case isPrimitive(v.schema):
		return truthOf(v.text == "false" || v.text == "0")
	}
	return truthOf(v.size() == 0)
}

// configured reports whether a value of the configuration was written. An unknown one may yet turn out null.
func (v value) configured() truth {
	if v.presence == unknown {
		return maybe
	}
	return truthOf(v.presence == known && (!holdsBlocks(v.schema) || v.schema.ConfigMode == schema.SchemaConfigModeAttr || v.size() > 0))
}

func (v value) child(step string) value {
	if field, ok := v.fields[step]; ok {
		return field
	}
	if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(v.items) {
		return v.items[i]
	}
	child := value{schema: childOf(v.schema, step), address: v.address + "." + step}
	switch {
	case !v.isKnown():
		child.presence = v.presence
	case v.presence != absent && isCount(v.schema, step):
		child.presence, child.text = known, strconv.Itoa(v.size())
	}
	return child
}

// steps returns the positions or the keys of a collection.
func (v value) steps() []string {
	steps := slices.Sorted(maps.Keys(v.fields))
	for i := range v.items {
		steps = append(steps, strconv.Itoa(i))
	}
	return steps
}

// collect appends the values that steps lead to. An unknown collection counts as one unknown element.
func (v value) collect(steps []string, found []value) []value {
	if len(steps) == 0 {
		return append(found, v)
	}
	if steps[0] != wildcard || !v.isKnown() {
		return v.child(steps[0]).collect(steps[1:], found)
	}
	for _, step := range v.steps() {
		found = v.child(step).collect(steps[1:], found)
	}
	return found
}
