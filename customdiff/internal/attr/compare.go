package attr

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/truth"
)

// Differs compares as the SDK does, to which null and zero are the same.
func Differs(a, b Value) truth.Truth {
	switch {
	case a.Presence == Pending || b.Presence == Pending:
		return truth.No
	case a.Presence == Unknown || b.Presence == Unknown:
		return truth.Maybe
	case a.Empty() == truth.Yes || b.Empty() == truth.Yes:
		return truth.Of(a.Empty() != b.Empty())
	case IsPrimitive(b.Schema):
		return truth.Of(a.Text != b.Text)
	case b.Schema.Type == schema.TypeSet && b.HasUnknown():
		return truth.Maybe
	case a.Size() != b.Size():
		return truth.Yes
	case b.Schema.Type == schema.TypeSet:
		return truth.Of(a.Fingerprint() != b.Fingerprint())
	}
	result := truth.No
	for i, item := range b.Items {
		result = max(result, Differs(a.Items[i], item))
	}
	for name, field := range b.Fields {
		other, ok := a.Fields[name]
		if !ok {
			return truth.Yes
		}
		result = max(result, Differs(other, field))
	}
	return result
}

// Fingerprint is the same for known values that do not differ.
func (v Value) Fingerprint() string {
	if v.Empty() != truth.No {
		return ""
	}
	if IsPrimitive(v.Schema) {
		return strconv.Quote(v.Text)
	}
	parts := make([]string, 0, v.Size())
	for _, item := range v.Items {
		parts = append(parts, item.Fingerprint())
	}
	for name, field := range v.Fields {
		parts = append(parts, strconv.Quote(name)+":"+field.Fingerprint())
	}
	if v.Schema.Type != schema.TypeList {
		slices.Sort(parts)
	}
	return "[" + strings.Join(parts, ",") + "]"
}

// Comparable returns a prior or a planned value without the parts that can never count as a change: write-only ones, which no
// state has, and those that the exceptions lead to. Each exception is steps from the value.
func (v Value) Comparable(exceptions ...[]string) Value {
	if IsWriteOnly(v.Schema) || slices.ContainsFunc(exceptions, func(steps []string) bool { return len(steps) == 0 }) {
		return Value{Schema: v.Schema, Address: v.Address, Presence: Pending}
	}
	if v.Size() == 0 || len(exceptions) == 0 && !hasWriteOnlyField(v.Schema) {
		return v
	}
	v.Items, v.Fields = slices.Clone(v.Items), maps.Clone(v.Fields)
	for i, item := range v.Items {
		v.Items[i] = item.Comparable(Below(exceptions, strconv.Itoa(i))...)
	}
	for name, field := range v.Fields {
		if v.Fields[name] = field.Comparable(Below(exceptions, name)...); v.Schema.Type == schema.TypeMap && v.Fields[name].Presence == Pending {
			delete(v.Fields, name)
		}
	}
	return v
}

// Below returns the rest of each key that goes through a step.
func Below(keys [][]string, step string) (rest [][]string) {
	for _, steps := range keys {
		if len(steps) > 0 && (steps[0] == step || steps[0] == Wildcard) {
			rest = append(rest, steps[1:])
		}
	}
	return rest
}

func hasWriteOnlyField(s *schema.Schema) bool {
	for _, field := range FieldsOf(s) {
		if IsWriteOnly(field) || hasWriteOnlyField(field) {
			return true
		}
	}
	return false
}
