package attr

import (
	"strconv"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// FromRaw reads a value as Terraform sent it.
func FromRaw(raw cty.Value, s *schema.Schema, address string) Value {
	v := Value{Schema: s, Address: address, Presence: Known}
	switch {
	case !raw.IsKnown():
		v.Presence = Unknown
	case raw.IsNull():
		v.Presence = Null
	case s.Type == schema.TypeString:
		v.Text = raw.AsString()
	case s.Type == schema.TypeBool:
		v.Text = strconv.FormatBool(raw.True())
	case IsPrimitive(s):
		return Primitive(s, address, raw.AsBigFloat().Text('f', -1))
	case s.Type == BlockType || s.Type == schema.TypeMap:
		v.Fields = map[string]Value{}
		for name, field := range raw.AsValueMap() {
			v.Fields[name] = FromRaw(field, ChildOf(s, name), address+"."+name)
		}
	default:
		element := ElementOf(s)
		for i, item := range raw.AsValueSlice() {
			v.Items = append(v.Items, FromRaw(item, element, address+"."+strconv.Itoa(i)))
		}
	}
	return v
}
