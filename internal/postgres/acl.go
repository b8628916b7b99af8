package postgres

import (
	"cmp"
	"strings"
)

// acl is an object's privileges by grantee, the built-in ones included.
type acl map[string][]aclEntry

type aclEntry struct {
	Grantor   string     `json:"by"`
	Privilege Privileges `json:"p"`
	Grantable bool       `json:"g"`
}

// explodeACL is a subquery that turns o.acl into an acl.
const explodeACL = `
	SELECT json_object_agg(CASE grantee WHEN 0 THEN 'public' ELSE pg_get_userbyid(grantee) END, entries)
	FROM (SELECT grantee, json_agg(json_build_object('by', pg_get_userbyid(grantor), 'p', privilege_type, 'g', is_grantable)) AS entries
		FROM aclexplode(o.acl) GROUP BY grantee) grantees`

func (a acl) access(grantee string) Access {
	var sum Access
	for _, entry := range a[grantee] {
		sum = sum.With(NewAccess(entry.Privilege, entry.Grantable))
	}
	return sum
}

// step is one GRANT or REVOKE, less its grantee and objects.
type step struct {
	revoke     bool
	option     bool // WITH GRANT OPTION, or GRANT OPTION FOR
	privileges Privileges
	// grantor is set to revoke what somebody other than the owner granted, which only they can do.
	grantor string
}

// compare gives steps a fixed order, with grants before revokes.
func (s step) compare(t step) int {
	rank := func(s step) (rank int) {
		if s.revoke {
			rank += 2
		}
		if s.option {
			rank++
		}
		return rank
	}
	return cmp.Or(cmp.Compare(rank(s), rank(t)), cmp.Compare(t.grantor, s.grantor), cmp.Compare(s.privileges, t.privileges))
}

func (a Access) grantSteps() []step {
	var steps []step
	if plain := a.Held &^ a.Grantable; plain != 0 {
		steps = append(steps, step{privileges: plain})
	}
	if a.Grantable != 0 {
		steps = append(steps, step{privileges: a.Grantable, option: true})
	}
	return steps
}

// goal is what a grantee should hold on an object: all of want and, among the privileges of scope, nothing but want and spare.
type goal struct {
	want, spare Access
	scope       Privileges
}

// steps returns the least that takes a grantee to its goal, grants first. There are none if it is there.
func (a acl) steps(grantee, owner string, g goal) []step {
	if grantee == owner {
		// An owner can always grant, whatever its entry says.
		g.want.Grantable = a.access(grantee).Grantable & g.want.Held
	}
	steps := g.want.without(a.access(grantee)).grantSteps()
	revokes := map[step]int{}
	for _, entry := range a[grantee] {
		excess := NewAccess(entry.Privilege, entry.Grantable).within(g.scope).without(g.want.With(g.spare))
		if excess == (Access{}) {
			continue
		}
		kind := step{revoke: true, option: excess.Held == 0}
		if entry.Grantor != owner {
			kind.grantor = entry.Grantor
		}
		if _, ok := revokes[kind]; !ok {
			revokes[kind], steps = len(steps), append(steps, kind)
		}
		steps[revokes[kind]].privileges |= entry.Privilege
	}
	return steps
}

// sql spells the step for a quoted grantee, the text after ON, and quoted columns if any.
func (s step) sql(grantee, objects, columns string) string {
	if columns != "" {
		columns = " (" + columns + ")"
	}
	body := strings.Join(s.privileges.Names(), columns+", ") + columns + " ON " + objects
	switch {
	case s.revoke && s.option:
		return "REVOKE GRANT OPTION FOR " + body + " FROM " + grantee
	case s.revoke:
		return "REVOKE " + body + " FROM " + grantee
	case s.option:
		return "GRANT " + body + " TO " + grantee + " WITH GRANT OPTION"
	}
	return "GRANT " + body + " TO " + grantee
}
