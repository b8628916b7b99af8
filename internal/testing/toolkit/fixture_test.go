package toolkit

import (
	"context"
	"maps"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/plantest"
)

type (
	V      = plantest.Values
	L      = []any
	fields = map[string]*schema.Schema
	rule   = schema.CustomizeDiffFunc
)

const unknown = plantest.Unknown

func optional(t schema.ValueType) *schema.Schema { return &schema.Schema{Type: t, Optional: true} }
func computed(t schema.ValueType) *schema.Schema { return &schema.Schema{Type: t, Computed: true} }
func text() *schema.Schema                       { return optional(schema.TypeString) }
func number() *schema.Schema                     { return optional(schema.TypeInt) }
func flag() *schema.Schema                       { return optional(schema.TypeBool) }

func serverSet(s *schema.Schema) *schema.Schema { s.Computed = true; return s }
func forceNew(s *schema.Schema) *schema.Schema  { s.ForceNew = true; return s }
func output(s *schema.Schema) *schema.Schema    { s.Optional, s.Computed = false, true; return s }

func anyCase(s *schema.Schema) *schema.Schema {
	s.DiffSuppressFunc = customdiff.Suppress(strings.EqualFold)
	return s
}

func texts(t schema.ValueType) *schema.Schema {
	return &schema.Schema{Type: t, Optional: true, Elem: &schema.Schema{Type: schema.TypeString}}
}

func blocks(t schema.ValueType, f fields) *schema.Schema {
	return &schema.Schema{Type: t, Optional: true, Elem: &schema.Resource{Schema: f}}
}

func resource(f fields, rules ...rule) *schema.Resource {
	return &schema.Resource{
		Schema: f, CustomizeDiff: customdiff.All(rules...),
		CreateContext: schema.NoopContext, ReadContext: schema.NoopContext, UpdateContext: schema.NoopContext, DeleteContext: schema.NoopContext,
	}
}

func createAs(id string) schema.CreateContextFunc {
	return func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		d.SetId(id)
		return nil
	}
}

// wide has every shape of attribute.
func wide() fields {
	disk := func() fields {
		return fields{
			"name": text(), "size": number(), "zone": anyCase(text()), "labels": texts(schema.TypeMap),
			"kind": {Type: schema.TypeString, Optional: true, Default: "ssd"}, "serial": computed(schema.TypeString),
		}
	}
	return fields{
		"name": text(), "engine": anyCase(text()), "size": number(), "ratio": optional(schema.TypeFloat), "public": flag(),
		"tier":   {Type: schema.TypeString, Optional: true, Default: "basic"},
		"region": serverSet(text()), "retries": serverSet(number()), "fixed": forceNew(text()),
		"status": computed(schema.TypeString), "tags": texts(schema.TypeMap), "zones": texts(schema.TypeList), "members": texts(schema.TypeSet),
		"disk": blocks(schema.TypeList, disk()), "volume": blocks(schema.TypeSet, disk()),
	}
}

// A row is one plan. want is the Result as it prints, and planned is attributes that it must have.
type row struct {
	why           string
	prior, config V
	want          string
	planned       V
}

func check(t *testing.T, r *schema.Resource, rows ...row) {
	t.Helper()
	for _, row := range rows {
		got, err := plantest.Plan(r, plantest.Case{Prior: row.prior, Config: row.config})
		if err != nil {
			t.Fatalf("%s: %v", row.why, err)
		}
		expect(t, row, got)
	}
}

func expect(t *testing.T, row row, got plantest.Result) {
	t.Helper()
	if got.String() != row.want {
		t.Errorf("%s:\n got %s\nwant %s", row.why, got, row.want)
	}
	for key, want := range row.planned {
		if diff := gocmp.Diff(want, got.Planned[key]); diff != "" {
			t.Errorf("%s: planned %s (-want +got):\n%s", row.why, key, diff)
		}
	}
}

func with(base V, pairs ...any) V {
	merged := maps.Clone(base)
	for i := 0; i+1 < len(pairs); i += 2 {
		merged[pairs[i].(string)] = pairs[i+1]
	}
	return merged
}

func nameAsID() rule {
	return customdiff.When().SetID(customdiff.From(func(_ context.Context, v *customdiff.Values, _ any) (string, error) {
		return customdiff.Get[string](v, customdiff.Planned("name")), nil
	}))
}
