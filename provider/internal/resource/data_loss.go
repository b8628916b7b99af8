package resource

import (
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// mayLoseData reports whether the resource's delete can take something along that no line of the plan shows.
func (d *Definition[M]) mayLoseData() bool {
	return d.HoldsData != nil || d.Schema["drop_cascade"] != nil
}

// warnOfLoss names what the statements of a replacement's delete take along.
func (d *Definition[M]) warnOfLoss(c *Call, plan statement.Plan) diag.Diagnostics {
	var tables, cascades []string
	for _, s := range plan.Statements() {
		tables, cascades = append(tables, s.Loses...), append(cascades, s.Cascades...)
	}
	var diags diag.Diagnostics
	if d.HoldsData != nil && d.HoldsData(d.Decode(c.values)) {
		detail := "Everything in it will be lost, apart from what Terraform manages and creates anew."
		if len(tables) > 0 {
			detail += " That includes the rows of " + SomeOf(tables) + "."
		}
		diags = append(diags, warning(fmt.Sprintf("Replacing a %s loses its data (%s)", d.Kind, c.data.Id()), detail))
	}
	if len(cascades) > 0 {
		diags = append(diags, warning(fmt.Sprintf("drop_cascade will drop other objects too (%s)", c.data.Id()), "The replacement drops "+SomeOf(cascades)+"."))
	}
	return diags
}

// SomeOf lists the first few of what may be thousands.
func SomeOf(items []string) string {
	const shown = 10
	if len(items) <= shown {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
}
