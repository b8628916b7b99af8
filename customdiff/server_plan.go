package customdiff

import (
	"context"
	"slices"
	"sync/atomic"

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
		resp := &tfprotov5.PlanResourceChangeResponse{PlannedState: req.ProposedNewState, PlannedPrivate: inner.PriorPrivate, PlannedIdentity: req.PriorIdentity}
		s.planDestroy(ctx, r, req, resp)
		return resp, nil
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
	case slices.ContainsFunc(resp.Diagnostics, isError): // The SDK has failed.
	case creating:
		err = s.finishCreate(ctx, c, earlier, req, resp)
	default:
		err = s.finishExisting(ctx, c, req, resp)
	}
	resp.Diagnostics = slices.Concat(resp.Diagnostics, c.warnings, c.previewed)
	return resp, err
}

// finishCreate completes the plan of a create. earlier is empty unless this is the second call of a replacement.
func (s *server) finishCreate(ctx context.Context, c *call, earlier stamp, req *tfprotov5.PlanResourceChangeRequest, resp *tfprotov5.PlanResourceChangeResponse) (err error) {
	st := earlier.asReplacement(c.successor)
	if resp.PlannedPrivate, err = st.onto(resp.PlannedPrivate); err != nil {
		return err
	}
	dropped := s.previewCreate(ctx, c, earlier.Previews, changeOf(req, resp))
	c.ledger.recordReplacement(st, replacement{takeWarnings: once(dropped)})
	return nil
}

// finishExisting completes the plan of a resource that has a prior state.
func (s *server) finishExisting(ctx context.Context, c *call, req *tfprotov5.PlanResourceChangeRequest, resp *tfprotov5.PlanResourceChangeResponse) (err error) {
	if err = c.resource.amend(c, req, resp); err != nil {
		return err
	}
	for _, d := range slices.Concat(c.blamed, c.restored) {
		if !d.parent.applied {
			c.warnings = append(c.warnings, d.parent.takeWarnings()...)
		}
	}
	if err = s.previewExisting(ctx, c, req, resp); err != nil {
		return err
	}
	if resp.PlannedPrivate, err = c.stamp.onto(resp.PlannedPrivate); err != nil || !s.explains {
		return err
	}
	return c.resource.explain(ctx, c, req, resp)
}

// once returns a function that gives the warnings to its first caller, and nothing to the others.
func once(warnings []*tfprotov5.Diagnostic) func() []*tfprotov5.Diagnostic {
	var taken atomic.Bool
	return func() []*tfprotov5.Diagnostic {
		if taken.Swap(true) {
			return nil
		}
		return warnings
	}
}
