package postgres

import (
	"fmt"
	"slices"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// roleDependencies is what depends on a role, database by database.
type roleDependencies struct {
	Name   string
	Places []rolePlace
}

// rolePlace is what depends on a role in one database or, if Database is empty, among the server-wide objects.
type rolePlace struct {
	Database string
	// Owners own the objects concerned. A privilege can only be revoked with the rights of the object's owner.
	Owners                 []string
	OwnsTables, InPolicies bool
}

func (d roleDependencies) place(database string) rolePlace {
	if i := slices.IndexFunc(d.Places, func(p rolePlace) bool { return p.Database == database }); i >= 0 {
		return d.Places[i]
	}
	return rolePlace{Database: database}
}

func retiredRoleName(name string) string { return interimName("retired", name) }

func tablesOwnedBy(role string) string { return fmt.Sprintf("the tables that %q owns", role) }

func planRoleDrop(role roleDependencies, reassign, keep bool, server statement.Server) statement.Plan {
	switch {
	case keep && !reassign:
		return statement.Plan{}
	case keep:
		return statement.InTransaction(server.Database, planDisown(role, server.Database, server.Admin)...)
	case reassign:
		return statement.Plan{Steps: planReassignAndDropRole(role, server.Admin, server)}
	}
	return statement.InTransaction(server.Database, dropRole(role.Name))
}

// planRoleRetirement first finishes an earlier replacement that has left a retired role behind.
func planRoleRetirement(name string, earlier *roleDependencies, server statement.Server) statement.Plan {
	retired := sqltext.Identifier(retiredRoleName(name))
	plan := statement.InTransaction(server.Database,
		statement.New("ALTER ROLE "+sqltext.Identifier(name)+" RENAME TO "+retired).With(roleObject(name).Renamed(retiredRoleName(name))),
		statement.New("ALTER ROLE "+retired+" NOLOGIN"),
		statement.New("COMMENT ON ROLE "+retired+" IS "+sqltext.Literal("Holds objects until Terraform creates the role "+name)))
	if earlier != nil {
		plan.Steps = append(planReassignAndDropRole(*earlier, name, server), plan.Steps...)
	}
	return plan
}

// planReassignAndDropRole gives heir what a role owns and revokes the role's privileges, database by database, and drops the role.
func planReassignAndDropRole(role roleDependencies, heir string, server statement.Server) []statement.Step {
	var steps []statement.Step
	for _, place := range role.Places {
		if place.Database != "" && place.Database != server.Database {
			steps = append(steps, statement.Step{
				Database: place.Database, Statements: planDisown(role, place.Database, heir), MayBeStale: true,
				Purpose:   fmt.Sprintf("clearing the objects and privileges of role %q in database %q", role.Name, place.Database),
				Condition: "the role still has objects or privileges there",
			})
		}
	}
	last := append(planDisown(role, server.Database, heir), dropRole(role.Name))
	last[0].Effect = statement.Effect{Verb: statement.HandsOver, Object: roleObject(role.Name), To: heir}
	return append(steps, statement.Step{Database: server.Database, Statements: last, MayBeStale: true})
}

func planDisown(role roleDependencies, database, heir string) []statement.Statement {
	place, name := role.place(database), sqltext.Identifier(role.Name)
	rights := slices.Concat([]string{role.Name, heir, statement.DatabaseOwner}, place.Owners, role.place("").Owners)
	reassign, revoke := statement.New("REASSIGN OWNED BY "+name+" TO "+sqltext.Identifier(heir), rights...), statement.New("DROP OWNED BY "+name, rights...)
	if place.OwnsTables {
		reassign = reassign.Blocking(statement.ReadsAndWrites, tablesOwnedBy(role.Name))
	}
	if place.InPolicies {
		revoke = revoke.Blocking(statement.ReadsAndWrites, fmt.Sprintf("the tables whose policies name %q", role.Name))
	}
	return []statement.Statement{reassign, revoke}
}

func dropRole(name string) statement.Statement {
	return statement.New("DROP ROLE " + sqltext.Identifier(name)).With(roleObject(name).Dropped())
}
