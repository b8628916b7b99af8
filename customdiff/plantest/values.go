package plantest

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/hashicorp/go-cty/cty/convert"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
)

func (t resourceType) object(values Values) (cty.Value, error) {
	if values == nil {
		return cty.NullVal(t.stateType), nil
	}
	return fromGo(values, t.stateType, t.block, "")
}

// fromGo converts a Go value. block describes the object that t is or holds, if that is a block.
func fromGo(x any, t cty.Type, block *tfprotov5.SchemaBlock, key string) (cty.Value, error) {
	if referred, ok := x.(cty.Value); ok {
		converted, err := convert.Convert(referred, t)
		if err != nil {
			err = fmt.Errorf("%s: %w", strings.TrimPrefix(key, "."), err)
		}
		return converted, err
	}
	given := reflect.ValueOf(x)
	switch kind := given.Kind(); {
	case x == nil && block != nil && t.IsCollectionType(): // Blocks that are left out are empty, not null.
		return fromGo([]any{}, t, block, key)
	case x == nil:
		return cty.NullVal(t), nil
	case x == any(Unknown):
		return cty.UnknownVal(t), nil
	case t == cty.String && kind == reflect.String:
		return cty.StringVal(given.String()), nil
	case t == cty.Bool && kind == reflect.Bool:
		return cty.BoolVal(given.Bool()), nil
	case t == cty.Number && given.CanInt():
		return cty.NumberIntVal(given.Int()), nil
	case t == cty.Number && given.CanFloat():
		return cty.ParseNumberVal(strconv.FormatFloat(given.Float(), 'f', -1, 64))
	case (t.IsListType() || t.IsSetType()) && kind == reflect.Slice:
		return sequenceFromGo(given, t, block, key)
	case (t.IsMapType() || t.IsObjectType()) && kind == reflect.Map && given.Type().Key().Kind() == reflect.String:
		entries := Values{}
		for name, entry := range given.Seq2() {
			entries[name.String()] = entry.Interface()
		}
		return mappingFromGo(entries, t, block, key)
	}
	return cty.NilVal, fmt.Errorf("%s takes a %s, not a %T", strings.TrimPrefix(key, "."), t.FriendlyName(), x)
}

func sequenceFromGo(given reflect.Value, t cty.Type, block *tfprotov5.SchemaBlock, key string) (_ cty.Value, err error) {
	items := make([]cty.Value, given.Len())
	for i := range items {
		if items[i], err = fromGo(given.Index(i).Interface(), t.ElementType(), block, key+"."+strconv.Itoa(i)); err != nil {
			return cty.NilVal, err
		}
	}
	switch {
	case len(items) == 0 && t.IsSetType():
		return cty.SetValEmpty(t.ElementType()), nil
	case len(items) == 0:
		return cty.ListValEmpty(t.ElementType()), nil
	case t.IsSetType():
		return cty.SetVal(items), nil
	}
	return cty.ListVal(items), nil
}

func mappingFromGo(entries Values, t cty.Type, block *tfprotov5.SchemaBlock, key string) (_ cty.Value, err error) {
	types := map[string]cty.Type{}
	if t.IsObjectType() {
		types = t.AttributeTypes()
	}
	for name := range entries {
		if t.IsMapType() {
			types[name] = t.ElementType()
		} else if !t.HasAttribute(name) {
			return cty.NilVal, fmt.Errorf("the schema has no %q", strings.TrimPrefix(key+"."+name, "."))
		}
	}
	fields := make(map[string]cty.Value, len(types))
	for name, fieldType := range types {
		if fields[name], err = fromGo(entries[name], fieldType, nestedBlock(block, name), key+"."+name); err != nil {
			return cty.NilVal, err
		}
	}
	switch {
	case t.IsObjectType():
		return cty.ObjectVal(fields), nil
	case len(fields) == 0:
		return cty.MapValEmpty(t.ElementType()), nil
	}
	return cty.MapVal(fields), nil
}

func nestedBlock(block *tfprotov5.SchemaBlock, name string) *tfprotov5.SchemaBlock {
	if block != nil {
		for _, nested := range block.BlockTypes {
			if nested.TypeName == name {
				return nested.Block
			}
		}
	}
	return nil
}

func toGo(v cty.Value) any {
	switch t := v.Type(); {
	case !v.IsKnown():
		return Unknown
	case v.IsNull():
		return nil
	case t == cty.String:
		return v.AsString()
	case t == cty.Bool:
		return v.True()
	case t == cty.Number && v.AsBigFloat().IsInt():
		number, _ := v.AsBigFloat().Int64()
		return int(number)
	case t == cty.Number:
		number, _ := v.AsBigFloat().Float64()
		return number
	case t.IsListType() || t.IsSetType():
		items := []any{}
		for _, item := range v.AsValueSlice() {
			items = append(items, toGo(item))
		}
		return items
	}
	fields := Values{}
	for name, field := range v.AsValueMap() {
		if !field.IsNull() {
			fields[name] = toGo(field)
		}
	}
	return fields
}
