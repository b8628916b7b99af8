package provider

import (
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
)

func securityLabelResource() *resource {
	types := "`" + strings.Join(postgres.LabelledTypes(), "`, `") + "`"
	validateType := func(value any, path cty.Path) diag.Diagnostics {
		if name, _ := value.(string); postgres.LabelledType(name) == "" {
			return invalid(path, "Unknown object type", "%q takes no security label. Use one of %s.", name, types)
		}
		return nil
	}
	sameType := func(a, b string) bool { return postgres.LabelledType(a) == postgres.LabelledType(b) }
	set := func(ctx context.Context, o *object) error {
		o.adopted = true // Whether or not there was a label, it is this instance's now.
		return o.client.SetSecurityLabel(ctx, plannedLabel(o))
	}
	return &resource{
		kind:        "security label",
		description: "A security label on a server-wide object, or one in the provider's database. It overwrites any label from the same label provider.",
		schema: map[string]*schema.Schema{
			"label_provider": forceNew(requiredText("The label provider, which the server must have loaded.")),
			"object_type":    forceNew(byMeaning(validated(requiredText("One of "+types+", in any case."), validateType), sameType)),
			"object_name":    requiredText("The object: `name`, `schema.name`, `schema.table.column` or `name(type, type)`, unquoted."),
			"label":          requiredText("The label."),
		},
		blamed:   []string{"object_name", "label_provider"},
		rules:    securityLabelRules(),
		id:       dottedID("label_provider", "object_type", "object_name"),
		importer: importSecurityLabel,
		create:   set, update: set,
		read: func(ctx context.Context, o *object) error {
			label, err := o.client.ReadSecurityLabel(ctx, plannedLabel(o))
			if err == nil {
				o.set(attributes{"label": label})
			}
			return err
		},
		delete: func(ctx context.Context, o *object) error { return o.client.DropSecurityLabel(ctx, plannedLabel(o)) },
		adopts: adoptAlways, complete: true,
	}
}

func securityLabelRules() rules {
	return rules{
		customdiff.ChildOf(roleKind, "object_name").When(labels("role")).DeletedIfParentCascades().Replace(),
		customdiff.ChildOf(databaseKind, "object_name").When(labels("database")).DeletedWithParent().Replace(),
		customdiff.ChildOf(localSchemaKind, "object_name").When(labels("schema")).DeletedWithParent().Replace(),
		customdiff.When(customdiff.Not(labels("role", "database", "schema"))).ForceNew("object_name"),
	}
}

func labels(types ...string) customdiff.Condition {
	return customdiff.Value(customdiff.Planned("object_type"), "is "+strings.Join(types, " or "), func(spelling string) bool {
		return slices.Contains(types, postgres.LabelledType(spelling))
	})
}

func plannedLabel(o *object) postgres.SecurityLabel {
	return postgres.SecurityLabel{
		Provider: o.text("label_provider"), ObjectType: o.text("object_type"), ObjectName: o.text("object_name"), Label: o.text("label"),
	}
}

func importSecurityLabel(id string) (attributes, error) {
	parts := splitID(id)
	if len(parts) < 3 || postgres.LabelledType(parts[1]) == "" {
		return nil, idError(id, "label_provider.object_type.object_name")
	}
	return attributes{"label_provider": parts[0], "object_type": parts[1], "object_name": strings.Join(parts[2:], ".")}, nil
}
