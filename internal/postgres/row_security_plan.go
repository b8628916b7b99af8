package postgres

import (
	"slices"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// planRowSecurity makes one transaction, so no query sees a part of the change.
func planRowSecurity(have, want RowSecurity, isStored func(written, printed string) bool) statement.Plan {
	var commands, dropped []string
	for _, p := range have.Policies {
		wanted, stays := want.Policy(p.Name)
		if !stays || !p.canBecome(wanted) {
			commands = append(commands, "DROP POLICY "+p.on(have.Table))
		}
		if !stays {
			dropped = append(dropped, sqltext.Identifier(p.Name))
		}
	}
	for _, p := range want.Policies {
		if old, exists := have.Policy(p.Name); !exists || !old.canBecome(p) {
			commands = append(commands, p.create(have.Table))
		} else if clauses := p.clauses(old, isStored); clauses != "" {
			commands = append(commands, "ALTER POLICY "+p.on(have.Table)+clauses)
		}
	}
	if switches := rowSecuritySwitches(have, want); len(switches) > 0 {
		commands = append(commands, "ALTER TABLE ONLY "+have.sql()+" "+strings.Join(switches, ", "))
	}
	statements := make([]statement.Statement, len(commands))
	for i, command := range commands {
		statements[i] = statement.New(command, have.Owner, have.SchemaOwner).Blocking(statement.ReadsAndWrites, have.describe())
	}
	plan := statement.InTransaction(have.Database, statements...)
	if len(dropped) > 0 {
		plan.Warnings = []statement.Warning{{Summary: "Policies of " + have.describe() + " are dropped", Detail: "No policy block has " + sqltext.SomeOf(dropped) + "."}}
	}
	return plan
}

func rowSecuritySwitches(have, want RowSecurity) (switches []string) {
	if have.Enabled != want.Enabled {
		switches = append(switches, map[bool]string{true: "ENABLE", false: "DISABLE"}[want.Enabled]+" ROW LEVEL SECURITY")
	}
	if have.Force != want.Force {
		switches = append(switches, map[bool]string{true: "FORCE", false: "NO FORCE"}[want.Force]+" ROW LEVEL SECURITY")
	}
	return switches
}

func warnOfDestroyedRowSecurity(have RowSecurity, disable bool) []statement.Warning {
	switch {
	case !have.Enabled:
		return nil
	case disable:
		return []statement.Warning{{Summary: "The table is opened", Detail: "Row security is turned off, so a role with privileges on the table reaches all its rows."}}
	}
	return []statement.Warning{{
		Summary: "The table stays closed",
		Detail:  "Its policies are dropped and row security stays on, so the roles that it binds reach no rows. To open the table instead, first apply disable_on_destroy = true.",
	}}
}

func (p Policy) on(t Table) string { return sqltext.Identifier(p.Name) + " ON " + t.sql() }

// canBecome reports whether ALTER POLICY can turn p into want. Unlike a drop and a create, ALTER POLICY keeps the policy's comment.
func (p Policy) canBecome(want Policy) bool {
	return p.Command == want.Command && p.Restrictive == want.Restrictive && (want.Using != "" || p.Using == "") && (want.WithCheck != "" || p.WithCheck == "")
}

func (p Policy) create(t Table) string {
	command := "CREATE POLICY " + p.on(t)
	if p.Restrictive {
		command += " AS RESTRICTIVE"
	}
	return command + " FOR " + strings.ToUpper(p.Command) + p.clauses(Policy{}, nil)
}

// clauses returns the TO, USING and WITH CHECK clauses in which p differs from old.
func (p Policy) clauses(old Policy, isStored func(written, printed string) bool) string {
	var clauses string
	if !slices.Equal(p.Roles, old.Roles) {
		clauses += " TO " + sqltext.Identifiers(p.Roles)
	}
	expression := func(keyword, written, printed string) {
		if written != printed && (printed == "" || !isStored(written, printed)) {
			clauses += " " + keyword + " " + sqltext.Expression(written)
		}
	}
	expression("USING", p.Using, old.Using)
	expression("WITH CHECK", p.WithCheck, old.WithCheck)
	return clauses
}
