// Package attribute declares a resource's attributes, and reads their values with their types.
package attribute

import (
	"fmt"
	"math"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
)

// The constructors below cover the common shapes of attribute, so that a resource's schema reads as a table.

// RequiredText is a string that must be set.
func RequiredText(description string) *schema.Schema {
	return &schema.Schema{Type: schema.TypeString, Required: true, Description: description}
}

// OptionalText is a string that may be left out.
func OptionalText(description string) *schema.Schema {
	return &schema.Schema{Type: schema.TypeString, Optional: true, Description: description}
}

// ServerText is a string that the server fills in when it is left out.
func ServerText(description string) *schema.Schema { return Computed(OptionalText(description)) }

// ComputedText is a string that only the server sets.
func ComputedText(description string) *schema.Schema {
	return &schema.Schema{Type: schema.TypeString, Computed: true, Description: description}
}

// ComputedTextSet is a set of strings that only the provider sets.
func ComputedTextSet(description string) *schema.Schema {
	return &schema.Schema{Type: schema.TypeSet, Computed: true, Elem: &schema.Schema{Type: schema.TypeString}, Description: description}
}

// Expression is an optional SQL expression.
func Expression(description string) *schema.Schema {
	return Validated(OptionalText(description), checkSQL("expression", sqltext.CheckExpression))
}

// DataType gives a string the check of an SQL type.
func DataType(attribute *schema.Schema) *schema.Schema {
	return Validated(attribute, checkSQL("type", sqltext.CheckType))
}

func checkSQL(what string, check func(string) error) schema.SchemaValidateDiagFunc {
	return CheckText("Not a single SQL "+what, func(text string) string {
		if err := check(text); err != nil {
			return fmt.Sprintf("Write exactly one %s here: %v.", what, err)
		}
		return ""
	})
}

// Flag is a bool with a default.
func Flag(byDefault bool, description string) *schema.Schema {
	if byDefault {
		description += " Defaults to `true`."
	}
	return &schema.Schema{Type: schema.TypeBool, Optional: true, Default: byDefault, Description: description}
}

// ServerFlag is a bool that keeps the server's value when it is left out.
func ServerFlag(description string) *schema.Schema {
	return &schema.Schema{Type: schema.TypeBool, Optional: true, Computed: true, Description: description}
}

// TextSet is an optional set of strings.
func TextSet(description string) *schema.Schema { return texts(schema.TypeSet, description) }

// TextList is an optional list of strings.
func TextList(description string) *schema.Schema { return texts(schema.TypeList, description) }

// TextMap is an optional map of strings.
func TextMap(description string) *schema.Schema { return texts(schema.TypeMap, description) }

func texts(collection schema.ValueType, description string) *schema.Schema {
	return &schema.Schema{Type: collection, Optional: true, Elem: &schema.Schema{Type: schema.TypeString}, Description: description}
}

// Choice takes one of some words, in any case. The first word is its default.
func Choice(description string, words ...string) *schema.Schema {
	return OneOf(&schema.Schema{
		Type: schema.TypeString, Optional: true, Default: words[0],
		Description: description + " One of `" + strings.Join(words, "`, `") + "`; defaults to the first.",
	}, words...)
}

// OneOf gives a string the check that it is one of some words, in any case.
func OneOf(attribute *schema.Schema, words ...string) *schema.Schema {
	attribute.ValidateFunc = validation.StringInSlice(words, true)
	return ByMeaning(attribute, strings.EqualFold)
}

// Database is the database that holds an object.
func Database() *schema.Schema {
	return ServerText("The database that holds it. Defaults to the provider's.")
}

// Comment is an object's comment, under the key "comment".
func Comment() *schema.Schema {
	return UnmanagedIfOmitted("comment", OptionalText("The comment. Left out, it is not managed; `\"\"` removes it."))
}

// MaxInteger is the largest value of the server's integer type.
const MaxInteger = math.MaxInt32

// ConnectionLimit is the limit of a role or a database.
func ConnectionLimit() *schema.Schema {
	return &schema.Schema{
		Type: schema.TypeInt, Optional: true, Default: -1, ValidateFunc: validation.IntBetween(-1, MaxInteger),
		Description: "How many connections it may have at once. Defaults to -1, no limit.",
	}
}

// ForceNew makes a change to the attribute replace the resource, and says so in its description.
func ForceNew(attribute *schema.Schema) *schema.Schema {
	attribute.ForceNew = true
	attribute.Description += " A change replaces it."
	return attribute
}

// Required makes an optional attribute required.
func Required(attribute *schema.Schema) *schema.Schema {
	attribute.Optional, attribute.Required = false, true
	return attribute
}

// Computed lets the server fill an attribute in.
func Computed(attribute *schema.Schema) *schema.Schema {
	attribute.Computed = true
	return attribute
}

// Validated gives an attribute a validator.
func Validated(attribute *schema.Schema, check schema.SchemaValidateDiagFunc) *schema.Schema {
	attribute.ValidateDiagFunc = check
	return attribute
}

// CheckText builds a validator from problem, which returns what is wrong with a string, or "".
func CheckText(summary string, problem func(string) string) schema.SchemaValidateDiagFunc {
	return func(value any, path cty.Path) diag.Diagnostics {
		text, _ := value.(string)
		if detail := problem(text); detail != "" {
			return diag.Diagnostics{{Severity: diag.Error, Summary: summary, Detail: detail, AttributePath: path}}
		}
		return nil
	}
}

// ByMeaning suppresses the diff between two spellings that the function same reports as equal.
func ByMeaning(attribute *schema.Schema, same customdiff.Equality) *schema.Schema {
	attribute.DiffSuppressFunc = customdiff.Suppress(same)
	return attribute
}

// UnmanagedIfOmitted keeps whatever the server has while the configuration leaves an argument out. Unlike Computed, it
// leaves the argument null on create, and lets an empty value clear the argument.
func UnmanagedIfOmitted(key string, attribute *schema.Schema) *schema.Schema {
	attribute.DiffSuppressFunc = func(_, _, _ string, d *schema.ResourceData) bool { return raw(d.GetRawConfig(), key).IsNull() }
	return attribute
}

// ComputedObjects is a list of objects that only the server sets. A field of type set holds strings.
func ComputedObjects(description string, fields map[string]schema.ValueType) *schema.Schema {
	element := map[string]*schema.Schema{}
	for name, valueType := range fields {
		element[name] = &schema.Schema{Type: valueType, Computed: true}
		if valueType == schema.TypeSet {
			element[name].Elem = &schema.Schema{Type: schema.TypeString}
		}
	}
	return &schema.Schema{Type: schema.TypeList, Computed: true, Elem: &schema.Resource{Schema: element}, Description: description}
}
