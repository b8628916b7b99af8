package plantest

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"

	"cmp"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/attr"
)

// savedPlan is the plan of a whole configuration.
type savedPlan struct {
	config       Configuration
	refreshed    map[string]stored
	changes      map[string]change
	dependencies map[string][]string
	// createsFirst has the addresses with create_before_destroy, which Terraform passes on to all that they depend on.
	createsFirst map[string]bool
}

func (p savedPlan) results() Changes {
	results := Changes{}
	for address, c := range p.changes {
		results[address] = c.Result
	}
	return results
}

func (w *Workspace) plan(ctx context.Context, config Configuration, replace []string) (p savedPlan, err error) {
	p = savedPlan{config: config, changes: map[string]change{}, createsFirst: map[string]bool{}}
	var order []string
	if p.dependencies, order, err = config.dependencies(); err != nil {
		return p, err
	}
	if i := slices.IndexFunc(replace, func(address string) bool { return !slices.Contains(order, address) }); i >= 0 {
		return p, fmt.Errorf("plantest: %s is to be replaced, and is not in the configuration", replace[i])
	}
	server := customdiff.NewServer(w.provider)
	if p.refreshed, err = w.refreshed(ctx, server); err != nil {
		return p, err
	}
	for _, address := range slices.Sorted(maps.Keys(p.refreshed)) {
		if _, configured := config[address]; !configured {
			order = append(order, address)
		}
	}
	for _, address := range order {
		c, err := w.planOne(ctx, server, p, address, slices.Contains(replace, address))
		if p.changes[address] = c; cmp.Or(err, c.err()) != nil {
			return p, fmt.Errorf("%s: %w", address, cmp.Or(err, c.err()))
		}
		p.passOnCreateBeforeDestroy(address)
	}
	return p, nil
}

func (p savedPlan) passOnCreateBeforeDestroy(address string) {
	r, configured := p.config[address]
	if r.CreateBeforeDestroy {
		for _, other := range p.dependencies[address] {
			p.createsFirst[other] = true
		}
	}
	if r.CreateBeforeDestroy || !configured && p.refreshed[address].createBeforeDestroy {
		p.createsFirst[address] = true
	}
}

func (w *Workspace) planOne(ctx context.Context, server tfprotov5.ProviderServer, p savedPlan, address string, replace bool) (change, error) {
	t, err := w.typeAt(ctx, address)
	if err != nil {
		return change{}, err
	}
	r, configured := p.config[address]
	proposed := proposal{prior: t.absent(), config: t.absent().value, ignored: r.IgnoreChanges, replace: replace}
	if prior, found := p.refreshed[address]; found {
		proposed.prior, proposed.tainted = prior.instance, prior.tainted
	}
	if i := slices.IndexFunc(r.IgnoreChanges, func(key string) bool { return key != IgnoreAll && attr.SchemaAt(t.fields, key) == nil }); i >= 0 {
		return change{}, fmt.Errorf("IgnoreChanges: the schema has no %q", r.IgnoreChanges[i])
	}
	if configured {
		if proposed.config, err = r.evaluate(t, func(other string) cty.Value { return p.changes[other].after.value }); err != nil {
			return change{}, err
		}
	}
	return t.validateAndPlan(ctx, server, proposed)
}
