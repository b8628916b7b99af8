package provider

import (
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"
)

// The constructors below cover the common shapes of attribute, so that a resource's schema reads as a table.

func requiredText(description string) *schema.Schema {
	return &schema.Schema{Type: schema.TypeString, Required: true, Description: description}
}

func optionalText(description string) *schema.Schema {
	return &schema.Schema{Type: schema.TypeString, Optional: true, Description: description}
}

// serverText is an argument that the server fills in when it is left out.
func serverText(description string) *schema.Schema {
	return &schema.Schema{Type: schema.TypeString, Optional: true, Computed: true, Description: description}
}

func computedText(description string) *schema.Schema {
	return &schema.Schema{Type: schema.TypeString, Computed: true, Description: description}
}

func flag(byDefault bool, description string) *schema.Schema {
	if byDefault {
		description += " Defaults to `true`."
	}
	return &schema.Schema{Type: schema.TypeBool, Optional: true, Default: byDefault, Description: description}
}

func textSet(description string) *schema.Schema {
	return &schema.Schema{Type: schema.TypeSet, Optional: true, Elem: &schema.Schema{Type: schema.TypeString}, Description: description}
}

func textList(description string) *schema.Schema {
	return &schema.Schema{Type: schema.TypeList, Optional: true, Elem: &schema.Schema{Type: schema.TypeString}, Description: description}
}

func databaseAttribute() *schema.Schema {
	return serverText("The database that holds it. Defaults to the provider's.")
}

func commentAttribute() *schema.Schema {
	return unmanagedIfOmitted("comment", optionalText("The comment. Left out, it is not managed; `\"\"` removes it."))
}

func forceNew(attribute *schema.Schema) *schema.Schema {
	attribute.ForceNew = true
	attribute.Description += " A change replaces it."
	return attribute
}

func validated(attribute *schema.Schema, check schema.SchemaValidateDiagFunc) *schema.Schema {
	attribute.ValidateDiagFunc = check
	return attribute
}

func textMap(description string) *schema.Schema {
	return &schema.Schema{Type: schema.TypeMap, Optional: true, Elem: &schema.Schema{Type: schema.TypeString}, Description: description}
}

// choice is an argument that takes one of some words, in any case. The first is its default.
func choice(description string, words ...string) *schema.Schema {
	return byMeaning(&schema.Schema{
		Type: schema.TypeString, Optional: true, Default: words[0], ValidateFunc: validation.StringInSlice(words, true),
		Description: description + " One of `" + strings.Join(words, "`, `") + "`; defaults to the first.",
	}, strings.EqualFold)
}

func required(attribute *schema.Schema) *schema.Schema {
	attribute.Optional, attribute.Required = false, true
	return attribute
}

func computed(attribute *schema.Schema) *schema.Schema {
	attribute.Computed = true
	return attribute
}
