package resource

import (
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// affectsOthers reports whether the object's delete can change something that no line of the plan shows.
func (d *Definition[M]) affectsOthers(stored M) bool {
	return d.AffectsOthers != nil && d.AffectsOthers(stored)
}

// warnOfLoss warns of the other objects and the data that the statements of a delete remove.
func (d *Definition[M]) warnOfLoss(id string, stored M, plan statement.Plan, replacing bool) diag.Diagnostics {
	tables, cascades := plan.Losses()
	doing, detail := "Destroying", "Everything in it will be lost."
	if replacing {
		doing, detail = "Replacing", "Everything in it will be lost, apart from what Terraform manages and creates anew."
	}
	doing += " " + withArticle(d.Kind)
	var diags diag.Diagnostics
	if len(tables) > 0 {
		detail += " That includes the rows of " + sqltext.SomeOf(tables) + "."
	}
	if len(tables) > 0 || replacing && d.HoldsData != nil && d.HoldsData(stored) {
		diags = append(diags, warning(fmt.Sprintf("%s loses its data (%s)", doing, id), detail))
	}
	if len(cascades) > 0 {
		diags = append(diags, warning(fmt.Sprintf("%s drops other objects too (%s)", doing, id), "It takes along "+sqltext.SomeOf(cascades)+"."))
	}
	for _, w := range plan.Warnings {
		diags = append(diags, warning(fmt.Sprintf("%s (%s)", w.Summary, id), w.Detail))
	}
	return diags
}

func withArticle(kind string) string {
	if strings.ContainsAny(kind[:1], "aeio") {
		return "an " + kind
	}
	return "a " + kind
}
