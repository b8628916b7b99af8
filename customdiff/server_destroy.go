package customdiff

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"
)

// checkDestroy runs a resource's PreventDestroy rules, and no others.
func (s *server) checkDestroy(ctx context.Context, r servedResource, prior *tfprotov5.DynamicValue) []*tfprotov5.Diagnostic {
	if r.guards == nil || isNull(prior) {
		return nil
	}
	c := s.newCall(r)
	if err := s.runForDestroy(ctx, r, c, r.guards, prior); err != nil {
		return diagnostics("", err)
	}
	return c.stamp.refuse("destroy")
}

// runForDestroy runs some of a resource's rules on a plan that changes nothing, since the SDK runs none for a destroy.
func (s *server) runForDestroy(ctx context.Context, r servedResource, c *call, rules *node, encoded *tfprotov5.DynamicValue) error {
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

func (st stamp) refuse(verb string) []*tfprotov5.Diagnostic {
	if st.Refusal == "" {
		return nil
	}
	return []*tfprotov5.Diagnostic{{
		Severity: tfprotov5.DiagnosticSeverityError, Summary: fmt.Sprintf("Cannot %s %s: it is protected", verb, st.ID), Detail: st.Refusal,
	}}
}
