package attribute

import (
	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
)

// Map holds values to store, by name, in the forms that the SDK takes.
type Map = map[string]any

// Values reads a resource's attributes, or a block's, with their types. Null and unknown values read as zero.
type Values struct {
	get func(key string) any
	// object is the configuration or the state as Terraform sent it, which alone tells null from zero.
	object cty.Value
}

// Of returns the planned values in a create, an update and the read that follows them, and otherwise the state.
func Of(d *schema.ResourceData) Values {
	if config := d.GetRawConfig(); !config.IsNull() {
		return Values{d.Get, config}
	}
	return Values{d.Get, d.GetRawState()}
}

// Prior returns the values before an update.
func Prior(d *schema.ResourceData) Values {
	return Values{func(key string) any {
		prior, _ := d.GetChange(key)
		return prior
	}, d.GetRawState()}
}

// InIdentity returns the values of a resource identity.
func InIdentity(identity *schema.IdentityData) Values { return Values{get: identity.Get} }

// InPlan returns one side of a plan, such as customdiff.Planned, for a rule. Its IsSet is always false.
func InPlan(plan *customdiff.Values, side func(key string) customdiff.Subject) Values {
	return Values{get: func(key string) any { return customdiff.Get[any](plan, side(key)) }}
}

// IsSet reports whether the configuration, or the state if that is what v reads, has a value for a top-level attribute.
func (v Values) IsSet(key string) bool {
	value := raw(v.object, key)
	isBlocks := value.Type().IsCollectionType() && value.Type().ElementType().IsObjectType()
	return !value.IsNull() && (!isBlocks || !value.IsKnown() || value.LengthInt() > 0)
}

// IsKnown is false for a top-level argument that the configuration does not know until apply.
func (v Values) IsKnown(key string) bool { return raw(v.object, key).IsWhollyKnown() }

// Text reads a string.
func (v Values) Text(key string) string {
	text, _ := v.get(key).(string)
	return text
}

// Name reads the name of a PostgreSQL object, cut as the server cuts it.
func (v Values) Name(key string) string { return sqltext.Truncate(v.Text(key)) }

// TextIfSet is "" for an argument that the configuration leaves to the server. The value in the state is no substitute,
// because it may name something that has been renamed since.
func (v Values) TextIfSet(key string) string {
	if !v.IsSet(key) {
		return ""
	}
	return v.Text(key)
}

// NameIfSet is [Values.TextIfSet] for a name.
func (v Values) NameIfSet(key string) string { return sqltext.Truncate(v.TextIfSet(key)) }

// WriteOnlyText reads a write-only string, which only the configuration has.
func (v Values) WriteOnlyText(key string) string {
	if value := raw(v.object, key); !value.IsNull() && value.IsKnown() {
		return value.AsString()
	}
	return ""
}

// Flag reads a bool.
func (v Values) Flag(key string) bool {
	flag, _ := v.get(key).(bool)
	return flag
}

// FlagIfSet is nil for a bool that is not set.
func (v Values) FlagIfSet(key string) *bool {
	if !v.IsSet(key) {
		return nil
	}
	return new(v.Flag(key))
}

// Number reads a whole number.
func (v Values) Number(key string) int {
	number, _ := v.get(key).(int)
	return number
}

// Texts reads a list or a set of strings.
func (v Values) Texts(key string) []string {
	return Each(v.elements(key), func(element any) string {
		text, _ := element.(string)
		return text
	})
}

// Names is [Values.Texts] for names.
func (v Values) Names(key string) []string { return Each(v.Texts(key), sqltext.Truncate) }

// TextMap reads a map of strings.
func (v Values) TextMap(key string) map[string]string {
	entries, _ := v.get(key).(map[string]any)
	texts := make(map[string]string, len(entries))
	for name, entry := range entries {
		texts[name], _ = entry.(string)
	}
	return texts
}

// Blocks reads a list or a set of blocks.
func (v Values) Blocks(key string) []Values {
	return Each(v.elements(key), func(element any) Values {
		fields, _ := element.(map[string]any)
		return Values{get: func(key string) any { return fields[key] }}
	})
}

func (v Values) elements(key string) []any {
	value := v.get(key)
	if set, ok := value.(*schema.Set); ok {
		return set.List()
	}
	list, _ := value.([]any)
	return list
}

func raw(object cty.Value, key string) cty.Value {
	if object.IsNull() {
		return cty.NullVal(cty.DynamicPseudoType)
	}
	return object.GetAttr(key)
}

// Each converts each item.
func Each[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
