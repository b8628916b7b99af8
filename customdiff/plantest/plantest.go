// Package plantest tests the plans of SDKv2 resources in process, with no Terraform binary.
//
// [Audit] finds a resource's plan bugs by itself. [Plan] plans one case, and a [Workspace] runs whole lifecycles of resources
// whose CRUD functions work on a fake. All make the calls that Terraform would, through customdiff.NewServer.
package plantest

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/hashicorp/go-cty/cty"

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
	// Meta, unless it is nil, is what the resource's rules get in place of the provider's meta.
	Meta any
}

// Plan plans one resource. The error is for a Case that does not fit the schema;
// what the provider reports is in the Result.
func Plan(resource *schema.Resource, c Case) (Result, error) {
	return New(providerOf(resource)).Plan(context.Background(), onlyType, c)
}

const onlyType = "test_resource"

func providerOf(resource *schema.Resource) *schema.Provider {
	return &schema.Provider{ResourcesMap: map[string]*schema.Resource{onlyType: resource}}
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

// Plan plans one resource of the given type, as the function [Plan] does. A case with a Meta is planned apart from the others.
func (p *Planner) Plan(ctx context.Context, typeName string, c Case) (Result, error) {
	t, err := typeOf(ctx, p.provider, typeName)
	if err != nil {
		return Result{}, err
	}
	server := p.server
	if c.Meta != nil {
		server = serveWith(p.provider, c.Meta)
	}
	prior, config, err := t.decodeCase(c)
	if err != nil {
		return Result{}, err
	}
	planned, err := t.validateAndPlan(ctx, server, proposal{prior: instance{value: prior}, config: config, replace: c.Replace})
	return planned.Result, err
}

func serveWith(provider *schema.Provider, meta any) tfprotov5.ProviderServer {
	copied := *provider
	copied.SetMeta(meta)
	return customdiff.NewServer(&copied)
}

func (t resourceType) decodeCase(c Case) (prior, config cty.Value, err error) {
	if c.Prior == nil && c.Config == nil {
		return prior, config, errors.New("plantest: the case has neither a Prior nor a Config; use Values{} for an empty one")
	}
	if c.Prior != nil && c.Prior["id"] == nil {
		c.Prior = maps.Clone(c.Prior)
		c.Prior["id"] = "test"
	}
	if prior, err = t.object(c.Prior); err == nil && !prior.IsWhollyKnown() {
		err = errors.New("a state cannot hold Unknown")
	}
	if err != nil {
		return prior, config, fmt.Errorf("plantest: Prior: %w", err)
	}
	if config, err = t.object(c.Config); err != nil {
		err = fmt.Errorf("plantest: Config: %w", err)
	}
	return prior, config, err
}
