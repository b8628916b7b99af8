package postgres

import (
	"fmt"
	"maps"
	"slices"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// grantChange takes one role from what one grant gave it to what another grant gives. Either grant may be absent. If both
// are there, they have the same role, type and container.
type grantChange struct {
	Grant    // whichever is there, for what the two share
	from, to *selection
	// others are the other grants of the configuration. What they give is never revoked.
	others []*selection
	// kept is never revoked either.
	kept acl.Privileges
}

// grantTargets is what the server has of a grant's objects.
type grantTargets struct {
	objects []securables
	// columns are the tables' columns that have privileges of their own.
	columns     []securables
	schemaOwner string
	containers  statement.OIDs
	// partial says that some objects have been left out.
	partial bool
	// typeRights are the roles whose rights it takes to name the types of routines' arguments.
	typeRights []string
}

// withoutUntouchable leaves an extension's objects that the admin cannot act for out of a grant on all objects, and names them.
func (t grantTargets) withoutUntouchable() (_ grantTargets, passedOver []securable) {
	for _, group := range filter(t.objects, func(group securables) bool { return group.Untouchable }) {
		for i := range group.Names {
			passedOver, t.partial = append(passedOver, group.at(i)), true
		}
	}
	t.objects = filter(t.objects, func(group securables) bool { return !group.Untouchable })
	return t, passedOver
}

// grantBatch is the objects that need the same GRANT or REVOKE.
type grantBatch struct {
	acl.Change
	objects []securable
	// everything says that the objects are all of their type in the schema.
	everything bool
	owners     []string
	// passedOn describes the privileges that others have from the role, and that a revoke would take too.
	passedOn []string
}

// spare keeps the change from revoking what other grants give. A signature in another grant cannot be resolved inside the
// transaction, so it matches only the signatures that the change itself lists.
func (change *grantChange) spare(others []Grant) {
	for _, g := range others {
		other := newSelection(g, nil)
		if change.from != nil && other.listed != nil && g.Type.IsRoutine() {
			for name, spelling := range change.from.listed {
				if name.detail != "" && slices.ContainsFunc(g.Objects, func(o string) bool { return g.sameRoutine(o, spelling) }) {
					other.listed[name] = spelling
				}
			}
		}
		change.others = append(change.others, other)
	}
}

// listedNames returns the names that both grants list, or nil if either grant is on all objects.
func (change grantChange) listedNames() []string {
	var names []string
	for _, s := range []*selection{change.from, change.to} {
		if s != nil && s.listed == nil {
			return nil
		} else if s != nil {
			names = append(names, s.bareNames()...)
		}
	}
	return names
}

// goalFor says what the role should hold on an object once the change is made.
func (change grantChange) goalFor(object securable, owner string, major int) acl.Goal {
	goal := acl.Goal{Spare: acl.Access{Held: change.kept}}
	kept := change.to != nil && change.to.includes(object)
	if kept {
		wanted := change.to.goalOn(object.kind, major)
		goal.Want, goal.Scope = wanted.Want, wanted.Scope
	}
	// An owner's privileges are its own: letting go of a grant does not take them. A schema's default privileges only
	// add to an owner's, so there they go.
	ownersOwn := owner == change.Role && change.Type != acl.OnColumn && (change.Creator == "" || change.Schema == "")
	if change.from != nil && change.from.includes(object) && !ownersOwn {
		released := change.from.goalOn(object.kind, major)
		goal.Scope |= released.Want.Held
		if !kept {
			goal.Scope |= released.Scope
		}
	}
	for _, other := range change.others {
		if goal.Scope != 0 && other.includes(object) {
			goal.Spare = goal.Spare.With(other.goalOn(object.kind, major).Want)
		}
	}
	return goal
}

// batches returns the changes that are needed, grants before revokes.
func (change grantChange) batches(groups []securables, major int) []grantBatch {
	byChange := map[acl.Change]*grantBatch{}
	total, everything := 0, &selection{Grant: change.Grant}
	for _, group := range groups {
		changesFor := map[acl.Goal][]acl.Change{}
		for i := range group.Names {
			object := group.at(i)
			if everything.includes(object) {
				total++
			}
			goal := change.goalFor(object, group.Owner, major)
			if _, ok := changesFor[goal]; !ok {
				changesFor[goal] = group.ACL.Changes(change.Role, group.Owner, goal)
			}
			for _, c := range changesFor[goal] {
				if byChange[c] == nil {
					byChange[c] = &grantBatch{Change: c}
				}
				batch := byChange[c]
				batch.objects = append(batch.objects, object)
				for _, holder := range group.ACL.HoldersFrom(change.Role, group.Owner, c) {
					batch.passedOn = append(batch.passedOn, fmt.Sprintf("%q on %s", holder, object))
				}
				if !slices.Contains(batch.owners, group.Owner) {
					batch.owners = append(batch.owners, group.Owner)
				}
			}
		}
	}
	var batches []grantBatch
	for _, c := range slices.SortedFunc(maps.Keys(byChange), acl.Change.Compare) {
		batch := *byChange[c]
		// GRANT has no ALL TYPES IN SCHEMA.
		batch.everything = change.inSchema() && change.Type != acl.OnType && change.listedNames() == nil && len(batch.objects) == total &&
			!slices.ContainsFunc(batch.objects, func(object securable) bool { return !everything.includes(object) })
		slices.SortFunc(batch.objects, securable.compare)
		batches = append(batches, batch)
	}
	return batches
}

// mayOnlyWarn reports whether the server could answer one of the statements with a mere warning that it did nothing.
func mayOnlyWarn(batches []grantBatch, server statement.Server) bool {
	return slices.ContainsFunc(batches, func(batch grantBatch) bool { return !server.Superuser || batch.Grantor != "" })
}

// checkApplied takes the batches that were sent and those that are still needed afterwards. An object that has come since
// the read counts as made after the grant.
func checkApplied(sent, left []grantBatch) error {
	meant := map[securable]bool{}
	for i := 0; len(left) > 0 && i < len(sent); i++ {
		for _, object := range sent[i].objects {
			meant[object] = true
		}
	}
	for _, batch := range left {
		if i := slices.IndexFunc(batch.objects, func(object securable) bool { return meant[object] }); i >= 0 {
			return fmt.Errorf("no privileges were %s: the admin may not change %s on %s; give it the grant option there, or make it a member of the owner, %s",
				map[bool]string{false: "granted", true: "revoked"}[batch.Revoke], batch.Privileges, batch.objects[i], sqltext.Identifiers(batch.owners))
		}
	}
	return nil
}
