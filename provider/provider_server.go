package provider

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/resource"
)

// NewServer returns the provider as Terraform talks to it.
func NewServer() tfprotov5.ProviderServer {
	types := resourceTypes()
	p := build(types)
	server, resources := withPackedLists(customdiff.NewServer(p), p)
	return resource.ListServer{ProviderServer: atomicUpdates{withStableBlockOrder(server, resources)}, Types: types, Resources: resources, Meta: p.Meta}
}

// atomicUpdates keeps the prior state after a failed update, as the server does. The SDK would store the planned
// values, and for sets it does so even after ResourceData.Partial: a grant would forget objects that it has yet to revoke.
type atomicUpdates struct{ tfprotov5.ProviderServer }

func (s atomicUpdates) ApplyResourceChange(ctx context.Context, req *tfprotov5.ApplyResourceChangeRequest) (*tfprotov5.ApplyResourceChangeResponse, error) {
	resp, err := s.ProviderServer.ApplyResourceChange(ctx, req)
	if err != nil || !slices.ContainsFunc(resp.Diagnostics, isError) {
		return resp, err
	}
	creating, err := req.PriorState.IsNull()
	if !creating {
		resp.NewState, resp.NewIdentity = req.PriorState, req.PlannedIdentity
	}
	return resp, err
}

func isError(d *tfprotov5.Diagnostic) bool { return d.Severity == tfprotov5.DiagnosticSeverityError }
