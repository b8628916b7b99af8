package customdiff

import (
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-log/tflog"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// plan is one run of a resource's rules: the SDK's diff, read as values.
type plan struct {
	ctx  context.Context
	d    *schema.ResourceDiff
	meta any

	internals
	root scope
	call *call // nil without NewServer

	// listing is set in a run whose relationships only add themselves to this list.
	listing *[]link

	// Both are filled on demand, and dropped when the diff changes.
	values    map[reading]value
	addresses []string
}

// side is one of the three versions of a resource that a plan holds.
type side uint8

const (
	priorSide side = iota
	plannedSide
	configSide
)

type reading struct {
	side side
	name string
}

func (p *plan) open() error {
	if p.diff != nil {
		return nil
	}
	in, err := internalsOf(p.d)
	if err != nil {
		return err
	}
	p.internals, p.root, p.call = in, scope{plan: p, fields: in.schema, outer: unconditional()}, callFrom(p.ctx)
	return nil
}

func (p *plan) runForeign(f schema.CustomizeDiffFunc) error {
	defer p.invalidate()
	return f(p.ctx, p.d, p.meta)
}

func (p *plan) invalidate() { p.values, p.addresses = nil, nil }

func (p *plan) creating() bool { return p.state.ID == "" }

// untouched reports whether the diff has no entries and no rule has updated a key.
func (p *plan) untouched() bool { return len(p.diff.Attributes)+len(p.updated) == 0 }

// attribute reads a top-level attribute.
func (p *plan) attribute(from side, name string, s *schema.Schema) value {
	if isPrimitive(s) {
		return p.read(from, name, s)
	}
	v, ok := p.values[reading{from, name}]
	if !ok {
		if v = p.read(from, name, s); p.values == nil {
			p.values = map[reading]value{}
		}
		p.values[reading{from, name}] = v
	}
	return v
}

func (p *plan) read(from side, name string, s *schema.Schema) value {
	switch {
	case from == configSide:
		return fromRaw(p.rawConfig(name), s, name)
	case from == priorSide && p.creating():
		return value{schema: s, address: name}
	case from == priorSide:
		return flatReader{plan: p}.read(s, name)
	case name == "id" && p.creating() && p.schema[name] == nil:
		return value{schema: s, address: name, presence: pending}
	case !p.updated[name]:
		return flatReader{plan: p, changes: p.diff.Attributes}.read(s, name)
	}
	if _, set := p.d.GetChange(name); p.d.NewValueKnown(name) {
		if v, err := fromGo(set, s, name); err == nil {
			return v
		}
	}
	return value{schema: s, address: name, presence: unknown}
}

func (p *plan) rawConfig(name string) cty.Value {
	if config := p.diff.RawConfig; !config.IsNull() && config.Type().HasAttribute(name) {
		return config.GetAttr(name)
	}
	return cty.NullVal(cty.DynamicPseudoType)
}

// under returns, in order, the addresses below one that the state or the diff has.
func (p *plan) under(address string) []string {
	if p.addresses == nil {
		all := slices.AppendSeq(slices.Collect(maps.Keys(p.state.Attributes)), maps.Keys(p.diff.Attributes))
		slices.Sort(all)
		p.addresses = slices.Compact(all)
	}
	first, _ := slices.BinarySearch(p.addresses, address+".")
	end, _ := slices.BinarySearch(p.addresses, address+"/") // The character after the dot.
	return p.addresses[first:end]
}

// replacing reports whether the schema, or any rule so far, has asked for a replacement.
func (p *plan) replacing() bool {
	if p.creating() {
		return false
	}
	if p.call != nil && len(p.call.blamed) > 0 {
		return true
	}
	for _, change := range p.diff.Attributes {
		if change != nil && change.RequiresNew {
			return true
		}
	}
	// The keys that were not given to SetNew were given to the SDK's ForceNew.
	return slices.ContainsFunc(p.d.UpdatedKeys(), func(name string) bool {
		s := p.schema[name]
		return !p.updated[name] || forcesNew(p.attribute(priorSide, name, s), p.attribute(plannedSide, name, s))
	})
}

// forcesNew reports whether two values differ in a part whose schema has ForceNew.
func forcesNew(prior, planned value) bool {
	if differs(prior, planned) == no {
		return false
	}
	if planned.schema.ForceNew {
		return true
	}
	for name := range planned.fields {
		if forcesNew(prior.child(name), planned.child(name)) {
			return true
		}
	}
	for i, item := range planned.items {
		if forcesNew(prior.child(strconv.Itoa(i)), item) {
			return true
		}
	}
	return false
}

// fired logs a rule that has acted.
func (p *plan) fired(rule string, condition truth) {
	if condition == maybe {
		rule += ", whose condition is not known yet"
	}
	tflog.Debug(p.ctx, "Plan rule fired", map[string]any{"rule": rule, "id": p.state.ID})
	if p.call != nil {
		p.call.fired = append(p.call.fired, rule)
	}
}
