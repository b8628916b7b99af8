package acl

import (
	"cmp"
	"strings"
)

// Goal is what a grantee should hold on an object: all of Want and, among the privileges of Scope, nothing but Want and Spare.
type Goal struct {
	Want, Spare Access
	Scope       Privileges
}

// Change is one GRANT or REVOKE, less its grantee and objects.
type Change struct {
	Revoke bool
	// Option means WITH GRANT OPTION, or GRANT OPTION FOR.
	Option     bool
	Privileges Privileges
	// Grantor is set to revoke what a role other than the owner granted, which only that role can do.
	Grantor string
}

// Changes returns the least that takes a grantee to its goal, grants first.
func (l List) Changes(grantee, owner string, goal Goal) []Change {
	if grantee == owner {
		// An owner can always grant, whatever its entry says.
		goal.Want.Grantable = l.Access(grantee).Grantable & goal.Want.Held
	}
	changes := goal.Want.Without(l.Access(grantee)).Grants()
	positions := map[Change]int{}
	for _, entry := range l[grantee] {
		excess := NewAccess(entry.Privilege, entry.Grantable).Within(goal.Scope).Without(goal.Want.With(goal.Spare))
		if excess == (Access{}) {
			continue
		}
		revoke := Change{Revoke: true, Option: excess.Held == 0}
		if entry.Grantor != owner {
			revoke.Grantor = entry.Grantor
		}
		if _, ok := positions[revoke]; !ok {
			positions[revoke], changes = len(changes), append(changes, revoke)
		}
		changes[positions[revoke]].Privileges |= entry.Privilege
	}
	return changes
}

// Grants returns the changes that give the access.
func (a Access) Grants() []Change {
	var changes []Change
	if plain := a.Held &^ a.Grantable; plain != 0 {
		changes = append(changes, Change{Privileges: plain})
	}
	if a.Grantable != 0 {
		changes = append(changes, Change{Privileges: a.Grantable, Option: true})
	}
	return changes
}

// Compare gives changes a fixed order, with grants before revokes.
func (c Change) Compare(other Change) int {
	rank := func(c Change) (rank int) {
		if c.Revoke {
			rank += 2
		}
		if c.Option {
			rank++
		}
		return rank
	}
	return cmp.Or(cmp.Compare(rank(c), rank(other)), cmp.Compare(other.Grantor, c.Grantor), cmp.Compare(c.Privileges, other.Privileges))
}

// SQL spells the change for a quoted grantee, the text after ON, and quoted columns if any.
func (c Change) SQL(grantee, objects, columns string) string {
	if columns != "" {
		columns = " (" + columns + ")"
	}
	body := strings.Join(c.Privileges.Names(), columns+", ") + columns + " ON " + objects
	switch {
	case c.Revoke && c.Option:
		return "REVOKE GRANT OPTION FOR " + body + " FROM " + grantee
	case c.Revoke:
		return "REVOKE " + body + " FROM " + grantee
	case c.Option:
		return "GRANT " + body + " TO " + grantee + " WITH GRANT OPTION"
	}
	return "GRANT " + body + " TO " + grantee
}
