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
