// Package acl works out which GRANT and REVOKE statements take a role from the privileges that it has to those that it
// should have.
package acl

import (
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
)

// Privileges is a set of privileges.
type Privileges uint32

// The privileges, in the order of privilegeNames.
const (
	Select Privileges = 1 << iota
	Insert
	Update
	Delete
	Truncate
	References
	Trigger
	Maintain
	Create
	Connect
	Temporary
	Usage
	Execute
	Set
	AlterSystem
	// All stands for every privilege that the kind of object has on the server at hand: see ObjectType.Expand.
	All
	// Unknown stands in a preview for privileges that are not known until apply.
	Unknown
)

const privilegeNames = "SELECT,INSERT,UPDATE,DELETE,TRUNCATE,REFERENCES,TRIGGER,MAINTAIN,CREATE,CONNECT,TEMPORARY,USAGE,EXECUTE,SET,ALTER SYSTEM,ALL"

// ParsePrivilege reads a privilege's name as GRANT does, and returns 0 for anything else.
func ParsePrivilege(name string) Privileges {
	if name == sqltext.Unknown {
		return Unknown
	}
	switch name = strings.ToUpper(strings.Join(strings.Fields(name), " ")); name {
	case "TEMP":
		return Temporary
	case "ALL PRIVILEGES":
		return All
	}
	privilege := Select
	for known := range strings.SplitSeq(privilegeNames, ",") {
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
	for i, name := range strings.Split(privilegeNames, ",") {
		if p&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	if p&Unknown != 0 {
		names = append(names, sqltext.Unknown)
	}
	return names
}

func (p Privileges) String() string {
	if p == 0 {
		return "nothing"
	}
	return strings.Join(p.Names(), ", ")
}
