package executor

import (
	"cmp"
	"slices"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// borrowedRole is a role whose rights the admin lacks and may take.
type borrowedRole struct {
	Name string
	// Circular says that the role is a member of the admin. The server allows no cycle, so that membership is revoked meanwhile.
	Circular, CircularAdmin bool
}

// borrowing is the statements that take the rights of some roles, and those that give the rights back.
type borrowing struct {
	borrow, giveBack []statement.Statement
	circular         bool
}

func newBorrowing(roles []borrowedRole, temporaryRole string, server statement.Server) borrowing {
	if len(roles) == 0 {
		return borrowing{}
	}
	// One order for all writes keeps them from deadlocking on the roles.
	roles = slices.SortedFunc(slices.Values(roles), func(a, b borrowedRole) int { return cmp.Compare(a.Name, b.Name) })
	roles = slices.CompactFunc(roles, func(a, b borrowedRole) bool { return a.Name == b.Name })
	temporary, admin, options := sqltext.Identifier(temporaryRole), sqltext.Identifier(server.Login), ""
	if server.AtLeast(16) {
		options = " WITH INHERIT true, SET true"
	}
	b := borrowing{
		borrow:   []statement.Statement{statement.New("CREATE ROLE " + temporary)},
		giveBack: []statement.Statement{statement.New("DROP ROLE IF EXISTS " + temporary)},
	}
	for _, role := range roles {
		name := sqltext.Identifier(role.Name)
		if role.Circular {
			restore := "GRANT " + admin + " TO " + name
			if role.CircularAdmin {
				restore += " WITH ADMIN OPTION"
			}
			b.borrow, b.giveBack, b.circular = append(b.borrow, statement.New("REVOKE "+admin+" FROM "+name)), append(b.giveBack, statement.New(restore)), true
		}
		b.borrow = append(b.borrow, statement.New("GRANT "+name+" TO "+temporary+options))
	}
	b.borrow = append(b.borrow, statement.New("GRANT "+temporary+" TO CURRENT_USER"+options))
	return b
}

// around puts the borrowing into one transaction with the statements, where no other session ever sees the memberships.
// A role must exist to be borrowed, and must be given back before it is dropped.
func (b borrowing) around(statements []statement.Statement) []statement.Statement {
	does := func(s statement.Statement, verb statement.Verb) bool {
		return s.Effect.Verb == verb && s.Effect.Object.Kind == statement.Role
	}
	first, end := 0, len(statements)
	if end > 0 && does(statements[0], statement.Creates) {
		first++
	}
	if end > first && does(statements[end-1], statement.Drops) {
		end--
	}
	return slices.Concat(statements[:first], b.borrow, statements[first:end], b.giveBack, statements[end:])
}
