package postgres

import (
	"fmt"
	"slices"
	"strings"
)

// Privileges is a set of privileges.
type Privileges uint16

// The privileges, in the order of privilegeNames.
const (
	Select Privileges = 1 << iota
	Insert
	Update
	Delete
	TruncateTable
	References
	Trigger
	Maintain
	Create
	Connect
	Temporary
	Usage
	Execute
	// All stands for every privilege that the kind of object has on the server at hand: see ObjectType.Expand.
	All
)

const privilegeNames = "SELECT INSERT UPDATE DELETE TRUNCATE REFERENCES TRIGGER MAINTAIN CREATE CONNECT TEMPORARY USAGE EXECUTE ALL"

// ParsePrivilege reads a privilege's name as GRANT does, and returns 0 for anything else.
func ParsePrivilege(name string) Privileges {
	switch name = strings.ToUpper(strings.Join(strings.Fields(name), " ")); name {
	case "TEMP":
		return Temporary
	case "ALL PRIVILEGES":
		return All
	}
	privilege := Select
	for known := range strings.SplitSeq(privilegeNames, " ") {
		if known == name {
			return privilege
		}
		privilege <<= 1
	}
	return 0
}

// ParsePrivileges reads several names, passing over unknown ones.
func ParsePrivileges(names []string) Privileges {
	var set Privileges
	for _, name := range names {
		set |= ParsePrivilege(name)
	}
	return set
}

// UnmarshalText reads one name from the server.
func (p *Privileges) UnmarshalText(name []byte) error {
	*p = ParsePrivilege(string(name))
	return nil
}

// Names lists the set.
func (p Privileges) Names() []string {
	names := []string{}
	for i, name := range strings.Fields(privilegeNames) {
		if p&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}

func (p Privileges) String() string {
	if p == 0 {
		return "nothing"
	}
	return strings.Join(p.Names(), ", ")
}

// Access is what one grantee may do with one object. Grantable is the part of Held that it may pass on.
type Access struct{ Held, Grantable Privileges }

// NewAccess gives the grant option to all of the privileges or to none.
func NewAccess(privileges Privileges, grantable bool) Access {
	if grantable {
		return Access{privileges, privileges}
	}
	return Access{Held: privileges}
}

// With adds two accesses up.
func (a Access) With(b Access) Access { return Access{a.Held | b.Held, a.Grantable | b.Grantable} }

// without is the part of a that b lacks. Its Grantable may exceed its Held: then only the option is lacking.
func (a Access) without(b Access) Access { return Access{a.Held &^ b.Held, a.Grantable &^ b.Grantable} }

func (a Access) within(scope Privileges) Access { return Access{a.Held & scope, a.Grantable & scope} }

func (a Access) covers(b Access) bool { return b.without(a) == Access{} }

func (a Access) String() string {
	if a.Grantable == 0 {
		return a.Held.String()
	}
	return fmt.Sprintf("%s (grant option: %s)", a.Held, a.Grantable)
}

// ObjectType is a kind of object that takes privileges, named as in a configuration.
type ObjectType string

// The object types.
const (
	OnDatabase  ObjectType = "database"
	OnSchema    ObjectType = "schema"
	OnTable     ObjectType = "table"
	OnColumn    ObjectType = "column"
	OnSequence  ObjectType = "sequence"
	OnFunction  ObjectType = "function"
	OnProcedure ObjectType = "procedure"
	OnRoutine   ObjectType = "routine"
	OnType      ObjectType = "type"
	OnWrapper   ObjectType = "foreign_data_wrapper"
	OnServer    ObjectType = "foreign_server"
)

// Privileges returns all that the type has on a server of a major version, where 0 means the latest.
func (t ObjectType) Privileges(major int) Privileges {
	switch t {
	case OnDatabase:
		return Create | Connect | Temporary
	case OnSchema:
		return Create | Usage
	case OnTable:
		all := Select | Insert | Update | Delete | TruncateTable | References | Trigger
		if major == 0 || major >= 17 {
			all |= Maintain
		}
		return all
	case OnColumn:
		return Select | Insert | Update | References
	case OnSequence:
		return Usage | Select | Update
	case OnFunction, OnProcedure, OnRoutine:
		return Execute
	case OnType, OnWrapper, OnServer:
		return Usage
	}
	return 0
}

// Expand replaces All by what it stands for.
func (t ObjectType) Expand(p Privileges, major int) Privileges {
	if p&All != 0 {
		return p&^All | t.Privileges(major)
	}
	return p
}

// IsRoutine reports whether the type's objects are named with an optional signature.
func (t ObjectType) IsRoutine() bool { return t == OnFunction || t == OnProcedure || t == OnRoutine }

// InSchema reports whether a grant on the type names a schema.
func (t ObjectType) InSchema() bool {
	return !slices.Contains([]ObjectType{OnDatabase, OnWrapper, OnServer}, t)
}

// keyword is the type's name in GRANT.
func (t ObjectType) keyword() string {
	if t == OnColumn {
		return "TABLE"
	}
	return strings.ToUpper(strings.ReplaceAll(string(t), "_", " "))
}

// family is the same for types that can name the same object.
func (t ObjectType) family() ObjectType {
	if t.IsRoutine() {
		return OnRoutine
	}
	return t
}
