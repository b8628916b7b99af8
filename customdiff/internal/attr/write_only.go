package attr

import (
	"reflect"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// The module builds on SDK v2.34.0, so what later versions have added is reached by name.

var writeOnlyField, hasWriteOnly = reflect.TypeFor[schema.Schema]().FieldByName("WriteOnly")

// IsWriteOnly reports whether an attribute is kept out of the state, as SDK v2.36.0 and later allow.
func IsWriteOnly(s *schema.Schema) bool {
	return hasWriteOnly && reflect.ValueOf(s).Elem().FieldByIndex(writeOnlyField.Index).Bool()
}
