package plantest

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"

	"cmp"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/protocol"
)

// A Configuration has resources by address, such as "example_machine.web". The address starts with the resource's type.
type Configuration map[string]Resource

// A Resource is one resource block.
type Resource struct {
	// Values may hold a [Reference] wherever it may hold a value.
	Values Values
	// DependsOn has addresses, and IgnoreChanges dotted keys or [IgnoreAll].
	DependsOn, IgnoreChanges []string
	CreateBeforeDestroy      bool
}

// IgnoreAll in IgnoreChanges stands for every argument.
const IgnoreAll = "all"

// A Reference stands for an attribute of another resource. [Ref] makes one.
type Reference struct{ address, key string }

// Ref refers to the value at a dotted key of the resource at an address. The value is unknown in a plan if it is in Terraform's.
func Ref(address, key string) Reference { return Reference{address, key} }

// String gives the reference as a configuration would have it.
func (r Reference) String() string { return r.address + "." + r.key }

func typeName(address string) string {
	name, _, _ := strings.Cut(address, ".")
	return name
}

// withReferences returns a copy of a value, with what resolve gives for each reference.
func withReferences(x any, resolve func(Reference) any) any {
	if reference, ok := x.(Reference); ok {
		return resolve(reference)
	}
	switch v := reflect.ValueOf(x); {
	case v.Kind() == reflect.Slice:
		items := make([]any, v.Len())
		for i := range items {
			items[i] = withReferences(v.Index(i).Interface(), resolve)
		}
		return items
	case v.Kind() == reflect.Map && v.Type().Key().Kind() == reflect.String:
		entries := Values{}
		for key, entry := range v.Seq2() {
			entries[key.String()] = withReferences(entry.Interface(), resolve)
		}
		return entries
	}
	return x
}

// evaluate returns the resource's configuration, given the values of the resources that it refers to.
func (r Resource) evaluate(t resourceType, valueOf func(address string) cty.Value) (cty.Value, error) {
	var missing error
	resolved := withReferences(r.Values, func(reference Reference) any {
		v, found := valueIn(valueOf(reference.address), reference.key)
		if !found {
			missing = fmt.Errorf("%s has no %q", reference.address, reference.key)
		}
		return v
	})
	if hasUnknown(withReferences(r.Values, func(Reference) any { return nil })) {
		missing = errors.New("an apply cannot take Unknown; refer to a Computed attribute with Ref")
	}
	config, err := fromGo(resolved, t.stateType, t.block, "")
	return config, cmp.Or(missing, err)
}

// valueIn follows a dotted key as Terraform follows a reference: into objects, lists and maps, and not into sets.
func valueIn(v cty.Value, key string) (_ any, found bool) {
	for steps := strings.Split(key, "."); len(steps) > 0; steps = steps[1:] {
		switch t := v.Type(); {
		case t.IsObjectType() && !t.HasAttribute(steps[0]), t.IsSetType(), t.IsPrimitiveType():
			return nil, false
		case !v.IsKnown():
			return Unknown, true
		case t.IsMapType():
			steps = []string{strings.Join(steps, ".")} // A map's keys may have dots.
		}
		if v = protocol.PartOf(v, steps[0]); v.Type().Equals(cty.DynamicPseudoType) {
			return nil, false
		}
	}
	return v, true
}

// dependencies returns, for each address, all the addresses that it depends on, directly or not, and an order to plan them in.
func (c Configuration) dependencies() (all map[string][]string, order []string, err error) {
	direct := map[string][]string{}
	for address, r := range c {
		direct[address] = slices.Clone(r.DependsOn)
		withReferences(r.Values, func(reference Reference) any {
			direct[address] = append(direct[address], reference.address)
			return nil
		})
		for _, other := range direct[address] {
			if _, found := c[other]; !found {
				return nil, nil, fmt.Errorf("plantest: %s depends on %s, which is not in the configuration", address, other)
			}
		}
	}
	order, err = inOrder(direct)
	all = map[string][]string{}
	for _, address := range order {
		for _, other := range direct[address] {
			all[address] = append(append(all[address], other), all[other]...)
		}
		slices.Sort(all[address])
		all[address] = slices.Compact(all[address])
	}
	return all, order, err
}

// inOrder sorts names so that each follows those that it waits for. Names that are no key of waits are passed over.
func inOrder(waits map[string][]string) (order []string, err error) {
	finished := map[string]bool{}
	var visit func(name string)
	visit = func(name string) {
		if _, exists := waits[name]; !exists {
			return
		}
		if done, begun := finished[name]; begun {
			if !done {
				err = fmt.Errorf("plantest: %s is in a cycle of dependencies", name)
			}
			return
		}
		finished[name] = false
		for _, other := range slices.Sorted(slices.Values(waits[name])) {
			visit(other)
		}
		finished[name], order = true, append(order, name)
	}
	for _, name := range slices.Sorted(maps.Keys(waits)) {
		visit(name)
	}
	return order, err
}
