package attr

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/agext/levenshtein"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// Wildcard is the step that leads to every element.
const Wildcard = "*"

// Route is a key that has been checked against the schema.
type Route struct {
	Key       string
	Steps     []string
	Top, Leaf *schema.Schema
	Many      bool // It has a wildcard.
	InSet     bool // It leads into the elements of a set.
	Computed  bool // The attribute that it ends in, or one around it, is Computed.
}

// Resolve checks a key against a schema. Its error names the fix.
func Resolve(fields map[string]*schema.Schema, key string) (Route, error) {
	r := Route{Key: key, Steps: strings.Split(key, ".")}
	at := &schema.Schema{Type: BlockType, Elem: &schema.Resource{Schema: fields}}
	for i := 0; i < len(r.Steps); i++ {
		if at.Type == schema.TypeMap && IsPrimitive(ElementOf(at)) {
			r.Steps = append(r.Steps[:i], strings.Join(r.Steps[i:], ".")) // A map's keys may have dots.
		}
		step := r.Steps[i]
		if err := checkStep(at, r.Steps[:i], step); err != nil {
			return r, fmt.Errorf("key %q: %w", key, err)
		}
		r.Many = r.Many || step == Wildcard
		r.InSet = r.InSet || at.Type == schema.TypeSet && step == Wildcard
		at = ChildOf(at, step)
		r.Top, r.Leaf, r.Computed = cmp.Or(r.Top, at), at, r.Computed || at.Computed
	}
	return r, nil
}

func checkStep(at *schema.Schema, before []string, step string) error {
	switch {
	case at.Type == BlockType:
		if fields := FieldsOf(at); fields[step] == nil {
			return NoSuchAttribute(fields, step)
		}
	case IsPrimitive(at):
		return fmt.Errorf("%q is a %s and has no parts; end the key there", strings.Join(before, "."), GoType(at))
	case step == Wildcard || isCount(at, step) || at.Type == schema.TypeMap:
	case at.Type == schema.TypeSet:
		return fmt.Errorf("%q is a set, whose elements have no position; follow it with *", strings.Join(before, "."))
	default:
		if _, err := strconv.ParseUint(step, 10, 31); err != nil {
			return fmt.Errorf("%q is a list; follow it with an index or *", strings.Join(before, "."))
		}
	}
	return nil
}

// NoSuchAttribute suggests the closest name.
func NoSuchAttribute(fields map[string]*schema.Schema, name string) error {
	if len(fields) == 0 {
		return fmt.Errorf("the schema has no %q", name)
	}
	closest := slices.MinFunc(slices.Sorted(maps.Keys(fields)), func(a, b string) int {
		return levenshtein.Distance(a, name, nil) - levenshtein.Distance(b, name, nil)
	})
	return fmt.Errorf("the schema has no %q; the closest is %q", name, closest)
}

// Covers reports whether an address is at or under one that the route leads to.
func (r Route) Covers(address string) bool {
	for _, step := range r.Steps {
		if step == Wildcard {
			step, _, _ = strings.Cut(address, ".")
			if step == "#" || step == "%" {
				return false
			}
		}
		rest, ok := strings.CutPrefix(address+".", step+".")
		if !ok {
			return false
		}
		address = strings.TrimSuffix(rest, ".")
	}
	return true
}

// Gather makes one value of those that the route leads to.
func (r Route) Gather(found []Value) Value {
	if r.Many {
		return Value{Schema: r.Whole(), Presence: Known, Items: found}
	}
	return found[0]
}

// Whole returns the schema of what Gather returns.
func (r Route) Whole() *schema.Schema {
	if r.Many {
		return &schema.Schema{Type: schema.TypeList, Elem: r.Leaf}
	}
	return r.Leaf
}
