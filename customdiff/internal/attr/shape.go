package attr

import (
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// BlockType is the type of one element of a list or set of blocks, for which the SDK has no schema.
const BlockType = schema.TypeInvalid

// IsPrimitive reports whether s is a string, a number or a bool.
func IsPrimitive(s *schema.Schema) bool {
	return s.Type == schema.TypeString || s.Type == schema.TypeBool || s.Type == schema.TypeInt || s.Type == schema.TypeFloat
}

// IDSchema describes the ID, which a resource's schema leaves out.
func IDSchema() *schema.Schema { return &schema.Schema{Type: schema.TypeString} }

// IsArgument reports whether a configuration can set s.
func IsArgument(s *schema.Schema) bool { return s.Optional || s.Required }

// HoldsBlocks reports whether s is a list or set of blocks.
func HoldsBlocks(s *schema.Schema) bool {
	_, ok := s.Elem.(*schema.Resource)
	return ok && (s.Type == schema.TypeList || s.Type == schema.TypeSet)
}

// FieldsOf returns the attributes of a block, or of the blocks of a collection, and otherwise nil.
func FieldsOf(s *schema.Schema) map[string]*schema.Schema {
	if block, ok := s.Elem.(*schema.Resource); ok {
		return block.SchemaMap()
	}
	return nil
}

// ElementOf returns the schema of one element of a list, a set or a map.
func ElementOf(s *schema.Schema) *schema.Schema {
	if HoldsBlocks(s) {
		return &schema.Schema{Type: BlockType, Elem: &schema.Resource{Schema: FieldsOf(s)}}
	}
	switch element := s.Elem.(type) {
	case *schema.Schema:
		return element
	case schema.ValueType:
		return &schema.Schema{Type: element}
	}
	return &schema.Schema{Type: schema.TypeString}
}

// ChildOf returns the schema one step below s, or nil for a field that a block lacks.
func ChildOf(s *schema.Schema, step string) *schema.Schema {
	switch {
	case s.Type == BlockType:
		return FieldsOf(s)[step]
	case isCount(s, step):
		return &schema.Schema{Type: schema.TypeInt}
	}
	return ElementOf(s)
}

func isCount(s *schema.Schema, step string) bool {
	return step == "#" || step == "%" && s.Type == schema.TypeMap
}

// CountAddress returns where a state or a diff says whether the value at an address is there, and known.
func CountAddress(s *schema.Schema, address string) string {
	switch s.Type {
	case schema.TypeList, schema.TypeSet:
		return address + ".#"
	case schema.TypeMap:
		return address + ".%"
	}
	return address
}

// GoType names the Go type of a value, for messages.
func GoType(s *schema.Schema) string {
	switch s.Type {
	case schema.TypeString:
		return "string"
	case schema.TypeBool:
		return "bool"
	case schema.TypeInt:
		return "int"
	case schema.TypeFloat:
		return "float64"
	case schema.TypeMap:
		return "map[string]" + GoType(ElementOf(s))
	case BlockType:
		return "map[string]any"
	}
	return "[]" + GoType(ElementOf(s))
}

// SchemaAt returns the schema at an address of a state or a diff, or nil. The elements of a map have the map's.
func SchemaAt(fields map[string]*schema.Schema, address string) *schema.Schema {
	steps := strings.Split(address, ".")
	s := fields[steps[0]]
	for _, step := range steps[1:] {
		if s == nil || s.Type == schema.TypeMap {
			break
		}
		s = ChildOf(s, step)
	}
	return s
}
