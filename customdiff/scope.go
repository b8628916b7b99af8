package customdiff

import (
	"errors"
	"fmt"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// scope is what a rule's keys are relative to: the resource, or one block of a keyed list or set.
type scope struct {
	*plan
	fields map[string]*schema.Schema
	inSet  bool
	block  *pair // nil for the resource, and while a rule is being bound
	nested bool
	outer  enclosing
}

func (s *scope) resolve(key string) (route, error) {
	if key == "id" && !s.nested && s.fields[key] == nil {
		return resolve(map[string]*schema.Schema{key: idSchema()}, key)
	}
	r, err := resolve(s.fields, key)
	r.inSet = r.inSet || s.inSet
	return r, err
}

func (s *scope) resolveAll(keys []string) ([]route, error) {
	if len(keys) == 0 {
		return nil, errors.New("it names no key; give it at least one")
	}
	routes := make([]route, len(keys))
	for i, key := range keys {
		var err error
		if routes[i], err = s.resolve(key); err != nil {
			return nil, err
		}
	}
	return routes, nil
}

// resolveOrArguments takes no keys to mean everything that can be configured.
func (s *scope) resolveOrArguments(keys []string) ([]route, error) {
	if len(keys) > 0 {
		return s.resolveAll(keys)
	}
	return s.arguments(), nil
}

func (s *scope) arguments() (routes []route) {
	for name, field := range s.fields {
		if isArgument(field) && !field.WriteOnly { // The state never has one, so it would always seem to change.
			routes = append(routes, route{key: name, steps: []string{name}, top: field, leaf: field})
		}
	}
	return routes
}

func (s *scope) start(from side, r route) value {
	if s.block != nil {
		return s.block[from].child(r.steps[0])
	}
	return s.attribute(from, r.steps[0], r.top)
}

// isNew reports whether the resource, or the block, has no prior version.
func (s *scope) isNew() truth {
	if s.block == nil {
		return truthOf(s.creating())
	}
	if s.block[priorSide].presence == unknown {
		return maybe
	}
	return truthOf(s.block[priorSide].presence == absent)
}

// each returns the values that a key leads to.
func (s *scope) each(from side, r route) []value { return s.start(from, r).collect(r.steps[1:], nil) }

// one returns the value at a key, or with a wildcard the list of them.
func (s *scope) one(from side, r route) value { return r.gather(s.each(from, r)) }

// gather makes one value of those that the route leads to.
func (r route) gather(found []value) value {
	if r.many {
		return value{schema: r.whole(), presence: known, items: found}
	}
	return found[0]
}

// whole returns the schema of what one returns.
func (r route) whole() *schema.Schema {
	if r.many {
		return &schema.Schema{Type: schema.TypeList, Elem: r.leaf}
	}
	return r.leaf
}

// pairs returns the versions of each value that a key leads to.
func (s *scope) pairs(r route, sides ...side) []pair {
	var start pair
	for _, from := range sides {
		start[from] = s.start(from, r)
	}
	return start.collect(r.steps[1:], sides, nil)
}

func (s *scope) changes(r route) []pair { return s.pairs(r, priorSide, plannedSide) }

// path returns where an address is in the configuration.
func (s *scope) path(address string) cty.Path { return pathOf(s.schema, address) }

// errorAt puts an error on the line of an address. It also names it, since a joined error loses its path without NewServer.
func (s *scope) errorAt(address string, err error) error {
	path := s.path(address)
	if len(path) == 0 {
		return err
	}
	return path.NewError(fmt.Errorf("%s: %w", dotted(path), err))
}
