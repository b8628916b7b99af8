package customdiff_test

import (
	"context"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/plantest"
)

func planIn(t *testing.T, planner *plantest.Planner, typeName string, c plantest.Case) plantest.Result {
	t.Helper()
	got, err := planner.Plan(context.Background(), typeName, c)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func family() *plantest.Planner {
	childOf := customdiff.ChildOf
	return plantest.New(&schema.Provider{ResourcesMap: map[string]*schema.Resource{
		"site": resource(fields{"name": text(), "fixed": forceNew(text())}, customdiff.Parent("site", "name")),
		"user": resource(fields{"name": text()}, customdiff.Parent("user", "name")),
		"folder": resource(fields{"site": serverSet(text()), "name": text(), "owner": serverSet(text())},
			customdiff.Parent("folder", "site", "name"),
			childOf("site", "site").RejectUnknown().Replace(),
			childOf("user", "owner").Movable().Restore(),
			customdiff.When(customdiff.Unknown("owner")).Warn("An unknown owner", "")),
		"link": resource(fields{"site": text(), "kind": text(), "targets": texts(schema.TypeSet), "acl": blocks(schema.TypeSet, fields{"user": text(), "write": flag()})},
			childOf("site", "site").Replace(),
			childOf("user", "acl.*.user").Movable().Restore(),
			childOf("folder", "site", "targets.*").When(customdiff.Prior("kind").Is("folder")).AllIfEmpty().
				Through(func(target string) string { return strings.TrimSuffix(target, "/") }).Restore()),
	}})
}

func TestRelationships(t *testing.T) {
	type step struct {
		typeName string
		plantest.Case
	}
	change := func(typeName string, prior, config V) step {
		return step{typeName, plantest.Case{Prior: with(prior, "id", prior["name"]), Config: config}}
	}
	replace := func(typeName string, same V) step {
		s := change(typeName, same, same)
		s.Replace = true
		return s
	}
	replaced := func(parent, child string) string {
		return "\nWarning: Replacing " + parent + " affects what depends on it: Its replacement takes this " + child + " with it, so that is replaced too."
	}
	restored := func(parent, child string) string {
		return "\nWarning: Replacing " + parent + " affects what depends on it: This " + child + " stays, and is updated in place to refer to the new one."
	}
	site, user := V{"name": "a"}, V{"name": "u"}
	folder := V{"site": "a", "name": "f", "owner": "u"}
	link := V{"site": "a", "kind": "folder", "targets": L{"f/", "g/"}}
	shared := V{"site": "a", "acl": L{V{"user": "u", "write": true}}}
	renameSite := change("site", site, V{"name": "b"})
	for _, c := range []struct {
		before []step
		child  string
		row
	}{
		{[]step{replace("site", site)}, "folder", row{"-replace", folder, folder, "replace (site)" + replaced("site a", "folder"), V{"site": "a"}}},
		{[]step{change("site", site, V{"name": "b", "fixed": "x"})}, "folder", row{"replaced and renamed", folder, with(folder, "site", "b"), "replace (site)" + replaced("site a", "folder"), nil}},
		{[]step{replace("site", site)}, "folder", row{"referred to by ID", folder, with(folder, "site", unknown), "replace (site)" + replaced("site a", "folder"), nil}},
		{[]step{replace("site", V{"name": "z"})}, "folder", row{"another parent", folder, folder, "no-op", nil}},
		{[]step{replace("user", site)}, "folder", row{"another kind", folder, folder, "no-op", nil}},
		{[]step{change("site", site, site), {"site", plantest.Case{Config: site}}}, "folder", row{"a second resource of the same name", folder, folder, "no-op", nil}},
		{[]step{replace("site", site)}, "folder", row{"a new child", nil, folder, "create", nil}},
		{[]step{replace("site", site), replace("user", user)}, "folder", row{"replacing wins over restoring", folder, folder, "replace (site)" + replaced("site a", "folder"), nil}},

		{[]step{replace("user", user)}, "folder", row{"restored, unseen by other rules", folder, folder, "update" + restored("user u", "folder"), V{"owner": unknown}}},
		{[]step{replace("user", user)}, "folder", row{"an owner that is not configured", folder, with(folder, "owner", nil), "no-op", nil}},
		{[]step{replace("user", user)}, "link", row{"inside a block", shared, shared, "update" + restored("user u", "link"), V{"acl": L{V{"user": unknown, "write": true}}}}},
		{[]step{replace("folder", folder)}, "link", row{"one of a set, through a mapping", link, link, "update" + restored("folder f", "link"), V{"targets": unknown}}},
		{[]step{replace("folder", folder)}, "link", row{"all if empty", with(link, "targets", nil), with(link, "targets", nil), "update" + restored("folder f", "link"), nil}},
		{[]step{replace("folder", with(folder, "site", "z"))}, "link", row{"all if empty, elsewhere", with(link, "targets", nil), with(link, "targets", nil), "no-op", nil}},
		{[]step{replace("folder", folder)}, "link", row{"under a false condition", with(link, "kind", "x"), with(link, "kind", "x"), "no-op", nil}},

		{[]step{renameSite}, "folder", row{"a rename", folder, with(folder, "site", "b"), "update", nil}},
		{[]step{renameSite}, "folder", row{"not the new name", folder, with(folder, "site", "c"), "replace (site)", nil}},
		{nil, "folder", row{"no rename", folder, with(folder, "site", "b"), "replace (site)", nil}},
		{nil, "folder", row{"left out", folder, with(folder, "site", nil), "no-op", nil}},
		{nil, "folder", row{"movable", folder, with(folder, "owner", "v"), "update", nil}},
		{nil, "link", row{"unknown", link, with(link, "site", unknown), "replace (site)", nil}},
		{nil, "folder", row{"unknown, with data", folder, with(folder, "site", unknown), "failed\nError: site: not known until apply, and another site would replace this " +
			"resource and lose what it holds; refer to a value that is known, such as the name of the site, or apply that first with -target", nil}},
		{
			[]step{renameSite, change("folder", folder, with(folder, "site", "b", "name", "h"))}, "link",
			row{"two renames at once", link, with(link, "site", "b", "targets", L{"h/", "g/"}), "update", nil},
		},
		{
			[]step{change("folder", folder, with(folder, "name", "h"))}, "link",
			row{"a rename and another change", link, with(link, "targets", L{"h/", "i/"}), "replace (targets)", nil},
		},
	} {
		planner := family()
		for _, s := range c.before {
			if got := planIn(t, planner, s.typeName, s.Case); got.Action == plantest.Failed {
				t.Fatalf("%s: %s", c.why, got)
			}
		}
		expect(t, c.row, planIn(t, planner, c.child, plantest.Case{Prior: c.prior, Config: c.config}))
	}
}

func TestARelationshipThatCannotMatchIsAnError(t *testing.T) {
	for want, r := range map[string]customdiff.Relationship{
		`the kinds are ["folder"]`:     customdiff.ChildOf("foldr", "name", "engine"),
		"an identity of 2 keys, not 1": customdiff.ChildOf("folder", "name"),
	} {
		planner := plantest.New(&schema.Provider{ResourcesMap: map[string]*schema.Resource{
			"folder": resource(wide(), customdiff.Parent("folder", "name", "engine")), "link": resource(wide(), r.Replace()),
		}})
		if got := planIn(t, planner, "link", plantest.Case{Config: V{}}); !strings.Contains(got.String(), want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestRenameOfAParentThatIsKnownByItsID(t *testing.T) {
	name := customdiff.From(func(_ context.Context, v *customdiff.Values, _ any) (string, error) {
		return customdiff.Get[string](v, customdiff.Planned("name")), nil
	})
	p := plantest.New(&schema.Provider{ResourcesMap: map[string]*schema.Resource{
		"test_net":  resource(fields{"name": text(), "note": text()}, customdiff.Parent("net", "id"), customdiff.When(customdiff.Changed()).SetID(name)),
		"test_host": resource(fields{"net": text()}, customdiff.ChildOf("net", "net").Replace()),
		"test_copy": resource(fields{"net": text()}, customdiff.ChildOf("net", "net").Outlive()),
	}})
	for _, step := range []struct {
		kind          string
		prior, config V
		action        plantest.Action
		id            string
	}{
		{"test_net", V{"id": "a", "name": "a"}, V{"name": "b"}, plantest.Update, "b"},
		{"test_host", V{"id": "h", "net": "a"}, V{"net": "b"}, plantest.Update, "h"},
		{"test_copy", V{"id": "c", "net": "a"}, V{"net": "b"}, plantest.Update, "c"},
		// An unknown value that the ID does not hold must not make whatever refers to the ID unknown.
		{"test_net", V{"id": "z", "name": "z"}, V{"name": "z", "note": unknown}, plantest.Update, "z"},
	} {
		got, err := p.Plan(context.Background(), step.kind, plantest.Case{Prior: step.prior, Config: step.config})
		if err != nil || got.Action != step.action || got.Planned["id"] != step.id {
			t.Errorf("%+v gave %v %v, %v", step, got, got.Planned, err)
		}
	}
}
