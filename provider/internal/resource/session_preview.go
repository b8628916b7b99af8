package resource

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
)

// WarnsAsApplyWill makes a plan show the warnings that a create or an update will give. The write must use the names that the server has now. If
// the server cannot be asked, or does not have the object's container yet, only the apply gives the warnings.
func WarnsAsApplyWill(write func(ctx context.Context, prior, planned attribute.Values) executor.Write) schema.CustomizeDiffFunc {
	return customdiff.When().Preview(func(ctx context.Context, calls customdiff.Calls, meta any) (diags diag.Diagnostics) {
		session, data := sessionOf(meta), calls.Create
		if data == nil {
			data = calls.Update
		}
		if data == nil || calls.LeftToParent || session.executor.HasWritten() {
			return nil
		}
		ctx, cancel := context.WithTimeout(ctx, adviceTimeout)
		defer cancel()
		plan, _ := session.executor.Preview(ctx, write(ctx, attribute.Prior(data), attribute.Of(data)), nil)
		for _, w := range plan.Warnings {
			if len(calls.Unknown) > 0 {
				w.Detail += "\n\nThe list may be shorter in the end, because a part of " + strings.Join(calls.Unknown, " and ") + " is not known until apply."
			}
			diags = append(diags, warning(w.Summary, w.Detail))
		}
		return diags
	})
}
