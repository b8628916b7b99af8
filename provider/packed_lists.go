package provider

import (
	"context"
	"errors"
	"maps"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-cty/cty/msgpack"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
)

// The resource and the blocks whose optional arguments are declared by [attribute.PackedList].
const packedResource, packedBlocks = "postgresql_access", "grant"

// packedLists converts the optional arguments of packedBlocks between Terraform's form, a list, and the SDK's form, a JSON string.
type packedLists struct {
	tfprotov5.ProviderServer
	// declared answers the calls that need only the schema, as Terraform knows it.
	declared *schema.GRPCProviderServer
	keys     []string
	// unpacked is the resource's type for Terraform, and packed is its type for the SDK.
	unpacked, packed cty.Type
}

// withPackedLists wraps server in the conversion. It also returns the resources with the schemas that Terraform sees.
func withPackedLists(server tfprotov5.ProviderServer, p *schema.Provider) (packedLists, map[string]*schema.Resource) {
	s, packed := packedLists{ProviderServer: server}, p.ResourcesMap[packedResource]
	declared, resources := *packed, maps.Clone(p.ResourcesMap)
	declared.Schema, resources[packedResource] = maps.Clone(packed.Schema), &declared
	declared.Schema[packedBlocks] = copyAttribute(packed.Schema[packedBlocks])
	block, _ := declared.Schema[packedBlocks].Elem.(*schema.Resource)
	for key, argument := range block.Schema {
		if argument.Optional {
			block.Schema[key], s.keys = attribute.TextList(argument.Description), append(s.keys, key)
		}
	}
	s.declared = schema.NewGRPCProviderServer(&schema.Provider{ResourcesMap: map[string]*schema.Resource{packedResource: &declared}})
	s.unpacked, s.packed = declared.CoreConfigSchema().ImpliedType(), packed.CoreConfigSchema().ImpliedType()
	return s, resources
}

func (s packedLists) GetProviderSchema(ctx context.Context, req *tfprotov5.GetProviderSchemaRequest) (*tfprotov5.GetProviderSchemaResponse, error) {
	resp, err := s.ProviderServer.GetProviderSchema(ctx, req)
	declared, errDeclared := s.declared.GetProviderSchema(ctx, req)
	if err := errors.Join(err, errDeclared); err != nil {
		return nil, err
	}
	resp.ResourceSchemas[packedResource] = declared.ResourceSchemas[packedResource]
	return resp, nil
}

func (s packedLists) ValidateResourceTypeConfig(ctx context.Context, req *tfprotov5.ValidateResourceTypeConfigRequest) (*tfprotov5.ValidateResourceTypeConfigResponse, error) {
	if req.TypeName == packedResource {
		return s.declared.ValidateResourceTypeConfig(ctx, req)
	}
	return s.ProviderServer.ValidateResourceTypeConfig(ctx, req)
}

func (s packedLists) UpgradeResourceState(ctx context.Context, req *tfprotov5.UpgradeResourceStateRequest) (*tfprotov5.UpgradeResourceStateResponse, error) {
	if req.TypeName == packedResource {
		return s.declared.UpgradeResourceState(ctx, req)
	}
	return s.ProviderServer.UpgradeResourceState(ctx, req)
}

func (s packedLists) ReadResource(ctx context.Context, req *tfprotov5.ReadResourceRequest) (*tfprotov5.ReadResourceResponse, error) {
	packed := *req
	if err := s.pack(req.TypeName, &packed.CurrentState); err != nil {
		return nil, err
	}
	resp, err := s.ProviderServer.ReadResource(ctx, &packed)
	if err != nil {
		return nil, err
	}
	return resp, s.unpack(req.TypeName, &resp.NewState)
}

func (s packedLists) PlanResourceChange(ctx context.Context, req *tfprotov5.PlanResourceChangeRequest) (*tfprotov5.PlanResourceChangeResponse, error) {
	packed := *req
	if err := s.pack(req.TypeName, &packed.PriorState, &packed.ProposedNewState, &packed.Config); err != nil {
		return nil, err
	}
	resp, err := s.ProviderServer.PlanResourceChange(ctx, &packed)
	if err != nil {
		return nil, err
	}
	return resp, s.unpack(req.TypeName, &resp.PlannedState)
}

func (s packedLists) ApplyResourceChange(ctx context.Context, req *tfprotov5.ApplyResourceChangeRequest) (*tfprotov5.ApplyResourceChangeResponse, error) {
	packed := *req
	if err := s.pack(req.TypeName, &packed.PriorState, &packed.PlannedState, &packed.Config); err != nil {
		return nil, err
	}
	resp, err := s.ProviderServer.ApplyResourceChange(ctx, &packed)
	if err != nil {
		return nil, err
	}
	return resp, s.unpack(req.TypeName, &resp.NewState)
}

func (s packedLists) pack(typeName string, objects ...**tfprotov5.DynamicValue) (err error) {
	for i := 0; typeName == packedResource && i < len(objects); i++ {
		err = errors.Join(err, s.convert(objects[i], s.unpacked, s.packed, packList))
	}
	return err
}

// unpack converts an object to Terraform's form. An import does not need unpack, because the object has no blocks until it is read.
func (s packedLists) unpack(typeName string, object **tfprotov5.DynamicValue) error {
	if typeName != packedResource {
		return nil
	}
	return s.convert(object, s.packed, s.unpacked, unpackList)
}

func packList(list cty.Value) cty.Value {
	switch {
	case list.IsNull():
		return cty.NullVal(cty.String)
	case !list.IsWhollyKnown():
		return cty.UnknownVal(cty.String)
	}
	return cty.StringVal(attribute.Pack(attribute.Each(list.AsValueSlice(), func(element cty.Value) string {
		if element.IsNull() {
			return ""
		}
		return element.AsString()
	})))
}

func unpackList(packed cty.Value) cty.Value {
	switch {
	case !packed.IsKnown():
		return cty.UnknownVal(cty.List(cty.String))
	case packed.IsNull() || packed.AsString() == "":
		return cty.NullVal(cty.List(cty.String))
	}
	if elements := attribute.Each(attribute.Unpack(packed.AsString()), cty.StringVal); len(elements) > 0 {
		return cty.ListVal(elements)
	}
	return cty.ListValEmpty(cty.String)
}

// convert leaves an object without blocks as it is, since its encoding is the same in both forms.
func (s packedLists) convert(encoded **tfprotov5.DynamicValue, from, to cty.Type, convertList func(cty.Value) cty.Value) error {
	if *encoded == nil {
		return nil
	}
	object, err := msgpack.Unmarshal((*encoded).MsgPack, from)
	if err != nil || object.IsNull() || !object.IsKnown() {
		return err
	}
	attributes := object.AsValueMap()
	if list := attributes[packedBlocks]; !list.IsKnown() || list.IsNull() || list.LengthInt() == 0 {
		return nil
	}
	attributes[packedBlocks] = cty.ListVal(attribute.Each(attributes[packedBlocks].AsValueSlice(), func(block cty.Value) cty.Value {
		if !block.IsKnown() {
			return cty.UnknownVal(to.AttributeType(packedBlocks).ElementType())
		}
		arguments := block.AsValueMap()
		for _, key := range s.keys {
			arguments[key] = convertList(arguments[key])
		}
		return cty.ObjectVal(arguments)
	}))
	converted, err := msgpack.Marshal(cty.ObjectVal(attributes), to)
	*encoded = &tfprotov5.DynamicValue{MsgPack: converted}
	return err
}
