package customdiff

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/agext/levenshtein"
	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

const wildcard = "*"

// route is a key that has been checked against the schema.
type route struct {
	key       string
	steps     []string
	top, leaf *schema.Schema
	many      bool // It has a wildcard.
	inSet     bool // It leads into the elements of a set.
	computed  bool // The attribute that it ends in, or one around it, is Computed.
}

func resolve(fields map[string]*schema.Schema, key string) (route, error) {
	r := route{key: key, steps: strings.Split(key, ".")}
	at := &schema.Schema{Type: blockType, Elem: &schema.Resource{Schema: fields}}
	for i := 0; i < len(r.steps); i++ {
		if at.Type == schema.TypeMap && isPrimitive(elementOf(at)) {
			r.steps = append(r.steps[:i], strings.Join(r.steps[i:], ".")) // A map's keys may have dots.
		}
		step := r.steps[i]
		if err := checkStep(at, r.steps[:i], step); err != nil {
			return r, fmt.Errorf("key %q: %w", key, err)
		}
		r.many = r.many || step == wildcard
		r.inSet = r.inSet || at.Type == schema.TypeSet && step == wildcard
		at = childOf(at, step)
		r.top, r.leaf, r.computed = cmp.Or(r.top, at), at, r.computed || at.Computed
	}
	return r, nil
}

func checkStep(at *schema.Schema, before []string, step string) error {
	switch {
	case at.Type == blockType:
		if fields := fieldsOf(at); fields[step] == nil {
			return noSuchAttribute(fields, step)
		}
	case isPrimitive(at):
		return fmt.Errorf("%q is a %s and has no parts; end the key there", strings.Join(before, "."), goType(at))
	case step == wildcard || isCount(at, step) || at.Type == schema.TypeMap:
	case at.Type == schema.TypeSet:
		return fmt.Errorf("%q is a set, whose elements have no position; follow it with *", strings.Join(before, "."))
	default:
		if _, err := strconv.ParseUint(step, 10, 31); err != nil {
			return fmt.Errorf("%q is a list; follow it with an index or *", strings.Join(before, "."))
		}
	}
	return nil
}

func noSuchAttribute(fields map[string]*schema.Schema, name string) error {
	if len(fields) == 0 {
		return fmt.Errorf("the schema has no %q", name)
	}
	closest := slices.MinFunc(slices.Sorted(maps.Keys(fields)), func(a, b string) int {
		return levenshtein.Distance(a, name, nil) - levenshtein.Distance(b, name, nil)
	})
	return fmt.Errorf("the schema has no %q; the closest is %q", name, closest)
}

// pathOf turns an address into the path that Terraform can find in a configuration, which ends at a set.
// With no schema it goes by the look of each step.
func pathOf(fields map[string]*schema.Schema, address string) (path cty.Path) {
	var at *schema.Schema
	for step := range strings.SplitSeq(address, ".") {
		index, err := strconv.Atoi(step)
		switch {
		case step == "" || step == wildcard || step == "#" || step == "%":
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
			at = childOf(at, step)
		}
	}
	return path
}

// dotted writes a path as a key.
func dotted(path cty.Path) string {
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
