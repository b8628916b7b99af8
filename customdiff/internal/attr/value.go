package attr

import (
	"maps"
	"slices"
	"strconv"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/truth"
)

// presence says whether a value is there, and known.
type presence uint8

// From Unknown on, a value is not known.
const (
	Absent  presence = iota // Not even its place exists: no such element, or no prior resource.
	Null                    // Not set, which the SDK reads as zero.
	Known                   // Its parts may still be unknown.
	Unknown                 // It depends on something that has not been applied, or a rule made it so.
	Pending                 // Computed, and left for the provider to fill in. It is no change, and a condition takes it as empty.
)

// Value is an attribute or a part of one. Unlike the SDK's Go values it keeps unknowns, and unlike cty's it builds
// and reads a large set without hashing it.
type Value struct {
	Schema   *schema.Schema
	Address  string // in the SDK's flat state and diff
	Presence presence
	Text     string           // a primitive, in one spelling per value
	Items    []Value          // a list or a set
	Fields   map[string]Value // a block or a map
}

// Primitive reads a text of the flat state or diff.
func Primitive(s *schema.Schema, address, text string) Value {
	v := Value{Schema: s, Address: address, Presence: Known, Text: text}
	switch {
	case s.Type == schema.TypeString:
	case text == "":
		v.Presence = Null
	case s.Type == schema.TypeBool:
		v.Text = strconv.FormatBool(text == "true" || text == "1")
	case s.Type == schema.TypeFloat:
		v.Text = strconv.FormatFloat(v.number(), 'f', -1, 64)
	}
	return v
}

func (v Value) number() float64 {
	number, _ := strconv.ParseFloat(v.Text, 64) // No text is zero.
	return number
}

// IsKnown says nothing of the value's parts.
func (v Value) IsKnown() bool { return v.Presence < Unknown }

// Size counts elements or fields.
func (v Value) Size() int { return len(v.Items) + len(v.Fields) }

// HasUnknown reports whether any part is unknown. Pending parts do not count.
func (v Value) HasUnknown() bool {
	for _, field := range v.Fields {
		if field.HasUnknown() {
			return true
		}
	}
	return v.Presence == Unknown || slices.ContainsFunc(v.Items, Value.HasUnknown)
}

// WithoutPending makes the pending parts null, and reports whether there were any.
func (v Value) WithoutPending() (_ Value, found bool) {
	if v.Presence == Pending {
		return Value{Schema: v.Schema, Address: v.Address, Presence: Null}, true
	}
	for i, item := range v.Items {
		if item, changed := item.WithoutPending(); changed {
			if !found {
				v.Items, found = slices.Clone(v.Items), true
			}
			v.Items[i] = item
		}
	}
	for name, field := range v.Fields {
		if field, changed := field.WithoutPending(); changed {
			if !found {
				v.Fields, found = maps.Clone(v.Fields), true
			}
			v.Fields[name] = field
		}
	}
	return v, found
}

// Usable reports whether a callback can be given the value.
func (v Value) Usable() bool { return v.IsKnown() && !v.HasUnknown() }

// Empty is true of null, of zero and of a collection without elements.
func (v Value) Empty() truth.Truth {
	switch {
	case v.Presence == Unknown:
		return truth.Maybe
	case v.Presence != Known:
		return truth.Yes
	case v.Schema.Type == schema.TypeString:
		return truth.Of(v.Text == "")
	case IsPrimitive(v.Schema):
		return truth.Of(v.Text == "false" || v.Text == "0")
	}
	return truth.Of(v.Size() == 0)
}

// Configured reports whether a value of the configuration was written. An unknown one may yet turn out null.
func (v Value) Configured() truth.Truth {
	if v.Presence == Unknown {
		return truth.Maybe
	}
	return truth.Of(v.Presence == Known && (!HoldsBlocks(v.Schema) || v.Schema.ConfigMode == schema.SchemaConfigModeAttr || v.Size() > 0))
}

// Child returns the part at a name, a key or a position, which may be absent.
func (v Value) Child(step string) Value {
	if field, ok := v.Fields[step]; ok {
		return field
	}
	if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(v.Items) {
		return v.Items[i]
	}
	child := Value{Schema: ChildOf(v.Schema, step), Address: v.Address + "." + step}
	switch {
	case !v.IsKnown():
		child.Presence = v.Presence
	case v.Presence != Absent && isCount(v.Schema, step):
		child.Presence, child.Text = Known, strconv.Itoa(v.Size())
	}
	return child
}

// Steps returns the positions or the keys of a collection.
func (v Value) Steps() []string {
	steps := slices.Sorted(maps.Keys(v.Fields))
	for i := range v.Items {
		steps = append(steps, strconv.Itoa(i))
	}
	return steps
}

// Collect appends the values that steps lead to. An unknown collection counts as one unknown element.
func (v Value) Collect(steps []string, found []Value) []Value {
	if len(steps) == 0 {
		return append(found, v)
	}
	if steps[0] != Wildcard || !v.IsKnown() {
		return v.Child(steps[0]).Collect(steps[1:], found)
	}
	for _, step := range v.Steps() {
		found = v.Child(step).Collect(steps[1:], found)
	}
	return found
}
