package plantest

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/attr"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/protocol"
)

// proposal is what Terraform has when it plans one resource.
type proposal struct {
	prior  instance
	config cty.Value
	// ignored has the keys of ignore_changes.
	ignored          []string
	replace, tainted bool
}

// change is the plan for one resource. For a replacement, after is the new object.
type change struct {
	Result
	after instance
	// config is the configuration with the prior values of what is ignored.
	config cty.Value
}

func (t resourceType) validateAndPlan(ctx context.Context, server tfprotov5.ProviderServer, p proposal) (change, error) {
	if p.config.IsNull() {
		return t.plan(ctx, server, p)
	}
	validity, err := t.validate(ctx, server, p.config)
	if err != nil || validity.Action == Failed {
		return change{Result: validity}, err
	}
	c, err := t.plan(ctx, server, p)
	c.Warnings = append(validity.Warnings, c.Warnings...)
	return c, err
}

func (t resourceType) plan(ctx context.Context, server tfprotov5.ProviderServer, p proposal) (c change, err error) {
	prior := p.prior
	if p.tainted && !p.config.IsNull() {
		prior = t.absent()
	}
	c.config = t.ignoreChanges(prior.value, p.config, p.ignored)
	var resp *tfprotov5.PlanResourceChangeResponse
	if resp, c.after, err = t.call(ctx, server, prior, c.config); err != nil || !c.report(resp.Diagnostics) {
		return c, err
	}
	if len(p.ignored) > 0 { // Terraform does not let this SDK's rules change what is ignored either.
		c.after.value = t.ignoreChanges(prior.value, c.after.value, p.ignored)
	}
	switch c.ReplacePaths = t.changedPaths(resp.RequiresReplace, prior.value, c.after.value); {
	case p.config.IsNull():
		c.Action = Delete
		return c, nil
	case p.tainted:
		c.Action = Replace
	case prior.value.IsNull():
		c.Action = Create
	case p.replace || len(c.ReplacePaths) > 0:
		c.Action, c.config = Replace, p.config
		if resp, c.after, err = t.call(ctx, server, instance{value: t.absent().value, private: resp.PlannedPrivate}, p.config); err != nil {
			return c, err
		}
		var second Result
		if !second.report(resp.Diagnostics) { // Terraform drops the second call's diagnostics unless it fails.
			c.report(resp.Diagnostics)
			return c, nil
		}
		c.Dropped = second.Warnings
	case same(prior.value, c.after.value):
		c.Action = NoOp
	default:
		c.Action = Update
	}
	c.Planned, _ = toGo(c.after.value).(Values)
	return c, nil
}

func (t resourceType) call(ctx context.Context, server tfprotov5.ProviderServer, prior instance, config cty.Value) (*tfprotov5.PlanResourceChangeResponse, instance, error) {
	encoded, err := t.encode(prior.value, config, propose(t.block, prior.value, config))
	if err != nil {
		return nil, t.absent(), err
	}
	req := &tfprotov5.PlanResourceChangeRequest{TypeName: t.name, PriorPrivate: prior.private, PriorState: encoded[0], Config: encoded[1], ProposedNewState: encoded[2]}
	protocol.PutIdentity(req, "PriorIdentity", prior.identity)
	resp, err := server.PlanResourceChange(ctx, req)
	if err != nil {
		return nil, t.absent(), err
	}
	planned, err := t.decode(resp.PlannedState)
	return resp, instance{planned, resp.PlannedPrivate, protocol.IdentityIn(resp, "PlannedIdentity")}, err
}

// ignoreChanges puts the prior values at the keys into v. The key "all" stands for every argument.
func (t resourceType) ignoreChanges(prior, v cty.Value, keys []string) cty.Value {
	if prior.IsNull() || v.IsNull() {
		return v
	}
	if slices.Contains(keys, IgnoreAll) {
		keys = slices.Collect(maps.Keys(t.fields))
	}
	for _, key := range keys {
		if s := attr.SchemaAt(t.fields, key); attr.IsArgument(s) && !attr.IsWriteOnly(s) || strings.Contains(key, ".") {
			v = withPrior(prior, v, strings.Split(key, "."))
		}
	}
	return v
}

func withPrior(prior, v cty.Value, steps []string) cty.Value {
	switch t := v.Type(); {
	case len(steps) == 0:
		return prior
	case !v.IsKnown():
		return v
	case t.IsMapType():
		key, elements := strings.Join(steps, "."), map[string]cty.Value{}
		if !v.IsNull() {
			maps.Copy(elements, v.AsValueMap())
		}
		if delete(elements, key); !protocol.PartOf(prior, key).IsNull() {
			elements[key] = protocol.PartOf(prior, key)
		}
		if len(elements) > 0 {
			return cty.MapVal(elements)
		} else if !v.IsNull() {
			return cty.MapValEmpty(t.ElementType())
		}
		return v
	case v.IsNull():
		return v
	}
	return protocol.MapParts(v, func(step string, part cty.Value) cty.Value {
		if step != steps[0] || protocol.PartOf(prior, step).Type().Equals(cty.DynamicPseudoType) {
			return part
		}
		return withPrior(protocol.PartOf(prior, step), part, steps[1:])
	})
}

// changedPaths keeps the paths whose values differ, and those of write-only attributes, as Terraform does.
func (t resourceType) changedPaths(paths []*tftypes.AttributePath, prior, planned cty.Value) (keys []string) {
	if prior.IsNull() || planned.IsNull() {
		return nil
	}
	for _, attribute := range paths {
		path, key := pathOf(attribute)
		if s := attr.SchemaAt(t.fields, key); s != nil && attr.IsWriteOnly(s) || !same(at(path, prior), at(path, planned)) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

func at(path cty.Path, v cty.Value) cty.Value {
	found, err := path.Apply(v)
	if err != nil {
		return cty.NullVal(cty.DynamicPseudoType)
	}
	return found
}

func same(prior, planned cty.Value) bool {
	return prior.IsNull() && planned.IsNull() || planned.IsWhollyKnown() && prior.RawEquals(planned)
}
