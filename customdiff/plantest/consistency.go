package plantest

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/go-cty/cty"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/protocol"
)

// contradiction says how the plan that is made during an apply departs from the plan that was shown, or returns "".
// Terraform fails such an apply with "Provider produced inconsistent final plan".
func contradiction(shown, final change) string {
	if shown.Action == Update && final.Action == Replace {
		return "the update becomes a replacement"
	}
	if key, found := firstContradiction(shown.after.value, final.after.value, ""); found {
		return "the planned value of " + strings.TrimPrefix(key, ".") + " changes"
	}
	return ""
}

func firstContradiction(shown, final cty.Value, key string) (_ string, found bool) {
	switch t := shown.Type(); {
	case !shown.IsKnown():
		return "", false
	case !final.IsKnown() || shown.IsNull() != final.IsNull():
		return key, true
	case shown.IsNull():
		return "", false
	case t.IsPrimitiveType():
		return key, !shown.RawEquals(final)
	case t.IsSetType(): // Unknown elements may turn out equal, so a set can shrink.
		fits := func(a, b cty.Value) bool { _, found := firstContradiction(a, b, ""); return !found }
		before, after := shown.AsValueSlice(), final.AsValueSlice()
		return key, len(after) > len(before) ||
			slices.ContainsFunc(before, func(a cty.Value) bool {
				return !slices.ContainsFunc(after, func(b cty.Value) bool { return fits(a, b) })
			}) ||
			slices.ContainsFunc(after, func(b cty.Value) bool {
				return !slices.ContainsFunc(before, func(a cty.Value) bool { return fits(a, b) })
			})
	case shown.LengthInt() != final.LengthInt():
		return key, true
	}
	position := 0
	for parts := shown.ElementIterator(); parts.Next(); position++ {
		name, part := parts.Element()
		step := strconv.Itoa(position)
		if name.Type() == cty.String {
			step = name.AsString()
		}
		if at, found := firstContradiction(part, protocol.PartOf(final, step), key+"."+step); found {
			return at, true
		}
	}
	return "", false
}
