package customdiff

import (
	"fmt"
	"reflect"
	"strconv"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// fromGo reads an author's constant, or what the SDK's Get returns.
func fromGo(x any, s *schema.Schema, address string) (value, error) {
	if set, ok := x.(*schema.Set); ok && set != nil {
		x = set.List()
	}
	if x == nil && s.Type == blockType { // A block with nothing set.
		x = map[string]any{}
	}
	v, given := value{schema: s, address: address, presence: known}, reflect.ValueOf(x)
	var err error
	switch kind := given.Kind(); {
	case x == nil:
		v.presence = null
	case s.Type == schema.TypeString && kind == reflect.String:
		v.text = given.String()
	case s.Type == schema.TypeBool && kind == reflect.Bool:
		v.text = strconv.FormatBool(given.Bool())
	case (s.Type == schema.TypeInt || s.Type == schema.TypeFloat) && given.CanInt():
		v.text = strconv.FormatInt(given.Int(), 10)
	case s.Type == schema.TypeFloat && given.CanFloat():
		v.text = strconv.FormatFloat(given.Float(), 'f', -1, 64)
	case (s.Type == schema.TypeList || s.Type == schema.TypeSet) && kind == reflect.Slice:
		element := elementOf(s)
		v.items = make([]value, given.Len())
		for i := 0; i < given.Len() && err == nil; i++ {
			v.items[i], err = fromGo(given.Index(i).Interface(), element, address+"."+strconv.Itoa(i))
		}
	case (s.Type == schema.TypeMap || s.Type == blockType) && kind == reflect.Map && given.Type().Key().Kind() == reflect.String:
		v.fields, err = fieldsFromGo(given, s, address)
	default:
		err = fmt.Errorf("%q has type %s, not %T; change the value", address, goType(s), x)
	}
	return v, err
}

func fieldsFromGo(given reflect.Value, s *schema.Schema, address string) (map[string]value, error) {
	fields := map[string]value{}
	if s.Type == blockType {
		for name, field := range fieldsOf(s) {
			omitted := value{schema: field, address: address + "." + name, presence: null}
			if field.Computed {
				omitted.presence = pending
			}
			fields[name] = omitted
		}
	}
	for key, entry := range given.Seq2() {
		name := key.String()
		field := childOf(s, name)
		if field == nil {
			return nil, noSuchAttribute(fieldsOf(s), name)
		}
		var err error
		if fields[name], err = fromGo(entry.Interface(), field, address+"."+name); err != nil {
			return nil, err
		}
	}
	return fields, nil
}

// toGo returns what the SDK's Get would, but with a slice for a set.
func (v value) toGo() any {
	switch v.schema.Type {
	case schema.TypeString:
		return v.text
	case schema.TypeBool:
		return v.text == "true"
	case schema.TypeInt:
		number, _ := strconv.Atoi(v.text) // No text is zero.
		return number
	case schema.TypeFloat:
		return v.number()
	case schema.TypeList, schema.TypeSet:
		items := make([]any, len(v.items))
		for i, item := range v.items {
			items[i] = item.toGo()
		}
		return items
	}
	fields := make(map[string]any, len(v.fields))
	for name, field := range v.fields {
		fields[name] = field.toGo()
	}
	return fields
}

// checkType reports whether the values at a key can be given to a callback as T.
func checkType[T any](key string, s *schema.Schema) error {
	if t := reflect.TypeFor[T](); !fits(t, s) {
		return fmt.Errorf("%q has type %s, not %s; change the type in the callback", key, goType(s), t)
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
		return (s.Type == schema.TypeList || s.Type == schema.TypeSet) && fits(t.Elem(), elementOf(s))
	case reflect.Map:
		return t == reflect.TypeFor[map[string]any]() && s.Type == blockType ||
			t.Key() == reflect.TypeFor[string]() && s.Type == schema.TypeMap && fits(t.Elem(), elementOf(s))
	}
	return false
}

// as returns a value as a type that has passed checkType.
func as[T any](v value) (result T) {
	reflect.ValueOf(&result).Elem().Set(v.convert(reflect.TypeFor[T]()))
	return result
}

func (v value) convert(t reflect.Type) reflect.Value {
	switch t.Kind() {
	case reflect.Slice:
		items := reflect.MakeSlice(t, len(v.items), len(v.items))
		for i, item := range v.items {
			items.Index(i).Set(item.convert(t.Elem()))
		}
		return items
	case reflect.Map:
		fields := reflect.MakeMapWithSize(t, len(v.fields))
		for name, field := range v.fields {
			fields.SetMapIndex(reflect.ValueOf(name), field.convert(t.Elem()))
		}
		return fields
	}
	return reflect.ValueOf(v.toGo()).Convert(t)
}
