package customdiff

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/ledger"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/protocol"
)

// preview calls the Preview functions at the given positions, up to the first that fails.
func (s *server) preview(ctx context.Context, r servedResource, due []int, change plannedChange) (found []*tfprotov5.Diagnostic) {
	if len(due) == 0 {
		return nil
	}
	st, _ := ledger.Unstamp(change.PlannedPrivate)
	ctx = context.WithValue(ctx, ledger.StampKey{}, st)
	for position, rule := range r.previews {
		if !slices.Contains(due, position) || slices.ContainsFunc(found, protocol.IsError) {
			continue
		}
		calls, err := s.calls(ctx, r, change) // Each function gets its own data, which it is free to change.
		if err != nil {
			return append(found, protocol.Diagnostics("", err)...)
		}
		found = append(found, protocol.FromSDK(rule.preview(ctx, calls, s.provider.Meta()))...)
	}
	return found
}

// previewExisting previews the plan of an existing resource, and notes in the stamp what is left for the second call
// of a replacement. Any such plan may have a second call, because Terraform does not announce -replace.
func (s *server) previewExisting(ctx context.Context, c *call, req *tfprotov5.PlanResourceChangeRequest, resp *tfprotov5.PlanResourceChangeResponse) error {
	if len(c.resource.previews) == 0 {
		return nil
	}
	c.stamp.Previews = &ledger.PreviewNote{PriorState: c.ledger.RememberState(req.PriorState), Due: c.previewsDue}
	if len(c.previewsDue) == 0 || bytes.Equal(req.PriorState.MsgPack, resp.PlannedState.MsgPack) {
		return nil
	}
	prior, errPrior := c.resource.decode(req.PriorState)
	planned, errPlanned := c.resource.decode(resp.PlannedState)
	if err := cmp.Or(errPrior, errPlanned); err != nil || prior.RawEquals(planned) {
		return err
	}
	change, st := changeOf(req, resp), c.stamp
	if slices.ContainsFunc(resp.RequiresReplace, func(path *tftypes.AttributePath) bool { return protocol.ChangesAt(path, prior, planned) }) {
		if st.Refusal != "" {
			return nil // The second call will fail the plan.
		}
		second, successor, err := s.rehearseCreate(ctx, c.resource, req)
		if second == nil {
			return err // The real second call will report the failure, or else preview the replacement.
		}
		change, st = changeOf(req, second), st.AsReplacement(successor)
		change.replaces, c.stamp.Previews.Done = true, c.previewsDue
	}
	var err error
	if change.PlannedPrivate, err = st.Onto(change.PlannedPrivate); err == nil {
		c.previewed = s.preview(ctx, c.resource, c.previewsDue, change)
	}
	return err
}

// rehearseCreate plans the new half of a replacement as Terraform's second call will, and records nothing.
// The response is nil if that plan fails.
func (s *server) rehearseCreate(ctx context.Context, r servedResource, first *tfprotov5.PlanResourceChangeRequest) (_ *tfprotov5.PlanResourceChangeResponse, successor []string, _ error) {
	req := &tfprotov5.PlanResourceChangeRequest{
		TypeName: first.TypeName, PriorState: protocol.NullValue(), Config: first.Config, ProposedNewState: first.Config, ProviderMeta: first.ProviderMeta,
	}
	c := s.newCall(r)
	c.rehearsal = true
	resp, err := s.planInSDK(ctx, c, req)
	if err != nil || slices.ContainsFunc(resp.Diagnostics, protocol.IsError) {
		return nil, nil, err
	}
	return resp, c.successor, nil
}

// previewCreate previews a create, or a replacement that its first call did not preview. It returns the warnings that
// Terraform will drop.
func (s *server) previewCreate(ctx context.Context, c *call, note *ledger.PreviewNote, change plannedChange) (dropped []*tfprotov5.Diagnostic) {
	first := cmp.Or(note, &ledger.PreviewNote{})
	due := slices.DeleteFunc(slices.Concat(first.Due, c.previewsDue), func(position int) bool { return slices.Contains(first.Done, position) })
	if prior := c.ledger.RememberedState(first.PriorState); prior != nil {
		change.PriorState, change.replaces = prior, true
	}
	c.previewed = s.preview(ctx, c.resource, due, change)
	if !change.replaces || slices.ContainsFunc(c.previewed, protocol.IsError) {
		return nil
	}
	for _, warning := range c.previewed {
		tflog.Warn(ctx, warning.Summary, map[string]any{"detail": warning.Detail})
		// The path would point into the configuration of the dependant that shows the warning.
		dropped = append(dropped, &tfprotov5.Diagnostic{Severity: warning.Severity, Summary: warning.Summary, Detail: warning.Detail})
	}
	return dropped
}
