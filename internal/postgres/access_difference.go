package postgres

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
)

// accessDifference is how the server's privileges differ from an Access.
type accessDifference struct {
	targets []accessTarget
	batches []accessBatch
	missing []string
}

// accessChange is a change of one grantee's privileges.
type accessChange struct {
	acl.Change
	// cascaded says that a revoke needs no statement, because revoking the grantor's own grant option cascades to this privilege.
	cascaded bool
	// restored says that a grant only gives back what a cascading revoke removes.
	restored bool
}

// accessBatch is one change for several grantees, on targets of one family.
type accessBatch struct {
	accessChange
	grantees []string
	// targets are indexes into accessDifference.targets.
	targets []int
}

// compare finds the changes. Owners, superusers and ignored roles lose nothing.
func (w wantedAccess) compare(facts accessFacts) accessDifference {
	leftAlone := map[string]bool{}
	for _, role := range facts.roles {
		leftAlone[role.Name] = role.Superuser
	}
	for _, role := range w.Ignored {
		leftAlone[role] = true
	}
	var d accessDifference
	d.targets, d.missing = w.targets(facts)
	type need struct {
		accessChange
		grantee string
		family  acl.ObjectType
		future  bool
	}
	needs := map[need][]int{}
	for i, target := range d.targets {
		changes := target.authoritativeChanges(leftAlone)
		if w.revoking {
			changes = target.revocations()
		}
		if i == len(d.targets)-1 {
			changes.keepAdminEntryPrivilege(w.entryPrivilege(), target, facts)
		}
		for key, privileges := range changes {
			n := need{key.accessChange, key.grantee, target.Kind.Family(), target.future}
			if n.Privileges = privileges; privileges != 0 {
				needs[n] = append(needs[n], i)
			}
		}
	}
	type batchKey struct {
		accessChange
		targets string
	}
	batches := map[batchKey]accessBatch{}
	for n, targets := range needs {
		key := batchKey{n.accessChange, fmt.Sprint(targets)}
		batches[key] = accessBatch{n.accessChange, append(batches[key].grantees, n.grantee), targets}
	}
	for _, batch := range batches {
		slices.Sort(batch.grantees)
		d.batches = append(d.batches, batch)
	}
	slices.SortFunc(d.batches, func(a, b accessBatch) int {
		return cmp.Or(cmp.Compare(a.phase(), b.phase()), slices.Compare(a.targets, b.targets), a.Compare(b.Change), slices.Compare(a.grantees, b.grantees))
	})
	return d
}

// phase orders the statements. A grantor must revoke while it still has its grant option. Grants come last, to restore what a revoke has
// removed by cascade.
func (c accessChange) phase() int {
	switch {
	case c.Grantor != "":
		return 0
	case c.Revoke:
		return 1
	}
	return 2
}

// granteeChange is the key of targetChanges. Its Privileges are zero, because the map's value accumulates the privileges.
type granteeChange struct {
	grantee string
	accessChange
}

type targetChanges map[granteeChange]acl.Privileges

func (changes targetChanges) grant(grantee string, access acl.Access, restored bool) {
	for _, grant := range access.Grants() {
		changes[granteeChange{grantee, accessChange{Change: acl.Change{Option: grant.Option}, restored: restored}}] |= grant.Privileges
	}
}

func (t accessTarget) authoritativeChanges(leftAlone map[string]bool) targetChanges {
	changes, optionsRevoked := targetChanges{}, acl.Privileges(0)
	for grantee, entries := range t.ACL {
		for i := 0; grantee != t.Owner && !leftAlone[grantee] && i < len(entries); i++ {
			e := entries[i]
			revoke := accessChange{Change: acl.Change{Revoke: true, Option: t.wanted[grantee]&e.Privilege != 0}}
			if revoke.Option && !e.Grantable {
				continue
			}
			// A cascade from a table does not reach what was passed on for its columns.
			if revoke.cascaded = e.Grantor != t.Owner && !leftAlone[e.Grantor] && t.Kind != acl.OnColumn; e.Grantor != t.Owner && !revoke.cascaded {
				revoke.Grantor = e.Grantor
			}
			if changes[granteeChange{grantee, revoke}] |= e.Privilege; e.Grantable {
				optionsRevoked |= e.Privilege
			}
		}
	}
	for grantee, wanted := range t.wanted {
		if grantee != t.Owner {
			changes.grant(grantee, acl.Access{Held: wanted &^ t.ACL.Access(grantee).Held}, false)
		}
	}
	for grantee, entries := range t.ACL {
		for i := 0; optionsRevoked != 0 && grantee != t.Owner && i < len(entries); i++ {
			if e := entries[i]; e.Grantor != t.Owner && e.Privilege&optionsRevoked != 0 && (leftAlone[grantee] || t.wanted[grantee]&e.Privilege != 0) {
				changes.grant(grantee, acl.NewAccess(e.Privilege, e.Grantable && leftAlone[grantee]), true)
			}
		}
	}
	return changes
}

