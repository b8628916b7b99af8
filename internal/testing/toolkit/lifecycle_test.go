package toolkit

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	sdk "github.com/hashicorp/terraform-plugin-sdk/v2/helper/customdiff"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	tftest "github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/toolchain"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/plantest"
)

// fakeCloud has groups, and members that refer to them. An ID is a name and a count of the objects of that name.
type fakeCloud struct {
	journal
	lock    sync.Mutex
	made    map[string]int
	status  map[string]string
	secrets bool
}

func newFakeCloud(secrets bool) *fakeCloud {
	return &fakeCloud{made: map[string]int{}, status: map[string]string{}, secrets: secrets}
}

// drift makes the newest object of a name dead, or with an empty status removes it.
func (c *fakeCloud) drift(name, status string) {
	if id := fmt.Sprint(name, "-", c.made[name]); c.status[id] != "" {
		c.status[id] = status
	}
}

// call reports all that the CRUD function is given, and which versions of its own object and of its group exist by then.
func (c *fakeCloud) call(verb string, keys ...string) func(context.Context, *schema.ResourceData, any) diag.Diagnostics {
	return func(ctx context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		c.lock.Lock()
		defer c.lock.Unlock()
		name := d.Get("name").(string)
		switch verb {
		case "read":
			if c.status[d.Id()] == "" {
				d.SetId("")
			}
			return diag.FromErr(d.Set("status", c.status[d.Id()]))
		case "create":
			c.made[name]++
			d.SetId(fmt.Sprint(name, "-", c.made[name]))
			c.status[d.Id()] = "up"
		case "delete":
			delete(c.status, d.Id())
		}
		var seen L
		for _, key := range keys {
			seen = append(seen, plainValue(d.Get(key)))
		}
		for id, status := range c.status {
			if status != "" && (strings.HasPrefix(id, name+"-") || len(keys) > 1 && strings.HasPrefix(id, fmt.Sprint(d.Get("group"), "-"))) {
				seen = append(seen, id)
			}
		}
		slices.SortFunc(seen[len(keys):], func(a, b any) int { return strings.Compare(a.(string), b.(string)) })
		if config := d.GetRawConfig(); c.secrets && len(keys) > 1 && !config.IsNull() {
			seen = append(seen, config.GetAttr("secret").GoString())
		}
		_, replacing := customdiff.Successor(ctx)
		c.add("%s %s %v restoring=%t replacing=%t", verb, d.Id(), seen, customdiff.Restoring(ctx, "group"), replacing)
		return diag.FromErr(d.Set("status", "up"))
	}
}

func (c *fakeCloud) resources() map[string]*schema.Resource {
	when := customdiff.When
	dead := when(customdiff.Prior("status").Is("gone")).Recreate("status")
	group := resource(fields{"name": text(), "generation": forceNew(number()), "status": computed(schema.TypeString)}, customdiff.Parent("group", "name"), dead)
	f := fields{
		"name": text(), "group": text(), "group_id": text(), "note": text(), "password": digest(text()), "tags": texts(schema.TypeMap),
		"disk": blocks(schema.TypeList, fields{"size": number()}), "status": computed(schema.TypeString),
	}
	if c.secrets {
		f["secret"] = writeOnly()
	}
	member := resource(f, dead, customdiff.ChildOf("group", "group").Movable().Restore(),
		when(customdiff.Decreased("disk.0.size")).ForceNew("disk.0.size"), sdk.ForceNewIfChange("disk", func(context.Context, any, any, any) bool { return true }),
		when(customdiff.Planned("group_id").Is("g0-2", "g1-3")).Keep("note"), when(customdiff.Changed("password")).Computed("status"))
	for r, keys := range map[*schema.Resource][]string{group: {"generation"}, member: {"group", "group_id", "note", "password", "tags", "disk"}} {
		r.CreateContext, r.ReadContext, r.UpdateContext, r.DeleteContext = c.call("create", keys...), c.call("read"), c.call("update", keys...), c.call("delete", keys...)
	}
	return map[string]*schema.Resource{"toy_group": group, "toy_member": member}
}

// randomEstate makes a few random edits to each resource of a configuration, and may leave members out.
func randomEstate(random *rand.Rand, before plantest.Configuration, secrets bool) plantest.Configuration {
	g, config := generator{Rand: random}, plantest.Configuration{}
	for i := range 24 {
		name, kind := fmt.Sprint("m", i), "toy_member."
		if i < 6 {
			name, kind = fmt.Sprint("g", i), "toy_group."
		} else if random.IntN(8) == 0 && i != 9 { // Without that member, its group would lose create_before_destroy, which can make a cycle.
			continue
		}
		r, existed := before[kind+name]
		r.Values = maps.Collect(maps.All(r.Values))
		r.Values["name"] = name
		parent := fmt.Sprint("toy_group.g", i%6)
		edits := V{"generation": g.pick(1, 2, 3)}
		if i >= 6 {
			r.Values["group"] = plantest.Ref(parent, "name")
			edits = V{
				"group_id": g.pick(nil, plantest.Ref(parent, "id")), "note": g.pick(nil, "a", "b"), "password": g.pick("one", "two"),
				"tags": g.pick(nil, V{"a": "1"}, V{"a": "2", "b": "1"}), "disk": L{V{"size": g.pick(1, 2, 3)}},
			}
			if secrets {
				edits["secret"] = g.pick(nil, "x", "y")
			}
			r.IgnoreChanges = [][]string{nil, nil, nil, {"note"}, {"tags.a"}, {"disk"}, {"disk.0.size", "password"}}[i%7]
		}
		for _, key := range slices.Sorted(maps.Keys(edits)) {
			if !existed || random.IntN(3) == 0 {
				r.Values[key] = edits[key]
			}
		}
		r.CreateBeforeDestroy = i == 1 || i == 2 || i == 8 || i == 9
		config[kind+name] = r
	}
	return config
}

