package customdiff

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/ledger"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/protocol"
)

// checkRecreate reads an object again before a Recreate rule's delete, and refuses if the object has recovered.
func (s *server) checkRecreate(ctx context.Context, r servedResource, st ledger.Stamp, req *tfprotov5.ApplyResourceChangeRequest) []*tfprotov5.Diagnostic {
	if st.Recreates == "" || r.recreateRules == nil || st.LeavesDeleteToParent() {
		return nil
	}
	// A condition that the state alone does not meet is about the configuration, which no read can change.
	if held, err := s.recreates(ctx, r, req.PriorState); err != nil {
		return protocol.Diagnostics("", err)
	} else if !held {
		return nil
	}
	again := &tfprotov5.ReadResourceRequest{TypeName: req.TypeName, CurrentState: req.PriorState, Private: req.PlannedPrivate, ProviderMeta: req.ProviderMeta}
	if err := protocol.SetCurrentIdentity(again, st.Identity); err != nil {
		return protocol.Diagnostics("", err)
	}
	read, err := s.ReadResource(ctx, again)
	switch {
	case err != nil:
		return protocol.Diagnostics("", err)
	case slices.ContainsFunc(read.Diagnostics, protocol.IsError):
		return read.Diagnostics
	case protocol.IsNull(read.NewState):
		return nil
	}
	if holds, err := s.recreates(ctx, r, read.NewState); err != nil {
		return protocol.Diagnostics("", err)
	} else if holds {
		return nil
	}
	return []*tfprotov5.Diagnostic{{
		Severity: tfprotov5.DiagnosticSeverityError, Summary: "The reason for this replacement no longer holds",
		Detail: fmt.Sprintf("The plan replaces this %s because %s. That is no longer so, and the object has been left as it is. Make a new plan.",
			req.TypeName, st.Recreates),
	}}
}

func (s *server) recreates(ctx context.Context, r servedResource, state *tfprotov5.DynamicValue) (bool, error) {
	c := s.newCall(r)
	err := s.runForDestroy(ctx, c, r.recreateRules, state)
	return c.stamp.Recreates != "", err
}
