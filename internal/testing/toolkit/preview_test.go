package toolkit

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/plugin"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/toolchain"
)

// commandLine runs Terraform itself, for the warnings and the flags that terraform-plugin-testing does not offer.
type commandLine struct {
	t                      *testing.T
	program, dir, reattach string
}

func newCommandLine(t *testing.T, resources map[string]*schema.Resource) commandLine {
	found, err := toolchain.FindTerraform(context.Background())
	if err != nil {
		t.Fatal(err)
	}
	if !found.AtLeast("1.3") {
		t.Skipf("%s does not plan destroys", found)
	}
	ctx, stop := context.WithCancel(context.Background())
	server := customdiff.NewServer(&schema.Provider{ResourcesMap: resources})
	config, stopped, err := plugin.DebugServe(ctx, &plugin.ServeOpts{
		GRPCProviderFunc: func() tfprotov5.ProviderServer { return server }, NoLogOutputOverride: true, UseTFLogSink: t,
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { stop(); <-stopped })
	reattach, err := json.Marshal(map[string]plugin.ReattachConfig{"hashicorp/toy": config})
	if err != nil {
		t.Fatal(err)
	}
	return commandLine{t, found.Path, t.TempDir(), string(reattach)}
}

// run returns the summaries of the warnings about resources, each after the resource's address, sorted.
func (c commandLine) run(config string, arguments ...string) (warnings []string) {
	c.t.Helper()
	if err := os.WriteFile(filepath.Join(c.dir, "main.tf"), []byte(config), 0o600); err != nil {
		c.t.Fatal(err)
	}
	cmd := exec.CommandContext(context.Background(), c.program, slices.Insert(arguments, 1, "-json")...)
	cmd.Dir, cmd.Env = c.dir, append(os.Environ(), "TF_REATTACH_PROVIDERS="+c.reattach)
	output, err := cmd.Output()
	if err != nil {
		c.t.Fatalf("%v: %v\n%s", arguments, err, output)
	}
	for _, line := range bytes.Split(output, []byte("\n")) {
		var message struct {
			Diagnostic struct{ Summary, Address string }
		}
		if json.Unmarshal(line, &message) == nil && message.Diagnostic.Summary != "" && !strings.Contains(message.Diagnostic.Summary, "CLI configuration") {
			warnings = append(warnings, strings.TrimPrefix(message.Diagnostic.Address+": "+message.Diagnostic.Summary, ": "))
		}
	}
	slices.Sort(warnings)
	return warnings
}

// everythingSeen is all that a CRUD function can learn from its arguments.
func everythingSeen(ctx context.Context, verb string, f fields, d *schema.ResourceData) string {
	seen := fmt.Sprintf("%s %q new=%t config=%#v state=%#v", verb, d.Id(), d.IsNewResource(), d.GetRawConfig(), d.GetRawState())
	for _, key := range slices.Sorted(maps.Keys(f)) {
		before, after := d.GetChange(key)
		seen += fmt.Sprintf(" %s=%v/%v/%v/%t", key, plainValue(before), plainValue(after), plainValue(d.Get(key)), d.HasChange(key))
	}
	if verb != "create" { // The one context of a replacement's preview is that of its Delete.
		successor, replaced := customdiff.Successor(ctx)
		seen += fmt.Sprint(" ", successor, replaced, customdiff.Restoring(ctx, "owner"))
	}
	return seen
}

func TestPreviewsMatchTheApplyUnderTerraform(t *testing.T) {
	t.Parallel()
	var previewed, applied journal
	object := func(kind string, f fields, rules ...rule) *schema.Resource {
		f["name"], f["generation"], f["engine"], f["serial"] = text(), forceNew(number()), anyCase(text()), computed(schema.TypeString)
		f["tier"] = &schema.Schema{Type: schema.TypeString, Optional: true, Default: "basic"}
		r := resource(f, append(rules, nameAsID(), customdiff.When(customdiff.Changed("name")).Computed("serial"),
			customdiff.When().Preview(func(ctx context.Context, calls customdiff.Calls, _ any) diag.Diagnostics {
				var verbs []string
				for verb, d := range map[string]*schema.ResourceData{"delete": calls.Delete, "create": calls.Create, "update": calls.Update} {
					if d != nil && (verb != "delete" || !calls.LeftToParent) {
						previewed.add("%s\n", everythingSeen(ctx, verb, f, d))
						verbs = append(verbs, verb)
					}
				}
				slices.Sort(verbs)
				return diag.Diagnostics{{Severity: diag.Warning, Summary: fmt.Sprint(kind, " ", verbs)}}
			}))...)
		record := func(verb string) func(context.Context, *schema.ResourceData, any) diag.Diagnostics {
			return func(ctx context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
				applied.add("%s\n", everythingSeen(ctx, verb, f, d))
				d.SetId(d.Get("name").(string))
				return diag.FromErr(d.Set("serial", "of "+d.Id()))
			}
		}
		r.CreateContext, r.UpdateContext, r.DeleteContext = record("create"), record("update"), record("delete")
		return r
	}
	terraform := newCommandLine(t, map[string]*schema.Resource{
		"toy_site": object("site", fields{}, customdiff.Parent("site", "name")),
		"toy_user": object("user", fields{}, customdiff.Parent("user", "name")),
		"toy_folder": object("folder", fields{
			"site": text(), "owner": text(), "labels": texts(schema.TypeSet), "acl": blocks(schema.TypeList, fields{"user": text()}),
			"hashed": {Type: schema.TypeString, Optional: true, StateFunc: func(x any) string { return strings.ToUpper(x.(string)) }},
		}, customdiff.ChildOf("site", "site").DeletedWithParent().Replace(), customdiff.ChildOf("user", "owner").Movable().Restore()),
	})
	edit := editor(`
resource "toy_site" "s" {
  name       = "main"
  engine     = "pg"
  generation = 100
}
resource "toy_user" "u" {
  name       = "crew"
  generation = 200
}
resource "toy_folder" "f" {
  name   = "docs"
  site   = toy_site.s.name
  owner  = toy_user.u.name
  hashed = "secret"
  labels = ["a", "b"]
  acl { user = "guest" }
}`)
	const siteAffects, userAffects = "toy_folder.f: Replacing site main affects what depends on it", "toy_folder.f: Replacing user crew affects what depends on it"
	for _, step := range []struct {
		why, config string
		flags, want []string
	}{
		{"create", edit(), nil, []string{"toy_folder.f: folder [create]", "toy_site.s: site [create]", "toy_user.u: user [create]"}},
		{"no change", edit(`"pg"`, `"PG"`), nil, nil},
		{"update", edit("docs", "files", `"b"`, `"c"`, "guest", "staff", "secret", "hidden"), nil, []string{"toy_folder.f: folder [update]"}},
		{"restore", edit("200", "201"), nil, []string{userAffects, "toy_folder.f: folder [update]", "toy_user.u: user [create delete]"}},
		{"replace", edit("100", "101"), nil, []string{siteAffects, "toy_folder.f: folder [create]", "toy_site.s: site [create delete]"}},
		{"-replace of a parent", edit(), []string{"-replace=toy_site.s"}, []string{siteAffects, "toy_folder.f: folder [create]", "toy_folder.f: site [create delete]"}},
		{"-replace with no dependant", edit(), []string{"-replace=toy_folder.f"}, nil},
		{"destroy", "", nil, []string{"folder [delete]", "site [delete]", "user [delete]"}},
	} {
		warnings := terraform.run(step.config, append([]string{"plan", "-out=plan"}, step.flags...)...)
		if diff := gocmp.Diff(step.want, warnings); diff != "" {
			t.Errorf("%s: warnings (-want +got):\n%s", step.why, diff)
		}
		preview := previewed.take()
		terraform.run(step.config, "apply", "plan")
		if diff := gocmp.Diff(applied.take(), preview); diff != "" {
			t.Errorf("%s: (-apply +preview):\n%s", step.why, diff)
		}
		previewed.take()
		expectNoStamps(t, filepath.Dir(terraform.dir))
	}
}

func TestPreviewOfUnknownValuesUnderTerraform(t *testing.T) {
	t.Parallel()
	thing := resource(fields{"name": text(), "members": texts(schema.TypeSet), "disk": blocks(schema.TypeList, fields{"size": number()})},
		customdiff.When().Preview(func(_ context.Context, calls customdiff.Calls, _ any) diag.Diagnostics {
			seen := plainValue(L{calls.Create.Get("name"), calls.Create.Get("members"), calls.Create.Get("disk")})
			return diag.Diagnostics{{Severity: diag.Warning, Summary: fmt.Sprint(seen, " unknown ", calls.Unknown)}}
		}))
	thing.CreateContext = createAs("thing")
	terraform := newCommandLine(t, map[string]*schema.Resource{"toy_later": later(), "toy_thing": thing})
	got := terraform.run(`
resource "toy_later" "l" { in = "1" }
resource "toy_thing" "t" {
  name    = toy_later.l.out
  members = split(",", toy_later.l.out)
  dynamic "disk" {
    for_each = split(",", toy_later.l.out)
    content { size = disk.value }
  }
}`, "apply", "-auto-approve")
	want := []string{
		`toy_thing.t: [(known after apply) [(known after apply)] [map[size:-2147483648]]] unknown [disk members name]`,
		`toy_thing.t: [1 [1] [map[size:1]]] unknown []`, // The apply plans again.
	}
	if diff := gocmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// plainValue turns the sets in what Get returns into lists.
func plainValue(x any) any {
	switch x := x.(type) {
	case *schema.Set:
		return plainValue(x.List())
	case L:
		items := make(L, len(x))
		for i, item := range x {
			items[i] = plainValue(item)
		}
		return items
	case V:
		entries := V{}
		for name, entry := range x {
			entries[name] = plainValue(entry)
		}
		return entries
	}
	return x
}
