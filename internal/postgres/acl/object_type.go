package acl

import (
	"slices"
	"strings"
)

// ObjectType is a kind of object that takes privileges, named as in a configuration.
type ObjectType string

// The object types.
const (
	OnDatabase   ObjectType = "database"
	OnSchema     ObjectType = "schema"
	OnTable      ObjectType = "table"
	OnColumn     ObjectType = "column"
	OnSequence   ObjectType = "sequence"
	OnFunction   ObjectType = "function"
	OnProcedure  ObjectType = "procedure"
	OnRoutine    ObjectType = "routine"
	OnType       ObjectType = "type"
	OnWrapper    ObjectType = "foreign_data_wrapper"
	OnServer     ObjectType = "foreign_server"
	OnLanguage   ObjectType = "language"
	OnTablespace ObjectType = "tablespace"
	OnParameter  ObjectType = "parameter"
)

// Privileges returns all that the type has on a server of a major version, where 0 means the latest.
func (t ObjectType) Privileges(major int) Privileges {
	switch t {
	case OnDatabase:
		return Create | Connect | Temporary
	case OnSchema:
		return Create | Usage
	case OnTable:
		all := Select | Insert | Update | Delete | Truncate | References | Trigger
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
	case OnType, OnWrapper, OnServer, OnLanguage:
		return Usage
	case OnTablespace:
		return Create
	case OnParameter:
		return Set | AlterSystem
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
	return !slices.Contains([]ObjectType{OnDatabase, OnWrapper, OnServer, OnLanguage, OnTablespace, OnParameter}, t)
}

// ServerWide reports whether the type's objects are shared by all databases.
func (t ObjectType) ServerWide() bool {
	return t == OnDatabase || t == OnTablespace || t == OnParameter
}

// Keyword is the type's name in GRANT.
func (t ObjectType) Keyword() string {
	if t == OnColumn {
		return "TABLE"
	}
	return strings.ToUpper(strings.ReplaceAll(string(t), "_", " "))
}

// Family is the same for types that can name the same object.
func (t ObjectType) Family() ObjectType {
	if t.IsRoutine() {
		return OnRoutine
	}
	return t
}
