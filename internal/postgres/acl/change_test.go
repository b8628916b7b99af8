package acl

import (
	"flag"
	"log"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// TestMain gives every run the same random cases. The flag -rapid.seed=0 draws new cases.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		log.Fatal(err)
	}
	m.Run()
}

func TestChanges(t *testing.T) {
	read, passOn := NewAccess(Select, false), NewAccess(Select, true)
	for _, c := range []struct {
		reason, grantee string
		held            []Entry
		goal            Goal
		want            []string
	}{{
		reason: "a privilege counts whoever granted it", grantee: "picker",
		held: []Entry{{"foreman", Select, false}}, goal: Goal{Want: read, Scope: Select},
	}, {
		reason: "grants come first, and revokes are merged", grantee: "picker",
		held: []Entry{{"owner", Insert, false}, {"owner", Delete, true}}, goal: Goal{Want: read, Scope: ^All},
		want: []string{"GRANT SELECT ON t TO picker", "REVOKE INSERT, DELETE ON t FROM picker"},
	}, {
		reason: "what is out of scope or spared stays", grantee: "picker",
		held: []Entry{{"owner", Insert, false}, {"owner", Select, true}}, goal: Goal{Spare: passOn, Scope: Select},
	}, {
		reason: "a missing option is granted", grantee: "picker",
		held: []Entry{{"owner", Select, false}}, goal: Goal{Want: passOn.With(NewAccess(Insert, false))},
		want: []string{"GRANT INSERT ON t TO picker", "GRANT SELECT ON t TO picker WITH GRANT OPTION"},
	}, {
		reason: "an excess option goes, and its privilege stays", grantee: "picker",
		held: []Entry{{"owner", Select, true}}, goal: Goal{Want: read, Scope: Select},
		want: []string{"REVOKE GRANT OPTION FOR SELECT ON t FROM picker"},
	}, {
		reason: "each grantor revokes its own grant", grantee: "picker",
		held: []Entry{{"owner", Select, false}, {"foreman", Select, false}}, goal: Goal{Scope: Select},
		want: []string{"REVOKE SELECT ON t FROM picker", "as foreman: REVOKE SELECT ON t FROM picker"},
	}, {
		reason: "an owner can grant without the option", grantee: "owner",
		held: []Entry{{"owner", Select, false}}, goal: Goal{Want: passOn, Scope: Select},
	}, {
		reason: "an owner's option is no excess", grantee: "owner",
		held: []Entry{{"owner", Select, true}}, goal: Goal{Want: read, Scope: Select},
	}} {
		var got []string
		for _, change := range (List{c.grantee: c.held}).Changes(c.grantee, "owner", c.goal) {
			sql := change.SQL(c.grantee, "t", "")
			if change.Grantor != "" {
				sql = "as " + change.Grantor + ": " + sql
			}
			got = append(got, sql)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.reason, got, c.want)
		}
	}
}

func TestColumnsFollowEachPrivilege(t *testing.T) {
	// A list after only the last privilege would grant the others on the whole table.
	if got, want := (Change{Privileges: Select | Update}).SQL("picker", "t", "a, b"), "GRANT SELECT (a, b), UPDATE (a, b) ON t TO picker"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestCompareHasOneOrder(t *testing.T) {
	want := []Change{
		{Privileges: Select}, {Privileges: Insert}, {Option: true, Privileges: Select},
		{Revoke: true, Privileges: Insert, Grantor: "foreman"}, {Revoke: true, Privileges: Select}, {Revoke: true, Option: true, Privileges: Select},
	}
	rapid.Check(t, func(t *rapid.T) {
		if got := slices.SortedFunc(slices.Values(rapid.Permutation(want).Draw(t, "changes")), Change.Compare); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestChangesReachTheGoalAndDoNothingElse(t *testing.T) {
	privileges := rapid.Map(rapid.Uint16Max(15), func(bits uint16) Privileges { return Privileges(bits) })
	access := rapid.Custom(func(t *rapid.T) Access {
		held := privileges.Draw(t, "held")
		return Access{held, held & privileges.Draw(t, "grantable")}
	})
	rapid.Check(t, func(t *rapid.T) {
		grantee := rapid.SampledFrom([]string{"picker", "owner"}).Draw(t, "grantee")
		byGrantor := map[string]Access{"owner": access.Draw(t, "from the owner"), "foreman": access.Draw(t, "from the foreman")}
		goal := Goal{Want: access.Draw(t, "want"), Spare: access.Draw(t, "spare"), Scope: privileges.Draw(t, "scope")}
		list := func() List {
			var entries []Entry
			for _, grantor := range []string{"owner", "foreman"} {
				for p := Select; p <= Delete; p <<= 1 {
					if given := byGrantor[grantor]; given.Held&p != 0 {
						entries = append(entries, Entry{grantor, p, given.Grantable&p != 0})
					}
				}
			}
			return List{grantee: entries}
		}
		before := list().Access(grantee)
		for _, change := range list().Changes(grantee, "owner", goal) {
			grantor := "owner"
			if change.Grantor != "" {
				grantor = change.Grantor
			}
			given := applyAsTheServerWould(byGrantor[grantor], change)
			if given == byGrantor[grantor] {
				t.Fatalf("%+v does nothing", change)
			}
			byGrantor[grantor] = given
		}
		// The result is what is wanted, and whatever was there that is spared or out of scope.
		kept := goal.Spare.With(NewAccess(^goal.Scope, true))
		got, want := list().Access(grantee), goal.Want.With(Access{before.Held & kept.Held, before.Grantable & kept.Grantable})
		if got.Held != want.Held || grantee != "owner" && got.Grantable != want.Grantable {
			t.Fatalf("got %s, want %s", got, want)
		}
		if again := list().Changes(grantee, "owner", goal); len(again) > 0 {
			t.Fatalf("a second call gives %+v", again)
		}
	})
}

func applyAsTheServerWould(given Access, change Change) Access {
	if !change.Revoke {
		return given.With(NewAccess(change.Privileges, change.Option))
	}
	if given.Grantable &^= change.Privileges; !change.Option {
		given.Held &^= change.Privileges
	}
	return given
}
