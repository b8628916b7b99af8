package workspace

import (
	"context"
	"encoding/json"
	"fmt"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/toolchain"
)

// Schema asks Terraform for the schema of the provider in binary, using a new workspace in parent.
func Schema(ctx context.Context, terraform toolchain.Terraform, parent, binary string) (*tfjson.ProviderSchema, error) {
	w, err := New(terraform, parent)
	if err != nil {
		return nil, err
	}
	if err := w.Override(binary); err != nil {
		return nil, err
	}
	if err := w.WriteProvider(Source, nil); err != nil {
		return nil, err
	}
	printed, err := w.Run(ctx, "providers", "schema", "-json")
	if err != nil {
		return nil, err
	}
	var all tfjson.ProviderSchemas
	if err := json.Unmarshal([]byte(printed), &all); err != nil {
		return nil, fmt.Errorf("reading the provider's schema: %w", err)
	}
	return all.Schemas[Source], nil
}
