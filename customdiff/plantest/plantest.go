// Package plantest plans a resource in process, with no Terraform binary, to unit-test its rules.
//
// It makes the calls that Terraform would, through customdiff.NewServer: it validates the configuration, proposes a new
// state, plans, and plans again for a replacement. It does not refresh, apply, or model lifecycle blocks.
package plantest

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
)

// Values holds attributes by name: strings, numbers, bools, slices for lists and sets, maps for maps, Values for a
// block, and [Unknown]. One that is left out is null.
type Values = map[string]any

type unknown string

// Unknown stands for a value that is not known until apply, in a configuration and in a [Result].
const Unknown unknown = "(known after apply)"

// A Case is one resource to plan.
type Case struct {
	// Prior is the refreshed state, or nil to create. Its "id" defaults to "test".
	Prior Values
	// Config is the configuration, or nil to destroy.
	Config Values
	// Replace asks for a replacement, as -replace and replace_triggered_by do.
	Replace bool
}

// Plan plans one resource of a provider that has no meta. The error is for a Case that does not fit the schema;
// what the provider reports is in the Result.
func Plan(resource *schema.Resource, c Case) (Result, error) {
	const name = "test_resource"
	return New(&schema.Provider{ResourcesMap: map[string]*schema.Resource{name: resource}}).Plan(context.Background(), name, c)
}

// A Planner stands for one run of terraform plan. Plan a parent before its children, as Terraform does.
type Planner struct {
	provider *schema.Provider
	server   tfprotov5.ProviderServer
}

// New starts a plan. It does not configure the provider: call SetMeta on it if its rules need that.
func New(provider *schema.Provider) *Planner {
	return &Planner{provider, customdiff.NewServer(provider)}
}

// Plan plans one resource of the given type, as the function [Plan] does.
func (p *Planner) Plan(ctx context.Context, typeName string, c Case) (Result, error) {
	resource := p.provider.ResourcesMap[typeName]
	if resource == nil {
		return Result{}, fmt.Errorf("plantest: the provider has no resource %q", typeName)
	}
	if c.Prior == nil && c.Config == nil {
		return Result{}, errors.New("plantest: the case has neither a Prior nor a Config; use Values{} for an empty one")
	}
	described, err := (&schema.Provider{ResourcesMap: map[string]*schema.Resource{typeName: resource}}).GRPCProvider().
		GetProviderSchema(ctx, &tfprotov5.GetProviderSchemaRequest{})
	if err != nil {
		return Result{}, fmt.Errorf("plantest: %w", err)
	}
	r := run{server: p.server, typeName: typeName, fields: resource.SchemaMap(), block: described.ResourceSchemas[typeName].Block, stateType: resource.CoreConfigSchema().ImpliedType()}
	if c.Prior != nil && c.Prior["id"] == nil {
		c.Prior = maps.Clone(c.Prior)
		c.Prior["id"] = "test"
	}
	prior, err := r.object(c.Prior)
	if err == nil && !prior.IsWhollyKnown() {
		err = errors.New("a state cannot hold Unknown")
	}
	if err != nil {
		return Result{}, fmt.Errorf("plantest: Prior: %w", err)
	}
	config, err := r.object(c.Config)
	if err != nil {
		return Result{}, fmt.Errorf("plantest: Config: %w", err)
	}
	err = r.plan(ctx, prior, config, c.Replace)
	return r.result, err
}
