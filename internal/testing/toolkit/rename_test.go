package toolkit

import (
	"context"
	"fmt"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
)

func TestAppliedRenamesUnderTerraform(t *testing.T) {
	t.Parallel()
	var remote journal
	resources := func() map[string]*schema.Resource {
		childOf := customdiff.ChildOf
		f := fields{"site": text(), "folder": text(), "readers": texts(schema.TypeSet)}
		look := customdiff.From(func(_ context.Context, v *customdiff.Values, _ any) (string, error) {
			if now := customdiff.Get[string](v, customdiff.Current("site")); now != customdiff.Get[string](v, customdiff.Prior("site")) {
				remote.add("look in %s", now)
			}
			return "", nil
		})
		all := map[string]*schema.Resource{
			"toy_site":   resource(fields{"name": text()}, customdiff.Parent("site", "name")),
			"toy_user":   resource(fields{"name": text()}, customdiff.Parent("user", "name")),
			"toy_folder": resource(fields{"site": text(), "name": text()}, customdiff.Parent("folder", "site", "name"), childOf("site", "site").Replace(), customdiff.When().RejectWith("", look)),
			"toy_share":  resource(f, childOf("site", "site").Replace(), childOf("folder", "site", "folder").Replace(), childOf("user", "readers.*").Restore()),
		}
		for _, r := range all {
			r.CreateContext = createAs("x")
		}
		all["toy_share"].DeleteContext = func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			remote.add("delete %s/%s for %v", d.Get("site"), d.Get("folder"), d.Get("readers").(*schema.Set).List())
			return nil
		}
		return all
	}
	const parents = `
resource "toy_site" "s" { name = %q }
resource "toy_user" "u" { name = %q }
resource "toy_folder" "f" {
  site = toy_site.s.name
  name = %q
}`
	const share = `
resource "toy_share" "x" {
  site    = toy_site.s.name
  folder  = toy_folder.f.name
  readers = [toy_user.u.name]
  lifecycle { create_before_destroy = true }
}`
	underTerraform(t, resources,
		remote.step(fmt.Sprintf(parents, "main", "crew", "docs")+share, estateCreated, ""),
		remote.step(fmt.Sprintf(parents, "head", "team", "files"),
			"toy_folder.f update, toy_share.x delete, toy_site.s update, toy_user.u update", "delete head/files for [team], look in head"),
	)
}
