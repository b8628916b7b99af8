package acl

import "slices"

// Public is the grantee that stands for every role.
const Public = "public"

// List is an object's privileges by grantee, the built-in privileges included.
type List map[string][]Entry

// Entry is one privilege that one grantor has given.
type Entry struct {
	Grantor   string     `json:"by"`
	Privilege Privileges `json:"p"`
	Grantable bool       `json:"g"`
}

// Builtin returns the privileges that a new object has when no default privileges apply.
func Builtin(t ObjectType, owner string, major int) List {
	list := List{}
	if t == OnColumn {
		return list
	}
	list.Add(owner, owner, t.Privileges(major))
	switch {
	case t == OnDatabase:
		list.Add(Public, owner, Connect|Temporary)
	case t.IsRoutine(), t == OnType, t == OnLanguage:
		list.Add(Public, owner, t.Privileges(major))
	}
	return list
}

// Add records that grantor has given privileges to grantee.
func (l List) Add(grantee, grantor string, privileges Privileges) {
	for privilege := Select; privilege < All; privilege <<= 1 {
		if privileges&privilege != 0 {
			l[grantee] = append(l[grantee], Entry{Grantor: grantor, Privilege: privilege})
		}
	}
}

// Access adds up what a grantee holds from all grantors.
func (l List) Access(grantee string) Access {
	var sum Access
	for _, entry := range l[grantee] {
		sum = sum.With(NewAccess(entry.Privilege, entry.Grantable))
	}
	return sum
}

// MapRoles returns a copy in which each role has the name that rename gives. A grantee that gets "" is left out.
func (l List) MapRoles(rename func(role string) string) List {
	mapped := make(List, len(l))
	for grantee, entries := range l {
		entries = slices.Clone(entries)
		for i := range entries {
			entries[i].Grantor = rename(entries[i].Grantor)
		}
		if grantee = rename(grantee); grantee != "" {
			mapped[grantee] = append(mapped[grantee], entries...)
		}
	}
	return mapped
}

// WithOwner returns the list as ALTER … OWNER TO leaves it: the new owner takes the old owner's place everywhere.
func (l List) WithOwner(oldOwner, newOwner string) List {
	return l.MapRoles(func(role string) string {
		if role == oldOwner {
			return newOwner
		}
		return role
	})
}

// HoldersFrom lists, sorted, the grantees to whom a role has passed on what a change revokes from that role, also by way of others.
func (l List) HoldersFrom(role, owner string, c Change) []string {
	if !c.Revoke || role == owner {
		return nil
	}
	chain := []string{role}
	for i := 0; i < len(chain); i++ {
		for grantee, entries := range l {
			passedOn := slices.ContainsFunc(entries, func(e Entry) bool { return e.Grantor == chain[i] && e.Privilege&c.Privileges != 0 })
			if passedOn && grantee != owner && !slices.Contains(chain, grantee) {
				chain = append(chain, grantee)
			}
		}
	}
	return slices.Sorted(slices.Values(chain[1:]))
}
