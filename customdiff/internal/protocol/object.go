package protocol

import (
	"strconv"

	"github.com/hashicorp/go-cty/cty"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/attr"
)

// MapParts rebuilds a known object or collection from the edited parts. A step is a name, a key or a position.
func MapParts(v cty.Value, edit func(step string, part cty.Value) cty.Value) cty.Value {
	t := v.Type()
	if v.LengthInt() == 0 {
		return v
	}
	if t.IsObjectType() || t.IsMapType() {
		parts := v.AsValueMap()
		for name, part := range parts {
			parts[name] = edit(name, part)
		}
		if t.IsMapType() {
			return cty.MapVal(parts)
		}
		return cty.ObjectVal(parts)
	}
	parts := v.AsValueSlice()
	for i, part := range parts {
		parts[i] = edit(strconv.Itoa(i), part)
	}
	if t.IsSetType() {
		return cty.SetVal(parts)
	}
	return cty.ListVal(parts)
}

// Blank makes unknown what steps lead to. It keeps blocks, which Terraform does not allow to be unknown.
func Blank(v cty.Value, steps []string) cty.Value {
	t := v.Type()
	switch {
	case len(steps) == 0 || t.IsCollectionType() && !t.ElementType().IsObjectType():
		return cty.UnknownVal(t)
	case v.IsNull() || !v.IsKnown() || v.LengthInt() == 0:
		return v
	case t.IsObjectType():
		attributes := v.AsValueMap()
		attributes[steps[0]] = Blank(attributes[steps[0]], steps[1:])
		return cty.ObjectVal(attributes)
	}
	blocks := v.AsValueSlice()
	for i, block := range blocks {
		if steps[0] == attr.Wildcard || steps[0] == strconv.Itoa(i) {
			blocks[i] = Blank(block, steps[1:])
		}
	}
	if t.IsSetType() {
		return cty.SetVal(blocks)
	}
	return cty.ListVal(blocks)
}

// Rewrite edits the values that steps lead to, in a value that is wholly known.
func Rewrite(v cty.Value, steps []string, edit func(cty.Value) cty.Value) cty.Value {
	switch {
	case v.IsNull():
		return v
	case len(steps) == 0:
		return edit(v)
	}
	return MapParts(v, func(step string, part cty.Value) cty.Value {
		if steps[0] != attr.Wildcard && steps[0] != step {
			return part
		}
		return Rewrite(part, steps[1:], edit)
	})
}

// MayComeToNothing reports whether a plan has changes, and each of them has an unknown part.
func MayComeToNothing(prior, planned map[string]cty.Value) (found bool) {
	for name, v := range planned {
		if !v.IsWhollyKnown() {
			found = true
		} else if !v.RawEquals(prior[name]) {
			return false
		}
	}
	return found
}
