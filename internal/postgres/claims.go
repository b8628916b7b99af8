package postgres

import (
	"slices"
	"strings"
	"sync"
)

// claims are the grants that the configuration has declared so far in this run.
type claims struct {
	mu      sync.Mutex
	byScope map[claimScope][]Grant
}

// claimScope is shared by all grants that can be on the same object for the same role.
type claimScope struct {
	role, database, schema, creator string
	family                          ObjectType
}

func (g Grant) scope() claimScope {
	return claimScope{g.Role, g.Database, g.Schema, g.Creator, g.Type.family()}
}

// Claim records that the configuration declares a grant, so that removing another does not revoke what it gives. If it
// and an earlier one would undo each other, that one is returned.
func (c *Client) Claim(g Grant) (rival Grant, conflict bool) {
	g = g.normalized()
	c.claims.mu.Lock()
	defer c.claims.mu.Unlock()
	earlier := c.claims.byScope[g.scope()]
	c.claims.byScope[g.scope()] = append(earlier, g)
	major := c.KnownMajor()
	for _, other := range earlier {
		if (g.undoes(other, major) || other.undoes(g, major)) && g.overlaps(other) {
			return other, true
		}
	}
	return Grant{}, false
}

func (g Grant) undoes(other Grant, major int) bool {
	mine, theirs := g.goal(major), other.goal(major)
	return !mine.want.covers(theirs.want.within(mine.scope))
}

// overlaps is true only where two grants of one scope certainly share an object, since it cannot ask the server.
func (g Grant) overlaps(other Grant) bool {
	all, otherAll := len(g.Objects) == 0, len(other.Objects) == 0
	switch {
	case g.Type != other.Type && g.Type != OnRoutine && other.Type != OnRoutine:
		return false
	case all && otherAll:
		return true
	case all:
		return g.Type == other.Type || g.Type == OnRoutine
	case otherAll:
		return other.overlaps(g)
	case g.Type == OnColumn && !slices.ContainsFunc(g.Columns, func(column string) bool { return slices.Contains(other.Columns, column) }):
		return false
	}
	return slices.ContainsFunc(g.Objects, func(a string) bool {
		return slices.ContainsFunc(other.Objects, func(b string) bool { return a == b || g.Type.IsRoutine() && sameRoutine(a, b) })
	})
}

func sameRoutine(a, b string) bool {
	nameA, argumentsA, signedA := SplitSignature(a)
	nameB, argumentsB, signedB := SplitSignature(b)
	return nameA == nameB && (!signedA || !signedB || slices.EqualFunc(argumentsA, argumentsB, strings.EqualFold))
}

// near returns the claims that may be on the same objects as g.
func (c *claims) near(g Grant) []Grant {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.byScope[g.scope()])
}
