package resource

import (
	"slices"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// Configuration returns the shortest configuration that plans no change against a state. Terraform asks for it from
// version 1.14. Earlier versions and OpenTofu write out the whole state, which must therefore be valid as a configuration too.
func (d *Definition[M]) Configuration(state cty.Value) cty.Value {
	var repeated []string
	if d.Repeated != nil {
		repeated = d.Repeated(state)
	}
	return arguments(d.Schema, state, repeated)
}

func arguments(declared map[string]*schema.Schema, object cty.Value, leftOut []string) cty.Value {
	values := object.AsValueMap()
	for key, value := range values {
		attribute := declared[key] // It is nil for id and timeouts.
		if attribute == nil || slices.Contains(leftOut, key) || value.IsNull() || !attribute.Required && needsNoLine(attribute, value) {
			values[key] = cty.NullVal(value.Type())
		} else if block, isBlock := attribute.Elem.(*schema.Resource); isBlock && attribute.Type == schema.TypeList && value.LengthInt() > 0 {
			blocks := value.AsValueSlice()
			for i := range blocks {
				blocks[i] = arguments(block.Schema, blocks[i], nil)
			}
			values[key] = cty.ListVal(blocks)
		}
	}
	return cty.ObjectVal(values)
}

func needsNoLine(attribute *schema.Schema, value cty.Value) bool {
	if !attribute.Optional || attribute.Sensitive || attribute.Deprecated != "" {
		return true
	}
	switch byDefault := attribute.Default.(type) {
	case string:
		return value.RawEquals(cty.StringVal(byDefault))
	case bool:
		return value.RawEquals(cty.BoolVal(byDefault))
	case int:
		return value.RawEquals(cty.NumberIntVal(int64(byDefault)))
	}
	return value.RawEquals(cty.StringVal("")) || value.RawEquals(cty.Zero) || value.CanIterateElements() && value.LengthInt() == 0
}
