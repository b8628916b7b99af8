package customdiff

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-log/tflog"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/sdkdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/truth"
)

// plan is one run of a resource's rules: the SDK's diff, read as values.
type plan struct {
	ctx  context.Context
	d    *schema.ResourceDiff
	meta any

	*sdkdiff.Editor // nil until a rule opens the plan
	root            scope
	call            *call // nil without NewServer

	// listing is set in a run whose relationships only add themselves to this list.
	listing *[]link
}

func (p *plan) open() (err error) {
	if p.Editor != nil {
		return nil
	}
	if p.Editor, err = sdkdiff.Open(p.d); err != nil {
		return err
	}
	p.root, p.call = scope{plan: p, fields: p.ResourceSchema(), outer: unconditional()}, callFrom(p.ctx)
	if p.call != nil {
		p.call.opened = true
	}
	return p.Settle()
}

func (p *plan) runForeign(f schema.CustomizeDiffFunc) error {
	err := f(p.ctx, p.d, p.meta)
	if p.Editor == nil {
		return err
	}
	p.Invalidate()
	return cmp.Or(err, p.Settle())
}

// replacing reports whether the schema, or any rule so far, has asked for a replacement.
func (p *plan) replacing() bool {
	if p.Creating() {
		return false
	}
	return p.call != nil && len(p.call.blamed) > 0 || p.RequiresNew()
}

// fired logs a rule that has acted.
func (p *plan) fired(rule string, condition truth.Truth) {
	if condition == truth.Maybe {
		rule += ", whose condition is not known yet"
	}
	tflog.Debug(p.ctx, "Plan rule fired", map[string]any{"rule": rule, "id": p.PriorID()})
	if p.call != nil {
		p.call.fired = append(p.call.fired, rule)
	}
}
