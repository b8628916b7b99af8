package plantest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"

	"cmp"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
)

// The two things that an apply does to an address. A replacement has both.
const (
	writeStep   = "write "
	destroyStep = "destroy "
)

// steps returns what each step of the apply waits for.
func (p savedPlan) steps() map[string][]string {
	waits := map[string][]string{}
	for address, c := range p.changes {
		if c.Action == Create || c.Action == Update || c.Action == Replace {
			waits[writeStep+address] = nil
		}
		if c.Action == Delete || c.Action == Replace {
			waits[destroyStep+address] = nil
		}
	}
	wait := func(step, earlier string) {
		if _, exists := waits[step]; exists {
			waits[step] = append(waits[step], earlier)
		}
	}
	// A write follows the destroys that it has to do with, unless those are under create_before_destroy.
	order := func(written, destroyed string) {
		if p.createsFirst[destroyed] {
			wait(destroyStep+destroyed, writeStep+written)
		} else {
			wait(writeStep+written, destroyStep+destroyed)
		}
	}
	for address := range p.changes {
		order(address, address)
		for _, other := range p.dependencies[address] {
			if wait(writeStep+address, writeStep+other); p.createsFirst[other] {
				wait(destroyStep+other, writeStep+address)
			}
		}
		for _, other := range p.refreshed[address].dependencies {
			wait(destroyStep+other, destroyStep+address)
			order(address, other)
			order(other, address)
		}
	}
	return waits
}

// apply goes on after a failure with the steps that do not wait for the failed one.
func (w *Workspace) apply(ctx context.Context, p savedPlan) (errs error) {
	waits := p.steps()
	order, err := inOrder(waits)
	if err != nil {
		return err
	}
	w.state = maps.Clone(p.refreshed)
	for address, c := range p.changes {
		if r, found := w.state[address]; found && c.Action == NoOp {
			r.dependencies, r.createBeforeDestroy = p.dependencies[address], p.createsFirst[address]
			w.state[address] = r
		}
	}
	server, failed := customdiff.NewServer(w.provider), map[string]bool{}
	for _, step := range order {
		if failed[step] = slices.ContainsFunc(waits[step], func(earlier string) bool { return failed[earlier] }); failed[step] {
			continue
		}
		address, writes := strings.CutPrefix(step, writeStep)
		if writes {
			err = w.write(ctx, server, p, address)
		} else {
			address = strings.TrimPrefix(step, destroyStep)
			err = w.destroy(ctx, server, p, address)
		}
		if err != nil {
			failed[step], errs = true, errors.Join(errs, fmt.Errorf("%s: %w", address, err))
		}
	}
	return errs
}

func (w *Workspace) write(ctx context.Context, server tfprotov5.ProviderServer, p savedPlan, address string) error {
	t, r, shown := w.types[typeName(address)], p.config[address], p.changes[address]
	config, err := r.evaluate(t, func(other string) cty.Value { return w.state[other].value })
	if err != nil {
		return err
	}
	prior := t.absent()
	if shown.Action == Update {
		prior = w.state[address].instance
	}
	final, err := t.validateAndPlan(ctx, server, proposal{prior: prior, config: config, ignored: r.IgnoreChanges})
	if err = cmp.Or(err, final.err()); err != nil {
		return err
	}
	if how := contradiction(shown, final); how != "" {
		return errors.New("inconsistent final plan: " + how)
	}
	now := stored{instance: prior, dependencies: p.dependencies[address], createBeforeDestroy: p.createsFirst[address]}
	if final.Action != NoOp {
		now.instance, err = t.apply(ctx, server, prior, final.after, final.config)
	}
	if now.value.IsNull() {
		return cmp.Or(err, errors.New("the provider has returned no object; Create must set an ID"))
	}
	if old, found := w.state[address]; found && shown.Action == Replace {
		w.state[address+deposedSuffix] = old
	}
	now.tainted = err != nil && shown.Action != Update
	w.state[address] = now
	return err
}

func (w *Workspace) destroy(ctx context.Context, server tfprotov5.ProviderServer, p savedPlan, address string) error {
	t, shown := w.types[typeName(address)], p.changes[address]
	gone := instance{value: t.absent().value, private: shown.after.private}
	if shown.Action == Replace && p.createsFirst[address] {
		address += deposedSuffix
		final, err := t.plan(ctx, server, proposal{prior: w.state[address].instance, config: gone.value})
		if err = cmp.Or(err, final.err()); err != nil {
			return err
		}
		gone.private = final.after.private
	}
	left, err := t.apply(ctx, server, w.state[address].instance, gone, gone.value)
	if left.value.IsNull() {
		delete(w.state, address)
	}
	return err
}
