package customdiff

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
)

func (s *server) PlanResourceChange(ctx context.Context, req *tfprotov5.PlanResourceChangeRequest) (*tfprotov5.PlanResourceChangeResponse, error) {
	r, ok := s.resources[req.TypeName]
	if !ok {
		return s.GRPCProviderServer.PlanResourceChange(ctx, req)
	}
	ctx = context.WithValue(ctx, ledgerKey{}, s.ledger.Load())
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

	c := s.newCall(r)
	resp, err := s.GRPCProviderServer.PlanResourceChange(context.WithValue(ctx, callKey{}, c), &inner)
	if err != nil {
		return resp, err
	}
	switch {
	case c.err != nil:
		resp.Diagnostics = diagnostics("", c.err)
	case resp.PlannedState == nil: // The SDK has failed.
	case creating:
		earlier = earlier.asReplacement(c.successor)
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
