package postgres

import (
	"slices"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
)

// Access is every role's privileges in one schema or, if Schema is empty, on one database.
type Access struct {
	Database, Schema string
	Grants           []AccessGrant
	// Ignored are the roles whose privileges are left alone.
	Ignored []string
}

// AccessGrant is privileges of one role.
type AccessGrant struct {
	Role string
	// Objects is empty to mean all current and future objects of the schema. A routine's name alone stands for all its overloads.
	Objects []string
	// Privileges is keyed by object type: [Access.Container] for the schema or the database itself, and [ContentTypes] for the rest.
	Privileges map[acl.ObjectType]acl.Privileges
}

// ContentTypes lists the families of object that a schema holds.
func ContentTypes() []acl.ObjectType {
	return []acl.ObjectType{acl.OnTable, acl.OnSequence, acl.OnRoutine, acl.OnType}
}

// Container is the type of the schema or the database itself.
func (a Access) Container() acl.ObjectType {
	if a.Schema == "" {
		return acl.OnDatabase
	}
	return acl.OnSchema
}

// String names the schema or the database.
func (a Access) String() string {
	if a.Schema == "" {
		return "database " + a.Database
	}
	return "schema " + a.Database + "." + a.Schema
}

// entryPrivilege is the privilege that the admin needs to use the database (CONNECT) or the schema (USAGE).
func (a Access) entryPrivilege() acl.Privileges {
	if a.Schema == "" {
		return acl.Connect
	}
	return acl.Usage
}

func (a Access) grantOn(t acl.ObjectType, g AccessGrant) Grant {
	return Grant{Role: g.Role, Database: a.Database, Schema: a.Schema, Type: t, Objects: g.Objects, Access: acl.Access{Held: g.Privileges[t]}}
}

func (a Access) home(providerDatabase string) string {
	return a.grantOn(a.Container(), AccessGrant{}).home(providerDatabase)
}

// lockNames returns the advisory lock names of the grants that can change the same catalog rows as the Access.
func (a Access) lockNames() []string {
	names := []string{a.grantOn(a.Container(), AccessGrant{}).lockName()}
	for i := 0; a.Schema != "" && i < len(ContentTypes()); i++ {
		names = append(names, a.grantOn(ContentTypes()[i], AccessGrant{}).lockName())
	}
	return names
}

// MayCreate lists the roles that the grants let create objects in the schema.
func (a Access) MayCreate() (roles []string) {
	for _, g := range a.Grants {
		if g.Privileges[acl.OnSchema]&(acl.Create|acl.All) != 0 {
			roles = append(roles, g.Role)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(roles)))
}
