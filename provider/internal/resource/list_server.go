package resource

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-cty/cty/msgpack"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// Type is a [Definition], whatever its model.
type Type interface {
	Build() *schema.Resource
	Configuration(state cty.Value) cty.Value
	listing() (Identity, Lister)
}

func (d *Definition[M]) listing() (Identity, Lister) { return d.Identity, d.List }

// ListServer adds to a server of SDK resources what the SDK lacks: list resources, and valid generated configuration.
type ListServer struct {
	tfprotov5.ProviderServer
	// Resources have the schemas as Terraform knows them, and Meta returns the configured provider.
	Resources map[string]*schema.Resource
	Meta      func() any
	Types     map[string]Type
}

// patternKey is the filter that every list resource has, beside the names of its resource's identity.
const patternKey = "name_regex"

// GetMetadata adds the list resources.
func (s ListServer) GetMetadata(ctx context.Context, req *tfprotov5.GetMetadataRequest) (*tfprotov5.GetMetadataResponse, error) {
	resp, err := s.ProviderServer.GetMetadata(ctx, req)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(s.Types)) {
		resp.ListResources = append(resp.ListResources, tfprotov5.ListResourceMetadata{TypeName: name})
	}
	return resp, nil
}

// GetProviderSchema adds the list resources.
func (s ListServer) GetProviderSchema(ctx context.Context, req *tfprotov5.GetProviderSchemaRequest) (*tfprotov5.GetProviderSchemaResponse, error) {
	resp, err := s.ProviderServer.GetProviderSchema(ctx, req)
	if err != nil {
		return nil, err
	}
	resp.ListResourceSchemas = map[string]*tfprotov5.Schema{}
	for name, t := range s.Types {
		block := &tfprotov5.SchemaBlock{Description: "Finds what a " + name + " can import."}
		for _, key := range filterKeys(t) {
			description := "Keeps the objects whose identity has exactly this " + key + "."
			if key == patternKey {
				description = "Keeps the objects whose name, as the query prints it, matches this regular expression."
			}
			block.Attributes = append(block.Attributes, &tfprotov5.SchemaAttribute{Name: key, Type: tftypes.String, Optional: true, Description: description})
		}
		resp.ListResourceSchemas[name] = &tfprotov5.Schema{Block: block}
	}
	return resp, nil
}

func filterKeys(t Type) []string {
	identity, _ := t.listing()
	return append(slices.Clip(identity.Names), patternKey)
}

// filters is the config block of a list block.
type filters struct {
	names   map[string]string
	pattern *regexp.Regexp
}

func decodeFilters(t Type, config *tfprotov5.DynamicValue) (f filters, _ error) {
	types := map[string]cty.Type{}
	for _, key := range filterKeys(t) {
		types[key] = cty.String
	}
	object, err := msgpack.Unmarshal(config.MsgPack, cty.Object(types))
	if err != nil {
		return f, err
	}
	f.names = map[string]string{}
	for key := range types {
		if !object.IsNull() && object.IsKnown() && object.GetAttr(key).IsKnown() && !object.GetAttr(key).IsNull() {
			f.names[key] = object.GetAttr(key).AsString()
		}
	}
	if f.pattern, err = regexp.Compile(f.names[patternKey]); err != nil {
		return f, fmt.Errorf("%s is not a regular expression: %w", patternKey, err)
	}
	delete(f.names, patternKey)
	return f, nil
}

// ValidateListResourceConfig checks a list block's filters.
func (s ListServer) ValidateListResourceConfig(_ context.Context, req *tfprotov5.ValidateListResourceConfigRequest) (*tfprotov5.ValidateListResourceConfigResponse, error) {
	resp := &tfprotov5.ValidateListResourceConfigResponse{}
	if _, err := decodeFilters(s.Types[req.TypeName], req.Config); err != nil {
		resp.Diagnostics = listFailure(req.TypeName, err)
	}
	return resp, nil
}

func listFailure(typeName string, err error) []*tfprotov5.Diagnostic {
	return []*tfprotov5.Diagnostic{{Severity: tfprotov5.DiagnosticSeverityError, Summary: "Cannot list " + typeName, Detail: err.Error()}}
}

// ListResource returns each object as an import of it would read it.
func (s ListServer) ListResource(ctx context.Context, req *tfprotov5.ListResourceRequest) (*tfprotov5.ListResourceServerStream, error) {
	results, diagnostics, err := s.query(ctx, req)
	if err != nil {
		results, diagnostics = nil, listFailure(req.TypeName, err)
	}
	// Terraform treats a result that has only diagnostics as the end of the list.
	if len(results) == 0 && len(diagnostics) > 0 {
		results = make([]tfprotov5.ListResourceResult, 1)
	}
	if len(results) > 0 {
		results[0].Diagnostics = diagnostics
	}
	return &tfprotov5.ListResourceServerStream{Results: slices.Values(results)}, nil
}

// GenerateResourceConfig replaces the SDK's implementation, which leaves id in the configuration.
func (s ListServer) GenerateResourceConfig(_ context.Context, req *tfprotov5.GenerateResourceConfigRequest) (*tfprotov5.GenerateResourceConfigResponse, error) {
	object := s.Resources[req.TypeName].CoreConfigSchema().ImpliedType()
	state, errState := msgpack.Unmarshal(req.State.MsgPack, object)
	if errState != nil || state.IsNull() {
		return nil, cmp.Or(errState, fmt.Errorf("there is no state of a %s to generate configuration from", req.TypeName))
	}
	config, err := msgpack.Marshal(s.Types[req.TypeName].Configuration(state), object)
	return &tfprotov5.GenerateResourceConfigResponse{Config: &tfprotov5.DynamicValue{MsgPack: config}}, err
}
