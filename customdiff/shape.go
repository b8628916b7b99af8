package customdiff

import (
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// blockType is the type of one element of a list or set of blocks, for which the SDK has no schema.
const blockType = schema.TypeInvalid

func isPrimitive(s *schema.Schema) bool {
	return s.Type == schema.TypeString || s.Type == schema.TypeBool || s.Type == schema.TypeInt || s.Type == schema.TypeFloat
}

// idSchema describes the ID, which a resource's schema leaves out.
func idSchema() *schema.Schema { return &schema.Schema{Type: schema.TypeString} }

func isArgument(s *schema.Schema) bool { return s.Optional || s.Required }

// holdsBlocks reports whether s is a list or set of blocks.
func holdsBlocks(s *schema.Schema) bool {
	_, ok := s.Elem.(*schema.Resource)
	return ok && (s.Type == schema.TypeList || s.Type == schema.TypeSet)
}

func fieldsOf(s *schema.Schema) map[string]*schema.Schema {
	if block, ok := s.Elem.(*schema.Resource); ok {
		return block.SchemaMap()
	}
	return nil
}

func elementOf(s *schema.Schema) *schema.Schema {
	if holdsBlocks(s) {
		return &schema.Schema{Type: blockType, Elem: &schema.Resource{Schema: fieldsOf(s)}}
	}
	switch element := s.Elem.(type) {
	case *schema.Schema:
		return element
	case schema.ValueType:
		return &schema.Schema{Type: element}
	}
	return &schema.Schema{Type: schema.TypeString}
}

func childOf(s *schema.Schema, step string) *schema.Schema {
	switch {
	case s.Type == blockType:
		return fieldsOf(s)[step]
	case isCount(s, step):
		return &schema.Schema{Type: schema.TypeInt}
	}
	return elementOf(s)
}

func isCount(s *schema.Schema, step string) bool {
	return step == "#" || step == "%" && s.Type == schema.TypeMap
}

// countAddress returns where a state or a diff says whether the value at an address is there, and known.
func countAddress(s *schema.Schema, address string) string {
	switch s.Type {
	case schema.TypeList, schema.TypeSet:
		return address + ".#"
	case schema.TypeMap:
		return address + ".%"
	}
	return address
}

// goType names the Go type of a value, for messages.
func goType(s *schema.Schema) string {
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
		return "map[string]" + goType(elementOf(s))
	case blockType:
		return "map[string]any"
	}
	return "[]" + goType(elementOf(s))
}
