package acl

import (
	"slices"
	"testing"
)

func TestBuiltin(t *testing.T) {
	for _, c := range []struct {
		reason        string
		on            ObjectType
		owner, public Privileges
	}{
		{"everybody may connect to a new database", OnDatabase, Create | Connect | Temporary, Connect | Temporary},
		{"everybody may run a new routine", OnProcedure, Execute, Execute},
		{"everybody may use a new type", OnType, Usage, Usage},
		{"a new schema is private", OnSchema, Create | Usage, 0},
		{"a new column has only its table's privileges", OnColumn, 0, 0},
	} {
		list := Builtin(c.on, "owner", 16)
		if owner, public := list.Access("owner"), list.Access(Public); owner != (Access{Held: c.owner}) || public != (Access{Held: c.public}) {
			t.Errorf("%s: the owner has %s, and public has %s", c.reason, owner, public)
		}
	}
}

func TestWithOwnerMovesGrantsAndGrantorsInACopy(t *testing.T) {
	before := List{"old": {{"old", Select, false}}, "new": {{"old", Insert, true}}, "picker": {{"old", Select, false}}}
	after := before.WithOwner("old", "new")
	if got, want := after.Access("new").String(), "SELECT, INSERT (grant option: INSERT)"; got != want {
		t.Errorf("the new owner has %s, want %s", got, want)
	}
	if got := after.Access("old").String(); got != "nothing" {
		t.Errorf("the old owner keeps %s", got)
	}
	if after["picker"][0].Grantor != "new" || before["picker"][0].Grantor != "old" {
		t.Errorf("the copy has %v, and the original has %v", after["picker"], before["picker"])
	}
}

func TestMapRolesLeavesOutADroppedGrantee(t *testing.T) {
	got := List{"owner": {{"owner", Usage, false}}, "dropped": {{"owner", Usage, false}}}.MapRoles(func(role string) string {
		return map[string]string{"owner": "owner"}[role]
	})
	if len(got) != 1 || got.Access("owner").Held != Usage {
		t.Errorf("got %v", got)
	}
}

func TestCovers(t *testing.T) {
	for _, c := range []struct {
		reason string
		a, b   Access
		want   bool
	}{
		{"more privileges cover fewer", NewAccess(Select|Insert, false), NewAccess(Select, false), true},
		{"fewer privileges do not cover more", NewAccess(Select, true), NewAccess(Select|Insert, false), false},
		{"a privilege does not cover its grant option", NewAccess(Select, false), NewAccess(Select, true), false},
		{"a grant option covers its privilege", NewAccess(Select, true), NewAccess(Select, false), true},
	} {
		if got := c.a.Covers(c.b); got != c.want {
			t.Errorf("%s: got %t", c.reason, got)
		}
	}
}

func TestHoldersFrom(t *testing.T) {
	list := List{
		"picker": {{"owner", Select, true}, {"owner", Insert, true}, {"owner", Update, true}},
		"packer": {{"picker", Select, false}, {"picker", Insert, false}},
		"driver": {{"owner", Select, false}, {"picker", Insert, false}},
		Public:   {{"picker", Select, false}},
	}
	for _, c := range []struct {
		reason, role string
		change       Change
		want         []string
	}{
		{"what the owner gave does not depend on the role", "picker", Change{Revoke: true, Privileges: Select}, []string{"packer", Public}},
		{"each holder is named once, in order", "picker", Change{Revoke: true, Privileges: Select | Insert}, []string{"driver", "packer", Public}},
		{"holders depend on the grant option", "picker", Change{Revoke: true, Option: true, Privileges: Insert}, []string{"driver", "packer"}},
		{"a privilege that was not passed on has no holders", "picker", Change{Revoke: true, Privileges: Update}, nil},
		{"a grant takes nothing", "picker", Change{Privileges: Select}, nil},
		{"an owner never loses its grant options", "owner", Change{Revoke: true, Privileges: Select}, nil},
	} {
		if got := list.HoldersFrom(c.role, "owner", c.change); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.reason, got, c.want)
		}
	}
}
