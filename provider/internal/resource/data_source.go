package resource

import (
	"context"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
)

// DataSource builds a data source. read returns its ID and its attributes.
func DataSource(description string, attributes map[string]*schema.Schema,
	read func(context.Context, *executor.Reader, attribute.Values) (id string, _ attribute.Map, _ error),
) *schema.Resource {
	return &schema.Resource{
		Description: description,
		Schema:      attributes,
		ReadContext: func(ctx context.Context, data *schema.ResourceData, meta any) diag.Diagnostics {
			c := newCall(data, meta)
			id, found, err := read(ctx, c.Reader, c.values)
			if err != nil {
				return c.fail("Cannot read the data source", err, []string{"database"})
			}
			c.Set(found)
			data.SetId(id)
			return c.diags
		},
	}
}
