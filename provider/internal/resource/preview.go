package resource

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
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
	if d.mayLoseData() {
		wanted = customdiff.Or(wanted, customdiff.Destroying())
	}
	return customdiff.When(wanted).Preview(d.preview)
}

func (d *Definition[M]) preview(ctx context.Context, calls customdiff.Calls, meta any) diag.Diagnostics {
	var (
		session = sessionOf(meta)
		shown   sqlPreview
		diags   diag.Diagnostics
	)
	if calls.Delete != nil {
		c := d.openState(calls.Delete, meta)
		plan, err := previewDelete(ctx, session, d.Delete(ctx, d.Decode(c.values)))
		if calls.Create != nil {
			diags = d.warnOfLoss(c, plan)
		}
		if calls.LeftToParent {
			plan, err, shown.notes = statement.Plan{}, nil, []string{"The old " + d.Kind + " goes with its parent."}
		}
		shown.add("drop", d.ID(c.values), plan, err)
	}
	switch {
	case session.forecast == nil:
		return diags
	case calls.Create != nil:
		c := d.open(calls.Create, meta)
		if calls.Delete == nil {
			d.previewTaintedDelete(ctx, c, &shown)
		}
		plan, err := previewChange(ctx, session, d.Create(ctx, d.Decode(c.values)))
		shown.add("create", d.ID(c.values), plan, err)
		if calls.Delete != nil {
			shown.verb = "replace"
		}
	case calls.Update != nil:
		c := d.open(calls.Update, meta)
		if shown.add("update", d.ID(c.values), statement.Plan{}, nil); d.Update != nil {
			plan, err := previewChange(ctx, session, d.updateWrite(ctx, c))
			shown.add("update", shown.id, plan, err)
		}
	}
	if len(calls.Unknown) > 0 {
		shown.notes = append(shown.notes, "Not known until apply, and shown as if it changes: "+strings.Join(calls.Unknown, ", ")+".")
	}
	return append(diags, shown.warning(session, d.Kind))
}

// previewDelete goes by the server as it is, because a delete runs before its parents change.
func previewDelete(ctx context.Context, s *Session, write executor.Write) (statement.Plan, error) {
	plan, err := s.executor.Preview(ctx, write, nil)
	if errors.Is(err, pgerror.ErrNotFound) {
		return statement.Plan{}, nil
	}
	if err == nil {
		s.forecast.RecordDelete(plan)
	}
	return plan, err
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
	if c.session.forecast != nil {
		stored := d.Decode(c.values)
		c.session.refreshed.set(instanceKey{d.Kind, d.ID(c.values)}, func(ctx context.Context) executor.Write { return d.Delete(ctx, stored) })
	}
}

func (d *Definition[M]) previewTaintedDelete(ctx context.Context, c *Call, shown *sqlPreview) {
	deleteStored := c.session.refreshed.get(instanceKey{d.Kind, d.ID(c.values)})
	if deleteStored == nil {
		return
	}
	plan, err := previewDelete(ctx, c.session, deleteStored(ctx))
	for i := range plan.Steps {
		plan.Steps[i].Condition = strings.TrimSuffix("the resource is tainted, and "+plan.Steps[i].Condition, ", and ")
	}
	shown.add("drop", d.ID(c.values), plan, err)
}

// sqlPreview gathers the SQL of one resource.
type sqlPreview struct {
	verb, id string
	plan     statement.Plan
	notes    []string
	failed   bool
}

func (p *sqlPreview) add(verb, id string, plan statement.Plan, err error) {
	if p.verb, p.id = verb, id; err != nil {
		p.notes, p.failed = append(p.notes, fmt.Sprintf("The statements to %s it cannot be worked out yet: %v", verb, err)), true
		return
	}
	p.plan.Steps = append(p.plan.Steps, plan.Steps...)
}

func (p *sqlPreview) warning(s *Session, kind string) diag.Diagnostic {
	summary := fmt.Sprintf("SQL to %s %s %s", p.verb, kind, p.id)
	// Terraform would print only the first of two warnings with the same summary.
	if earlier := s.summaries.update(instanceKey{kind, summary}, func(count int) int { return count + 1 }); earlier > 0 {
		summary += fmt.Sprintf(" (%d)", earlier+1)
	}
	paragraphs := p.notes
	if script := p.plan.Script(); script != "" {
		paragraphs = slices.Insert(paragraphs, 0, strings.ReplaceAll(script, strconv.Itoa(customdiff.UnknownNumber), customdiff.UnknownText))
	} else if !p.failed {
		paragraphs = slices.Insert(paragraphs, 0, "No statement is needed.")
	}
	return warning(summary, strings.Join(paragraphs, "\n\n"))
}
