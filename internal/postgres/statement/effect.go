package statement

import "github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"

// Kind is a kind of object, as messages name it.
type Kind string

// The kinds of object that other objects refer to, or that a write looks for before it creates them.
const (
	Role          Kind = "role"
	Database      Kind = "database"
	Schema        Kind = "schema"
	Extension     Kind = "extension"
	Function      Kind = "function"
	Index         Kind = "index"
	ForeignServer Kind = "server"
	Slot          Kind = "replication slot"
	Publication   Kind = "publication"
	Subscription  Kind = "subscription"
)

// Object names an object. Database and Schema are set only for what lives in them.
type Object struct {
	Kind                   Kind
	Database, Schema, Name string
	// Arguments lists a function's input types, as the server prints them.
	Arguments string
}

// Verb is what a statement does to an object.
type Verb uint8

// The verbs. The zero Verb is for a statement that changes nothing that another statement depends on.
const (
	Creates Verb = iota + 1
	Drops
	Renames
	ChangesOwner
	// HandsOver gives all that a role owns to another role.
	HandsOver
	// Joins makes a role a member of another role.
	Joins
	// Closes revokes from PUBLIC some of what a new object gives it.
	Closes
)

// Effect is what a statement changes that the statements of other resources can depend on.
type Effect struct {
	Verb   Verb
	Object Object
	// To is the new name after Renames, and otherwise the owner, the heir or the role that is joined.
	To string
	// Template is the database that a new database is a copy of.
	Template string
	// Privileges are those of Closes.
	Privileges acl.Privileges
}

// Created is the effect of creating the object. An empty owner is the admin.
func (o Object) Created(owner string) Effect { return Effect{Verb: Creates, Object: o, To: owner} }

// Dropped is the effect of dropping the object.
func (o Object) Dropped() Effect { return Effect{Verb: Drops, Object: o} }

// Renamed is the effect of renaming the object.
func (o Object) Renamed(name string) Effect { return Effect{Verb: Renames, Object: o, To: name} }

// GivenTo is the effect of changing the object's owner.
func (o Object) GivenTo(owner string) Effect { return Effect{Verb: ChangesOwner, Object: o, To: owner} }
