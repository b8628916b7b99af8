package postgres

import (
	"fmt"
	"maps"
	"slices"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
)

// selection tells which objects a grant is on.
type selection struct {
	Grant
	// listed maps each name that the grant lists to its spelling there. It is nil for all objects.
	listed map[listedName]string
}

// listedName is an object's name, with a column's name or a routine's argument types in parentheses as its detail.
type listedName struct{ name, detail string }

// newSelection takes the argument types of each object that is a signature, by the object's spelling.
func newSelection(g Grant, signatures map[string]string) *selection {
	s := &selection{Grant: g}
	if g.Creator != "" || len(g.names()) == 0 {
		return s
	}
	s.listed = map[listedName]string{}
	for _, object := range g.names() {
		if g.Type != acl.OnColumn {
			s.listed[listedName{name: sqltext.Truncate(object)}] = object
		}
		for _, column := range g.Columns {
			s.listed[listedName{sqltext.Truncate(object), column}] = object + "." + column
		}
		if types, ok := signatures[object]; ok {
			name, _, _ := sqltext.SplitSignature(object)
			s.listed[listedName{sqltext.Truncate(name), "(" + types + ")"}] = object
		}
	}
	return s
}

func (s *selection) takesKind(kind acl.ObjectType) bool {
	namedSequence := s.Type == acl.OnTable && kind == acl.OnSequence && s.listed != nil
	return kind == s.Type || s.Type == acl.OnRoutine && kind.IsRoutine() || namedSequence
}

// listedNames returns the names under which a grant can list the object.
func (s securable) listedNames() []listedName {
	if s.kind.IsRoutine() {
		return []listedName{{name: s.name}, {s.name, "(" + s.detail + ")"}}
	}
	return []listedName{{s.name, s.detail}}
}

func (s *selection) includes(object securable) bool {
	return s.takesKind(object.kind) && (s.listed == nil || slices.ContainsFunc(object.listedNames(), func(name listedName) bool {
		_, ok := s.listed[name]
		return ok
	}))
}

// missing returns the spellings that name none of the objects.
func (s *selection) missing(groups []securables) []string {
	if s.listed == nil {
		return nil
	}
	unmet := map[string]bool{}
	for _, spelling := range s.listed {
		unmet[spelling] = true
	}
	for _, group := range groups {
		for i := 0; i < len(group.Names) && len(unmet) > 0 && s.takesKind(group.Kind); i++ {
			for _, name := range group.at(i).listedNames() {
				delete(unmet, s.listed[name])
			}
		}
	}
	return slices.Sorted(maps.Keys(unmet))
}

func (s *selection) requireAll(groups []securables) error {
	missing := s.missing(groups)
	if len(missing) == 0 {
		return nil
	}
	err := fmt.Errorf("%s %s %w", s.Type, sqltext.Identifiers(missing), pgerror.ErrNotFound)
	if s.inSchema() {
		return fmt.Errorf("%w in schema %q", err, s.Schema)
	}
	return err
}
