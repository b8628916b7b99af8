package customdiff

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/ledger"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/protocol"
)

// planDestroy runs a resource's PreventDestroy and Preview rules, and no others.
func (s *server) planDestroy(ctx context.Context, r servedResource, req *tfprotov5.PlanResourceChangeRequest, resp *tfprotov5.PlanResourceChangeResponse) []*tfprotov5.Diagnostic {
	c, rules := s.newCall(r), r.destroyRules
	// Under create_before_destroy, Terraform plans the destroy of the old object again just before it deletes that object.
	if c.ledger.Applying.Load() {
		rules = r.deleteRules
	}
	if refusal := s.checkDestroy(ctx, c, rules, req.PriorState); refusal != nil {
		return refusal
	}
	return s.preview(ctx, r, c.previewsDue, changeOf(req, resp))
}

// checkDestroy returns the errors and the refusal of the given rules.
func (s *server) checkDestroy(ctx context.Context, c *call, rules *node, prior *tfprotov5.DynamicValue) []*tfprotov5.Diagnostic {
	if rules == nil || protocol.IsNull(prior) {
		return nil
	}
	if err := s.runForDestroy(ctx, c, rules, prior); err != nil {
		return protocol.Diagnostics("", err)
	}
	return refuse("destroy", c.stamp)
}

// runForDestroy runs some of a resource's rules on a plan that changes nothing, since the SDK runs none for a destroy.
func (s *server) runForDestroy(ctx context.Context, c *call, rules *node, encoded *tfprotov5.DynamicValue) error {
	r := c.resource
	c.destroying = true
	prior, err := r.decode(encoded)
	if err != nil {
		return err
	}
	state, err := r.ShimInstanceStateFromValue(prior)
	if err != nil {
		return err
	}
	state.RawState, state.RawConfig, state.RawPlan = prior, prior, prior
	narrowed := *r.Resource
	narrowed.CustomizeDiff = serve(rules).run
	config := terraform.NewResourceConfigShimmed(prior, r.CoreConfigSchema())
	_, err = narrowed.SimpleDiff(context.WithValue(ctx, callKey{}, c), state, config, s.provider.Meta())
	return err
}

func refuse(verb string, st ledger.Stamp) []*tfprotov5.Diagnostic {
	if st.Refusal == "" {
		return nil
	}
	return []*tfprotov5.Diagnostic{{
		Severity: tfprotov5.DiagnosticSeverityError, Summary: fmt.Sprintf("Cannot %s %s: it is protected", verb, st.ID), Detail: st.Refusal,
	}}
}
