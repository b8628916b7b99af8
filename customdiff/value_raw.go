package customdiff

import (
	"strconv"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// fromRaw reads a value as Terraform sent it.
func fromRaw(raw cty.Value, s *schema.Schema, address string) value {
	v := value{schema: s, address: address, presence: known}
	switch {
	case !raw.IsKnown():
		v.presence = unknown
	case raw.IsNull():
		v.presence = null
	case s.Type == schema.TypeString:
		v.text = raw.AsString()
	case s.Type == schema.TypeBool:
		v.text = strconv.FormatBool(raw.True())
	case isPrimitive(s):
		return primitive(s, address, raw.AsBigFloat().Text('f', -1))
	case s.Type == blockType || s.Type == schema.TypeMap:
		v.fields = map[string]value{}
		for name, field := range raw.AsValueMap() {
			v.fields[name] = fromRaw(field, childOf(s, name), address+"."+name)
		}
	default:
		element := elementOf(s)
		for i, item := range raw.AsValueSlice() {
			v.items = append(v.items, fromRaw(item, element, address+"."+strconv.Itoa(i)))
		}
	}
	return v
}

// mapParts rebuilds a known object or collection from the edited parts. A step is a name, a key or a position.
func mapParts(v cty.Value, edit func(step string, part cty.Value) cty.Value) cty.Value {
	t := v.Type()
	if v.LengthInt() == 0 {
		return v
	}
	if t.IsObjectType() || t.IsMapType() {
		parts := v.AsValueMap()
		for name, part := range parts {
			parts[name] = edit(name, part)
		}
		if t.IsMapType() {
			return cty.MapVal(parts)
		}
		return cty.ObjectVal(parts)
	}
	parts := v.AsValueSlice()
	for i, part := range parts {
		parts[i] = edit(strconv.Itoa(i), part)
	}
	if t.IsSetType() {
		return cty.SetVal(parts)
	}
	return cty.ListVal(parts)
}
