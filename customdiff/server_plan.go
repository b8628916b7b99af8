package customdiff

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/ledger"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/protocol"
)

func (s *server) PlanResourceChange(ctx context.Context, req *tfprotov5.PlanResourceChangeRequest) (*tfprotov5.PlanResourceChangeResponse, error) {
	r, ok := s.resources[req.TypeName]
	if !ok {
		return s.GRPCProviderServer.PlanResourceChange(ctx, req)
	}
	ctx = context.WithValue(ctx, ledger.Key{}, s.ledger.Load())
	inner := *req
	var earlier ledger.Stamp
	earlier, inner.PriorPrivate = ledger.Unstamp(req.PriorPrivate)
	if protocol.IsNull(req.ProposedNewState) {
		resp, err := s.GRPCProviderServer.PlanResourceChange(ctx, &inner)
		if err == nil && resp.Deferred == nil && !slices.ContainsFunc(resp.Diagnostics, protocol.IsError) {
			resp.Diagnostics = append(resp.Diagnostics, s.planDestroy(ctx, r, req, resp)...)
		}
		return resp, err
	}
	creating := protocol.IsNull(req.PriorState)
	if creating && earlier.Refusal != "" {
		return &tfprotov5.PlanResourceChangeResponse{Diagnostics: refuse("replace", earlier)}, nil
	}

	c := s.newCall(r)
	resp, err := s.planInSDK(ctx, c, &inner)
	if err != nil {
		return resp, err
	}
	switch {
	case c.err != nil && (c.ruled || isFromErrorAt(c.err)):
		resp.Diagnostics = protocol.Diagnostics("", c.err)
	case slices.ContainsFunc(resp.Diagnostics, protocol.IsError): // The SDK has failed.
	case creating:
		err = s.finishCreate(ctx, c, earlier, req, resp)
	default:
		err = s.finishExisting(ctx, c, req, resp)
	}
	resp.Diagnostics = append(append(resp.Diagnostics, c.warnings...), c.previewed...)
	return resp, err
}

// finishCreate completes the plan of a create. earlier is empty unless this is the second call of a replacement.
func (s *server) finishCreate(ctx context.Context, c *call, earlier ledger.Stamp, req *tfprotov5.PlanResourceChangeRequest, resp *tfprotov5.PlanResourceChangeResponse) (err error) {
	st := earlier.AsReplacement(c.successor)
	st.Creates = c.stamp.Creates
	for _, made := range st.Creates {
		c.ledger.RecordCreate(made.From, false)
	}
	if resp.PlannedPrivate, err = st.Onto(resp.PlannedPrivate); err != nil {
		return err
	}
	dropped := s.previewCreate(ctx, c, earlier.Previews, changeOf(req, resp))
	c.ledger.RecordReplacement(st, ledger.Replacement{TakeWarnings: once(dropped)})
	return nil
}

// finishExisting completes the plan of a resource that has a prior state.
func (s *server) finishExisting(ctx context.Context, c *call, req *tfprotov5.PlanResourceChangeRequest, resp *tfprotov5.PlanResourceChangeResponse) (err error) {
	if err = c.resource.amend(c, req, resp); err != nil {
		return err
	}
	for _, d := range slices.Concat(c.blamed, c.restored) {
		if d.parent.TakeWarnings != nil {
			c.warnings = append(c.warnings, d.parent.TakeWarnings()...)
		}
	}
	if err = s.previewExisting(ctx, c, req, resp); err != nil {
		return err
	}
	if c.stamp.Recreates != "" {
		if c.stamp.Identity, err = protocol.PriorIdentity(req); err != nil {
			return err
		}
	}
	if resp.PlannedPrivate, err = c.stamp.Onto(resp.PlannedPrivate); err != nil || !s.explains {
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
