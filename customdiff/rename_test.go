package customdiff_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
)

// renaming is an apply of sites, folders and users, and of links that refer to all three.
type renaming struct {
	t         *testing.T
	resources map[string]*schema.Resource
	server    tfprotov5.ProviderServer
	// seen is what the link's Delete, or its rule with Current, got last.
	seen string
	// conditions counts how often the condition of a relationship was worked out.
	conditions int
}

func newRenaming(t *testing.T) *renaming {
	r, childOf := &renaming{t: t}, customdiff.ChildOf
	ofFolders := customdiff.Holds("it links folders", func(_ context.Context, v *customdiff.Values, _ any) (bool, error) {
		r.conditions++
		return customdiff.Get[string](v, customdiff.Current("kind")) == "folder", nil
	})
	look := customdiff.From(func(_ context.Context, v *customdiff.Values, _ any) (string, error) {
		r.seen = describeLink(func(key string) any { return customdiff.Get[any](v, customdiff.Current(key)) })
		return "", nil
	})
	link := resource(fields{
		"site": text(), "kind": text(), "targets": texts(schema.TypeSet), "users": texts(schema.TypeList), "acl": blocks(schema.TypeSet, fields{"user": text()}),
	},
		customdiff.When().RejectWith("", look),
		// This relationship comes before the one that renames the key that places its parent.
		childOf("folder", "site", "targets.*").When(ofFolders).Through(func(target string) string { return strings.Trim(target, "/") }).Replace(),
		childOf("site", "site").Outlive(),
		customdiff.When(customdiff.Not(customdiff.Prior("kind").Is("plain"))).Then(childOf("user", "users.*").Movable().Restore()),
		childOf("user", "acl.*.user").Movable().Restore())
	link.DeleteContext = func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		r.seen = describeLink(d.Get)
		return nil
	}
	user := resource(fields{"name": text()}, customdiff.Parent("user", "name"))
	user.UpdateContext = func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		if d.Get("name") == "refused" {
			return diag.FromErr(errors.New("refused"))
		}
		return nil
	}
	r.resources = map[string]*schema.Resource{
		"site":   resource(fields{"name": text()}, customdiff.Parent("site", "name")),
		"folder": resource(fields{"site": text(), "name": text()}, customdiff.Parent("folder", "site", "name")),
		"user":   user, "link": link,
	}
	r.server = customdiff.NewServer(&schema.Provider{ResourcesMap: r.resources})
	return r
}

func describeLink(get func(key string) any) string {
	var parts []string
	for _, key := range []string{"site", "targets", "users", "acl"} {
		got := get(key)
		if set, ok := got.(*schema.Set); ok {
			got = set.List()
		}
		if items, ok := got.(L); ok && key != "users" {
			slices.SortFunc(items, func(a, b any) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
		}
		parts = append(parts, fmt.Sprint(got))
	}
	return strings.Join(parts, " ")
}

// plan returns the request that would apply the plan.
func (r *renaming) plan(typeName string, prior, config V) *tfprotov5.ApplyResourceChangeRequest {
	req := encoded(r.t, r.resources[typeName], prior, config)
	req.TypeName = typeName
	resp, err := r.server.PlanResourceChange(context.Background(), req)
	if err != nil || len(resp.Diagnostics) > 0 {
		r.t.Fatal(err, resp.Diagnostics)
	}
	return &tfprotov5.ApplyResourceChangeRequest{
		TypeName: typeName, PriorState: req.PriorState, Config: req.Config, PlannedState: resp.PlannedState, PlannedPrivate: resp.PlannedPrivate,
	}
}

func (r *renaming) apply(req *tfprotov5.ApplyResourceChangeRequest) {
	if _, err := r.server.ApplyResourceChange(context.Background(), req); err != nil {
		r.t.Fatal(err)
	}
}

func (r *renaming) deleteLink(prior V) {
	null := &tfprotov5.DynamicValue{MsgPack: []byte{0xc0}}
	r.apply(&tfprotov5.ApplyResourceChangeRequest{
		TypeName: "link", PriorState: encoded(r.t, r.resources["link"], prior, prior).PriorState, PlannedState: null, Config: null,
	})
}

func TestAppliedRenamesAreFollowed(t *testing.T) {
	type update struct {
		typeName      string
		prior, config V
	}
	rename := func(typeName, from, to string) update { return update{typeName, V{"name": from}, V{"name": to}} }
	folder := func(site string) update {
		return update{"folder", V{"site": "s", "name": "f"}, V{"site": site, "name": "h"}}
	}
	link := V{"site": "s", "kind": "folder", "targets": L{"f/", "g/"}, "users": L{"u", "v"}, "acl": L{V{"user": "u"}}}
	const unchanged = "s [f/ g/] [u v] [map[user:u]]"
	for _, c := range []struct {
		why     string
		updates []update
		link    V
		want    string
	}{
		{"three renames at once", []update{rename("site", "s", "t"), folder("t"), rename("user", "u", "w")}, link, "t [g/ h/] [w v] [map[user:w]]"},
		{"the outer parent is renamed last", []update{folder("s"), rename("site", "s", "t")}, link, "t [g/ h/] [u v] [map[user:u]]"},
		{"another parent takes the old name", []update{rename("user", "u", "w"), rename("user", "v", "u")}, link, "s [f/ g/] [w u] [map[user:w]]"},
		{"a parent takes a name that was given up", []update{rename("user", "v", "w"), rename("user", "u", "v")}, link, "s [f/ g/] [v w] [map[user:v]]"},
		{"a failed update", []update{rename("user", "u", "refused")}, link, unchanged},
		{"a parent of another kind", []update{rename("site", "u", "w")}, link, unchanged},
		{"a parent that has also moved", []update{folder("elsewhere")}, link, unchanged},
		{"a false When", []update{folder("s")}, with(link, "kind", "file"), unchanged},
		{"a false Then", []update{rename("user", "u", "w")}, with(link, "kind", "plain"), "s [f/ g/] [u v] [map[user:w]]"},
		{"a name that is not at the start", []update{folder("s")}, with(link, "targets", L{"/f"}), "s [/f] [u v] [map[user:u]]"},
	} {
		r := newRenaming(t)
		for _, u := range c.updates {
			r.apply(r.plan(u.typeName, u.prior, u.config))
		}
		if r.plan("link", c.link, c.link); r.seen != c.want {
			t.Errorf("%s: Current gave %s, want %s", c.why, r.seen, c.want)
		}
		r.seen = ""
		if r.deleteLink(c.link); r.seen != c.want {
			t.Errorf("%s: Delete got %s, want %s", c.why, r.seen, c.want)
		}
	}
}

func TestARenameThatIsOnlyPlannedIsNotFollowed(t *testing.T) {
	r, link := newRenaming(t), V{"site": "s", "kind": "folder"}
	r.plan("site", V{"name": "s"}, V{"name": "t"})
	if r.plan("link", link, with(link, "site", "t")); r.seen != "s [] [] []" || r.conditions != 1 {
		t.Errorf("Current gave %s after %d conditions", r.seen, r.conditions)
	}
	r.seen, r.conditions = "", 0
	if r.deleteLink(link); r.seen != "s [] [] []" || r.conditions != 0 {
		t.Errorf("Delete got %s after %d conditions", r.seen, r.conditions)
	}
}
