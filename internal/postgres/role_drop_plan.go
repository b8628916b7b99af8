package postgres

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// handOver gives an heir what a role owns, and revokes the role's privileges.
type handOver struct {
	role   roleDependencies
	heir   string
	server statement.Server
	// byDefault says that nobody has chosen the heir, so nothing may come to run with the heir's rights.
	byDefault bool
	// keepsPolicies says that no policy may go.
	keepsPolicies bool
	// successor is the role that replaces this one, if any does.
	successor string
}

func newHandOver(role roleDependencies, drop RoleDrop, server statement.Server) handOver {
	drop.Heir = cmp.Or(filter([]string{drop.Heir, server.Heir, ""}, func(heir string) bool { return heir != role.Name })...)
	return handOver{role: role, server: server, heir: cmp.Or(drop.Heir, server.Admin), byDefault: drop.Heir == "", keepsPolicies: drop.Keep}
}

// planRoleDrop returns a plan even with its refusal, for a preview.
func planRoleDrop(role roleDependencies, drop RoleDrop, server statement.Server) (plan statement.Plan, refusal error) {
	h := newHandOver(role, drop, server)
	switch {
	case drop.Keep && !drop.Reassign:
		return plan, nil
	case !drop.Reassign && len(role.Places) > 0: // The server refuses this, unless they have gone by then.
		return statement.InTransaction(server.Database, dropRole(role.Name)), nil
	case drop.Keep:
		plan = statement.InTransaction(server.Database, h.planAroundPolicies(server.Database)...)
	default:
		if role.Sessions || slices.ContainsFunc(role.Places, func(p rolePlace) bool { return p.InPolicies }) {
			plan = statement.InTransaction(server.Database, planNoLogin(role, server)...)
		}
		for i := range plan.Steps {
			plan.Steps[i].Condition = "the role has open connections, or policies name it"
		}
		plan.Steps = slices.Concat(plan.Steps, planEndSessions(role, server), h.planAndDrop(server))
		if len(plan.Steps) > 1 {
			plan.Steps = append(h.planTrials(), plan.Steps...)
		}
	}
	plan.Warnings, refusal = h.review()
	if !drop.Keep {
		plan.Unbinds, plan.Warnings = role.restrictions(), append(plan.Warnings, role.warnOfSharedPolicies()...)
	}
	return plan, refusal
}

// planNoLogin is empty where the server would refuse it.
func planNoLogin(role roleDependencies, server statement.Server) []statement.Statement {
	if !role.Login || role.Name == server.Login || role.Replication && !server.Superuser && !server.AtLeast(16) {
		return nil
	}
	return []statement.Statement{statement.New("ALTER ROLE " + sqltext.Identifier(role.Name) + " NOLOGIN")}
}

// planEndSessions comes before the drop, after which only a superuser could end them. That also frees their locks.
func planEndSessions(role roleDependencies, server statement.Server) []statement.Step {
	if !role.Sessions || role.Name == server.Login {
		return nil
	}
	end := statement.New(fmt.Sprintf(`SELECT pg_catalog.pg_terminate_backend(pid) FROM pg_catalog.pg_stat_activity WHERE usesysid = '%d' AND `+mayEndSession, role.OID), role.Name)
	return []statement.Step{{Database: server.Database, Statements: []statement.Statement{end}, Condition: "the role has open connections"}}
}

// planAndDrop clears the role database by database, and then drops it.
func (h handOver) planAndDrop(server statement.Server) []statement.Step {
	var (
		steps []statement.Step
		last  []statement.Statement
	)
	for _, place := range h.role.Places {
		switch place.Database {
		case "", server.Database:
			last = h.plan(server.Database)
			for i := range last {
				last[i].IfNeeded = true
			}
		default:
			steps = append(steps, statement.Step{
				Database: place.Database, Statements: h.plan(place.Database), MayBeStale: true,
				Purpose:   fmt.Sprintf("clearing the objects and privileges of role %q in database %q", h.role.Name, place.Database),
				Condition: "the role still has objects or privileges there",
			})
		}
	}
	return append(steps, statement.Step{Database: server.Database, Statements: append(last, dropRole(h.role.Name)), MayBeStale: true})
}