func configurationAsHCL(config plantest.Configuration) (text string) {
	for address, r := range config {
		kind, name, _ := strings.Cut(address, ".")
		text += fmt.Sprintf("resource %q %q {\n", kind, name)
		plain := V{}
		for key, v := range r.Values {
			if reference, ok := v.(plantest.Reference); ok {
				text += key + " = " + reference.String() + "\n"
			} else {
				plain[key] = v
			}
		}
		ignored := strings.NewReplacer(".0", "[0]", ".a", `["a"]`).Replace(strings.Join(r.IgnoreChanges, ", "))
		text += body(plain) + "lifecycle {\n ignore_changes = [" + ignored + "]\n"
		if r.CreateBeforeDestroy {
			text += "create_before_destroy = true\n"
		}
		text += "}\n}\n"
	}
	return text
}

// Each step has edits and drift. AGREEMENT_SEED picks other steps.
func TestWorkspaceAgreesWithTerraform(t *testing.T) {
	t.Parallel()
	found, err := toolchain.FindTerraform(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	seed, _ := strconv.ParseUint(os.Getenv("AGREEMENT_SEED"), 10, 64)
	random, secrets := rand.New(rand.NewPCG(seed, 2)), found.AtLeast("1.11")
	ours, theirs := newFakeCloud(secrets), newFakeCloud(secrets)
	w := plantest.NewWorkspace(&schema.Provider{ResourcesMap: ours.resources()})
	var (
		config plantest.Configuration
		steps  []tftest.TestStep
		all    string
	)
	for number := range 6 {
		config = randomEstate(random, config, secrets)
		name, status := []string{"g", "m"}[number%2]+fmt.Sprint(number%2*6+random.IntN(6)), []string{"gone", "gone", ""}[random.IntN(3)]
		ours.drift(name, status)
		changes, err := w.Converge(t.Context(), config)
		if err != nil {
			t.Fatalf("step %d: %v", number+1, err)
		}
		calls := ours.take()
		step := theirs.step(configurationAsHCL(config), changes.String(), calls, planCheck(func(plan *tfjson.Plan) (errs error) {
			for _, r := range plan.ResourceChanges {
				if want, _ := fromPlan(r.Change.After, r.Change.AfterUnknown).(V); !reflect.DeepEqual(want, changes[r.Address].Planned) {
					errs = errors.Join(errs, fmt.Errorf("%s: Terraform plans %v, and plantest %v", r.Address, want, changes[r.Address].Planned))
				}
			}
			return errs
		}))
		step.PreConfig = func() { theirs.drift(name, status) }
		steps, all = append(steps, step), all+changes.String()+calls
	}
	underTerraform(t, theirs.resources, steps...)
	for _, text := range []string{" update", " replace", " delete", "restoring=true", "replacing=true"} {
		if !strings.Contains(all, text) {
			t.Errorf("no step has %q", text)
		}
	}
}

// BenchmarkLifecycle creates an object, lets it die, and repairs it, in both ways.
func BenchmarkLifecycle(b *testing.B) {
	config := plantest.Configuration{"toy_group.g": {Values: V{"name": "g"}}}
	b.Run("plantest", func(b *testing.B) {
		for b.Loop() {
			fake := newFakeCloud(false)
			w := plantest.NewWorkspace(&schema.Provider{ResourcesMap: fake.resources()})
			_, errCreate := w.Converge(b.Context(), config)
			fake.drift("g", "gone")
			changes, errRepair := w.Converge(b.Context(), config)
			if err := errors.Join(errCreate, errRepair, w.Destroy(b.Context())); err != nil || changes.String() != "toy_group.g replace" {
				b.Fatal(changes, err)
			}
		}
	})
	b.Run("terraform-plugin-testing", func(b *testing.B) {
		for b.Loop() {
			fake, text := newFakeCloud(false), configurationAsHCL(config)
			underTerraform(b, fake.resources, tftest.TestStep{Config: text},
				tftest.TestStep{PreConfig: func() { fake.drift("g", "gone") }, Config: text, ConfigPlanChecks: before(plans("toy_group.g replace"))})
		}
	})
}
