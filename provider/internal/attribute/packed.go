package attribute

import (
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// The SDK scans all of a resource's values for each list that it reads or writes, so lists inside blocks take a time that grows
// with the square of the blocks. A packed list is a list of strings to Terraform, and one string of JSON to the SDK.

// PackedList is an optional list of strings in a block, of which a resource may have thousands.
func PackedList(description string) *schema.Schema { return OptionalText(description) }

// Pack returns the SDK's value of a packed list. A nil list is one that is left out.
func Pack(texts []string) string {
	if texts == nil {
		return ""
	}
	packed, _ := json.Marshal(texts) // Strings always encode.
	return string(packed)
}

// Unpack is the reverse of [Pack]. A preview's placeholder for an unknown value comes out as one element.
func Unpack(packed string) (texts []string) {
	if packed != "" && json.Unmarshal([]byte(packed), &texts) != nil {
		return []string{packed}
	}
	return texts
}
