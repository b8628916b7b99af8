package toolkit

import (
	"context"
	"regexp"
	"sync/atomic"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	tftest "github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
)

func TestRecreateChecksItsReasonAgainUnderTerraform(t *testing.T) {
	t.Parallel()
	var (
		remote journal
		status atomic.Value
	)
	resources := func() map[string]*schema.Resource {
		r := resource(fields{"size": number(), "status": computed(schema.TypeString)},
			customdiff.When(customdiff.Prior("status").Is("dead")).Recreate("status"),
			customdiff.When(customdiff.Changed("size")).Recreate("id"))
		r.CreateContext = func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			d.SetId("disk")
			status.Store("alive")
			remote.add("create")
			return diag.FromErr(d.Set("status", "alive"))
		}
		r.ReadContext = func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			switch status.Load() {
			case "absent":
				d.SetId("")
			case "unreachable":
				return diag.Errorf("no answer")
			}
			return diag.FromErr(d.Set("status", status.Load()))
		}
		r.DeleteContext = func(context.Context, *schema.ResourceData, any) diag.Diagnostics {
			remote.add("delete")
			return nil
		}
		return map[string]*schema.Resource{"toy_disk": r}
	}
	const config, replaced = `resource "toy_disk" "d" {}`, "toy_disk.d replace"
	diesAndThen := func(afterPlan, failure string) tftest.TestStep {
		step := remote.step(config, replaced, "create, delete", planCheck(func(*tfjson.Plan) error {
			status.Store(afterPlan)
			return nil
		}))
		if step.PreConfig = func() { status.Store("dead") }; failure != "" {
			step.ExpectError = regexp.MustCompile(failure)
		}
		return step
	}
	underTerraform(t, resources,
		remote.step(config, "toy_disk.d create", "create"),
		diesAndThen("unreachable", "no answer"),
		diesAndThen("alive", `(?s)no longer holds.*toy_disk because.*status.*dead`),
		remote.step(config, "", ""),
		diesAndThen("dead", ""),
		diesAndThen("absent", ""),
		remote.step(`resource "toy_disk" "d" { size = 2 }`, replaced, "create, delete"),
	)
}

func TestDeleteKnowsOfItsReplacementUnderTerraform(t *testing.T) {
	t.Parallel()
	var remote journal
	resources := func() map[string]*schema.Resource {
		all := estate(&remote, new(atomic.Bool))()
		folder := all["toy_folder"]
		folder.CustomizeDiff = customdiff.All(folder.CustomizeDiff, customdiff.When().CallDelete())
		deleteFolder := folder.DeleteContext
		folder.DeleteContext = func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			if !customdiff.LeftToParent(ctx) {
				return deleteFolder(ctx, d, meta)
			}
			remote.add("note folder")
			return nil
		}
		return all
	}
	edit := editor(estateConfig)
	first := remote.step(edit(), estateCreated, estateCreates)
	tainted := remote.step(edit(), "toy_folder.f replace", "create folder, delete folder for [main docs]")
	tainted.Taint = []string{"toy_folder.f"}
	underTerraform(t, resources, first, tainted,
		remote.step(edit("100", "101"), "toy_folder.f replace, toy_share.x replace, toy_site.s replace",
			"create folder, create share, create site, delete site for [main], note folder"),
	)
}
