package portable_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/plantest"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/portable"
)

func attributes() map[string]*schema.Schema {
	return map[string]*schema.Schema{
		"name":   {Type: schema.TypeString, Optional: true},
		"status": {Type: schema.TypeString, Computed: true},
		"mode":   {Type: schema.TypeString, Optional: true, Computed: true},
		"health": {Type: schema.TypeList, Computed: true, Elem: &schema.Resource{Schema: map[string]*schema.Schema{
			"ok": {Type: schema.TypeBool, Computed: true},
		}}},
	}
}

func ExampleRecreateIf() {
	resource := &schema.Resource{
		Schema: map[string]*schema.Schema{"status": {Type: schema.TypeString, Computed: true}},
		// On SDK v1 the function has no context.
		CustomizeDiff: func(_ context.Context, d *schema.ResourceDiff, _ any) error {
			return portable.RecreateIf(d, "status", "gone", "failed")
		},
	}

	fmt.Println(plantest.Plan(resource, plantest.Case{Prior: plantest.Values{"status": "gone"}, Config: plantest.Values{}}))
	// Output: replace (status) <nil>
}

func TestRecreateIf(t *testing.T) {
	type values = plantest.Values
	unhealthy := func(d portable.Diff) error { return portable.RecreateIf(d, "health.0.ok", false) }
	gone := func(key string) func(portable.Diff) error {
		return func(d portable.Diff) error { return portable.RecreateIf(d, key, "gone") }
	}
	for _, c := range []struct {
		why           string
		rule          func(portable.Diff) error
		prior, config values
		want          string
	}{
		{"a nested false", unhealthy, values{"health": []values{{"ok": false}}}, values{}, "replace (health)"},
		{"alive", unhealthy, values{"health": []values{{"ok": true}}}, values{}, "no-op"},
		{"a missing element is not false", unhealthy, values{"health": []values{}}, values{}, "no-op"},
		{"create", unhealthy, nil, values{}, "create"},
		{"the check keeps a change", gone("mode"), values{"mode": "a", "health": []values{}}, values{"mode": "b"}, "update"},
		{"a typo", gone("statsu"), nil, values{}, "no such attribute"},
		{"not Computed", gone("name"), nil, values{}, "name a Computed attribute"},
		{"not Computed, and configured", gone("name"), nil, values{"name": "a"}, "name a Computed attribute"},
		{"the wrong type", gone("health.0.ok"), nil, values{}, "has type bool, not string"},
		{"no value", func(d portable.Diff) error { return portable.RecreateIf[string](d, "status") }, nil, values{}, "at least one"},
	} {
		rule := func(_ context.Context, d *schema.ResourceDiff, _ any) error { return c.rule(d) }
		got, err := plantest.Plan(&schema.Resource{Schema: attributes(), CustomizeDiff: rule}, plantest.Case{Prior: c.prior, Config: c.config})
		if err != nil || !strings.Contains(got.String(), c.want) {
			t.Errorf("%s: got %v (%v), want %s", c.why, got, err, c.want)
		}
	}
}
