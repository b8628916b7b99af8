package toolkit

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	tftest "github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/toolchain"
)

// estate has sites that hold folders, folders that hold shares, and users who own folders. Its IDs contain names.
func estate(remote *journal, siteIsDead *atomic.Bool) func() map[string]*schema.Resource {
	when, prior, childOf := customdiff.When, customdiff.Prior, customdiff.ChildOf
	object := func(kind string, f fields, rules ...rule) *schema.Resource {
		f["name"], f["generation"] = text(), forceNew(number())
		r := resource(f, append(rules, nameAsID())...)
		r.CreateContext = func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			d.SetId(d.Get("name").(string))
			remote.add("create %s", kind)
			return nil
		}
		r.UpdateContext = func(ctx context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			d.SetId(d.Get("name").(string))
			switch {
			case customdiff.Restoring(ctx, "owner"):
				remote.add("give %s to %s", kind, d.Get("owner"))
			case customdiff.Restoring(ctx, "readers"), customdiff.Restoring(ctx, "acl"):
				remote.add("restore %s for %v", kind, append(d.Get("readers").(*schema.Set).List(), d.Get("acl").(*schema.Set).List()...))
			default:
				remote.add("update %s", kind)
			}
			return nil
		}
		r.DeleteContext = func(ctx context.Context, _ *schema.ResourceData, _ any) diag.Diagnostics {
			if successor, replaced := customdiff.Successor(ctx); replaced {
				remote.add("delete %s for %s", kind, successor)
			} else {
				remote.add("delete %s", kind)
			}
			return nil
		}
		return r
	}
	return func() map[string]*schema.Resource {
		site := object("site", fields{"protected": flag(), "status": computed(schema.TypeString)},
			customdiff.Parent("site", "name"),
			when(prior("status").Is("gone")).Recreate("status"),
			when(prior("protected").Is(true)).PreventDestroy("Turn protected off first."))
		site.ReadContext = func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			if siteIsDead.CompareAndSwap(true, false) {
				return diag.FromErr(d.Set("status", "gone"))
			}
			return nil
		}
		return map[string]*schema.Resource{
			"toy_site": site,
			"toy_user": object("user", fields{}, customdiff.Parent("user", "name")),
			"toy_folder": object("folder", fields{"site": text(), "owner": serverSet(text()), "recursive": flag()},
				customdiff.Parent("folder", "site", "name"), when(prior("recursive").Is(true)).Cascade(),
				childOf("site", "site").DeletedWithParent().RejectUnknown().Replace(),
				childOf("user", "owner").Movable().Restore()),
			"toy_share": object("share", fields{"site": text(), "folder": text(), "readers": texts(schema.TypeSet), "acl": blocks(schema.TypeSet, fields{"user": text()})},
				childOf("site", "site").Replace(),
				childOf("folder", "site", "folder").DeletedIfParentCascades().Replace(),
				childOf("user", "readers.*").Movable().Restore(), childOf("user", "acl.*.user").Movable().Restore()),
		}
	}
}

const estateConfig = `
resource "toy_later" "trigger" { in = "1" }
resource "toy_site" "s" {
  name       = "main"
  generation = 100
  lifecycle { replace_triggered_by = [toy_later.trigger] }
}
resource "toy_user" "u" {
  name       = "crew"
  generation = 200
}
resource "toy_folder" "f" {
  site       = toy_site.s.id
  name       = "docs"
  owner      = toy_user.u.name
  generation = 300
  recursive  = false
}
resource "toy_share" "x" {
  site    = toy_site.s.name
  folder  = toy_folder.f.name
  name    = "link"
  readers = [toy_user.u.name]
  acl { user = toy_user.u.name }
}
`

// editor returns a function that edits the configuration further at each call.
func editor(config string) func(oldNew ...string) string {
	return func(oldNew ...string) string {
		config = strings.NewReplacer(oldNew...).Replace(config)
		return config
	}
}

const (
	estateCreated = "toy_folder.f create, toy_share.x create, toy_site.s create, toy_user.u create"
	estateCreates = "create folder, create share, create site, create user"
)

func TestReplacedParentsUnderTerraform(t *testing.T) {
	t.Parallel()
	var remote journal
	var dead atomic.Bool
	edit := editor(estateConfig)
	const (
		chain      = "toy_folder.f replace, toy_share.x replace, toy_site.s replace"
		chainCalls = "create folder, create share, create site, delete site for [main]"
		folder     = "toy_folder.f replace, toy_share.x replace"
		user       = "toy_folder.f update, toy_share.x update, toy_user.u replace"
		userCalls  = "create user, delete user for [crew], give folder to crew, restore share for [crew map[user:crew]]"
	)
	underTerraform(t, estate(&remote, &dead),
		remote.step(edit(), estateCreated, estateCreates),
		remote.step(edit("100", "101"), chain, chainCalls),
		remote.step(edit(`in = "1"`, `in = "2"`), chain, chainCalls),
		tftest.TestStep{PreConfig: func() { dead.Store(true) }, RefreshState: true, ExpectNonEmptyPlan: true},
		remote.step(edit(), chain, chainCalls),
		remote.step(edit("300", "301", "= false", "= true"), folder, "create folder, create share, delete folder for [main docs], delete share"),
		remote.step(edit("301", "302"), folder, "create folder, create share, delete folder for [main docs]"),
		remote.step(edit("200", "201"), user, userCalls),
		// With another change beside it, and with a reference that is unknown in the plan.
		remote.step(edit("201", "202", "link", "url", "owner      = toy_user.u.name", "owner = toy_user.u.id"), user, userCalls),
	)
}

