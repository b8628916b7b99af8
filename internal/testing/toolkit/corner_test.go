package toolkit

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	tftest "github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
)

// thing serves one resource, toy_thing, whose Create and Update report what see makes of their data.
func thing(remote *journal, see func(*schema.ResourceData) any, build func() *schema.Resource) func() map[string]*schema.Resource {
	return func() map[string]*schema.Resource {
		r := build()
		write := func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			if d.SetId("thing"); see != nil {
				remote.add("%v", see(d))
			}
			return nil
		}
		r.CreateContext, r.UpdateContext = write, write
		return map[string]*schema.Resource{"toy_thing": r}
	}
}

func thingWith(body string, arguments ...any) string {
	return "resource \"toy_thing\" \"t\" {\n" + fmt.Sprintf(body, arguments...) + "\n}\n"
}

const (
	created  = "toy_thing.t create"
	updated  = "toy_thing.t update"
	replaced = "toy_thing.t replace"
)

func writeOnly() *schema.Schema {
	return &schema.Schema{Type: schema.TypeString, Optional: true, WriteOnly: true}
}

func TestWriteOnlyArgumentsNeverChange(t *testing.T) {
	t.Parallel()
	requireTerraform(t, "1.11")
	var remote journal
	build := func() *schema.Resource {
		f := fields{"secret": writeOnly(), "revision": computed(schema.TypeInt), "login": blocks(schema.TypeList, fields{"user": text(), "password": writeOnly()})}
		return resource(f, customdiff.When().ForceNew(), customdiff.When().ForceNew("secret"), customdiff.Each("login").When().ForceNew("password"),
			customdiff.When(customdiff.Changed("secret", "login")).Computed("revision"))
	}
	const body = "secret = %[1]q\n login {\n user = %[2]q\n password = %[1]q\n}"
	underTerraform(t, thing(&remote, nil, build),
		remote.step(thingWith(body, "one", "ann"), created, ""),
		remote.step(thingWith(body, "two", "ann"), "", ""),
		remote.step(thingWith(body, "two", "bob"), replaced, ""),
	)
	prior, config := V{"login": L{V{"user": "ann"}}}, V{"secret": "a", "login": L{V{"user": "ann", "password": "a"}}}
	check(t, build(),
		row{"no change", prior, config, "no-op", nil},
		row{"the plan blames the user alone", V{"login": L{V{"user": "bob"}}}, config, "replace (login.0.user)", nil},
	)
}

func TestPlantestReplacesOverAWriteOnlyPathAsTerraformDoes(t *testing.T) {
	t.Parallel()
	requireTerraform(t, "1.11")
	var remote journal
	build := func() *schema.Resource {
		return resource(fields{"secret": writeOnly()}, customdiff.ForceNewIfChange("secret", func(context.Context, any, any, any) bool { return true }))
	}
	first, second := remote.step(thingWith(`secret = "a"`), created, ""), remote.step(thingWith(`secret = "a"`), replaced, "")
	first.ExpectNonEmptyPlan, second.ExpectNonEmptyPlan = true, true
	underTerraform(t, thing(&remote, nil, build), first, second)
	check(t, build(), row{"the SDK's function replaces for ever", V{}, V{"secret": "a"}, "replace (secret)", nil})
}

func TestRulesMixWithTheSDKsForceNew(t *testing.T) {
	t.Parallel()
	var remote journal
	build := func() *schema.Resource {
		return resource(wide(), customdiff.When(customdiff.Decreased("disk.0.size")).ForceNew("disk.0.size"),
			customdiff.ForceNewIfChange("disk", func(context.Context, any, any, any) bool { return true }),
			customdiff.When(customdiff.Replacing(), customdiff.Not(customdiff.Decreased("disk.0.size"))).Reject("", "nothing is replaced"))
	}
	underTerraform(t, thing(&remote, nil, build),
		remote.step(thingWith("disk { size = 2 }"), created, ""),
		remote.step(thingWith("disk { size = 3 }"), updated, ""),
		remote.step(thingWith("disk { size = 1 }"), replaced, ""),
	)
}

func TestALeftOutArgumentIsEmptyOrItsPriorValue(t *testing.T) {
	t.Parallel()
	var remote journal
	build := func() *schema.Resource {
		return resource(fields{"size": number(), "name": text(), "disk": blocks(schema.TypeList, fields{"zone": serverSet(text())}), "region": serverSet(text())},
			customdiff.When(customdiff.Planned("region").IsEmpty()).Forbid("size"), customdiff.When(customdiff.Planned("disk.*.zone").Is("far")).ForceNew("name"))
	}
	underTerraform(t, thing(&remote, nil, build),
		tftest.TestStep{Config: thingWith("size = 1"), ExpectError: regexp.MustCompile("size: cannot be set when region is empty")},
		remote.step(thingWith("size = 1\n region = \"eu\""), created, ""),
		remote.step(thingWith("size = 2\n name = \"b\"\n disk {}"), updated, ""),
	)
}

func digest(s *schema.Schema) *schema.Schema {
	s.StateFunc = func(v any) string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(v.(string)))) }
	return s
}