// planTrials clears the role in each database and rolls that back. A role that cannot be dropped then keeps its login and all that it has.
func (h handOver) planTrials() (steps []statement.Step) {
	for _, step := range h.planAndDrop(h.server) {
		if step.Statements = filter(step.Statements, func(s statement.Statement) bool { return s.Effect.Verb != statement.Drops }); len(step.Statements) == 0 {
			continue
		}
		for i, s := range step.Statements {
			step.Statements[i] = statement.Statement{SQL: s.SQL, Rights: s.Rights, Blocks: s.Blocks, On: s.On, IfNeeded: s.IfNeeded}
		}
		step.Condition = "the role still has objects or privileges there"
		step.Trial = &statement.Obstacles{
			Query: statement.Select(`SELECT pg_describe_object(classid, objid, objsubid) FROM pg_shdepend
				WHERE (refclassid, refobjid) = ('pg_authid'::regclass, $1::oid)
					AND (dbid = (SELECT oid FROM pg_database WHERE datname = current_database()) OR dbid = 0 AND current_database() = $2) ORDER BY 1`,
				strconv.FormatInt(h.role.OID, 10), h.server.Database),
			Problem: fmt.Sprintf("the admin may not clear what the role has in database %q:", step.Database),
			Fix:     "have their owners, or whoever granted those privileges, do it. The role has been left as it is",
		}
		steps = append(steps, step)
	}
	return steps
}

// plan returns REASSIGN OWNED and DROP OWNED. Nothing keeps the role from making an object before or between the two, so
// each is checked before the commit.
func (h handOver) plan(database string) []statement.Statement {
	place, name := h.role.place(database), sqltext.Identifier(h.role.Name)
	rights := slices.Concat([]string{h.role.Name, h.heir, statement.DatabaseOwner}, place.Owners, h.role.place("").Owners)
	for _, schema := range place.Schemas {
		rights = append(rights, schema.Owner)
	}
	reassign := statement.New("REASSIGN OWNED BY "+name+" TO "+sqltext.Identifier(h.heir), rights...).
		With(statement.Effect{Verb: statement.HandsOver, Object: roleObject(h.role.Name), To: h.heir})
	if place.OwnsTables {
		reassign = reassign.Blocking(statement.ReadsAndWrites, tablesOwnedBy(h.role.Name))
	}
	if h.byDefault {
		reassign.Raced = new(statement.Select(`SELECT FROM (` + privilegedObjects + `) o WHERE xmin::text = (txid_current() % 4294967296)::text`))
	}
	revoke, mayGo := statement.New("DROP OWNED BY "+name, rights...), roleOwnEntries+`, 'pg_auth_members'::regclass, 'pg_authid'::regclass`
	if place.InPolicies {
		revoke = revoke.Blocking(statement.ReadsAndWrites, fmt.Sprintf("the tables whose policies name %q", h.role.Name))
	}
	revoke.Cascades = inDatabase(slices.Concat(place.UserMappings, place.PassedOn), database)
	for _, policy := range place.Policies {
		if len(policy.Roles) == 1 && !h.keepsPolicies {
			revoke.Cascades = append(revoke.Cascades, policy.describe(database))
		}
	}
	if !h.keepsPolicies {
		mayGo += `, 'pg_policy'::regclass`
	}
	// The server locks whatever it drops.
	revoke.Raced = new(statement.Select(`SELECT FROM pg_locks l WHERE pid = pg_backend_pid() AND mode = 'AccessExclusiveLock' AND CASE locktype
		WHEN 'object' THEN classid NOT IN (` + mayGo + `) WHEN 'relation' THEN NOT EXISTS (SELECT FROM pg_class WHERE oid = l.relation) END`))
	grants, revokes := h.planCreateForHeir(place)
	return slices.Concat(grants, []statement.Statement{reassign}, revokes, h.planClosedDefaults(place), []statement.Statement{revoke})
}

