package plantest

import (
	"context"
	"errors"
	"slices"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/attr"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/protocol"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-cty/cty/msgpack"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// run plays Terraform's part in the plan of one resource.
type run struct {
	server    tfprotov5.ProviderServer
	typeName  string
	fields    map[string]*schema.Schema
	block     *tfprotov5.SchemaBlock
	stateType cty.Type
	result    Result
}

func (r *run) plan(ctx context.Context, prior, config cty.Value, replace bool) error {
	if !config.IsNull() {
		if err := r.validate(ctx, config); err != nil || r.result.Action == Failed {
			return err
		}
	}
	resp, planned, err := r.call(ctx, prior, config, nil)
	if err != nil || !r.result.report(resp.Diagnostics) {
		return err
	}
	switch r.result.ReplacePaths = r.changedPaths(resp.RequiresReplace, prior, planned); {
	case config.IsNull():
		r.result.Action = Delete
		return nil
	case prior.IsNull():
		r.result.Action = Create
	case replace || len(r.result.ReplacePaths) > 0:
		r.result.Action = Replace
		if resp, planned, err = r.call(ctx, cty.NullVal(r.stateType), config, resp.PlannedPrivate); err != nil {
			return err
		}
		var second Result
		if !second.report(resp.Diagnostics) { // Terraform drops the second call's diagnostics unless it fails.
			r.result.report(resp.Diagnostics)
			return nil
		}
		r.result.Dropped = second.Warnings
	case same(prior, planned):
		r.result.Action = NoOp
	default:
		r.result.Action = Update
	}
	r.result.Planned, _ = toGo(planned).(Values)
	return nil
}

func (r *run) validate(ctx context.Context, config cty.Value) error {
	encoded, err := r.encode(config)
	if err != nil {
		return err
	}
	req := &tfprotov5.ValidateResourceTypeConfigRequest{TypeName: r.typeName, Config: encoded}
	protocol.AllowWriteOnly(req)
	resp, err := r.server.ValidateResourceTypeConfig(ctx, req)
	if err == nil {
		r.result.report(resp.Diagnostics)
	}
	return err
}

func (r *run) call(ctx context.Context, prior, config cty.Value, private []byte) (*tfprotov5.PlanResourceChangeResponse, cty.Value, error) {
	req, planned := &tfprotov5.PlanResourceChangeRequest{TypeName: r.typeName, PriorPrivate: private}, cty.NullVal(r.stateType)
	var errs [3]error
	req.PriorState, errs[0] = r.encode(prior)
	req.Config, errs[1] = r.encode(config)
	req.ProposedNewState, errs[2] = r.encode(propose(r.block, prior, config))
	if err := errors.Join(errs[:]...); err != nil {
		return nil, planned, err
	}
	resp, err := r.server.PlanResourceChange(ctx, req)
	if err == nil && resp.PlannedState != nil {
		planned, err = msgpack.Unmarshal(resp.PlannedState.MsgPack, r.stateType)
	}
	return resp, planned, err
}

func (r *run) encode(v cty.Value) (*tfprotov5.DynamicValue, error) {
	encoded, err := msgpack.Marshal(v, r.stateType)
	return &tfprotov5.DynamicValue{MsgPack: encoded}, err
}

// changedPaths keeps the paths whose values differ, and those of write-only attributes, as Terraform does.
func (r *run) changedPaths(paths []*tftypes.AttributePath, prior, planned cty.Value) (keys []string) {
	if prior.IsNull() || planned.IsNull() {
		return nil
	}
	for _, attribute := range paths {
		path, key := pathOf(attribute)
		if s := attr.SchemaAt(r.fields, key); s != nil && attr.IsWriteOnly(s) || !same(at(path, prior), at(path, planned)) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

func at(path cty.Path, v cty.Value) cty.Value {
	found, err := path.Apply(v)
	if err != nil {
		return cty.NullVal(cty.DynamicPseudoType)
	}
	return found
}

func same(prior, planned cty.Value) bool {
	return prior.IsNull() && planned.IsNull() || planned.IsWhollyKnown() && prior.RawEquals(planned)
}
