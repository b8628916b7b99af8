package provider

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/resource"
)

func securityLabelResource() *resource.Definition[postgres.SecurityLabel] {
	types := "`" + strings.Join(postgres.LabelledTypes(), "`, `") + "`"
	validateType := attribute.CheckText("Unknown object type", func(name string) string {
		if postgres.LabelledType(name) == "" {
			return fmt.Sprintf("%q takes no security label. Use one of %s.", name, types)
		}
		return ""
	})
	sameType := func(a, b string) bool { return postgres.LabelledType(a) == postgres.LabelledType(b) }
	return &resource.Definition[postgres.SecurityLabel]{
		Kind:        "security label",
		Description: "A security label on a server-wide object, or one in the provider's database. It overwrites any label from the same label provider.",
		Schema: map[string]*schema.Schema{
			"label_provider": attribute.ForceNew(attribute.RequiredText("The label provider, which the server must have loaded.")),
			"object_type":    attribute.ForceNew(attribute.ByMeaning(attribute.Validated(attribute.RequiredText("One of "+types+", in any case."), validateType), sameType)),
			"object_name":    attribute.RequiredText("The object: `name`, `schema.name`, `schema.table.column` or `name(type, type)`, unquoted."),
			"label":          attribute.RequiredText("The label."),
		},
		Blamed:   []string{"object_name", "label_provider"},
		Rules:    securityLabelRules(),
		ID:       resource.DottedID("label_provider", "object_type", "object_name"),
		Import:   importSecurityLabel,
		Identity: resource.IdentifiedBy("label_provider", "object_type", "object_name"),
		List:     listLabels(),
		Decode:   decodeSecurityLabel,
		Read: func(ctx context.Context, c *resource.Call, stored postgres.SecurityLabel) (attribute.Map, error) {
			label, err := postgres.ReadSecurityLabel(ctx, c.Reader, stored)
			return attribute.Map{"label": label}, err
		},
		Create: func(_ context.Context, l postgres.SecurityLabel) executor.Write { return postgres.SetSecurityLabel(l) },
		Update: func(_ context.Context, _, l postgres.SecurityLabel) executor.Write {
			return postgres.SetSecurityLabel(l)
		},
		Delete: func(ctx context.Context, l postgres.SecurityLabel) executor.Write {
			if resource.HasSameSuccessor(ctx, l.Provider, l.ObjectType, l.ObjectName) { // A label may mask data, and must not lapse.
				return executor.Nothing
			}
			return postgres.DropSecurityLabel(l)
		},
		Written: attribute.Map{},
		Adopts:  resource.AdoptsAlways,
	}
}

func securityLabelRules() resource.Rules {
	return resource.Rules{
		customdiff.Parent(labelKind, "label_provider", "object_type", "object_name"),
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

func decodeSecurityLabel(v attribute.Values) postgres.SecurityLabel {
	return postgres.SecurityLabel{
		Provider: v.Text("label_provider"), ObjectType: v.Text("object_type"), ObjectName: v.Text("object_name"), Label: v.Text("label"),
	}
}

func importSecurityLabel(id string) (attribute.Map, error) {
	parts := resource.SplitID(id)
	if len(parts) < 3 || postgres.LabelledType(parts[1]) == "" {
		return nil, resource.IDError(id, "label_provider.object_type.object_name")
	}
	return attribute.Map{"label_provider": parts[0], "object_type": parts[1], "object_name": strings.Join(parts[2:], ".")}, nil
}
