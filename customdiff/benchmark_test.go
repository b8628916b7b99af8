package customdiff_test

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	ctyjson "github.com/hashicorp/go-cty/cty/json"
	"github.com/hashicorp/go-cty/cty/msgpack"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
)

// encoded builds the request that Terraform would send, for a resource with no Computed attribute.
func encoded(b testing.TB, r *schema.Resource, prior, config V) *tfprotov5.PlanResourceChangeRequest {
	b.Helper()
	stateType := r.CoreConfigSchema().ImpliedType()
	encode := func(values V) *tfprotov5.DynamicValue {
		text, errJSON := json.Marshal(values)
		v, errCty := ctyjson.Unmarshal(text, stateType)
		packed, errPack := msgpack.Marshal(v, stateType)
		if err := errors.Join(errJSON, errCty, errPack); err != nil {
			b.Fatal(err)
		}
		return &tfprotov5.DynamicValue{MsgPack: packed}
	}
	return &tfprotov5.PlanResourceChangeRequest{
		TypeName: "r", PriorState: encode(with(prior, "id", "x")), ProposedNewState: encode(with(config, "id", "x")), Config: encode(config),
	}
}

func plain(p *schema.Provider) tfprotov5.ProviderServer { return p.GRPCProvider() }

// planner returns a function that plans once, and says how long that took.
func planner(b *testing.B, serve func(*schema.Provider) tfprotov5.ProviderServer, r *schema.Resource, prior, config V) func() time.Duration {
	b.Helper()
	server, req := serve(&schema.Provider{ResourcesMap: map[string]*schema.Resource{"r": r}}), encoded(b, r, prior, config)
	return func() time.Duration {
		start := time.Now()
		if resp, err := server.PlanResourceChange(context.Background(), req); err != nil || len(resp.Diagnostics)+len(resp.RequiresReplace) > 0 {
			b.Fatal(err, resp.Diagnostics, resp.RequiresReplace)
		}
		return time.Since(start)
	}
}

func benchmarkPlan(b *testing.B, serve func(*schema.Provider) tfprotov5.ProviderServer, r *schema.Resource, prior, config V) {
	b.Helper()
	plan := planner(b, serve, r, prior, config)
	b.ResetTimer()
	for range b.N {
		plan()
	}
}

// BenchmarkTenRules plans a resource of 30 attributes with one empty CustomizeDiff under the SDK's server, and with ten
// rules under NewServer. The two take turns, so that noise falls on both alike.
func BenchmarkTenRules(b *testing.B) {
	f, prior := fields{"members": texts(schema.TypeSet), "tags": texts(schema.TypeMap)}, V{"members": L{"a", "b"}, "tags": V{"k": "v"}}
	for i := range 14 {
		s, n := "s"+strconv.Itoa(i), "n"+strconv.Itoa(i)
		f[s], f[n], prior[s], prior[n] = text(), number(), "value", 5
	}
	f["s0"].Computed, f["s1"].Computed = true, true
	when, planned := customdiff.When, customdiff.Planned
	ten := resource(f,
		when(customdiff.Prior("s0").Is("gone")).Recreate("s0"),
		when(customdiff.Decreased("n0")).ForceNew("n0"),
		when(customdiff.Not(planned("s2").Is("value"))).Forbid("s3"),
		when(customdiff.Changed("s4", "tags")).Computed("s1"),
		when(planned("n1").Is(5)).Require("s5"),
		when(customdiff.Cleared("members")).ForceNew("members"),
		when(customdiff.Equivalent("s6", strings.EqualFold)).Keep("s6"),
		when(customdiff.Unknown("s7")).Reject("s7", "must be known"),
		when(customdiff.Replacing()).Warn("Data is lost", ""),
		customdiff.Parent("thing", "s8"),
	)
	empty := &schema.Resource{Schema: f, CustomizeDiff: func(context.Context, *schema.ResourceDiff, any) error { return nil }}
	for _, c := range []struct {
		name   string
		config V
	}{{"no change", prior}, {"update", with(prior, "n0", 6)}} {
		b.Run(c.name, func(b *testing.B) {
			planEmpty, planTen := planner(b, plain, empty, prior, c.config), planner(b, customdiff.NewServer, ten, prior, c.config)
			var without, withRules time.Duration
			b.ResetTimer()
			for range b.N {
				without, withRules = without+planEmpty(), withRules+planTen()
			}
			b.ReportMetric(float64(without)/float64(b.N), "empty-ns")
			b.ReportMetric(float64(withRules)/float64(b.N), "ten-ns")
			b.ReportMetric(100*float64(withRules-without)/float64(without), "%added")
		})
	}
}

func oneEdit(kind schema.ValueType, n int) (f fields, prior, config V) {
	items := make(L, n)
	for i := range items {
		items[i] = V{"name": "n" + strconv.Itoa(i), "size": i + 1, "zone": "z"}
	}
	edited := slices.Clone(items)
	edited[n/2] = with(items[n/2].(V), "size", n+2)
	return fields{"item": blocks(kind, fields{"name": text(), "size": number(), "zone": text()})}, V{"item": items}, V{"item": edited}
}

// BenchmarkKeyedPairing times a keyed rule alone, without the SDK's own diff around it.
func BenchmarkKeyedPairing(b *testing.B) {
	for _, n := range []int{100, 1000, 10000} {
		b.Run(strconv.Itoa(n), func(b *testing.B) {
			f, prior, config := oneEdit(schema.TypeList, n)
			keyed := customdiff.Keyed("item", "name").When(customdiff.Decreased("size")).ForceNew("size")
			r := resource(f, func(ctx context.Context, d *schema.ResourceDiff, meta any) (err error) {
				b.ResetTimer()
				for range b.N {
					err = errors.Join(err, keyed(ctx, d, meta))
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/block")
				return err
			})
			server := plain(&schema.Provider{ResourcesMap: map[string]*schema.Resource{"r": r}})
			if resp, err := server.PlanResourceChange(context.Background(), encoded(b, r, prior, config)); err != nil || len(resp.Diagnostics) > 0 {
				b.Fatal(err, resp.Diagnostics)
			}
		})
	}
}

func BenchmarkOneEditAmong1000Blocks(b *testing.B) {
	b.Run("plain set", func(b *testing.B) {
		f, prior, config := oneEdit(schema.TypeSet, 1000)
		benchmarkPlan(b, plain, &schema.Resource{Schema: f}, prior, config)
	})
	b.Run("keyed list", func(b *testing.B) {
		f, prior, config := oneEdit(schema.TypeList, 1000)
		items := customdiff.Keyed("item", "name")
		benchmarkPlan(b, customdiff.NewServer, resource(f, items.Unique(), items.CarryComputed(), items.When().ForceNew("zone")), prior, config)
	})
}
