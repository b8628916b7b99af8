package sdkdiff

import (
	"maps"
	"slices"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/attr"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/truth"
)

// Editor reads and changes one ResourceDiff.
type Editor struct {
	internals
	d *schema.ResourceDiff

	// Both are filled on demand, and dropped when the diff changes.
	values    map[reading]attr.Value
	addresses []string
}

type reading struct {
	side attr.Side
	name string
}

// Open fails for a ResourceDiff that the SDK has not made.
func Open(d *schema.ResourceDiff) (*Editor, error) {
	in, err := internalsOf(d)
	if err != nil {
		return nil, err
	}
	return &Editor{internals: in, d: d}, nil
}

// PriorID is empty on create.
func (e *Editor) PriorID() string { return e.state.ID }

// ResourceSchema is a copy that was made for this plan alone.
func (e *Editor) ResourceSchema() map[string]*schema.Schema { return e.schema }

// Invalidate must follow any change to the diff.
func (e *Editor) Invalidate() { e.values, e.addresses = nil, nil }

// Creating reports whether there is no prior resource.
func (e *Editor) Creating() bool { return e.state.ID == "" }

// Untouched reports whether the diff has no entries and no rule has updated a key.
func (e *Editor) Untouched() bool { return len(e.diff.Attributes)+len(e.updated) == 0 }

// Attribute reads a top-level attribute.
func (e *Editor) Attribute(from attr.Side, name string, s *schema.Schema) attr.Value {
	if attr.IsPrimitive(s) {
		return e.read(from, name, s)
	}
	v, ok := e.values[reading{from, name}]
	if !ok {
		if v = e.read(from, name, s); e.values == nil {
			e.values = map[reading]attr.Value{}
		}
		e.values[reading{from, name}] = v
	}
	return v
}

func (e *Editor) read(from attr.Side, name string, s *schema.Schema) attr.Value {
	switch {
	case from == attr.Config:
		return attr.FromRaw(e.rawConfig(name), s, name)
	case from == attr.Prior && e.Creating():
		return attr.Value{Schema: s, Address: name}
	case from == attr.Prior:
		return flatReader{Editor: e}.read(s, name)
	case name == "id" && e.Creating() && e.schema[name] == nil:
		return attr.Value{Schema: s, Address: name, Presence: attr.Pending}
	case !e.updated[name]:
		return flatReader{Editor: e, changes: e.diff.Attributes}.read(s, name)
	}
	v, _ := e.Given(name)
	return v.Stored()
}

// Given returns what a rule has given to SetNew for a top-level attribute, before any StateFunc, if a rule has.
func (e *Editor) Given(name string) (_ attr.Value, given bool) {
	if !e.updated[name] {
		return attr.Value{}, false
	}
	if _, set := e.d.GetChange(name); e.d.NewValueKnown(name) {
		if v, err := attr.FromGo(set, e.schema[name], name); err == nil {
			return v, true
		}
	}
	return attr.Value{Schema: e.schema[name], Address: name, Presence: attr.Unknown}, true
}

func (e *Editor) rawConfig(name string) cty.Value {
	if config := e.diff.RawConfig; !config.IsNull() && config.Type().HasAttribute(name) {
		return config.GetAttr(name)
	}
	return cty.NullVal(cty.DynamicPseudoType)
}

// under returns, in order, the addresses below one that the state or the diff has.
func (e *Editor) under(address string) []string {
	if e.addresses == nil {
		all := slices.AppendSeq(slices.Collect(maps.Keys(e.state.Attributes)), maps.Keys(e.diff.Attributes))
		slices.Sort(all)
		e.addresses = slices.Compact(all)
	}
	first, _ := slices.BinarySearch(e.addresses, address+".")
	end, _ := slices.BinarySearch(e.addresses, address+"/") // The character after the dot.
	return e.addresses[first:end]
}

// Suppresses reports whether the schema's DiffSuppressFunc hides a change.
func (e *Editor) Suppresses(prior, planned attr.Value) bool {
	suppress := planned.Schema.DiffSuppressFunc
	if suppress == nil || !attr.IsPrimitive(planned.Schema) || attr.Differs(prior, planned) != truth.Yes {
		return false
	}
	data, err := schema.InternalMap(e.schema).Data(e.state, e.diff)
	return err == nil && suppress(planned.Address, prior.Text, planned.Text, data)
}

// StaysAsIs reports whether the SDK would plan no change from a prior value to one that a configuration had.
func (e *Editor) StaysAsIs(prior, written attr.Value) bool {
	return prior.Presence != attr.Absent && e.isSameOrSuppressed(prior, written.Stored(), nil)
}

func (e *Editor) isSameOrSuppressed(prior, planned attr.Value, outer schema.SchemaDiffSuppressFunc) bool {
	if attr.Differs(prior, planned) == truth.No {
		return true
	}
	if planned.Schema.DiffSuppressFunc != nil {
		outer = planned.Schema.DiffSuppressFunc
	}
	if attr.IsPrimitive(planned.Schema) {
		s := *planned.Schema
		s.DiffSuppressFunc, planned.Schema, planned.Address = outer, &s, prior.Address
		return e.Suppresses(prior, planned)
	}
	steps := planned.Steps()
	return planned.Schema.Type != schema.TypeSet && slices.Equal(prior.Steps(), steps) &&
		!slices.ContainsFunc(steps, func(step string) bool { return !e.isSameOrSuppressed(prior.Child(step), planned.Child(step), outer) })
}