func TestCallbacksGetWhatAStateFuncIsGiven(t *testing.T) {
	t.Parallel()
	for _, kind := range []schema.ValueType{schema.TypeSet, schema.TypeList} {
		var remote journal
		users := customdiff.Keyed("user", "name")
		isWritten := func(password string) error {
			if !strings.HasPrefix(password, "pw") {
				return fmt.Errorf("got %s", password)
			}
			return nil
		}
		build := func() *schema.Resource {
			name := text()
			name.StateFunc = func(v any) string { return strings.ToLower(v.(string)) }
			return resource(fields{"key": digest(text()), "user": blocks(kind, fields{"name": name, "password": digest(text()), "quota": number()})},
				customdiff.Validate("key", isWritten), customdiff.Validate("user.*.password", isWritten),
				customdiff.Validate("user.*", func(user V) error { return isWritten(user["password"].(string)) }), users.When().Require("password"))
		}
		see := func(d *schema.ResourceData) any {
			changes, err := users.Changes(d)
			var calls []string
			for _, user := range changes.Added {
				calls = append(calls, fmt.Sprint("add ", user["name"], " ", user["password"]))
			}
			for _, change := range changes.Changed {
				calls = append(calls, fmt.Sprint("change ", change.Planned["name"], " ", change.Planned["password"]))
			}
			slices.Sort(calls)
			return fmt.Sprint(calls, len(changes.Removed), err)
		}
		user := func(name, password string, quota int) string {
			return fmt.Sprintf("user {\n name = %q\n password = %q\n quota = %d\n}\n", name, password, quota)
		}
		config := func(users ...string) string { return thingWith("key = \"pw0\"\n%s", strings.Join(users, "")) }
		underTerraform(t, thing(&remote, see, build),
			remote.step(config(user("ann", "pw1", 1), user("Bob", "pw2", 1)), created, "[add Bob pw2 add ann pw1] 0 <nil>"),
			remote.step(config(user("ann", "pw3", 1), user("Bob", "pw2", 1)), updated, "[change ann pw3] 0 <nil>"),
			remote.step(config(user("ann", "pw3", 1), user("Bob", "pw2", 2)), updated, "[change Bob pw2] 0 <nil>"),
			remote.step(config(user("Bob", "pw2", 2)), updated, "[] 1 <nil>"),
		)
	}
}

func TestKeepUnderAConditionThatIsKnownOnlyAtApply(t *testing.T) {
	t.Parallel()
	var remote journal
	keys := []string{"name", "tags", "zones", "members", "disk", "label.a"}
	build := func() *schema.Resource {
		f := wide()
		f["label"] = texts(schema.TypeMap)
		return resource(f, customdiff.When(customdiff.Planned("engine").Is("keep")).Keep(keys...))
	}
	see := func(d *schema.ResourceData) any {
		return fmt.Sprintln(d.Get("name"), d.Get("tags"), d.Get("zones"), d.Get("members").(*schema.Set).List(), d.Get("disk.0.name"), d.Get("label"))
	}
	step := func(mode, text, plan, seen string) tftest.TestStep {
		config := thingWith("engine = toy_later.l.out\n name = %[1]q\n tags = { a = %[1]q }\n label = { a = %[1]q }\n zones = [%[1]q]\n members = [%[1]q]\n disk { name = %[1]q }", text)
		return remote.step(config+fmt.Sprintf(`resource "toy_later" "l" { in = %q }`, mode), plan, fmt.Sprintf("%[1]s map[a:%[1]s] [%[1]s] [%[1]s] %[1]s map[a:%[1]s]\n", seen))
	}
	underTerraform(t, thing(&remote, see, build), step("first", "a", created, "a"), step("keep", "b", updated, "a"), step("change", "c", updated, "c"))
}

func TestSetNewPlansEmptyValues(t *testing.T) {
	t.Parallel()
	var remote journal
	derive := func(key string, from func(name string) any) rule {
		return customdiff.When().SetNew(key, customdiff.From(func(_ context.Context, v *customdiff.Values, _ any) (any, error) {
			return from(customdiff.Get[string](v, customdiff.Planned("name"))), nil
		}))
	}
	build := func() *schema.Resource {
		f := fields{
			"name": text(), "copy": computed(schema.TypeString), "note": serverSet(text()), "disk": blocks(schema.TypeList, fields{"copy": computed(schema.TypeString)}),
			"one": output(texts(schema.TypeMap)), "some": output(texts(schema.TypeMap)), "none": output(texts(schema.TypeMap)), "list": output(texts(schema.TypeList)),
		}
		same := func(name string) any { return name }
		return resource(f, derive("copy", same), derive("disk.*.copy", same), customdiff.Default("note", ""),
			derive("one", func(name string) any { return V{"k": name} }),
			derive("some", func(name string) any { return map[bool]V{true: {}, false: {name: ""}}[name == ""] }),
			customdiff.Default("none", V{}), derive("list", func(name string) any { return strings.Fields(name) }))
	}
	see := func(d *schema.ResourceData) any {
		return fmt.Sprintf("%q %q %q %v %v %v", d.Get("copy"), d.Get("disk.0.copy"), d.Get("note"), d.Get("one"), d.Get("some"), d.Get("list"))
	}
	const empty = `"" "" "" map[k:] map[] []`
	known := planCheck(func(plan *tfjson.Plan) error {
		if after := plan.ResourceChanges[0].Change.After.(V); after["copy"] != "" || after["note"] != "" {
			return fmt.Errorf("the plan has %v", after)
		}
		return nil
	})
	underTerraform(t, thing(&remote, see, build),
		remote.step(thingWith("disk {}"), created, empty, known),
		remote.step(thingWith("disk {}\n name = \"a\"\n note = \"n\""), updated, `"a" "a" "n" map[k:a] map[a:] [a]`),
		remote.step(thingWith("disk {}\n name = \"b\"\n note = \"n\""), updated, `"b" "b" "n" map[k:b] map[b:] [b]`),
		remote.step(thingWith("disk {}"), updated, empty, known),
	)
}

