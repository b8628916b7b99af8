package customdiff

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/attr"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/protocol"
)

// debugLogging reports whether anybody will read a DEBUG line. The provider's logger cannot say: it writes every level,
// and Terraform filters them. Terraform takes a level that it does not know for TRACE.
func debugLogging() bool {
	return slices.ContainsFunc(os.Environ(), func(variable string) bool {
		name, level, _ := strings.Cut(variable, "=")
		isLevel := name == "TF_LOG" || name == "TF_ACC_LOG" || name == "TF_ACC_LOG_PATH" || strings.HasPrefix(name, "TF_LOG_PROVIDER")
		return isLevel && !slices.Contains([]string{"", "OFF", "ERROR", "WARN", "INFO"}, strings.ToUpper(level))
	})
}

// explain logs why the plan of an existing resource is not empty.
func (r servedResource) explain(ctx context.Context, c *call, req *tfprotov5.PlanResourceChangeRequest, resp *tfprotov5.PlanResourceChangeResponse) error {
	if bytes.Equal(req.PriorState.MsgPack, resp.PlannedState.MsgPack) {
		return nil
	}
	prior, errPrior := r.decode(req.PriorState)
	planned, errPlanned := r.decode(resp.PlannedState)
	if err := cmp.Or(errPrior, errPlanned); err != nil {
		return err
	}
	if paths := protocol.Differences(prior, planned, nil, nil); len(paths) > 0 {
		tflog.Debug(ctx, "Plan is not empty", map[string]any{
			"id": attr.FromRaw(prior.GetAttr("id"), attr.IDSchema(), "id").Text, "paths": paths, "replace": len(resp.RequiresReplace) > 0, "rules": append([]string{}, c.fired...),
		})
	}
	return nil
}
