package plantest

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-cty/cty/msgpack"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/protocol"
)

// resourceType plays Terraform's part in the calls about one type of resource.
type resourceType struct {
	name      string
	fields    map[string]*schema.Schema
	block     *tfprotov5.SchemaBlock
	stateType cty.Type
}

// instance is one version of a resource, as a state or a plan has it. Its value is null if the resource is not there.
type instance struct {
	value    cty.Value
	private  []byte
	identity protocol.Identity
}

func typeOf(ctx context.Context, provider *schema.Provider, name string) (resourceType, error) {
	resource := provider.ResourcesMap[name]
	if resource == nil {
		return resourceType{}, fmt.Errorf("plantest: the provider has no resource %q", name)
	}
	described, err := providerOf(resource).GRPCProvider().GetProviderSchema(ctx, &tfprotov5.GetProviderSchemaRequest{})
	if err != nil {
		return resourceType{}, fmt.Errorf("plantest: %w", err)
	}
	return resourceType{name, resource.SchemaMap(), described.ResourceSchemas[onlyType].Block, resource.CoreConfigSchema().ImpliedType()}, nil
}

func (t resourceType) absent() instance { return instance{value: cty.NullVal(t.stateType)} }

func (t resourceType) encode(values ...cty.Value) (encoded []*tfprotov5.DynamicValue, err error) {
	for _, v := range values {
		packed, errPack := msgpack.Marshal(v, t.stateType)
		encoded, err = append(encoded, &tfprotov5.DynamicValue{MsgPack: packed}), errors.Join(err, errPack)
	}
	return encoded, err
}

func (t resourceType) decode(encoded *tfprotov5.DynamicValue) (cty.Value, error) {
	if encoded == nil {
		return t.absent().value, nil
	}
	v, err := msgpack.Unmarshal(encoded.MsgPack, t.stateType)
	return withEmptyBlocks(t.block, v), err
}

// withEmptyBlocks turns null collections of blocks into empty ones, as Terraform does for whatever this SDK returns.
func withEmptyBlocks(block *tfprotov5.SchemaBlock, v cty.Value) cty.Value {
	if len(block.BlockTypes) == 0 || v.IsNull() || !v.IsKnown() {
		return v
	}
	attributes := v.AsValueMap()
	for _, nested := range block.BlockTypes {
		switch blocks := attributes[nested.TypeName]; {
		case !blocks.IsKnown() || !blocks.Type().IsCollectionType():
		case blocks.IsNull():
			attributes[nested.TypeName], _ = fromGo(nil, blocks.Type(), nested.Block, "") // Nil fits any type.
		default:
			attributes[nested.TypeName] = protocol.MapParts(blocks, func(_ string, part cty.Value) cty.Value { return withEmptyBlocks(nested.Block, part) })
		}
	}
	return cty.ObjectVal(attributes)
}

func (t resourceType) validate(ctx context.Context, server tfprotov5.ProviderServer, config cty.Value) (result Result, _ error) {
	encoded, err := t.encode(config)
	if err != nil {
		return result, err
	}
	req := &tfprotov5.ValidateResourceTypeConfigRequest{TypeName: t.name, Config: encoded[0]}
	protocol.AllowWriteOnly(req)
	resp, err := server.ValidateResourceTypeConfig(ctx, req)
	if err == nil {
		result.report(resp.Diagnostics)
	}
	return result, err
}

func (t resourceType) read(ctx context.Context, server tfprotov5.ProviderServer, prior instance) (instance, error) {
	encoded, err := t.encode(prior.value)
	if err != nil {
		return prior, err
	}
	req := &tfprotov5.ReadResourceRequest{TypeName: t.name, CurrentState: encoded[0], Private: prior.private}
	protocol.PutIdentity(req, "CurrentIdentity", prior.identity)
	resp, err := server.ReadResource(ctx, req)
	if err != nil {
		return prior, err
	}
	if err := errorIn(resp.Diagnostics); err != nil {
		return prior, err
	}
	value, err := t.decode(resp.NewState)
	return instance{value, resp.Private, protocol.IdentityIn(resp, "NewIdentity")}, err
}

// apply returns what the provider says is there now, even with an error.
func (t resourceType) apply(ctx context.Context, server tfprotov5.ProviderServer, prior, planned instance, config cty.Value) (instance, error) {
	encoded, err := t.encode(prior.value, planned.value, config)
	if err != nil {
		return prior, err
	}
	req := &tfprotov5.ApplyResourceChangeRequest{TypeName: t.name, PriorState: encoded[0], PlannedState: encoded[1], Config: encoded[2], PlannedPrivate: planned.private}
	protocol.PutIdentity(req, "PlannedIdentity", planned.identity)
	resp, err := server.ApplyResourceChange(ctx, req)
	if err != nil {
		return prior, err
	}
	value, err := t.decode(resp.NewState)
	if err = errors.Join(err, errorIn(resp.Diagnostics)); err != nil && value.IsNull() {
		return prior, err
	}
	return instance{cty.UnknownAsNull(value), resp.Private, protocol.IdentityIn(resp, "NewIdentity")}, err
}

func errorIn(diagnostics []*tfprotov5.Diagnostic) error {
	var result Result
	result.report(diagnostics)
	return result.err()
}
