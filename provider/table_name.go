package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/resource"
)

// Code shared by the resources that name one table with the arguments schema and table.

func tableSchemaAttribute() *schema.Schema {
	return &schema.Schema{Type: schema.TypeString, Optional: true, Default: postgres.DefaultSchema, Description: "The table's schema. Defaults to `public`."}
}

// keepTableSpelling suppresses a change to table that only adds or removes quotes or the schema's name.
func keepTableSpelling() schema.CustomizeDiffFunc {
	plain := func(v attribute.Values) string { return sqltext.Unqualified(v.Text("table"), v.Name("schema")) }
	return customdiff.When(resource.Respelled(func(_ context.Context, c resource.Comparison) (bool, error) {
		return plain(c.Prior) == plain(c.Planned), nil
	}, "table")).Keep("table")
}
