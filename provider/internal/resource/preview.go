package resource

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// previewRule adds what comes from a change's statements to the plan: the SQL itself, and the warnings about lost data.
func (d *Definition[M]) previewRule() schema.CustomizeDiffFunc {
	wanted := customdiff.Holds("show_sql is on", func(_ context.Context, _ *customdiff.Values, s *Session) (bool, error) { return s.forecast != nil, nil })
	wanted = customdiff.Or(wanted, customdiff.Destroying())
	if d.AffectsOthers != nil && !d.Shared { // Neither a taint nor -replace counts as destroying.
		return customdiff.When().Preview(d.preview)
	}
	return customdiff.When(wanted).Preview(d.preview)
}

func (d *Definition[M]) preview(ctx context.Context, calls customdiff.Calls, meta any) diag.Diagnostics {
	var (
		session = sessionOf(meta)
		shown   sqlPreview
		diags   diag.Diagnostics
		next    *Call
		nextID  string
	)
	if data := cmp.Or(calls.Create, calls.Update); data != nil {
		next = d.open(data, meta)
		nextID = d.id(next)
	}
	if calls.Delete != nil {
		ctx, leftToParent := d.leavesToParent(ctx, calls.LeftToParent)
		diags = d.previewOwnDelete(ctx, d.openState(calls.Delete, meta), nextID, leftToParent, &shown)
	} else if calls.Create != nil {
		diags = d.previewTaintedDelete(ctx, next, &shown)
	}
	if calls.Create != nil {
		diags = append(diags, d.claim(ctx, nextID, created, nil)...)
	}
	switch {
	case session.forecast == nil:
		return diags
	case calls.Create != nil:
		plan, err := previewChange(ctx, session, d.createWrite(ctx, next, d.Decode(next.values)))
		if shown.add("create", nextID, plan, err); calls.Delete != nil {
			shown.verb = "replace"
		}
	case calls.Update != nil:
		if shown.add("update", nextID, statement.Plan{}, nil); d.Update != nil {
			plan, err := previewChange(ctx, session, d.updateWrite(ctx, next))
			shown.add("update", nextID, plan, err)
		}
	}
	if len(calls.Unknown) > 0 {
		shown.notes = append(shown.notes, "Not known until apply, and shown as if it changes: "+strings.Join(calls.Unknown, ", ")+".")
	}
	return append(diags, shown.warning(session, d.Kind))
}

// previewOwnDelete previews an object's delete. nextID is the ID of the replacement, or "" for a plain destroy.
func (d *Definition[M]) previewOwnDelete(ctx context.Context, c *Call, nextID string, leftToParent bool, shown *sqlPreview) diag.Diagnostics {
	var (
		id, stored = d.id(c), d.Decode(c.values)
		plan       statement.Plan
		err        error
	)
	if c.session.forecast != nil || d.affectsOthers(stored) {
		plan, err = d.previewDelete(ctx, c, stored)
	}
	diags := d.warnOfLoss(id, stored, plan, nextID != "")
	if id != nextID {
		tables, cascades := plan.Losses()
		diags = append(diags, d.claim(ctx, c.data.Id(), destroyed, func() []string {
			return slices.Concat(tables, cascades, plan.Unbinds, d.revocations(context.WithoutCancel(ctx), c, stored))
		})...)
	}
	if leftToParent {
		plan, err, shown.notes = statement.Plan{}, nil, []string{"The old " + d.Kind + " goes with its parent."}
	}
	shown.add("drop", id, plan, err)
	return diags
}

// previewDelete plans against the server's current state, because a delete runs before the object's parents change.
func (d *Definition[M]) previewDelete(ctx context.Context, c *Call, stored M) (statement.Plan, error) {
	s := c.session
	if s.forecast != nil {
		if err := d.notePredecessor(ctx, c, stored); err != nil {
			return statement.Plan{}, err
		}
	}
	plan, err := s.executor.Preview(ctx, d.Delete(ctx, stored), nil)
	if errors.Is(err, pgerror.ErrNotFound) {
		return statement.Plan{}, nil
	}
	if err != nil {
		return statement.Plan{}, err
	}
	s.forecast.RecordDelete(plan)
	return plan, nil
}

func previewChange(ctx context.Context, s *Session, write executor.Write) (statement.Plan, error) {
	plan, err := s.executor.Preview(ctx, write, s.forecast)
	if err == nil {
		s.forecast.Record(plan)
	}
	return plan, err
}

// rememberForPreview notes an object that the state has. Terraform plans a tainted resource as a plain create, so a
// create of such an object is the only sign that a delete will come first.
func (d *Definition[M]) rememberForPreview(c *Call) {
	if c.session.forecast == nil && d.AffectsOthers == nil {
		return
	}
	id, stored := d.id(c), d.Decode(c.values)
	if c.session.forecast == nil && !d.affectsOthers(stored) {
		return
	}
	c.session.refreshed.set(instanceKey{d.Kind, id}, func(ctx context.Context, shown *sqlPreview) diag.Diagnostics {
		if d.Protection != nil && d.Protection(stored) != "" {
			return diag.Diagnostics{{Severity: diag.Error, Summary: "Cannot replace " + id + ": it is protected", Detail: d.Protection(stored) + " If it is only tainted, run terraform untaint."}}
		}
		plan, err := d.previewDelete(ctx, c, stored)
		for i := range plan.Steps {
			plan.Steps[i].Condition = strings.TrimSuffix("the resource is tainted, and "+plan.Steps[i].Condition, ", and ")
		}
		shown.add("drop", id, plan, err)
		return d.warnOfLoss(id, stored, plan, true)
	})
}

func (d *Definition[M]) previewTaintedDelete(ctx context.Context, c *Call, shown *sqlPreview) diag.Diagnostics {
	id := d.id(c)
	if previewStored := c.session.refreshed.get(instanceKey{d.Kind, id}); previewStored != nil && !d.hasOtherInstance(ctx, id) {
		return previewStored(ctx, shown)
	}
	return nil
}
