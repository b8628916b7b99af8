package customdiff

import (
	"cmp"
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/ledger"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/protocol"
)

func (s *server) ApplyResourceChange(ctx context.Context, req *tfprotov5.ApplyResourceChangeRequest) (*tfprotov5.ApplyResourceChangeResponse, error) {
	s.ledger.Load().Applying.Store(true)
	r, ok := s.resources[req.TypeName]
	if !ok {
		return s.GRPCProviderServer.ApplyResourceChange(ctx, req)
	}
	ctx = context.WithValue(ctx, ledger.Key{}, s.ledger.Load())
	inner := *req
	var st ledger.Stamp
	st, inner.PlannedPrivate = ledger.Unstamp(req.PlannedPrivate)
	if protocol.IsNull(req.PlannedState) {
		return s.delete(ctx, r, st, &inner)
	}
	if len(st.Blanked) > 0 {
		var err error
		if inner.PlannedState, err = r.unblank(req, st.Blanked); err != nil {
			return nil, err
		}
	}
	if len(st.Restoring) > 0 {
		ctx = context.WithValue(ctx, ledger.StampKey{}, st)
	}
	resp, err := s.GRPCProviderServer.ApplyResourceChange(ctx, &inner)
	if err == nil && len(st.Renames)+len(st.Creates) > 0 && !slices.ContainsFunc(resp.Diagnostics, protocol.IsError) {
		err = s.recordIdentities(r, st, resp.NewState)
	}
	return resp, err
}

func (s *server) delete(ctx context.Context, r servedResource, st ledger.Stamp, req *tfprotov5.ApplyResourceChangeRequest) (resp *tfprotov5.ApplyResourceChangeResponse, err error) {
	fail := func(why []*tfprotov5.Diagnostic) (*tfprotov5.ApplyResourceChangeResponse, error) {
		return &tfprotov5.ApplyResourceChangeResponse{NewState: req.PriorState, Private: req.PlannedPrivate, Diagnostics: why}, nil
	}
	if refusal := s.checkDestroy(ctx, s.newCall(r), r.deleteRules, req.PriorState); refusal != nil {
		return fail(refusal)
	}
	if st.LeavesDeleteToParent() && !st.CallsDelete {
		tflog.Debug(ctx, "Leaving the delete to a parent that is being replaced")
		resp = &tfprotov5.ApplyResourceChangeResponse{NewState: req.PlannedState}
	} else {
		current := *req
		if current.PriorState, err = s.followRenames(ctx, r, req.PriorState); err != nil {
			return fail(protocol.Diagnostics("", err))
		}
		if refusal := s.checkRecreate(ctx, r, st, &current); refusal != nil {
			return fail(refusal)
		}
		if resp, err = s.GRPCProviderServer.ApplyResourceChange(context.WithValue(ctx, ledger.StampKey{}, st), &current); err != nil {
			return resp, err
		}
	}
	if st.Replacing && !slices.ContainsFunc(resp.Diagnostics, protocol.IsError) {
		s.ledger.Load().RecordReplacement(st, ledger.Replacement{Applied: true})
	}
	return resp, nil
}

// unblank gives restored references back the values that they had before they were planned unknown.
func (r servedResource) unblank(req *tfprotov5.ApplyResourceChangeRequest, names []string) (*tfprotov5.DynamicValue, error) {
	prior, errPrior := r.decode(req.PriorState)
	planned, errPlanned := r.decode(req.PlannedState)
	if err := cmp.Or(errPrior, errPlanned); err != nil {
		return nil, err
	}
	attributes := planned.AsValueMap()
	for _, name := range names {
		attributes[name] = prior.GetAttr(name)
	}
	return r.encode(attributes)
}
