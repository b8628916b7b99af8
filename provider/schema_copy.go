package provider

import (
	"reflect"
	"sync"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/mitchellh/copystructure"
)

// registerSchemaCopier speeds up the copy of a resource's schema that the SDK makes for each plan, so that rules can set
// ForceNew on the copy. Made by reflection alone, that copy takes a sixth of the provider's time in a plan.
var registerSchemaCopier = sync.OnceFunc(func() {
	copystructure.Copiers[reflect.TypeFor[schema.Schema]()] = func(value any) (any, error) {
		attribute, _ := value.(schema.Schema)
		return *copyAttribute(&attribute), nil
	}
})

// copyAttribute copies an attribute's schema. The copy shares the original's lists and functions, which are never modified.
func copyAttribute(attribute *schema.Schema) *schema.Schema {
	copied := *attribute
	switch element := attribute.Elem.(type) {
	case *schema.Schema:
		copied.Elem = copyAttribute(element)
	case *schema.Resource:
		block := *element
		block.Schema = make(map[string]*schema.Schema, len(element.Schema))
		for name, field := range element.Schema {
			block.Schema[name] = copyAttribute(field)
		}
		copied.Elem = &block
	}
	return &copied
}
