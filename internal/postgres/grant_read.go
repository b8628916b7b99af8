package postgres

import (
	"context"
	"slices"
	"strconv"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// GrantState compares a grant with the server.
type GrantState struct {
	// Missing lists the named objects, or columns as table.column, that do not exist.
	Missing []string
	// Differing counts the objects on which the role holds something else than the grant says.
	Differing int
	// Example describes the first of those objects by name, and Held is what the role holds there, as far as the grant cares.
	Example string
	Held    acl.Access
	// Uniform says that the role holds exactly that on every object of the grant.
	Uniform bool
	// Strays describes the objects that have lost the name under which the grant lists them, and have kept its privileges.
	Strays []string
	// LocksAdminOut says that the grant closes a database, and that the admin has no other way in.
	LocksAdminOut bool
	OIDs          statement.OIDs
}

// ReadGrant returns [pgerror.ErrNotFound] if the grant's role, database or schema is gone.
func ReadGrant(ctx context.Context, r *executor.Reader, g Grant) (_ GrantState, err error) {
	if g.Role, err = ResolveGrantee(ctx, r, g.Role); err != nil {
		return GrantState{}, err
	}
	var names []string
	if !g.inSchema() || g.Type == acl.OnColumn { // The rest is read for the whole schema, which other grants share.
		names = g.bareNames()
	}
	awaitTargets := startGrantTargets(ctx, r, g, names)
	if g.Type == acl.OnDatabase {
		if database, err := ReadDatabase(ctx, r, g.Database); err != nil {
			return GrantState{}, err
		} else if database.Invalid() {
			return GrantState{}, pgerror.InvalidDatabase(g.Database)
		}
	}
	targets, err := awaitTargets()
	if err != nil {
		return GrantState{}, err
	}
	selected, err := selectObjects(ctx, r, g)
	if err != nil {
		return GrantState{}, err
	}
	selected.settle(targets.objects)
	if selected.listed == nil {
		targets, _ = targets.withoutUntouchable()
	}
	way := unaffected
	if g.Type == acl.OnDatabase && len(targets.objects) > 0 {
		held := targets.objects[0].ACL
		if way, err = readWayIn(ctx, r, g, held, g.Access, g.Exclusive && held.Access(g.Role).Held&acl.Connect != 0); err != nil {
			return GrantState{}, err
		} else if way == spareOwn {
			selected.Access.Held |= acl.Connect
		}
	}
	state := selected.compare(targets.objects, r.KnownServer().Major)
	state.LocksAdminOut = way == grantToAdmin
	state.OIDs = selected.oids(targets)
	inPlace := setOf(state.OIDs[GrantObjects])
	strays, err := selected.startStrays(ctx, r, filter(g.ObjectIDs, func(id int64) bool { return !inPlace[id] }))()
	for _, found := range strays {
		state.Strays, state.OIDs[GrantObjects] = append(state.Strays, found.object.String()), append(state.OIDs[GrantObjects], found.id)
	}
	return state, err
}

func (s *selection) compare(groups []securables, major int) GrantState {
	var (
		state   = GrantState{Missing: s.missing(groups)}
		example securable
		kinds   = map[acl.Access]bool{}
	)
	for _, group := range groups {
		goal := s.goalOn(group.Kind, major)
		held := group.ACL.Access(s.Role).Within(goal.Scope | goal.Want.Held)
		differs := len(group.ACL.Changes(s.Role, group.Owner, goal)) > 0
		for i := range group.Names {
			object := group.at(i)
			if !s.includes(object) {
				continue
			}
			kinds[held] = true
			if !differs {
				continue
			}
			if state.Differing++; state.Differing == 1 || object.compare(example) < 0 {
				example, state.Example, state.Held = object, object.String(), held
			}
		}
	}
	state.Uniform = len(kinds) == 1
	return state
}

// selectObjects resolves signatures, so it runs before any transaction: a type that does not parse would abort that.
func selectObjects(ctx context.Context, r *executor.Reader, g Grant) (_ *selection, err error) {
	if g.Role, err = ResolveGrantee(ctx, r, g.Role); err != nil {
		return nil, err
	}
	signatures := map[string]string{}
	for _, object := range g.Objects {
		if _, arguments, ok := sqltext.SplitSignature(object); ok && g.Type.IsRoutine() {
			types, err := readSignature(ctx, r, g.Database, arguments)
			if err != nil {
				return nil, err
			}
			signatures[object] = types.names
		}
	}
	s := newSelection(g, signatures)
	s.sameSystem = len(g.ObjectIDs) > 0 && StartSystemID(ctx, r, g.home(r.Database()))() == g.System
	return s, nil
}

// startGrantTargets begins to read the objects of a grant's type that have one of the names, or with nil all in the
// schema. The error is [pgerror.ErrNotFound] if something that the grant cannot outlive is gone.
func startGrantTargets(ctx context.Context, r *executor.Reader, g Grant, names []string) func() (grantTargets, error) {
	var (
		home        = g.home(r.Database())
		awaitRoles  []func() (roleName, error)
		awaitSchema = func() (securables, error) { return securables{}, nil }
	)
	for _, role := range []string{g.Role, g.Creator} {
		if role != "" {
			awaitRoles = append(awaitRoles, roleNames().require(ctx, r, home, roleObject(role)))
		}
	}
	if g.Schema != "" {
		schemas := namedSecurables(acl.OnSchema)
		if r.Applying() && g.Type != acl.OnSchema { // No other grant can share the answer, so the privileges are left out.
			schemas.SQL = `SELECT nspname AS key, pg_get_userbyid(nspowner) AS owner, ARRAY[oid::int8 * ` + strconv.Itoa(columnsPerTable) + `] AS ids FROM pg_namespace`
		}
		awaitSchema = schemas.require(ctx, r, home, schemaObject(g.Database, g.Schema))
	}
	awaitObjects := startGrantObjects(ctx, r, g, names)
	return func() (targets grantTargets, err error) {
		targets.containers = statement.OIDs{}
		for i, await := range awaitRoles {
			role, err := await()
			if err != nil {
				return targets, err
			}
			targets.containers[[]string{GrantRole, GrantCreator}[i]], targets.containers[GrantDatabase] = []int64{role.OID}, []int64{role.DatabaseOID}
		}
		schema, err := awaitSchema()
		if err != nil {
			return targets, err
		}
		if targets.containers[GrantSchema] = schema.oids(); g.Type == acl.OnSchema && g.Creator == "" {
			targets.objects = []securables{schema}
			return targets, nil
		}
		targets.schemaOwner = schema.Owner
		targets.objects, err = awaitObjects()
		if err == nil && g.Type.IsRoutine() && (r.Applying() || r.Previewing()) {
			targets.typeRights, err = readTypeRights(ctx, r, g.Database, argumentTypes(targets.objects))
		}
		return targets, err
	}
}

func argumentTypes(routines []securables) []string {
	var types []string
	for _, group := range routines {
		for _, arguments := range group.Details {
			types = append(types, sqltext.SplitArguments(arguments)...)
		}
	}
	return types
}

func startGrantObjects(ctx context.Context, r *executor.Reader, g Grant, names []string) func() ([]securables, error) {
	switch {
	case g.Creator != "":
		await := startDefaultACLs(ctx, r, g.Database, g.Creator)
		return func() ([]securables, error) {
			entries, err := await()
			return []securables{futureObjects(g, entries, r.KnownServer().Major)}, err
		}
	case g.inSchema():
		return schemaContents(g.Type, "true", names).start(ctx, r, g.Database, schemaObject(g.Database, g.Schema))
	case g.Type == acl.OnParameter:
		return startParameters(ctx, r, names)
	case g.Type == acl.OnSchema:
		return nil // The schema is read as the grant's container.
	}
	var awaits []func() ([]securables, error)
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		key := statement.Object{Database: g.Database, Name: sqltext.Truncate(name)}
		switch g.Type {
		case acl.OnDatabase:
			key = databaseObject(name)
		case acl.OnServer:
			key.Kind = statement.ForeignServer
		}
		awaits = append(awaits, namedSecurables(g.Type).start(ctx, r, g.home(r.Database()), key))
	}
	return func() (all []securables, _ error) {
		for _, await := range awaits {
			found, err := await()
			if err != nil {
				return nil, err
			}
			all = append(all, found...)
		}
		return all, nil
	}
}
