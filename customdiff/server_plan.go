package customdiff

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"
)

func (s *server) PlanResourceChange(ctx context.Context, req *tfprotov5.PlanResourceChangeRequest) (*tfprotov5.PlanResourceChangeResponse, error) {
	r, ok := s.resources[req.TypeName]
	if !ok {
		return s.GRPCProviderServer.PlanResourceChange(ctx, req)
	}
	inner := *req
	var earlier stamp
	earlier, inner.PriorPrivate = unstamp(req.PriorPrivate)
	if isNull(req.ProposedNewState) {
		return &tfprotov5.PlanResourceChangeResponse{
			PlannedState: req.ProposedNewState, PlannedPrivate: inner.PriorPrivate, PlannedIdentity: req.PriorIdentity,
			Diagnostics: s.checkDestroy(ctx, r, req.PriorState),
		}, nil
	}
	creating := isNull(req.PriorState)
	if creating && earlier.Refusal != "" {
		return &tfprotov5.PlanResourceChangeResponse{Diagnostics: earlier.refuse("replace")}, nil
	}

	c := &call{ledger: s.ledger.Load(), guards: r.guards, kinds: s.kinds}
	resp, err := s.GRPCProviderServer.PlanResourceChange(context.WithValue(ctx, callKey{}, c), &inner)
	if err != nil {
		return resp, err
	}
	switch {
	case c.err != nil:
		resp.Diagnostics = diagnostics("", c.err)
	case resp.PlannedState == nil: // The SDK has failed.
	case creating:
		earlier.Replacing, earlier.Successor, earlier.Restoring, earlier.Blanked = true, c.successor, nil, nil
		c.ledger.recordReplacement(earlier, false)
		resp.PlannedPrivate, err = earlier.onto(resp.PlannedPrivate)
	default:
		if err = r.amend(c, req, resp); err == nil {
			resp.PlannedPrivate, err = c.stamp.onto(resp.PlannedPrivate)
		}
		if err == nil && s.explains {
			err = r.explain(ctx, c, req, resp)
		}
	}
	resp.Diagnostics = append(resp.Diagnostics, c.warnings...)
	return resp, err
}

// checkDestroy runs a resource's PreventDestroy rules, and no others, on a plan that changes nothing.
func (s *server) checkDestroy(ctx context.Context, r servedResource, encoded *tfprotov5.DynamicValue) []*tfprotov5.Diagnostic {
	if len(r.guards) == 0 || isNull(encoded) {
		return nil
	}
	prior, err := r.decode(encoded)
	if err != nil {
		return diagnostics("", err)
	}
	state, err := r.ShimInstanceStateFromValue(prior)
	if err != nil {
		return diagnostics("", err)
	}
	state.RawState, state.RawConfig, state.RawPlan = prior, prior, prior
	rules := make([]schema.CustomizeDiffFunc, len(r.guards))
	for i, guard := range r.guards {
		rules[i] = guard.run
	}
	guarded, c := *r.Resource, &call{guards: r.guards}
	guarded.CustomizeDiff = serve(nodeOf(All(rules...))).run
	config := terraform.NewResourceConfigShimmed(prior, r.CoreConfigSchema())
	if _, err := guarded.SimpleDiff(context.WithValue(ctx, callKey{}, c), state, config, s.provider.Meta()); err != nil {
		return diagnostics("", err)
	}
	return c.stamp.refuse("destroy")
}

func (st stamp) refuse(verb string) []*tfprotov5.Diagnostic {
	if st.Refusal == "" {
		return nil
	}
	return []*tfprotov5.Diagnostic{{
		Severity: tfprotov5.DiagnosticSeverityError, Summary: fmt.Sprintf("Cannot %s %s: it is protected", verb, st.ID), Detail: st.Refusal,
	}}
}
