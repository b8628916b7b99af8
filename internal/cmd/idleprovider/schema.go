package main

import (
	"encoding/json"
	"os"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/zclconf/go-cty/cty"
)

func readSchema(path string) (*tfprotov5.GetProviderSchemaResponse, error) {
	encoded, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var schema tfjson.ProviderSchema
	if err := json.Unmarshal(encoded, &schema); err != nil {
		return nil, err
	}
	return &tfprotov5.GetProviderSchemaResponse{
		ServerCapabilities: &tfprotov5.ServerCapabilities{GetProviderSchemaOptional: true},
		Provider:           &tfprotov5.Schema{Block: block(schema.ConfigSchema.Block)},
		ResourceSchemas:    schemas(schema.ResourceSchemas),
		DataSourceSchemas:  schemas(schema.DataSourceSchemas),
	}, nil
}

func schemas(from map[string]*tfjson.Schema) map[string]*tfprotov5.Schema {
	to := map[string]*tfprotov5.Schema{}
	for name, schema := range from {
		to[name] = &tfprotov5.Schema{Block: block(schema.Block)}
	}
	return to
}

func block(from *tfjson.SchemaBlock) *tfprotov5.SchemaBlock {
	nesting := map[tfjson.SchemaNestingMode]tfprotov5.SchemaNestedBlockNestingMode{
		tfjson.SchemaNestingModeSingle: tfprotov5.SchemaNestedBlockNestingModeSingle,
		tfjson.SchemaNestingModeList:   tfprotov5.SchemaNestedBlockNestingModeList,
		tfjson.SchemaNestingModeSet:    tfprotov5.SchemaNestedBlockNestingModeSet,
	}
	to := &tfprotov5.SchemaBlock{}
	for name, a := range from.Attributes {
		to.Attributes = append(to.Attributes, &tfprotov5.SchemaAttribute{
			Name: name, Type: valueType(a.AttributeType), Required: a.Required, Optional: !a.Required, Sensitive: a.Sensitive,
		})
	}
	for name, nested := range from.NestedBlocks {
		to.BlockTypes = append(to.BlockTypes, &tfprotov5.SchemaNestedBlock{
			TypeName: name, Block: block(nested.Block), Nesting: nesting[nested.NestingMode],
		})
	}
	return to
}

func valueType(from cty.Type) tftypes.Type {
	switch {
	case from.IsListType():
		return tftypes.List{ElementType: valueType(from.ElementType())}
	case from.IsSetType():
		return tftypes.Set{ElementType: valueType(from.ElementType())}
	case from.IsMapType():
		return tftypes.Map{ElementType: valueType(from.ElementType())}
	case from.IsObjectType():
		attributes := map[string]tftypes.Type{}
		for name, attribute := range from.AttributeTypes() {
			attributes[name] = valueType(attribute)
		}
		return tftypes.Object{AttributeTypes: attributes}
	case from == cty.Bool:
		return tftypes.Bool
	case from == cty.Number:
		return tftypes.Number
	default:
		return tftypes.String
	}
}
