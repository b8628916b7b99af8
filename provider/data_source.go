package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// dataSource builds one whose read returns its ID.
func dataSource(description string, attributes map[string]*schema.Schema, read func(context.Context, *object) (string, error)) *schema.Resource {
	return &schema.Resource{
		Description: description,
		Schema:      attributes,
		ReadContext: func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			o := newObject(d, meta)
			id, err := read(ctx, o)
			if err != nil {
				return o.failed("read the data source", err, []string{"database"})
			}
			d.SetId(id)
			return o.diags
		},
	}
}

// computedObjects is a list of objects, each of whose fields has a type.
func computedObjects(description string, fields map[string]schema.ValueType) *schema.Schema {
	element := map[string]*schema.Schema{}
	for name, valueType := range fields {
		element[name] = &schema.Schema{Type: valueType, Computed: true}
		if valueType == schema.TypeSet {
			element[name].Elem = &schema.Schema{Type: schema.TypeString}
		}
	}
	return &schema.Schema{Type: schema.TypeList, Computed: true, Elem: &schema.Resource{Schema: element}, Description: description}
}

func eachAs[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
