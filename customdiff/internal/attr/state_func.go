package attr

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/truth"
)

// A StateFunc has the state and the plan hold another text than the configuration, such as a password's digest.

// Spellings has, for one configured value, both texts of each primitive in it that has a StateFunc.
type Spellings struct{ Stored, Written map[spelling]string }

// spelling is a text at a place. A place is an address that leaves positions out, so it also serves in a set.
type spelling struct{ place, text string }

// SpellingsOf takes a value of the configuration.
func SpellingsOf(config Value) Spellings {
	found := Spellings{map[spelling]string{}, map[spelling]string{}}
	config.mapStateFuncs("", func(place string, v Value) Value {
		if v = v.orDefault(); v.Presence == Known {
			stored := v.Stored().Text
			found.Stored[spelling{place, v.Text}], found.Written[spelling{place, stored}] = stored, v.Text
		}
		return v
	})
	return found
}

// Respell gives each primitive that has a StateFunc its other text.
func (v Value) Respell(table map[spelling]string) Value {
	return v.mapStateFuncs("", func(place string, v Value) Value {
		if text, ok := table[spelling{place, v.Text}]; ok && v.IsKnown() {
			v.Text = text
		}
		return v
	})
}

// RespellGo is respell for what the SDK's Get returns.
func RespellGo(x any, s *schema.Schema, place string, table map[spelling]string) any {
	if !HasStateFunc(s) {
		return x
	}
	switch x := x.(type) {
	case *schema.Set:
		items, _ := RespellGo(x.List(), s, place, table).([]any)
		return schema.NewSet(x.F, items)
	case []any:
		items := make([]any, len(x))
		for i, item := range x {
			items[i] = RespellGo(item, ElementOf(s), place, table)
		}
		return items
	case map[string]any:
		fields := make(map[string]any, len(x))
		for name, field := range x {
			fields[name] = RespellGo(field, ChildOf(s, name), place+"."+name, table)
		}
		return fields
	case string:
		if text, ok := table[spelling{place, x}]; ok {
			return text
		}
	}
	return x
}

// mapStateFuncs returns a copy in which each primitive that has a StateFunc is edited.
func (v Value) mapStateFuncs(place string, edit func(place string, v Value) Value) Value {
	switch {
	case !HasStateFunc(v.Schema):
		return v
	case IsPrimitive(v.Schema):
		return edit(place, v)
	}
	v.Items, v.Fields = slices.Clone(v.Items), maps.Clone(v.Fields)
	for i, item := range v.Items {
		v.Items[i] = item.mapStateFuncs(place, edit)
	}
	for name, field := range v.Fields {
		v.Fields[name] = field.mapStateFuncs(place+"."+name, edit)
	}
	return v
}

// HasStateFunc leaves out the elements of a map, for which the SDK calls none.
func HasStateFunc(s *schema.Schema) bool {
	switch {
	case s == nil || s.Type == schema.TypeMap:
		return false
	case IsPrimitive(s):
		return s.StateFunc != nil
	case s.Type != BlockType && !HoldsBlocks(s):
		return HasStateFunc(ElementOf(s))
	}
	for _, field := range FieldsOf(s) {
		if HasStateFunc(field) {
			return true
		}
	}
	return false
}

// Stored returns a configured value as the state will have it.
func (v Value) Stored() Value {
	return v.mapStateFuncs("", func(_ string, v Value) Value {
		if v.Presence != Known {
			return v
		}
		return Primitive(v.Schema, v.Address, v.Schema.StateFunc(v.ToGo()))
	})
}

// orDefault returns a configured primitive, or the schema's default if it is left out.
func (v Value) orDefault() Value {
	if v.Presence != Null || v.Schema.Default == nil && v.Schema.DefaultFunc == nil {
		return v
	}
	fallback, _ := v.Schema.DefaultValue() // The SDK has reported an error already.
	if fallback == nil {
		return v
	}
	return Primitive(v.Schema, v.Address, fmt.Sprint(fallback))
}

// WithDefaults returns a configured value with what the SDK puts in for the parts that are left out.
func (v Value) WithDefaults() Value {
	switch {
	case v.Schema.Computed && v.Configured() == truth.No:
		return Value{Schema: v.Schema, Address: v.Address, Presence: Pending}
	case IsPrimitive(v.Schema):
		return v.orDefault()
	case v.Schema.Type == schema.TypeMap:
		return v
	}
	v.Items, v.Fields = slices.Clone(v.Items), maps.Clone(v.Fields)
	for i, item := range v.Items {
		v.Items[i] = item.WithDefaults()
	}
	for name, field := range v.Fields {
		v.Fields[name] = field.WithDefaults()
	}
	return v
}
