package attr

import (
	"fmt"
	"reflect"
	"strconv"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// FromGo reads an author's constant, or what the SDK's Get returns.
func FromGo(x any, s *schema.Schema, address string) (Value, error) {
	if set, ok := x.(*schema.Set); ok && set != nil {
		x = set.List()
	}
	if x == nil && s.Type == BlockType { // A block with nothing set.
		x = map[string]any{}
	}
	v, given := Value{Schema: s, Address: address, Presence: Known}, reflect.ValueOf(x)
	var err error
	switch kind := given.Kind(); {
	case x == nil:
		v.Presence = Null
	case s.Type == schema.TypeString && kind == reflect.String:
		v.Text = given.String()
	case s.Type == schema.TypeBool && kind == reflect.Bool:
		v.Text = strconv.FormatBool(given.Bool())
	case (s.Type == schema.TypeInt || s.Type == schema.TypeFloat) && given.CanInt():
		v.Text = strconv.FormatInt(given.Int(), 10)
	case s.Type == schema.TypeFloat && given.CanFloat():
		v.Text = strconv.FormatFloat(given.Float(), 'f', -1, 64)
	case (s.Type == schema.TypeList || s.Type == schema.TypeSet) && kind == reflect.Slice:
		element := ElementOf(s)
		v.Items = make([]Value, given.Len())
		for i := 0; i < given.Len() && err == nil; i++ {
			v.Items[i], err = FromGo(given.Index(i).Interface(), element, address+"."+strconv.Itoa(i))
		}
	case (s.Type == schema.TypeMap || s.Type == BlockType) && kind == reflect.Map && given.Type().Key().Kind() == reflect.String:
		v.Fields, err = fieldsFromGo(given, s, address)
	default:
		err = fmt.Errorf("%q has type %s, not %T; change the value", address, GoType(s), x)
	}
	return v, err
}

func fieldsFromGo(given reflect.Value, s *schema.Schema, address string) (map[string]Value, error) {
	fields := map[string]Value{}
	if s.Type == BlockType {
		for name, field := range FieldsOf(s) {
			omitted := Value{Schema: field, Address: address + "." + name, Presence: Null}
			if field.Computed {
				omitted.Presence = Pending
			}
			fields[name] = omitted
		}
	}
	for key, entry := range given.Seq2() {
		name := key.String()
		field := ChildOf(s, name)
		if field == nil {
			return nil, NoSuchAttribute(FieldsOf(s), name)
		}
		var err error
		if fields[name], err = FromGo(entry.Interface(), field, address+"."+name); err != nil {
			return nil, err
		}
	}
	return fields, nil
}

// ToGo returns what the SDK's Get would, but with a slice for a set.
func (v Value) ToGo() any {
	switch v.Schema.Type {
	case schema.TypeString:
		return v.Text
	case schema.TypeBool:
		return v.Text == "true"
	case schema.TypeInt:
		number, _ := strconv.Atoi(v.Text) // No text is zero.
		return number
	case schema.TypeFloat:
		return v.number()
	case schema.TypeList, schema.TypeSet:
		items := make([]any, len(v.Items))
		for i, item := range v.Items {
			items[i] = item.ToGo()
		}
		return items
	}
	fields := make(map[string]any, len(v.Fields))
	for name, field := range v.Fields {
		fields[name] = field.ToGo()
	}
	return fields
}

// CheckType reports whether the values at a key can be given to a callback as T.
func CheckType[T any](key string, s *schema.Schema) error {
	if t := reflect.TypeFor[T](); !fits(t, s) {
		return fmt.Errorf("%q has type %s, not %s; change the type in the callback", key, GoType(s), t)
	}
	return nil
}

func fits(t reflect.Type, s *schema.Schema) bool {
	switch t.Kind() {
	case reflect.Interface:
		return t.NumMethod() == 0
	case reflect.String:
		return s.Type == schema.TypeString
	case reflect.Bool:
		return s.Type == schema.TypeBool
	case reflect.Int, reflect.Int64:
		return s.Type == schema.TypeInt
	case reflect.Float64:
		return s.Type == schema.TypeFloat || s.Type == schema.TypeInt
	case reflect.Slice:
		return (s.Type == schema.TypeList || s.Type == schema.TypeSet) && fits(t.Elem(), ElementOf(s))
	case reflect.Map:
		return t == reflect.TypeFor[map[string]any]() && s.Type == BlockType ||
			t.Key() == reflect.TypeFor[string]() && s.Type == schema.TypeMap && fits(t.Elem(), ElementOf(s))
	}
	return false
}

// As returns a value as a type that has passed checkType.
func As[T any](v Value) (result T) {
	reflect.ValueOf(&result).Elem().Set(v.convert(reflect.TypeFor[T]()))
	return result
}

func (v Value) convert(t reflect.Type) reflect.Value {
	switch t.Kind() {
	case reflect.Slice:
		items := reflect.MakeSlice(t, len(v.Items), len(v.Items))
		for i, item := range v.Items {
			items.Index(i).Set(item.convert(t.Elem()))
		}
		return items
	case reflect.Map:
		fields := reflect.MakeMapWithSize(t, len(v.Fields))
		for name, field := range v.Fields {
			fields.SetMapIndex(reflect.ValueOf(name), field.convert(t.Elem()))
		}
		return fields
	}
	return reflect.ValueOf(v.ToGo()).Convert(t)
}
