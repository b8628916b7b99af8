package postgres

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

func roleLock(name string) string { return "role " + name }

// planRoleCreate takes a password that is hashed already. interim is what there is of a role that replaces another.
func planRoleCreate(interim *Role, want RoleChange, server statement.Server) statement.Plan {
	if interim != nil {
		want.Password = cmp.Or(want.Password, new(""))
		return statement.InTransaction(server.Database, planRoleUpdate(*interim, want, server)...)
	}
	blank := newRole(want.Name)
	create := roleCommand("CREATE", blank, want).With(roleObject(want.Name).Created(""))
	return statement.InTransaction(server.Database, slices.Concat(planNoSelfGrant(want.NewMembers, server), withServerHashing(create), planRoleExtras(blank, want, server))...)
}

// planRoleUpdate takes a password that is hashed already.
func planRoleUpdate(have Role, want RoleChange, server statement.Server) []statement.Statement {
	statements := planOwnerAndName("ALTER ROLE "+sqltext.Identifier(have.Name), roleObject(have.Name), "", "", want.Name)
	if len(roleClauses(have, want.Role)) > 0 || want.Password != nil {
		statements = append(statements, withServerHashing(roleCommand("ALTER", have, want))...)
	}
	return append(statements, planRoleExtras(have, want, server)...)
}

func roleCommand(verb string, have Role, want RoleChange) statement.Statement {
	command := masked(func(secret func(string) string) string {
		words := append([]string{verb, "ROLE", sqltext.Identifier(want.Name)}, roleClauses(have, want.Role)...)
		if want.Password != nil && *want.Password == "" {
			words = append(words, "PASSWORD NULL")
		} else if want.Password != nil {
			words = append(words, "PASSWORD "+sqltext.Literal(secret(*want.Password)))
		}
		return strings.Join(words, " ")
	})
	if want.clear != "" {
		command.Password, command.Unlogged = &statement.Password{Role: want.Name, Text: want.clear}, *want.Password == want.clear
	}
	return command
}

// withServerHashing asks for the same kind of verifier that the provider would make. Older servers default to md5.
func withServerHashing(command statement.Statement) []statement.Statement {
	if !command.Unlogged {
		return []statement.Statement{command}
	}
	return []statement.Statement{statement.New("SET LOCAL password_encryption = 'scram-sha-256'"), command}
}

// roleClauses names only what changes, because most admins may not even mention SUPERUSER or REPLICATION.
func roleClauses(have, want Role) []string {
	var clauses []string
	flag := func(keyword string, have, want bool) {
		if have && !want {
			clauses = append(clauses, "NO"+keyword)
		} else if want && !have {
			clauses = append(clauses, keyword)
		}
	}
	flag("SUPERUSER", have.Superuser, want.Superuser)
	flag("CREATEDB", have.CreateDB, want.CreateDB)
	flag("CREATEROLE", have.CreateRole, want.CreateRole)
	flag("INHERIT", have.Inherit, want.Inherit)
	flag("LOGIN", have.Login, want.Login)
	flag("REPLICATION", have.Replication, want.Replication)
	flag("BYPASSRLS", have.BypassRLS, want.BypassRLS)
	if have.ConnectionLimit != want.ConnectionLimit {
		clauses = append(clauses, fmt.Sprintf("CONNECTION LIMIT %d", want.ConnectionLimit))
	}
	if have.ValidUntil != want.ValidUntil {
		clauses = append(clauses, "VALID UNTIL "+sqltext.Literal(want.ValidUntil))
	}
	return clauses
}

// planRoleExtras changes what CREATE ROLE and ALTER ROLE have no clause for.
func planRoleExtras(have Role, want RoleChange, server statement.Server) []statement.Statement {
	return slices.Concat(planComment("ROLE "+sqltext.Identifier(want.Name), have.Comment, want.Comment),
		planMemberships(have, want, server), planGroupMembers(want.Name, have, want.NewMembers, server), planRoleSettings(want.Name, have.Settings, want.Settings))
}

func planMemberships(have Role, want RoleChange, server statement.Server) []statement.Statement {
	switch {
	case want.MemberOf != nil:
		return planMemberOf(want.Name, have, *want.MemberOf, server)
	case len(want.Leaves) > 0:
		stays := Role{Memberships: filter(have.Memberships, func(m Membership) bool {
			return !slices.Contains(want.LeavesOIDs, m.RoleOID) &&
				!slices.ContainsFunc(want.Leaves, func(name string) bool { return m.Role == name || m.Role == interimName(creating, name) })
		})}
		return planMemberOf(want.Name, have, stays.MemberOf(), server)
	}
	return nil
}

func planRoleSettings(role string, have, want RoleSettings) []statement.Statement {
	var statements []statement.Statement
	change := func(name string, differs, unset bool, value string, rights ...string) {
		switch alter := "ALTER ROLE " + sqltext.Identifier(role); {
		case !differs:
		case unset:
			statements = append(statements, statement.New(alter+" RESET "+name))
		default:
			statements = append(statements, statement.New(alter+" SET "+name+" TO "+value, rights...))
		}
	}
	change("search_path", !slices.Equal(have.SearchPath, want.SearchPath), len(want.SearchPath) == 0, sqltext.Literals(want.SearchPath))
	// The server checks this value against the admin's own memberships.
	change("role", have.AssumeRole != want.AssumeRole, want.AssumeRole == "", sqltext.Literal(want.AssumeRole), want.AssumeRole)
	change("statement_timeout", have.StatementTimeout != want.StatementTimeout, want.StatementTimeout == 0, strconv.Itoa(want.StatementTimeout))
	change("idle_in_transaction_session_timeout", have.IdleInTransactionTimeout != want.IdleInTransactionTimeout,
		want.IdleInTransactionTimeout == 0, strconv.Itoa(want.IdleInTransactionTimeout))
	return statements
}
