package customdiff

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/hashicorp/terraform-plugin-log/tflog"
)

// preview calls the Preview functions at the given positions, up to the first that fails.
func (s *server) preview(ctx context.Context, r servedResource, due []int, change plannedChange) (found []*tfprotov5.Diagnostic) {
	if len(due) == 0 {
		return nil
	}
	st, _ := unstamp(change.PlannedPrivate)
	ctx = context.WithValue(ctx, stampKey{}, st)
	for position, rule := range r.previews {
		if !slices.Contains(due, position) || slices.ContainsFunc(found, isError) {
			continue
		}
		calls, err := s.calls(ctx, r, change) // Each function gets its own data, which it is free to change.
		if err != nil {
			return append(found, diagnostics("", err)...)
		}
		found = append(found, fromSDK(rule.preview(ctx, calls, s.provider.Meta()))...)
	}
	return found
}

// previewExisting previews the plan of an existing resource, and notes in the stamp what is left for the second call
// of a replacement. Any such plan may have a second call, because Terraform does not announce -replace.
func (s *server) previewExisting(ctx context.Context, c *call, req *tfprotov5.PlanResourceChangeRequest, resp *tfprotov5.PlanResourceChangeResponse) error {
	if len(c.resource.previews) == 0 {
		return nil
	}
	c.stamp.Previews = &previewNote{PriorState: c.ledger.rememberState(req.PriorState), Due: c.previewsDue}
	if len(c.previewsDue) == 0 || bytes.Equal(req.PriorState.MsgPack, resp.PlannedState.MsgPack) {
		return nil
	}
	prior, errPrior := c.resource.decode(req.PriorState)
	planned, errPlanned := c.resource.decode(resp.PlannedState)
	if err := cmp.Or(errPrior, errPlanned); err != nil || prior.RawEquals(planned) {
		return err
	}
	change, st := changeOf(req, resp), c.stamp
	if slices.ContainsFunc(resp.RequiresReplace, func(path *tftypes.AttributePath) bool { return changesAt(path, prior, planned) }) {
		if st.Refusal != "" {
			return nil // The second call will fail the plan.
		}
		second, successor, err := s.rehearseCreate(ctx, c.resource, req)
		if second == nil {
			return err // The real second call will report the failure, or else preview the replacement.
		}
		change, st = changeOf(req, second), st.asReplacement(successor)
		change.replaces, c.stamp.Previews.Done = true, c.previewsDue
	}
	var err error
	if change.PlannedPrivate, err = st.onto(change.PlannedPrivate); err == nil {
		c.previewed = s.preview(ctx, c.resource, c.previewsDue, change)
	}
	return err
}

// rehearseCreate plans the new half of a replacement as Terraform's second call will, and records nothing.
// The response is nil if that plan fails.
func (s *server) rehearseCreate(ctx context.Context, r servedResource, first *tfprotov5.PlanResourceChangeRequest) (_ *tfprotov5.PlanResourceChangeResponse, successor []string, _ error) {
	req := &tfprotov5.PlanResourceChangeRequest{
		TypeName: first.TypeName, PriorState: nullValue(), Config: first.Config, ProposedNewState: first.Config, ProviderMeta: first.ProviderMeta,
	}
	c := s.newCall(r)
	c.rehearsal = true
	resp, err := s.GRPCProviderServer.PlanResourceChange(context.WithValue(ctx, callKey{}, c), req)
	if err != nil || slices.ContainsFunc(resp.Diagnostics, isError) {
		return nil, nil, err
	}
	return resp, c.successor, nil
}

// previewCreate previews a create, or a replacement that its first call did not preview. It returns the warnings that
// Terraform will drop.
func (s *server) previewCreate(ctx context.Context, c *call, note *previewNote, change plannedChange) (dropped []*tfprotov5.Diagnostic) {
	first := cmp.Or(note, &previewNote{})
	due := slices.DeleteFunc(slices.Concat(first.Due, c.previewsDue), func(position int) bool { return slices.Contains(first.Done, position) })
	if prior := c.ledger.rememberedState(first.PriorState); prior != nil {
		change.PriorState, change.replaces = prior, true
	}
	c.previewed = s.preview(ctx, c.resource, due, change)
	if !change.replaces || slices.ContainsFunc(c.previewed, isError) {
		return nil
	}
	for _, warning := range c.previewed {
		tflog.Warn(ctx, warning.Summary, map[string]any{"detail": warning.Detail})
		// The path would point into the configuration of the dependant that shows the warning.
		dropped = append(dropped, &tfprotov5.Diagnostic{Severity: warning.Severity, Summary: warning.Summary, Detail: warning.Detail})
	}
	return dropped
}

// changesAt reports whether a path that requires replacement has changed. Terraform ignores the paths that have not.
func changesAt(path *tftypes.AttributePath, prior, planned cty.Value) bool {
	for _, step := range path.Steps() {
		if !planned.IsKnown() {
			return true
		}
		name := stepName(step)
		prior, planned = partOf(prior, name), partOf(planned, name)
	}
	return (!prior.IsNull() || !planned.IsNull()) && !prior.RawEquals(planned)
}

func stepName(step tftypes.AttributePathStep) string {
	switch step := step.(type) {
	case tftypes.AttributeName:
		return string(step)
	case tftypes.ElementKeyString:
		return string(step)
	case tftypes.ElementKeyInt:
		return strconv.Itoa(int(step))
	}
	return "" // The SDK ends a path at a set.
}
