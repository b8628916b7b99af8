package attr

import (
	"strconv"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// PathOf turns an address into the path that Terraform can find in a configuration, which ends at a set.
// With no schema it goes by the look of each step.
func PathOf(fields map[string]*schema.Schema, address string) (path cty.Path) {
	var at *schema.Schema
	for _, step := range strings.Split(address, ".") {
		index, err := strconv.Atoi(step)
		switch {
		case step == "" || step == Wildcard || step == "#" || step == "%":
			return path
		case at != nil && (at.Type == schema.TypeSet || at.Type == schema.TypeMap):
			return path
		case err == nil:
			path = path.IndexInt(index)
		default:
			path = path.GetAttr(step)
		}
		if at == nil {
			at = fields[step]
		} else {
			at = ChildOf(at, step)
		}
	}
	return path
}

// Dotted writes a path as a key.
func Dotted(path cty.Path) string {
	steps := make([]string, len(path))
	for i, step := range path {
		switch step := step.(type) {
		case cty.GetAttrStep:
			steps[i] = step.Name
		case cty.IndexStep:
			steps[i] = step.Key.AsBigFloat().String()
		}
	}
	return strings.Join(steps, ".")
}
