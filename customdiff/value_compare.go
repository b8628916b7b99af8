package customdiff

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// differs compares as the SDK does, to which null and zero are the same.
func differs(a, b value) truth {
	switch {
	case a.presence == pending || b.presence == pending:
		return no
	case a.presence == unknown || b.presence == unknown:
		return maybe
	case a.empty() == yes || b.empty() == yes:
		return truthOf(a.empty() != b.empty())
	case isPrimitive(b.schema):
		return truthOf(a.text != b.text)
	case b.schema.Type == schema.TypeSet && b.hasUnknown():
		return maybe
	case a.size() != b.size():
		return yes
	case b.schema.Type == schema.TypeSet:
		return truthOf(a.fingerprint() != b.fingerprint())
	}
	result := no
	for i, item := range b.items {
		result = max(result, differs(a.items[i], item))
	}
	for name, field := range b.fields {
		other, ok := a.fields[name]
		if !ok {
			return yes
		}
		result = max(result, differs(other, field))
	}
	return result
}

// fingerprint is the same for known values that do not differ.
func (v value) fingerprint() string {
	if v.empty() != no {
		return ""
	}
	if isPrimitive(v.schema) {
		return strconv.Quote(v.text)
	}
	parts := make([]string, 0, v.size())
	for _, item := range v.items {
		parts = append(parts, item.fingerprint())
	}
	for name, field := range v.fields {
		parts = append(parts, strconv.Quote(name)+":"+field.fingerprint())
	}
	if v.schema.Type != schema.TypeList {
		slices.Sort(parts)
	}
	return "[" + strings.Join(parts, ",") + "]"
}
