package postgres

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
)

// selection tells which objects a grant is on.
type selection struct {
	Grant
	// listed maps each name that the grant lists to its spelling there. It is nil for all objects.
	listed map[listedName]string
	// signatures has the argument types of each object that is a signature, by the object's spelling.
	signatures map[string]string
	// sameSystem says that the grant's ObjectIDs are of this server.
	sameSystem bool
}

// listedName is an object's name, with a column's name or a routine's argument types in parentheses as its detail.
type listedName struct{ name, detail string }

func newSelection(g Grant, signatures map[string]string) *selection {
	s := &selection{Grant: g, signatures: signatures}
	if g.Creator == "" && len(g.names()) > 0 {
		s.list(nil)
	}
	return s
}

// list reads barn.apples or "apples" as apples, unless one of the objects that exist has exactly that name.
func (s *selection) list(existing []securables) {
	meant := func(name string) string {
		plain := s.unqualified(name)
		if s.Type == acl.OnParameter {
			return plain
		}
		if plain == name || len(s.Objects) == 0 || slices.ContainsFunc(existing, func(group securables) bool { return slices.Contains(group.Names, name) }) {
			plain = name
		}
		return sqltext.Truncate(plain)
	}
	s.listed = map[listedName]string{}
	for _, object := range s.names() {
		if s.Type != acl.OnColumn {
			s.listed[listedName{name: meant(object)}] = object
		}
		for _, column := range s.Columns {
			s.listed[listedName{meant(object), column}] = object + "." + column
		}
		if types, ok := s.signatures[object]; ok {
			name, _, _ := sqltext.SplitSignature(object)
			s.listed[listedName{meant(name), "(" + types + ")"}] = object
		}
	}
}

// settle reads the spellings again, now that the objects are known. It does nothing for a nil selection.
func (s *selection) settle(existing []securables) {
	if s != nil && s.listed != nil && slices.ContainsFunc(s.Objects, func(object string) bool { return strings.ContainsAny(object, `."`) }) {
		s.list(existing)
	}
}

func (s *selection) takesKind(kind acl.ObjectType) bool {
	namedSequence := s.Type == acl.OnTable && kind == acl.OnSequence && s.listed != nil
	namedRowType := s.Type == acl.OnType && kind == rowTypeKind && s.listed != nil
	return kind == s.Type || s.Type == acl.OnRoutine && kind.IsRoutine() || namedSequence || namedRowType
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
	switch {
	case s.inSchema() && strings.Contains(missing[0], ".") && s.Type != acl.OnColumn:
		return fmt.Errorf("%w in schema %q; an object of another schema needs a grant with that schema", err, s.Schema)
	case s.Type == acl.OnType:
		return fmt.Errorf("%w in schema %q; for an array list its element type, and for a multirange its range type", err, s.Schema)
	case s.inSchema():
		return fmt.Errorf("%w in schema %q", err, s.Schema)
	}
	return err
}
