package protocol

import (
	"maps"
	"slices"
	"strconv"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/attr"
)

// Differences stops at maps and sets, whose keys are values too.
func Differences(prior, planned cty.Value, path cty.Path, found []string) []string {
	switch t := planned.Type(); {
	case prior.RawEquals(planned):
	case !planned.IsKnown():
		found = append(found, attr.Dotted(path)+" (known after apply)")
	case prior.IsNull() || planned.IsNull():
		found = append(found, attr.Dotted(path))
	case t.IsObjectType():
		for _, name := range slices.Sorted(maps.Keys(t.AttributeTypes())) {
			found = Differences(prior.GetAttr(name), planned.GetAttr(name), path.GetAttr(name), found)
		}
	case t.IsListType() && prior.LengthInt() == planned.LengthInt():
		before := prior.AsValueSlice()
		for i, item := range planned.AsValueSlice() {
			found = Differences(before[i], item, path.IndexInt(i), found)
		}
	default:
		found = append(found, attr.Dotted(path))
	}
	return found
}

// ChangesAt reports whether a path that requires replacement has changed. Terraform ignores the paths that have not.
func ChangesAt(path *tftypes.AttributePath, prior, planned cty.Value) bool {
	for _, step := range path.Steps() {
		if !planned.IsKnown() {
			return true
		}
		name := stepName(step)
		prior, planned = PartOf(prior, name), PartOf(planned, name)
	}
	return (!prior.IsNull() || !planned.IsNull()) && !prior.RawEquals(planned)
}

func stepName(step tftypes.AttributePathStep) string {
	switch step := step.(type) {
	case tftypes.AttributeName:
		return string(step)
	case tftypes.ElementKeyString:
		return string(step)
	case tftypes.ElementKeyInt:
		return strconv.Itoa(int(step))
	}
	return "" // The SDK ends a path at a set.
}
