package postgres

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

func planMembership(member Role, want Membership, server statement.Server) ([]statement.Statement, error) {
	if want.Inherit != nil || want.Set != nil {
		if err := server.Require(16, "a membership's inherit or set option"); err != nil {
			return nil, err
		}
	}
	if want.DefaultInherit {
		want.Inherit = &member.Inherit
	}
	grants := member.grantsOf(want)
	if len(grants) == 0 {
		return []statement.Statement{grantMembership(member.Name, want)}, nil
	}
	have := combine(grants)
	if have.givesNothing() && want.Inherit == nil && want.Set == nil {
		want.Inherit, want.Set = &member.Inherit, new(true)
	}
	want.Inherit, want.Set = cmp.Or(want.Inherit, have.Inherit), cmp.Or(want.Set, have.Set)
	var statements []statement.Statement
	if want.Admin && !have.Admin || isOn(want.Inherit) && isOff(have.Inherit) || isOn(want.Set) && isOff(have.Set) {
		statements = append(statements, grantMembership(member.Name, want))
	}
	for _, m := range grants {
		revoke := func(option string, excess bool) {
			if excess {
				statements = append(statements, revokeMembership(option+" OPTION FOR ", member.Name, m, server))
			}
		}
		revoke("ADMIN", m.Admin && !want.Admin)
		revoke("INHERIT", isOn(m.Inherit) && isOff(want.Inherit))
		revoke("SET", isOn(m.Set) && isOff(want.Set))
	}
	return statements, nil
}

func planMembershipDrop(member Role, like Membership, server statement.Server) []statement.Statement {
	var statements []statement.Statement
	for _, m := range member.grantsOf(like) {
		if !m.Implicit || server.Superuser {
			statements = append(statements, revokeMembership("", member.Name, m, server))
		}
	}
	return statements
}

// planMemberOf touches only the memberships that come or go, so the others keep their options. member is the role's new name.
func planMemberOf(member string, have Role, want []string, server statement.Server) []statement.Statement {
	var statements []statement.Statement
	held := have.MemberOf()
	for _, role := range slices.Sorted(slices.Values(want)) {
		if !slices.Contains(held, role) {
			statements = append(statements, grantMembership(member, Membership{Role: role}))
		}
	}
	for _, m := range have.Memberships {
		if !m.Implicit && !slices.Contains(want, m.Role) {
			statements = append(statements, revokeMembership("", member, m, server))
		}
	}
	return statements
}

func grantMembership(member string, m Membership) statement.Statement {
	var options []string
	if m.Admin {
		options = append(options, "ADMIN OPTION")
	}
	if m.Inherit != nil {
		options = append(options, fmt.Sprintf("INHERIT %t", *m.Inherit))
	}
	if m.Set != nil {
		options = append(options, fmt.Sprintf("SET %t", *m.Set))
	}
	sql := "GRANT " + sqltext.Identifier(m.Role) + " TO " + sqltext.Identifier(member)
	if len(options) > 0 {
		sql += " WITH " + strings.Join(options, ", ")
	}
	if isOff(m.Inherit) || isOff(m.Set) {
		return statement.New(sql)
	}
	return statement.New(sql).With(statement.Effect{Verb: statement.Joins, Object: roleObject(member), To: m.Role})
}

// revokeMembership names the grantor from PostgreSQL 16, where a plain REVOKE passes over another role's grant with only a
// warning. Only a superuser may name a superuser. RDS records its own as every grantor, and lets a plain REVOKE through.
func revokeMembership(option, member string, m Membership, server statement.Server) statement.Statement {
	s := statement.New("REVOKE " + option + sqltext.Identifier(m.Role) + " FROM " + sqltext.Identifier(member))
	if server.AtLeast(16) && (server.Superuser || !m.BySuperuser) {
		s = statement.New(s.SQL+" GRANTED BY "+sqltext.Identifier(m.Grantor), m.Grantor)
	}
	s.DemotesAdmin = member == server.Admin
	return s
}
