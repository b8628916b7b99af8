package customdiff

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/attr"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/ledger"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/protocol"
)

// plannedChange is a finished plan, as the request that would apply it.
type plannedChange struct {
	tfprotov5.ApplyResourceChangeRequest
	replaces bool
}

func changeOf(req *tfprotov5.PlanResourceChangeRequest, resp *tfprotov5.PlanResourceChangeResponse) plannedChange {
	return plannedChange{ApplyResourceChangeRequest: tfprotov5.ApplyResourceChangeRequest{
		TypeName: req.TypeName, PriorState: req.PriorState, Config: req.Config, ProviderMeta: req.ProviderMeta,
		PlannedState: resp.PlannedState, PlannedPrivate: resp.PlannedPrivate,
	}}
}

// calls returns the data that the apply of a change will hand to the CRUD functions.
func (s *server) calls(ctx context.Context, r servedResource, change plannedChange) (calls Calls, err error) {
	req := change.ApplyResourceChangeRequest
	var st ledger.Stamp
	st, req.PlannedPrivate = ledger.Unstamp(req.PlannedPrivate)
	if change.replaces || protocol.IsNull(req.PlannedState) {
		deletion := req
		deletion.PlannedState, deletion.Config = protocol.NullValue(), protocol.NullValue()
		calls.LeftToParent = st.LeavesDeleteToParent()
		if calls.Delete, err = s.capture(ctx, r, &deletion); err != nil || !change.replaces {
			return calls, err
		}
		req.PriorState = protocol.NullValue()
	}
	if len(st.Blanked) > 0 {
		if req.PlannedState, err = r.unblank(&req, st.Blanked); err != nil {
			return calls, err
		}
	}
	if calls.Unknown, err = r.fillUnknowns(&req); err != nil {
		return calls, err
	}
	if protocol.IsNull(req.PriorState) {
		calls.Create, err = s.capture(ctx, r, &req)
	} else {
		calls.Update, err = s.capture(ctx, r, &req)
	}
	return calls, err
}

// fillUnknowns puts placeholders into a request, and returns the top-level keys that have any.
func (r servedResource) fillUnknowns(req *tfprotov5.ApplyResourceChangeRequest) ([]string, error) {
	config, err := r.decode(req.Config)
	if err != nil || config.IsWhollyKnown() {
		return nil, err
	}
	prior, errPrior := r.decode(req.PriorState)
	planned, errPlanned := r.decode(req.PlannedState)
	if err := cmp.Or(errPrior, errPlanned); err != nil {
		return nil, err
	}
	whole := &schema.Schema{Type: attr.BlockType, Elem: &schema.Resource{Schema: r.SchemaMap()}}
	req.Config, err = r.encode(protocol.WithPlaceholders(whole, config, config, prior).AsValueMap())
	req.PlannedState, errPlanned = r.encode(protocol.WithPlaceholders(whole, planned, config, prior).AsValueMap())
	return protocol.UnknownKeys(config), cmp.Or(err, errPlanned)
}

// capture has the SDK apply a request to a resource that shares nothing with the real one but its schema and timeouts.
func (s *server) capture(ctx context.Context, r servedResource, req *tfprotov5.ApplyResourceChangeRequest) (*schema.ResourceData, error) {
	var captured *schema.ResourceData
	keep := func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		captured = d
		return diag.Errorf("captured") // After a Delete that succeeds, the SDK would clear the ID.
	}
	standIn := &schema.Provider{ProviderMetaSchema: s.provider.ProviderMetaSchema, ResourcesMap: map[string]*schema.Resource{req.TypeName: {
		Schema: r.SchemaMap(), SchemaVersion: r.SchemaVersion, Timeouts: r.Timeouts, UseJSONNumber: r.UseJSONNumber,
		CreateWithoutTimeout: keep, UpdateWithoutTimeout: keep, DeleteWithoutTimeout: keep,
	}}}
	resp, err := schema.NewGRPCProviderServer(standIn).ApplyResourceChange(ctx, req)
	if err != nil || captured != nil {
		return captured, err
	}
	for _, d := range resp.Diagnostics {
		err = errors.Join(err, errors.New(d.Summary))
	}
	return nil, fmt.Errorf("cannot preview the change: %w", cmp.Or(err, errors.New("the SDK called no CRUD function")))
}