// revocations takes back what the owner has given of the wanted privileges.
func (t accessTarget) revocations() targetChanges {
	changes := targetChanges{}
	for grantee, wanted := range t.wanted {
		for _, e := range t.ACL[grantee] {
			if grantee != t.Owner && e.Grantor == t.Owner {
				changes[granteeChange{grantee, accessChange{Change: acl.Change{Revoke: true}}}] |= e.Privilege & wanted
			}
		}
	}
	return changes
}

// keepAdminEntryPrivilege keeps the admin's own USAGE or CONNECT from being revoked, and grants the admin that privilege if the changes
// would take the privilege from the last role through which the admin has it.
func (changes targetChanges) keepAdminEntryPrivilege(entryPrivilege acl.Privileges, container accessTarget, facts accessFacts) {
	losing, gaining := map[string]bool{}, map[string]bool{}
	for key, privileges := range changes {
		switch {
		case privileges&entryPrivilege == 0 || key.Revoke && key.Option:
		case key.Revoke && key.grantee == facts.server.Login && facts.admin != nil && !key.cascaded:
			changes[key] &^= entryPrivilege
		case key.Revoke:
			losing[key.grantee] = true
		default:
			gaining[key.grantee] = true
		}
	}
	holds := func(role string) bool { return container.ACL.Access(role).Held&entryPrivilege != 0 }
	keepsEntry := slices.ContainsFunc(facts.admin, func(role string) bool { return gaining[role] || holds(role) && !losing[role] })
	if !keepsEntry && slices.ContainsFunc(facts.admin, holds) {
		changes.grant(facts.server.Login, acl.Access{Held: entryPrivilege}, false)
	}
}

// losses has a line for each revoke, and gains for each grant.
func (d accessDifference) losses() []string { return d.describe(true, "loses") }

func (d accessDifference) gains() []string { return d.describe(false, "gets") }

func (d accessDifference) describe(revoke bool, verb string) []string {
	lines := map[string]bool{}
	for _, batch := range d.batches {
		if batch.Revoke != revoke || batch.restored {
			continue
		}
		privileges := batch.Privileges.String()
		if batch.Option {
			privileges = "the grant option for " + privileges
		}
		on := d.describeTargets(batch.targets)
		for _, grantee := range batch.grantees {
			if grantee == acl.Public {
				grantee = "PUBLIC"
			} else {
				grantee = strconv.Quote(grantee)
			}
			lines[fmt.Sprintf("%s %s %s on %s", grantee, verb, privileges, on)] = true
		}
	}
	return slices.Sorted(maps.Keys(lines))
}

func (d accessDifference) describeTargets(positions []int) string {
	const shown = 5
	var names []string
	prefix, count := "", len(positions)
	if first := d.targets[positions[0]]; first.future {
		prefix = "the future " + string(first.Kind) + "s of "
		for _, i := range positions[:min(shown, count)] {
			names = append(names, sqltext.Identifier(d.targets[i].Owner))
		}
	} else {
		objects := d.objects(positions)
		for count = len(objects); len(names) < min(shown, count); {
			names = append(names, objects[len(names)].String())
		}
	}
	if count > shown {
		return fmt.Sprintf("%s%s and %d more", prefix, strings.Join(names, ", "), count-shown)
	}
	return prefix + strings.Join(names, ", ")
}

// objects lists the objects of some targets, by name.
func (d accessDifference) objects(positions []int) (objects []securable) {
	for _, i := range positions {
		for j := range d.targets[i].Names {
			objects = append(objects, d.targets[i].at(j))
		}
	}
	slices.SortFunc(objects, securable.compare)
	return objects
}
