package toolkit

import (
	"context"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	tftest "github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/plantest"
)

// BenchmarkOneCheck checks that a smaller size is a replacement, in both ways.
func BenchmarkOneCheck(b *testing.B) {
	thing := func() *schema.Resource {
		r := resource(fields{"size": number()}, customdiff.When(customdiff.Decreased("size")).ForceNew("size"))
		r.CreateContext = func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics { d.SetId("x"); return nil }
		return r
	}
	b.Run("plantest", func(b *testing.B) {
		for b.Loop() {
			if got, err := plantest.Plan(thing(), plantest.Case{Prior: V{"size": 2}, Config: V{"size": 1}}); got.Action != plantest.Replace {
				b.Fatal(got, err)
			}
		}
	})
	b.Run("terraform-plugin-testing", func(b *testing.B) {
		for b.Loop() {
			underTerraform(b, func() map[string]*schema.Resource { return map[string]*schema.Resource{"toy_thing": thing()} },
				tftest.TestStep{Config: `resource "toy_thing" "t" { size = 2 }`},
				tftest.TestStep{Config: `resource "toy_thing" "t" { size = 1 }`, ConfigPlanChecks: before(plans("toy_thing.t replace"))},
			)
		}
	})
}
