package executor

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// borrowedRole is a role whose rights the admin lacks.
type borrowedRole struct {
	Name string
	// Circular is the role's own membership in the admin, if it has one. The server allows no cycle, so that membership
	// is revoked and granted again, within one transaction.
	Circular *circularMembership
	// Exposed says that others would notice a committed membership: the admin has members, who would get the role's rights
	// too, or the role is in rds_iam, whose members cannot log in with a password.
	Exposed bool
}

type circularMembership struct {
	Admin        bool
	Inherit, Set *bool
}

// lackingRights is the roles whose rights a step needs and the admin lacks.
type lackingRights struct {
	roles []borrowedRole
	// currentUser is the admin, or the role that its sessions switch to.
	currentUser string
}

// borrowing is the statements that take the rights of some roles, and those that give the rights back.
type borrowing struct{ borrow, giveBack []statement.Statement }

// planBorrowing makes member inherit from the roles, by way of a temporary role.
func planBorrowing(roles []borrowedRole, member, temporaryRole string, server statement.Server) borrowing {
	if len(roles) == 0 {
		return borrowing{}
	}
	// One order for all writes keeps them from deadlocking on the roles.
	roles = slices.SortedFunc(slices.Values(roles), func(a, b borrowedRole) int { return cmp.Compare(a.Name, b.Name) })
	roles = slices.CompactFunc(roles, func(a, b borrowedRole) bool { return a.Name == b.Name })
	temporary, admin, options := sqltext.Identifier(temporaryRole), sqltext.Identifier(member), ""
	if server.AtLeast(16) {
		options = " WITH INHERIT true, SET true"
	}
	// The admin joins the temporary role first, so that a membership cycle fails the GRANT of the role that causes the cycle.
	b := borrowing{
		borrow:   []statement.Statement{tryFor(anyRole, "CREATE ROLE "+temporary), tryFor(anyRole, "GRANT "+temporary+" TO "+admin+options)},
		giveBack: []statement.Statement{statement.New("DROP ROLE IF EXISTS " + temporary)},
	}
	for _, role := range roles {
		name := sqltext.Identifier(role.Name)
		if m := role.Circular; m != nil {
			b.borrow = append(b.borrow, tryFor(role.Name, "REVOKE "+admin+" FROM "+name))
			b.giveBack = append(b.giveBack, tryFor(role.Name, "GRANT "+admin+" TO "+name+m.options()))
		}
		b.borrow = append(b.borrow, tryFor(role.Name, "GRANT "+name+" TO "+temporary+options))
	}
	return b
}

// anyRole is the Borrows of a statement without which no role can be borrowed. No role has this name.
const anyRole = "public"

func tryFor(role, sql string) statement.Statement {
	return statement.Statement{SQL: sql, Borrows: role}
}

func (m circularMembership) options() string {
	switch {
	case m.Inherit != nil:
		return fmt.Sprintf(" WITH ADMIN %t, INHERIT %t, SET %t", m.Admin, *m.Inherit, *m.Set)
	case m.Admin:
		return " WITH ADMIN OPTION"
	}
	return ""
}

// around puts the borrowing into one transaction with the statements, where no other session ever sees the memberships.
// A role must exist to be borrowed, and must be given back before it is dropped.
func (b borrowing) around(statements []statement.Statement) []statement.Statement {
	does := func(s statement.Statement, verb statement.Verb) bool {
		return s.Effect.Verb == verb && s.Effect.Object.Kind == statement.Role
	}
	first, end := slices.IndexFunc(statements, func(s statement.Statement) bool { return does(s, statement.Creates) })+1, len(statements)
	if end > first && does(statements[end-1], statement.Drops) {
		end--
	}
	return slices.Concat(statements[:first], b.borrow, statements[first:end], b.giveBack, statements[end:])
}

// enclosure is what goes before and after a statement that no transaction can hold. Each list is one transaction.
type enclosure struct{ before, after []statement.Statement }

// planSwitch has the session act as the first role in a statement's Rights, if the admin lacks that role. The server checks membership
// only when SET ROLE runs, so the borrowed membership is removed again before anything is committed.
func planSwitch(s statement.Statement, lacking lackingRights, temporaryRole string, server statement.Server) enclosure {
	i := slices.IndexFunc(lacking.roles, func(role borrowedRole) bool { return len(s.Rights) > 0 && role.Name == s.Rights[0] })
	if i < 0 {
		return enclosure{}
	}
	actor := lacking.roles[i]
	return enclosure{
		before: planBorrowing([]borrowedRole{actor}, server.Login, temporaryRole, server).around([]statement.Statement{
			tryFor(actor.Name, "SET ROLE "+sqltext.Identifier(actor.Name)), statement.New("SET LOCAL role TO DEFAULT"),
		}),
		after: []statement.Statement{statement.New("RESET ROLE")},
	}
}

// planCommittedBorrowing is for a statement that needs several roles' rights at once. It leaves out Exposed and Circular roles, because
// other sessions would notice the committed change of memberships.
func planCommittedBorrowing(lacking lackingRights, temporaryRole string, server statement.Server) enclosure {
	roles := slices.DeleteFunc(slices.Clone(lacking.roles), func(role borrowedRole) bool { return role.Exposed || role.Circular != nil })
	b := planBorrowing(roles, lacking.currentUser, temporaryRole, server)
	return enclosure{b.borrow, b.giveBack}
}