func TestDefaultsSettleUnderStateFuncAndDiffSuppressFunc(t *testing.T) {
	t.Parallel()
	var remote journal
	build := func() *schema.Resource {
		r := resource(fields{"kind": serverSet(anyCase(text())), "password": serverSet(digest(text()))},
			customdiff.Default("kind", "gp2"), customdiff.Default("password", "pw"), customdiff.When().ForceNew())
		r.ReadContext = func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			return diag.FromErr(d.Set("kind", "GP2"))
		}
		return r
	}
	underTerraform(t, thing(&remote, func(d *schema.ResourceData) any { return d.Get("password") }, build), remote.step(thingWith(""), created, "pw"))
}

func TestForceNewSeesAnEmptyValueMove(t *testing.T) {
	t.Parallel()
	var remote journal
	underTerraform(t, thing(&remote, nil, func() *schema.Resource {
		return resource(fields{"tags": texts(schema.TypeMap)}, customdiff.When().ForceNew())
	}),
		remote.step(thingWith(`tags = { a = "" }`), created, ""),
		remote.step(thingWith(`tags = { b = "" }`), replaced, ""),
	)
}

func TestRestoreRunsUnderCreateBeforeDestroy(t *testing.T) {
	t.Parallel()
	var remote journal
	edit := editor(`
resource "toy_later" "note" { in = "1" }
resource "toy_user" "u" {
  name       = "crew"
  generation = 200
  lifecycle { create_before_destroy = true }
}
resource "toy_folder" "f" {
  site  = "main"
  name  = "docs"
  owner = toy_user.u.name
}`)
	const plan, calls = "toy_folder.f update, toy_user.u replace", "create user, delete user, give folder to crew"
	underTerraform(t, estate(&remote, new(atomic.Bool)),
		remote.step(edit(), "toy_folder.f create, toy_user.u create", "create folder, create user"),
		remote.step(edit("200", "201"), plan, calls),
		remote.step(edit("201", "202", "docs", "files"), plan, calls),
		// A second user of the name is no replacement, and the folder's one unknown value turns out not to change.
		remote.step(edit("toy_user.u.name", "toy_user.v.name\n recursive = toy_later.again.out == \"\"")+
			"\nresource \"toy_user\" \"v\" { name = \"crew\" }\nresource \"toy_later\" \"again\" { in = \"1\" }",
			"toy_folder.f update, toy_user.v create", "create user, give folder to crew"),
	)
}

func TestIdentitySurvivesRules(t *testing.T) {
	t.Parallel()
	requireTerraform(t, "1.12")
	var (
		remote journal
		dead   atomic.Bool
	)
	resources := func() map[string]*schema.Resource {
		r := resource(fields{"name": text(), "status": computed(schema.TypeString)},
			customdiff.When(customdiff.Prior("status").Is("gone")).Recreate("status"), customdiff.When().Preview(func(context.Context, customdiff.Calls, any) diag.Diagnostics { return nil }))
		r.Identity = &schema.ResourceIdentity{SchemaFunc: func() fields { return fields{"key": {Type: schema.TypeString, RequiredForImport: true}} }}
		identify := func(verb string) func(context.Context, *schema.ResourceData, any) diag.Diagnostics {
			return func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
				identity, err := d.Identity()
				if verb == "create" {
					d.SetId("x")
					dead.Store(false)
					return diag.FromErr(errors.Join(err, identity.Set("key", "k"), d.Set("status", "ok")))
				}
				if verb == "update" || verb == "read" && identity.Get("key") != "k" {
					remote.add("%s %v", verb, identity.Get("key"))
				}
				return diag.FromErr(d.Set("status", map[bool]string{true: "gone", false: "ok"}[dead.Load()]))
			}
		}
		r.CreateContext, r.ReadContext, r.UpdateContext, r.DeleteContext = identify("create"), identify("read"), identify("update"), identify("delete")
		return map[string]*schema.Resource{"toy_thing": r}
	}
	died := remote.step(thingWith(`name = "b"`), replaced, "")
	died.PreConfig = func() { dead.Store(true) }
	underTerraform(t, resources, remote.step(thingWith(`name = "a"`), created, ""), remote.step(thingWith(`name = "b"`), updated, "update k"), died)
}
