package protocol

import (
	"math"
	"slices"
	"strconv"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/attr"
)

// What stands in a preview for a string and for a number that are not known yet.
const (
	PlaceholderText   = "(known after apply)"
	PlaceholderNumber = math.MinInt32
)

// WithPlaceholders fills the parts of v that config leaves unknown. v is the planned value, or config itself.
// s is nil for what the SDK adds to a schema, such as the timeouts block.
func WithPlaceholders(s *schema.Schema, v, config, prior cty.Value) cty.Value {
	switch {
	case !v.IsKnown() && !config.IsNull() && config.IsWhollyKnown(): // A Keep rule cannot tell yet.
		return config
	case v.IsNull() || config.IsWhollyKnown():
		return v
	case !config.IsKnown(): // v may be known even so: the SDK plans the prior value of an Optional and Computed set.
		return placeholder(s, v.Type(), prior)
	case !v.IsKnown(): // The SDK gives up on a whole collection over one unknown element.
		return WithPlaceholders(s, config, config, prior)
	}
	if v.Type().IsSetType() {
		written := config.AsValueSlice()
		return MapParts(v, func(step string, element cty.Value) cty.Value {
			return WithPlaceholders(partSchema(s, step), element, writtenAs(element, written), cty.NilVal)
		})
	}
	return MapParts(v, func(step string, part cty.Value) cty.Value {
		return WithPlaceholders(partSchema(s, step), part, PartOf(config, step), PartOf(prior, step))
	})
}

func placeholder(s *schema.Schema, t cty.Type, prior cty.Value) cty.Value {
	element := func(step string) cty.Value {
		return placeholder(partSchema(s, step), t.ElementType(), PartOf(prior, step))
	}
	switch {
	case t == cty.String:
		return cty.StringVal(PlaceholderText)
	case t == cty.Number:
		return cty.NumberIntVal(PlaceholderNumber)
	case t == cty.Bool:
		return cty.BoolVal(prior.IsNull() || prior.False())
	case t.IsListType():
		return cty.ListVal([]cty.Value{element("0")})
	case t.IsSetType():
		return cty.SetVal([]cty.Value{element("0")})
	case t.IsMapType():
		return cty.MapVal(map[string]cty.Value{PlaceholderText: element(PlaceholderText)})
	}
	fields := map[string]cty.Value{}
	for name, fieldType := range t.AttributeTypes() {
		if field := partSchema(s, name); field == nil || attr.IsArgument(field) {
			fields[name] = placeholder(field, fieldType, PartOf(prior, name))
		} else {
			fields[name] = cty.NullVal(fieldType)
		}
	}
	return cty.ObjectVal(fields)
}

func partSchema(s *schema.Schema, step string) *schema.Schema {
	switch {
	case s == nil:
		return nil
	case s.Type == attr.BlockType:
		return attr.FieldsOf(s)[step]
	}
	return attr.ElementOf(s)
}

// PartOf returns the part of a value at a name, a key or a position, or null if the value has no such part.
func PartOf(v cty.Value, step string) cty.Value {
	if !v.IsNull() && v.IsKnown() {
		switch t := v.Type(); {
		case t.IsObjectType():
			return v.GetAttr(step)
		case t.IsMapType() && v.HasIndex(cty.StringVal(step)).True():
			return v.Index(cty.StringVal(step))
		case t.IsListType():
			if i, err := strconv.Atoi(step); err == nil && i < v.LengthInt() {
				return v.Index(cty.NumberIntVal(int64(i)))
			}
		}
	}
	return cty.NullVal(cty.DynamicPseudoType)
}

// writtenAs finds the element of a configured set that a planned element comes from. A set has no positions, and
// defaults and StateFunc may have changed the planned element, so the closest one is taken.
func writtenAs(planned cty.Value, written []cty.Value) cty.Value {
	if planned.IsWhollyKnown() || !planned.IsKnown() {
		return planned
	}
	return slices.MinFunc(written, func(a, b cty.Value) int { return mismatches(planned, a) - mismatches(planned, b) })
}

// mismatches counts the attributes that are configured and that the planned block does not have as they are written.
func mismatches(planned, written cty.Value) (count int) {
	if !written.IsKnown() || !written.Type().IsObjectType() {
		return 0
	}
	for name, field := range written.AsValueMap() {
		if !field.IsNull() && !field.RawEquals(planned.GetAttr(name)) {
			count++
		}
	}
	return count
}

// UnknownKeys returns, sorted, the attributes that have an unknown part.
func UnknownKeys(config cty.Value) (keys []string) {
	for attributes := config.ElementIterator(); attributes.Next(); { // It goes in the order of the names.
		if name, v := attributes.Element(); !v.IsWhollyKnown() {
			keys = append(keys, name.AsString())
		}
	}
	return keys
}
