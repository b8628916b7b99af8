package postgres

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
)

// wantedAccess is an Access whose spellings the server has resolved.
type wantedAccess struct {
	Access
	// narrowed has a selection for each grant that names objects, and each type that the grant has privileges on.
	narrowed [][]*selection
	// revoking means that the listed privileges are revoked instead of granted, and nothing else changes.
	revoking bool
}

// resolveAccess runs before any transaction, as selectObjects must.
func resolveAccess(ctx context.Context, r *executor.Reader, a Access) (wanted wantedAccess, err error) {
	a.Grants, a.Ignored = slices.Clone(a.Grants), slices.Clone(a.Ignored)
	for i, role := range a.Ignored {
		if a.Ignored[i], err = ResolveGrantee(ctx, r, role); err != nil {
			return wanted, err
		}
	}
	for i, g := range a.Grants {
		if a.Grants[i].Role, err = ResolveGrantee(ctx, r, g.Role); err != nil {
			return wanted, err
		}
		var selections []*selection
		for _, t := range ContentTypes() {
			if len(g.Objects) > 0 && g.Privileges[t] != 0 {
				selected, err := selectObjects(ctx, r, a.grantOn(t, g))
				if selections = append(selections, selected); err != nil {
					return wanted, err
				}
			}
		}
		if selections != nil {
			wanted.narrowed = append(wanted.narrowed, selections)
		}
	}
	wanted.Access = a
	return wanted, nil
}

// accessTarget is a group of objects with the same owner, the same current privileges and the same wanted privileges.
type accessTarget struct {
	securables
	// future says that the target is default privileges: it stands for the objects of Kind that Owner creates from now on.
	future bool
	wanted map[string]acl.Privileges
}

// targets groups the objects that the access manages, with the schema or the database last. missing describes the names that match no object.
func (w wantedAccess) targets(facts accessFacts) (targets []accessTarget, missing []string) {
	onAll := map[acl.ObjectType]map[string]acl.Privileges{}
	for _, t := range append(ContentTypes(), w.Container()) {
		onAll[t] = map[string]acl.Privileges{}
		for _, g := range w.Grants {
			if privileges := t.Expand(g.Privileges[t], facts.server.Major); privileges != 0 && (len(g.Objects) == 0 || t == w.Container()) {
				onAll[t][g.Role] |= privileges
			}
		}
	}
	byName, found := w.selectionsByName(facts.contents), map[string]bool{}
	for _, group := range facts.contents {
		// Objects stay together unless different grants name them.
		bySelections := map[string]*accessTarget{}
		for i, name := range group.Names {
			var matching []*selection
			for _, s := range byName[name] {
				if s.Type == group.Kind.Family() && s.includes(group.at(i)) {
					matching = append(matching, s)
					for _, listed := range group.at(i).listedNames() {
						found[s.Role+"\x00"+s.listed[listed]] = true
					}
				}
			}
			key := ""
			for _, s := range matching {
				key += fmt.Sprintf("%q %d ", s.Role, s.Access.Held)
			}
			if bySelections[key] == nil {
				bySelections[key] = newAccessTarget(group, onAll[group.Kind.Family()], matching, facts.server.Major)
			}
			bySelections[key].add(group, i)
		}
		for _, target := range bySelections {
			if !group.Untouchable {
				targets = append(targets, *target)
			}
		}
	}
	slices.SortFunc(targets, func(a, b accessTarget) int { return cmp.Or(cmp.Compare(a.Kind, b.Kind), a.at(0).compare(b.at(0))) })
	for _, selections := range w.narrowed {
		for _, object := range selections[0].Objects {
			if !found[selections[0].Role+"\x00"+object] {
				missing = append(missing, fmt.Sprintf("object %q in the grant block for %q does not exist, or none of the block's privileges apply to it", object, selections[0].Role))
			}
		}
	}
	targets = append(targets, futureTargets(facts, onAll)...)
	return append(targets, accessTarget{securables: facts.container, wanted: onAll[w.Container()]}), missing
}

func (w wantedAccess) selectionsByName(contents []securables) map[string][]*selection {
	byName := map[string][]*selection{}
	for _, s := range slices.Concat(w.narrowed...) {
		s.settle(contents)
		for listed := range s.listed {
			if !slices.Contains(byName[listed.name], s) {
				byName[listed.name] = append(byName[listed.name], s)
			}
		}
	}
	return byName
}

func newAccessTarget(group securables, onAll map[string]acl.Privileges, selections []*selection, major int) *accessTarget {
	target := &accessTarget{securables: securables{Kind: group.Kind, Owner: group.Owner, ACL: group.ACL}, wanted: onAll}
	if len(selections) > 0 {
		target.wanted = maps.Clone(onAll)
	}
	for _, s := range selections {
		target.wanted[s.Role] |= s.Type.Expand(s.Access.Held, major)
	}
	return target
}

func (t *accessTarget) add(group securables, i int) {
	if t.Names = append(t.Names, group.Names[i]); group.Details != nil {
		t.Details = append(t.Details, group.Details[i])
	}
}

// futureTargets returns the targets for default privileges. A role that can no longer create in the schema should have no default privileges there.
func futureTargets(facts accessFacts, onAll map[acl.ObjectType]map[string]acl.Privileges) (targets []accessTarget) {
	stored := map[[2]string]acl.List{}
	for _, entry := range facts.defaults {
		stored[[2]string{entry.Owner, string(entry.Kind)}] = entry.ACL
	}
	for _, t := range ContentTypes() {
		for _, role := range facts.roles {
			if role.AdminCannotActFor || facts.container.Kind != acl.OnSchema {
				continue
			}
			target := accessTarget{securables: securables{Kind: t, Owner: role.Name, ACL: stored[[2]string{role.Name, string(t)}]}, future: true}
			if role.Creates {
				target.wanted = onAll[t]
			}
			targets = append(targets, target)
		}
	}
	return targets
}
