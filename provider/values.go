package provider

import (
	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// values reads a resource's attributes, or a block's, with their types. Null and unknown ones read as zero.
type values struct{ get func(key string) any }

func (v values) text(key string) string {
	text, _ := v.get(key).(string)
	return text
}

func (v values) flag(key string) bool {
	flag, _ := v.get(key).(bool)
	return flag
}

func (v values) number(key string) int {
	number, _ := v.get(key).(int)
	return number
}

// texts reads a list or a set of strings.
func (v values) texts(key string) []string {
	elements := v.elements(key)
	texts := make([]string, len(elements))
	for i, element := range elements {
		texts[i], _ = element.(string)
	}
	return texts
}

func (v values) textMap(key string) map[string]string {
	entries, _ := v.get(key).(map[string]any)
	texts := make(map[string]string, len(entries))
	for name, entry := range entries {
		texts[name], _ = entry.(string)
	}
	return texts
}

// blocks reads a list or a set of blocks.
func (v values) blocks(key string) []values {
	elements := v.elements(key)
	blocks := make([]values, len(elements))
	for i, element := range elements {
		fields, _ := element.(map[string]any)
		blocks[i] = values{func(key string) any { return fields[key] }}
	}
	return blocks
}

func (v values) elements(key string) []any {
	value := v.get(key)
	if set, ok := value.(*schema.Set); ok {
		return set.List()
	}
	list, _ := value.([]any)
	return list
}

// rawValues reads a state or a configuration as Terraform sent it, without the SDK's defaults and merging.
func rawValues(object cty.Value) values {
	return values{func(key string) any {
		if !object.IsNull() && !object.Type().HasAttribute(key) {
			return nil
		}
		return fromRaw(rawAttribute(object, key))
	}}
}

func fromRaw(value cty.Value) any {
	switch t := value.Type(); {
	case value.IsNull() || !value.IsKnown():
		return nil
	case t == cty.String:
		return value.AsString()
	case t == cty.Bool:
		return value.True()
	case t == cty.Number:
		number, _ := value.AsBigFloat().Int64()
		return int(number)
	case t.IsListType() || t.IsSetType():
		var elements []any
		for _, element := range value.AsValueSlice() {
			elements = append(elements, fromRaw(element))
		}
		return elements
	}
	fields := map[string]any{}
	for name, field := range value.AsValueMap() {
		fields[name] = fromRaw(field)
	}
	return fields
}

func rawAttribute(object cty.Value, key string) cty.Value {
	if object.IsNull() {
		return cty.NullVal(cty.DynamicPseudoType)
	}
	return object.GetAttr(key)
}
