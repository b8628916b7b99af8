package postgres

import (
	"slices"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
)

// Scope is the same for all grants that can be on the same object for the same role.
func (g Grant) Scope() string {
	if strings.EqualFold(g.Role, acl.Public) {
		g.Role = acl.Public
	}
	if g.Type.ServerWide() && g.Type != acl.OnDatabase {
		g.Database = ""
	}
	return strings.Join([]string{g.Role, g.Database, g.Schema, g.Creator, string(g.Type.Family())}, "\x00")
}

// Conflicts reports whether two grants of one scope would undo each other on a server of a major version.
func (g Grant) Conflicts(other Grant, major int) bool {
	return (g.undoes(other, major) || other.undoes(g, major)) && g.overlaps(other)
}

func (g Grant) undoes(other Grant, major int) bool {
	mine, theirs := g.goal(major), other.goal(major)
	return !mine.Want.Covers(theirs.Want.Within(mine.Scope))
}

// overlaps is true only where two grants of one scope certainly share an object, since it cannot ask the server.
func (g Grant) overlaps(other Grant) bool {
	all, otherAll := len(g.Objects) == 0, len(other.Objects) == 0
	switch {
	case g.Type != other.Type && g.Type != acl.OnRoutine && other.Type != acl.OnRoutine:
		return false
	case all && otherAll:
		return true
	case all:
		return g.Type == other.Type || g.Type == acl.OnRoutine
	case otherAll:
		return other.overlaps(g)
	case g.Type == acl.OnColumn && !slices.ContainsFunc(g.Columns, func(column string) bool { return slices.Contains(other.Columns, column) }):
		return false
	}
	return slices.ContainsFunc(g.Objects, func(a string) bool {
		return slices.ContainsFunc(other.Objects, func(b string) bool {
			return g.unqualified(a) == g.unqualified(b) || g.Type.IsRoutine() && g.sameRoutine(a, b)
		})
	})
}

func (g Grant) sameRoutine(a, b string) bool {
	nameA, argumentsA, signedA := sqltext.SplitSignature(a)
	nameB, argumentsB, signedB := sqltext.SplitSignature(b)
	return g.unqualified(nameA) == g.unqualified(nameB) && (!signedA || !signedB || slices.EqualFunc(argumentsA, argumentsB, strings.EqualFold))
}
