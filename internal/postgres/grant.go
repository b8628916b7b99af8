package postgres

import (
	"fmt"
	"slices"
)

// Grant is the privileges of one role on some objects of one type.
type Grant struct {
	Role, Database, Schema string
	Type                   ObjectType
	// Objects is empty for all of the type in the schema. A routine's name alone stands for all its overloads.
	Objects, Columns []string
	// Creator is set for default privileges: they are on the objects that this role makes from now on.
	Creator string
	Access  Access
	// Exclusive means that the role holds nothing else on the objects.
	Exclusive bool
}

// String describes the grant as its configuration does.
func (g Grant) String() string {
	objects := "all " + string(g.Type) + "s"
	switch {
	case g.Creator != "":
		objects = fmt.Sprintf("future %ss of %q", g.Type, g.Creator)
	case g.Type == OnDatabase, g.Type == OnSchema:
		objects = fmt.Sprintf("%s %q", g.Type, g.names()[0])
	case g.Type == OnColumn:
		objects = "columns " + identifiers(g.Columns) + " of " + identifiers(g.Objects)
	case len(g.Objects) > 0:
		objects = string(g.Type) + " " + identifiers(g.Objects)
	}
	if g.inSchema() && g.Schema != "" {
		objects += fmt.Sprintf(" in schema %q", g.Schema)
	}
	return fmt.Sprintf("%s on %s to %q", g.Access, objects, g.Role)
}

// inSchema reports whether the objects are found by their schema rather than by their own names.
func (g Grant) inSchema() bool { return g.Type.InSchema() && g.Type != OnSchema }

// names lists the objects, or nothing for all in a schema.
func (g Grant) names() []string {
	switch g.Type { //nolint:exhaustive // The other types list their objects.
	case OnDatabase:
		return []string{g.Database}
	case OnSchema:
		return []string{g.Schema}
	}
	return g.Objects
}

// bareNames is names with any signature cut off, for finding the candidates.
func (g Grant) bareNames() []string {
	names := slices.Clone(g.names())
	if g.Type.IsRoutine() {
		for _, object := range g.Objects {
			name, _, _ := SplitSignature(object)
			names = append(names, name)
		}
	}
	return names
}

// goal is what the grant asks for on each of its objects. A column takes one grant per privilege, so none is exclusive.
func (g Grant) goal(major int) goal {
	want := Access{g.Type.Expand(g.Access.Held, major), g.Type.Expand(g.Access.Grantable, major)}
	switch {
	case g.Type == OnColumn && g.Exclusive:
		return goal{want: want, scope: want.Held}
	case g.Exclusive:
		return goal{want: want, scope: ^All}
	}
	return goal{want: want}
}

// goalOn is goal for one kind of object. A grant on tables may name a sequence, as GRANT may: it then adds those of its
// privileges that a sequence has, and leaves the rest to grants on sequences.
func (g Grant) goalOn(kind ObjectType, major int) goal {
	if g.Type == OnTable && kind == OnSequence {
		g.Type, g.Exclusive, g.Access = kind, false, g.Access.within(kind.Privileges(major)|All)
	}
	return g.goal(major)
}

// normalized has the names as the server stores them.
func (g Grant) normalized() Grant {
	g.Role, g.Database, g.Schema, g.Creator = Truncate(g.Role), Truncate(g.Database), Truncate(g.Schema), Truncate(g.Creator)
	if !g.Type.InSchema() {
		g.Schema = ""
	}
	return g
}

// home is the database whose connections serve the grant. Privileges on a database can be changed while it is closed.
func (c *Client) home(g Grant) string {
	if g.Type == OnDatabase {
		return c.options.Database
	}
	return g.Database
}
