package plantest

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
)

// A Workspace stands for a Terraform working directory and its state. Unlike [Plan], it calls the resources' CRUD functions,
// so give the provider a fake as its meta. To make drift, change that fake between calls.
//
// It works on one resource at a time, in an order that Terraform might choose. It has no data sources, count, moved or import.
type Workspace struct {
	provider *schema.Provider
	types    map[string]resourceType
	state    map[string]stored
}

// stored is a resource in the state.
type stored struct {
	instance
	tainted, createBeforeDestroy bool
	dependencies                 []string
}

// deposedSuffix ends the address of an object that create_before_destroy has yet to destroy.
const deposedSuffix = " (deposed)"

// NewWorkspace starts with an empty state. It does not configure the provider: call SetMeta on it.
func NewWorkspace(provider *schema.Provider) *Workspace {
	return &Workspace{provider: provider, types: map[string]resourceType{}, state: map[string]stored{}}
}

// Changes has a plan's result for each address.
type Changes map[string]Result

// String lists what changes, as in "example_grant.read replace, example_role.app update". It is empty if nothing does.
func (c Changes) String() string {
	var changing []string
	for _, address := range slices.Sorted(maps.Keys(c)) {
		if action := c[address].Action; action != NoOp {
			changing = append(changing, address+" "+string(action))
		}
	}
	return strings.Join(changing, ", ")
}

// State returns a resource's attributes as [Result.Planned] has them, or nil if the state has no such resource.
func (w *Workspace) State(address string) Values {
	if r, found := w.state[address]; found {
		values, _ := toGo(r.value).(Values)
		return values
	}
	return nil
}

// Refresh reads every resource, and stores what it finds.
func (w *Workspace) Refresh(ctx context.Context) error {
	refreshed, err := w.refreshed(ctx, customdiff.NewServer(w.provider))
	if err == nil {
		w.state = refreshed
	}
	return err
}

// Plan refreshes and plans, and stores nothing. replace has the addresses of -replace. The error includes the provider's own.
func (w *Workspace) Plan(ctx context.Context, config Configuration, replace ...string) (Changes, error) {
	p, err := w.plan(ctx, config, replace)
	return p.results(), err
}

// Apply plans, applies that plan and returns it. As Terraform does, it plans each create and update again just before its turn,
// and fails if that contradicts the first plan. An object that a failed Create leaves is tainted.
func (w *Workspace) Apply(ctx context.Context, config Configuration, replace ...string) (Changes, error) {
	p, err := w.plan(ctx, config, replace)
	if err == nil {
		err = w.apply(ctx, p)
	}
	return p.results(), err
}

// Converge is [Workspace.Apply], and also fails unless the next plan is empty.
func (w *Workspace) Converge(ctx context.Context, config Configuration, replace ...string) (Changes, error) {
	applied, err := w.Apply(ctx, config, replace...)
	if err != nil {
		return applied, err
	}
	next, err := w.Plan(ctx, config)
	if err == nil && next.String() != "" {
		err = fmt.Errorf("plantest: one apply does not converge: the next plan has %s", next)
	}
	return applied, err
}

// Destroy applies an empty configuration.
func (w *Workspace) Destroy(ctx context.Context) error {
	_, err := w.Apply(ctx, nil)
	return err
}

func (w *Workspace) typeAt(ctx context.Context, address string) (t resourceType, err error) {
	t, found := w.types[typeName(address)]
	if !found {
		if t, err = typeOf(ctx, w.provider, typeName(address)); err == nil {
			w.types[t.name] = t
		}
	}
	return t, err
}

func (w *Workspace) refreshed(ctx context.Context, server tfprotov5.ProviderServer) (map[string]stored, error) {
	state := map[string]stored{}
	for _, address := range slices.Sorted(maps.Keys(w.state)) {
		r := w.state[address]
		var err error
		if r.instance, err = w.types[typeName(address)].read(ctx, server, r.instance); err != nil {
			return nil, fmt.Errorf("%s: %w", address, err)
		}
		if !r.value.IsNull() {
			state[address] = r
		}
	}
	return state, nil
}
