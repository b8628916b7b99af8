package acl

import "fmt"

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

// Without is the part of a that b lacks. Its Grantable may exceed its Held: then only the option is lacking.
func (a Access) Without(b Access) Access { return Access{a.Held &^ b.Held, a.Grantable &^ b.Grantable} }

// Within is the part of a that concerns the given privileges.
func (a Access) Within(scope Privileges) Access { return Access{a.Held & scope, a.Grantable & scope} }

// Covers reports whether a has all that b has.
func (a Access) Covers(b Access) bool { return b.Without(a) == Access{} }

func (a Access) String() string {
	if a.Grantable == 0 {
		return a.Held.String()
	}
	return fmt.Sprintf("%s (grant option: %s)", a.Held, a.Grantable)
}
