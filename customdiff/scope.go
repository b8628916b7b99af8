package customdiff

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/attr"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/internal/truth"
)

// scope is what a rule's keys are relative to: the resource, or one block of a keyed list or set.
type scope struct {
	*plan
	fields map[string]*schema.Schema
	inSet  bool
	block  *attr.Pair // nil for the resource, and while a rule is being bound
	nested bool
	outer  enclosing
	// unpaired is set for the blocks of a set that has no key. They have no prior version.
	unpaired bool
	// awaitsProvider makes a subject unknown, rather than empty, while the provider has yet to fill it in.
	awaitsProvider bool
}

func (s *scope) awaitingProvider() *scope {
	awaiting := *s
	awaiting.awaitsProvider = true
	return &awaiting
}

// checkPaired is for what compares a value with its prior version.
func (s *scope) checkPaired() error {
	if s.unpaired {
		return errors.New("the blocks of a set have no prior version without a key; use Keyed in place of Each")
	}
	return nil
}

func (s *scope) resolve(key string) (attr.Route, error) {
	if key == "id" && !s.nested && s.fields[key] == nil {
		return attr.Resolve(map[string]*schema.Schema{key: attr.IDSchema()}, key)
	}
	r, err := attr.Resolve(s.fields, key)
	r.InSet = r.InSet || s.inSet
	return r, err
}

func (s *scope) resolveAll(keys []string) ([]attr.Route, error) {
	if len(keys) == 0 {
		return nil, errors.New("it names no key; give it at least one")
	}
	return s.resolveEach(keys)
}

func (s *scope) resolveEach(keys []string) ([]attr.Route, error) {
	routes := make([]attr.Route, len(keys))
	for i, key := range keys {
		var err error
		if routes[i], err = s.resolve(key); err != nil {
			return nil, err
		}
	}
	return routes, nil
}

// resolveOrArguments takes no keys to mean everything that can be configured.
func (s *scope) resolveOrArguments(keys []string) ([]attr.Route, error) {
	if len(keys) > 0 {
		return s.resolveAll(keys)
	}
	return s.arguments(), nil
}

func (s *scope) arguments() (routes []attr.Route) {
	for name, field := range s.fields {
		if attr.IsArgument(field) {
			routes = append(routes, attr.Route{Key: name, Steps: []string{name}, Top: field, Leaf: field})
		}
	}
	return routes
}

func (s *scope) start(from attr.Side, r attr.Route) attr.Value {
	if s.block != nil {
		return s.block[from].Child(r.Steps[0])
	}
	return s.Attribute(from, r.Steps[0], r.Top)
}

// isNew reports whether the resource, or the block, has no prior version.
func (s *scope) isNew() truth.Truth {
	if s.block == nil {
		return truth.Of(s.Creating())
	}
	if s.block[attr.Prior].Presence == attr.Unknown {
		return truth.Maybe
	}
	return truth.Of(s.block[attr.Prior].Presence == attr.Absent)
}

// each returns the values that a key leads to.
func (s *scope) each(from attr.Side, r attr.Route) []attr.Value {
	return s.start(from, r).Collect(r.Steps[1:], nil)
}

// one returns the value at a key, or with a wildcard the list of them.
func (s *scope) one(from attr.Side, r attr.Route) attr.Value { return r.Gather(s.each(from, r)) }

// pairs returns the versions of each value that a key leads to.
func (s *scope) pairs(r attr.Route, sides ...attr.Side) []attr.Pair {
	var start attr.Pair
	for _, from := range sides {
		start[from] = s.start(from, r)
	}
	return start.Collect(r.Steps[1:], sides, nil)
}

// changes returns the prior and the planned version of each value that a key leads to, as far as they can be compared.
func (s *scope) changes(r attr.Route, exceptions ...attr.Route) []attr.Pair {
	keys := make([][]string, len(exceptions))
	for i, exception := range exceptions {
		keys[i] = exception.Steps
	}
	var start attr.Pair
	sides := []attr.Side{attr.Prior, attr.Planned}
	for _, from := range sides {
		start[from] = s.start(from, r).Comparable(attr.Below(keys, r.Steps[0])...)
	}
	return start.Collect(r.Steps[1:], sides, nil)
}

// path returns where an address is in the configuration.
func (s *scope) path(address string) cty.Path { return attr.PathOf(s.ResourceSchema(), address) }

// errorAt puts an error on the line of an address. It also names it, since a joined error loses its path without NewServer.
func (s *scope) errorAt(address string, err error) error {
	path := s.path(address)
	if len(path) == 0 {
		return err
	}
	return path.NewError(fmt.Errorf("%s: %w", attr.Dotted(path), err))
}

// fromRoot makes a block's routes start at the resource.
func (s *scope) fromRoot(routes []attr.Route) []attr.Route {
	if s.block == nil {
		return routes
	}
	routes = slices.Clone(routes)
	for i := range routes {
		routes[i].Steps = append(strings.Split(s.block[attr.Planned].Address, "."), routes[i].Steps...)
	}
	return routes
}