// planCreateForHeir lends the heir CREATE on schemas. Only a superuser can hand a routine to a role that could not have made it there.
func (h handOver) planCreateForHeir(place rolePlace) (grants, revokes []statement.Statement) {
	for _, schema := range place.Schemas {
		if h.heir == h.server.Admin || h.server.Superuser || slices.Contains(schema.Creators, h.heir) || slices.Contains(schema.Creators, acl.Public) {
			continue
		}
		on, heir := " CREATE ON SCHEMA "+sqltext.Identifier(schema.Name), sqltext.Identifier(h.heir)
		grants = append(grants, statement.Statement{SQL: "GRANT" + on + " TO " + heir, IfNeeded: true})
		if schema.Owner != h.role.Name { // Otherwise the heir is the owner by now.
			revokes = append(revokes, statement.Statement{SQL: "REVOKE" + on + " FROM " + heir, IfNeeded: true})
		}
	}
	return grants, revokes
}

// planAroundPolicies is plan for a role that stays. DROP OWNED would take the role out of its policies.
func (h handOver) planAroundPolicies(database string) []statement.Statement {
	var before, after []statement.Statement
	for _, policy := range h.role.place(database).Policies {
		before = append(before, policy.planRoles([]string{h.heir}))
		roles := policy.Roles
		policy.Roles = []string{h.heir}
		after = append(after, policy.planRoles(roles))
	}
	return slices.Concat(before, h.plan(database), after)
}

// planRoles can only set the whole list, so it must not undo what has been done to the list since it was read.
func (p rolePolicy) planRoles(roles []string) statement.Statement {
	s := statement.New("ALTER POLICY "+sqltext.Identifier(p.Name)+" ON "+p.Table.sql()+" TO "+sqltext.Identifiers(roles), p.Table.Owner, p.SchemaOwner).
		Blocking(statement.ReadsAndWrites, p.Table.describe())
	s.Outdated = new(statement.Select(`SELECT FROM pg_policy p, LATERAL (SELECT ARRAY(SELECT pg_get_userbyid(r) FROM unnest(polroles) r) AS roles) named
		WHERE p.oid = $1 AND NOT (roles @> $2::name[] AND roles <@ $2::name[])`, strconv.FormatInt(p.OID, 10), sqltext.Array(p.Roles)))
	return s
}

// review says what passes to the heir, and refuses what would raise somebody's rights.
func (h handOver) review() (warnings []statement.Warning, refusal error) {
	var (
		privileged []string
		owned      int
	)
	for _, name := range h.role.Subscriptions {
		privileged = append(privileged, "subscription "+name)
	}
	for _, place := range h.role.Places {
		privileged, owned = append(privileged, inDatabase(place.Privileged, place.Database)...), owned+place.Owned
	}
	if len(privileged) > 0 {
		detail := fmt.Sprintf("They will run with the rights of %q: %s.", h.heir, sqltext.SomeOf(privileged))
		if h.byDefault {
			refusal = errors.New("it owns objects that would run with the admin's rights if the admin got them: " + sqltext.SomeOf(privileged) +
				"; name an heir with reassign_owned_to in the provider block, or use an earlier apply to drop them, to give them another owner or to name an heir on the role")
			detail, owned = "Unless earlier changes remove them, the apply will refuse to drop the role, because "+refusal.Error()+".", owned-len(privileged)
		}
		warnings = append(warnings, statement.Warning{Summary: "The role owns objects that run with its rights", Detail: detail})
	}
	if owned > 0 {
		warnings = append(warnings, statement.Warning{
			Summary: "What the role owns passes to " + h.heir,
			Detail:  fmt.Sprintf("That is %d %s, less any that this apply removes first.", owned, map[bool]string{true: "object", false: "objects"}[owned == 1]),
		})
	}
	return warnings, refusal
}

func inDatabase(objects []string, database string) []string {
	var placed []string
	for _, object := range objects {
		placed = append(placed, object+" in database "+database)
	}
	return placed
}

func tablesOwnedBy(role string) string { return fmt.Sprintf("the tables that %q owns", role) }

func dropRole(name string) statement.Statement {
	return statement.New("DROP ROLE " + sqltext.Identifier(name)).With(roleObject(name).Dropped())
}
