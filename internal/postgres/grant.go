package postgres

import (
	"fmt"
	"slices"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
)

// Grant is the privileges of one role on some objects of one type. Its Schema is empty for a type that lives in no schema.
type Grant struct {
	Role, Database, Schema string
	Type                   acl.ObjectType
	// Objects is empty for all of the type in the schema. A routine's name alone stands for all its overloads.
	Objects, Columns []string
	// Creator is set for default privileges: they are on the objects that this role makes from now on.
	Creator string
	Access  acl.Access
	// Exclusive means that the role holds nothing else on the objects.
	Exclusive bool
	// Cascade lets a revoke also take what the role has passed on to others.
	Cascade bool

	// ObjectIDs are what Objects have named so far, on the server whose ID is System.
	ObjectIDs []int64
	System    string
}

// The keys of a grant's [statement.OIDs].
const (
	GrantRole     = "role"
	GrantCreator  = "owner"
	GrantDatabase = "database"
	GrantSchema   = "schema"
	GrantObjects  = "objects"
)

// String describes the grant as its configuration does.
func (g Grant) String() string {
	objects := "all " + string(g.Type) + "s"
	switch {
	case g.Creator != "":
		objects = fmt.Sprintf("future %ss of %q", g.Type, g.Creator)
	case g.Type == acl.OnDatabase, g.Type == acl.OnSchema:
		objects = fmt.Sprintf("%s %q", g.Type, g.names()[0])
	case g.Type == acl.OnColumn:
		objects = "columns " + sqltext.Identifiers(g.Columns) + " of " + sqltext.Identifiers(g.Objects)
	case len(g.Objects) > 0:
		objects = string(g.Type) + " " + sqltext.Identifiers(g.Objects)
	}
	if g.inSchema() && g.Schema != "" {
		objects += fmt.Sprintf(" in schema %q", g.Schema)
	}
	return fmt.Sprintf("%s on %s to %q", g.Access, objects, g.Role)
}

// inSchema reports whether the objects are found by their schema rather than by their own names.
func (g Grant) inSchema() bool { return g.Type.InSchema() && g.Type != acl.OnSchema }

// names lists the objects, or nothing for all in a schema.
func (g Grant) names() []string {
	switch g.Type {
	case acl.OnDatabase:
		return []string{g.Database}
	case acl.OnSchema:
		return []string{g.Schema}
	}
	return g.Objects
}

// bareNames has every name that an object of the list may have, for finding the candidates.
func (g Grant) bareNames() []string {
	names := slices.Clone(g.names())
	for _, object := range g.Objects {
		if g.Type.IsRoutine() {
			object, _, _ = sqltext.SplitSignature(object)
		}
		names = append(names, object, g.unqualified(object))
	}
	return names
}

// unqualified takes the grant's schema and any double quotes off an object's name, and gives a parameter its stored name.
func (g Grant) unqualified(name string) string {
	if g.Type == acl.OnParameter {
		return storedParameterName(name)
	}
	return sqltext.Unqualified(name, g.Schema)
}

// goal is what the grant asks for on each of its objects. A column takes one grant per privilege, so none is exclusive.
func (g Grant) goal(major int) acl.Goal {
	want := acl.Access{Held: g.Type.Expand(g.Access.Held, major), Grantable: g.Type.Expand(g.Access.Grantable, major)}
	switch {
	case g.Type == acl.OnColumn && g.Exclusive:
		return acl.Goal{Want: want, Scope: want.Held}
	case g.Exclusive:
		return acl.Goal{Want: want, Scope: ^acl.All}
	}
	return acl.Goal{Want: want}
}

// goalOn is goal for one kind of object. A grant on tables may name a sequence, as GRANT may: it then adds those of its
// privileges that a sequence has, and leaves the rest to grants on sequences.
func (g Grant) goalOn(kind acl.ObjectType, major int) acl.Goal {
	if g.Type == acl.OnTable && kind == acl.OnSequence {
		g.Type, g.Exclusive, g.Access = kind, false, g.Access.Within(kind.Privileges(major)|acl.All)
	}
	return g.goal(major)
}

// home is the database whose connections serve the grant. Privileges on a database can be changed while it is closed.
// An advisory lock holds within one database, so all grants on server-wide objects must meet in the same.
func (g Grant) home(providerDatabase string) string {
	if g.Type.ServerWide() {
		return providerDatabase
	}
	return g.Database
}

// lockName is the same for all grants that can change the same catalog row.
func (g Grant) lockName() string {
	if g.Type == acl.OnDatabase {
		return databaseLock(g.Database)
	}
	if g.Creator != "" {
		return "default privileges " + g.Creator + " " + g.Schema
	}
	if g.Type == acl.OnColumn {
		g.Type = acl.OnTable
	}
	return string(g.Type.Family()) + " " + g.Schema
}
