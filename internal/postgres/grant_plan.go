package postgres

import (
	"maps"
	"slices"
)

// work is the objects that need one step.
type work struct {
	step    step
	objects []securable
	// everything says that the objects are all of their type in the schema.
	everything bool
	owners     []string
}

// goalFor says what the role should hold on an object once the change is made.
func (change grantChange) goalFor(object securable, owner string, major int) goal {
	var g goal
	kept := change.to != nil && change.to.includes(object)
	if kept {
		g = change.to.goalOn(object.kind, major)
	}
	// An owner's privileges are its own: letting go of a grant does not take them. A schema's default privileges only
	// add to those, so there they go.
	natural := owner == change.Role && change.Type != OnColumn && (change.Creator == "" || change.Schema == "")
	if change.from != nil && change.from.includes(object) && !natural {
		released := change.from.goalOn(object.kind, major)
		g.scope |= released.want.Held
		if !kept {
			g.scope |= released.scope
		}
	}
	for _, other := range change.others {
		if g.scope != 0 && other.includes(object) {
			g.spare = g.spare.With(other.goalOn(object.kind, major).want)
		}
	}
	return g
}

// plan returns the steps that are needed, grants before revokes.
func (change grantChange) plan(groups []securables, major int) []work {
	byStep := map[step]*work{}
	total := 0
	everything := &selection{Grant: change.Grant}
	for _, group := range groups {
		stepsFor := map[goal][]step{}
		for i := range group.Names {
			object := group.at(i)
			if everything.includes(object) {
				total++
			}
			g := change.goalFor(object, group.Owner, major)
			if _, ok := stepsFor[g]; !ok {
				stepsFor[g] = group.ACL.steps(change.Role, group.Owner, g)
			}
			for _, s := range stepsFor[g] {
				if byStep[s] == nil {
					byStep[s] = &work{step: s}
				}
				w := byStep[s]
				w.objects = append(w.objects, object)
				if !slices.Contains(w.owners, group.Owner) {
					w.owners = append(w.owners, group.Owner)
				}
			}
		}
	}
	var todo []work
	for _, s := range slices.SortedFunc(maps.Keys(byStep), step.compare) {
		byStep[s].everything = change.inSchema() && change.listedNames() == nil && len(byStep[s].objects) == total
		todo = append(todo, *byStep[s])
	}
	return todo
}
