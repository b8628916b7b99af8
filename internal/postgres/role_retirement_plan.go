package postgres

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

const interimRoleComment = "Terraform is replacing a role by this one"

// retiredName is what a role is called once its replacement is under way. It still tells what the role was called.
func (d roleDependencies) retiredName() string {
	if IsRetiredRole(d.Name) {
		return d.Name
	}
	return interimName(retired, d.Name) + "_" + strconv.FormatInt(d.OID, 10)
}

// IsRetiredRole reports whether a name is that of a role whose replacement has been cut short.
func IsRetiredRole(name string) bool { return strings.HasPrefix(name, interimPrefix(retired)) }

// planRoleRetirement leaves the old role as it is until the step that renames it. From then on its name shows that the
// replacement must be finished. It returns a plan even with its refusal, for a preview.
func planRoleRetirement(role roleDependencies, drop RoleDrop, successor string, hasInterim bool, server statement.Server) (plan statement.Plan, refusal error) {
	interim, old := interimName(creating, successor), role.renamed(role.retiredName())
	if role.Name == interim { // An earlier apply has done all this, and its create has failed.
		return plan, nil
	}
	h := handOver{role: old, heir: interim, server: server}
	if !strings.HasPrefix(old.Name, interimName(retired, successor)) { // Under another name it is another role.
		h = newHandOver(role, drop, server)
		plan.Warnings, refusal = h.review()
	}
	h.role, h.keepsPolicies, h.successor = old, true, interim
	var steps []statement.Step
	if !hasInterim {
		steps = statement.InTransaction(server.Database,
			statement.New("CREATE ROLE "+sqltext.Identifier(interim)).With(roleObject(interim).Created("")),
			statement.New("COMMENT ON ROLE "+sqltext.Identifier(interim)+" IS "+sqltext.Literal(interimRoleComment))).Steps
	}
	joins, undo := planJoinPolicies(role, interim, server)
	if role.Name != old.Name {
		before := h
		before.role = role
		for _, trial := range before.planTrials() {
			trial.Undo = undo[len(joins):]
			steps = append(steps, trial)
		}
	}
	steps = append(steps, joins...)
	restricted := slices.ContainsFunc(role.Places, func(place rolePlace) bool {
		return slices.ContainsFunc(place.Policies, func(p rolePolicy) bool { return p.Restrictive })
	})
	if role.Name != old.Name {
		statements := planNoLogin(role, server)
		for _, m := range role.Members {
			// A restrictive policy binds a role's members too, who may have privileges of their own.
			if restricted && !isOff(m.Inherit) {
				statements = append(statements, grantMembership(m.Role, Membership{Role: interim, Inherit: m.Inherit, Set: m.Set}))
			}
		}
		for _, m := range role.Groups {
			if !slices.Contains(drop.ListedGroups, m.Role) {
				statements = append(statements, grantMembership(interim, m))
			}
		}
		statements = append(statements, planOwnerAndName("ALTER ROLE "+sqltext.Identifier(role.Name), roleObject(role.Name), "", "", old.Name)...)
		steps = append(steps, statement.Step{Database: server.Database, Statements: statements, Undo: undo})
	}
	plan.Steps = slices.Concat(steps, planEndSessions(old, server), h.planAndDrop(server))
	return plan, refusal
}

// planJoinPolicies puts interim into each policy that names the role. undo removes interim again, with what an earlier attempt has done.
func planJoinPolicies(role roleDependencies, interim string, server statement.Server) (steps, undo []statement.Step) {
	if !IsRetiredRole(role.Name) {
		undo = statement.InTransaction(server.Database, dropRole(interim)).Steps
	}
	for _, joined := range []bool{true, false} {
		for _, place := range role.Places {
			for _, policy := range filter(place.Policies, func(p rolePolicy) bool { return slices.Contains(p.Roles, interim) == joined }) {
				others, step := filter(policy.Roles, func(name string) bool { return name != interim }), statement.Step{Database: place.Database, Lock: "policies"}
				leave := step
				if !joined {
					join := policy.planRoles(append(slices.Clip(others), interim))
					step.Statements, step.Undo, step.MayBeStale = []statement.Statement{join}, undo, true
					step.Purpose = fmt.Sprintf("keeping policy %q of database %q for the new role", policy.Name, place.Database)
					steps, policy.Roles = append(steps, step), append(slices.Clip(others), interim)
				}
				if leave.Statements = []statement.Statement{policy.planRoles(others)}; undo != nil {
					undo = append([]statement.Step{leave}, undo...)
				}
			}
		}
	}
	return steps, undo
}

// planClosedDefaults keeps what the successor makes as closed to PUBLIC as what the old role made.
func (h handOver) planClosedDefaults(place rolePlace) (statements []statement.Statement) {
	for _, objects := range place.ClosedDefaults {
		if h.successor != "" {
			statements = append(statements, statement.New("ALTER DEFAULT PRIVILEGES FOR ROLE "+sqltext.Identifier(h.successor)+" REVOKE ALL ON "+objects+" FROM PUBLIC", h.successor))
		}
	}
	return statements
}

// IsInterimRole reports whether a name is that of a role whose create has yet to finish a replacement.
func IsInterimRole(name string) bool { return strings.HasPrefix(name, interimPrefix(creating)) }

// InterimRoleName is what a role that replaces another is called until its create has succeeded.
func InterimRoleName(name string) string { return interimName(creating, name) }

func (d roleDependencies) renamed(name string) roleDependencies {
	d.Places = slices.Clone(d.Places)
	for i, place := range d.Places {
		if at := slices.Index(place.Owners, d.Name); at >= 0 {
			d.Places[i].Owners = slices.Replace(slices.Clone(place.Owners), at, at+1, name)
		}
		d.Places[i].Schemas = slices.Clone(place.Schemas)
		for j, schema := range place.Schemas {
			if schema.Owner == d.Name {
				d.Places[i].Schemas[j].Owner = name
			}
		}
	}
	d.Name = name
	return d
}