func TestRenamesAndProtectionUnderTerraform(t *testing.T) {
	t.Parallel()
	var remote journal
	edit := editor(estateConfig)
	fails := func(config, message string) tftest.TestStep {
		return tftest.TestStep{Config: config, PlanOnly: true, ExpectError: regexp.MustCompile(message)}
	}
	first := remote.step(edit("generation = 100", "protected = true"), estateCreated, estateCreates)
	renamed := edit("main", "head", "docs", "files", "crew", "team")
	underTerraform(t, estate(&remote, new(atomic.Bool)),
		first,
		remote.step(renamed, "toy_folder.f update, toy_share.x update, toy_site.s update, toy_user.u update", "update folder, update share, update site, update user"),
		fails(editor(renamed)(`in = "1"`, `in = "2"`), "Cannot replace head: it is protected"),
		fails(`resource "toy_later" "trigger" { in = "1" }`, "Cannot destroy head: it is protected"),
		fails(editor(renamed)("toy_site.s.id", "toy_later.site.out")+`resource "toy_later" "site" { in = "head" }`, `(?s)site: not known until apply.*site += toy_later.site.out`),
		remote.step(edit("protected = true", "", "toy_site.s.name", `"other"`), "toy_share.x replace, toy_site.s update", "create share, delete share, update site"),
	)
}

// Each of these looks like a replacement to a provider that goes by creates, reads or names.
func TestWhatIsNotAReplacementUnderTerraform(t *testing.T) {
	t.Parallel()
	var remote journal
	folder := func(site string) string {
		return fmt.Sprintf("resource \"toy_folder\" \"f\" {\n name = \"docs\"\n site = %s\n}\n", site)
	}
	site := func(label, extra string) string {
		return fmt.Sprintf("resource \"toy_site\" %q {\n name = \"main\"\n %s\n}\n", label, extra)
	}
	forget := remote.step(site("b", "")+site("c", "depends_on = [toy_site.b]")+folder("toy_site.c.name")+
		"removed {\n from = toy_site.a\n lifecycle { destroy = false }\n}", "toy_site.a forget, toy_site.c create", "create site")
	steps := []tftest.TestStep{
		remote.step(folder(`"main"`), "toy_folder.f create", "create folder"),
		// A new resource for an object that exists.
		remote.step(site("a", "")+folder("toy_site.a.name"), "toy_site.a create", "create site"),
		// A second address with the same name, planned after the first.
		remote.step(site("a", "")+site("b", "depends_on = [toy_site.a]")+folder("toy_site.b.name"), "toy_site.b create", "create site"),
	}
	if found, err := toolchain.FindTerraform(t.Context()); err != nil {
		t.Fatal(err)
	} else if found.AtLeast("1.10") {
		steps = append(steps, remote.step(site("a", "protected = true")+site("b", "")+folder("toy_site.b.name"), "toy_site.a update", "update site"), forget)
	} else {
		t.Logf("%s is too old for the steps with a removed block", found)
	}
	underTerraform(t, estate(&remote, new(atomic.Bool)), steps...)
}

func TestErrorsAreOnTheirLinesUnderTerraform(t *testing.T) {
	t.Parallel()
	resources := func() map[string]*schema.Resource {
		return map[string]*schema.Resource{"toy_thing": resource(wide(), customdiff.When(customdiff.Planned("name").Is("a")).Forbid("size", "disk.*.zone"))}
	}
	const config = `
resource "toy_later" "name" { in = "a" }
resource "toy_thing" "t" {
  name = NAME
  size = 1
  disk { name = "x" }
  disk {
    zone = "y"
  }
}`
	const size, zone = `Error: size: cannot be set[^E]*\d+: +size = 1`, `Error: disk.1.zone: cannot be set[^E]*\d+: +zone = "y"`
	both := "(" + size + ".*" + zone + "|" + zone + ".*" + size + ")"
	underTerraform(t, resources,
		tftest.TestStep{Config: editor(config)("NAME", `"a"`), PlanOnly: true, ExpectError: regexp.MustCompile("(?s)" + both)},
		tftest.TestStep{Config: editor(config)("NAME", "toy_later.name.out"), ExpectError: regexp.MustCompile("(?s)running apply.*" + both)},
	)
}
