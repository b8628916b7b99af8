package resource

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
)

// fail returns the call's diagnostics with the error of an operation, which is named as in a timeouts block.
func (d *Definition[M]) fail(ctx context.Context, c *Call, operation string, err error) diag.Diagnostics {
	var notes []string
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		note := fmt.Sprintf("The %s timeout of %s has passed.", operation, c.data.Timeout(operation))
		if d.Slow && operation != schema.TimeoutRead {
			note += " A timeouts block allows more time."
		}
		notes = append(notes, note)
	}
	verb := strings.Replace(operation, schema.TimeoutDelete, "drop", 1)
	return c.fail(fmt.Sprintf("Cannot %s %s %s", verb, d.Kind, d.id(c)), err, slices.Concat(d.Names, d.Blamed), notes...)
}

// fail points at whichever of the attributes holds the first name that the error quotes.
func (c *Call) fail(summary string, err error, attributes []string, notes ...string) diag.Diagnostics {
	if pgerror.IsDuplicate(err) {
		notes = append(notes, "To manage the existing object, import it. Otherwise choose another name.")
	}
	message := err.Error()
	failure := diag.Diagnostic{Severity: diag.Error, Summary: summary, Detail: strings.Join(slices.Concat([]string{message}, pgerror.Notes(err), notes), "\n\n")}
	earliest := len(message)
	for _, key := range attributes {
		for _, name := range append(c.values.Texts(key), c.values.Text(key)) {
			if at := strings.Index(message, `"`+name+`"`); name != "" && at >= 0 && at < earliest {
				earliest, failure.AttributePath = at, cty.GetAttrPath(key)
			}
		}
	}
	return append(c.diags, failure)
}
