package postgres

import (
	"context"
	"fmt"
	"slices"
)

// selection tells which objects a grant is on, and which of the names that it lists have been met.
type selection struct {
	Grant
	// listed maps a securable, less its kind, to its spelling in the grant. It is nil for all objects.
	listed map[securable]string
	met    map[string]bool
}

func newSelection(g Grant) *selection {
	s := &selection{Grant: g, met: map[string]bool{}}
	if g.Creator != "" || len(g.names()) == 0 {
		return s
	}
	s.listed = map[securable]string{}
	for _, object := range g.names() {
		if g.Type != OnColumn {
			s.listed[securable{name: Truncate(object)}] = object
		}
		for _, column := range g.Columns {
			s.listed[securable{name: Truncate(object), detail: Truncate(column)}] = object + "." + column
		}
	}
	return s
}

// selectObjects also resolves signatures, so it runs before any transaction: a type that does not parse would abort that.
func (c *Client) selectObjects(ctx context.Context, g Grant) (*selection, error) {
	s := newSelection(g)
	for _, object := range g.Objects {
		if name, arguments, ok := SplitSignature(object); ok && g.Type.IsRoutine() {
			types, known, err := c.argumentTypes(ctx, g.Database, arguments)
			if err != nil {
				return nil, err
			}
			if known {
				s.listed[securable{name: Truncate(name), types: "(" + types + ")"}] = object
			}
		}
	}
	return s, nil
}

func (s *selection) includes(object securable) bool {
	namedSequence := s.Type == OnTable && object.kind == OnSequence && s.listed != nil
	if object.kind != s.Type && (s.Type != OnRoutine || !object.kind.IsRoutine()) && !namedSequence {
		return false
	}
	if s.listed == nil {
		return true
	}
	keys := []securable{{name: object.name, detail: object.detail}}
	if object.kind.IsRoutine() {
		keys = []securable{{name: object.name}, {name: object.name, types: "(" + object.types + ")"}}
	}
	included := false
	for _, key := range keys {
		if spelling, ok := s.listed[key]; ok {
			s.met[spelling], included = true, true
		}
	}
	return included
}

// missing lists the names that includes has not met.
func (s *selection) missing() []string {
	var names []string
	for _, spelling := range s.listed {
		if !s.met[spelling] {
			names = append(names, spelling)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (s *selection) missingError() error {
	missing := s.missing()
	if len(missing) == 0 {
		return nil
	}
	err := fmt.Errorf("%s %s %w", s.Type, identifiers(missing), ErrNotFound)
	if s.inSchema() {
		return fmt.Errorf("%w in schema %q", err, s.Schema)
	}
	return err
}
