package postgres

import (
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

func TestPlanMembership(t *testing.T) {
	on, off := new(true), new(false)
	set := func(major int, want Membership, have ...Membership) statement.Plan {
		statements, err := planMembership(Role{Name: "picker", Inherit: true, Memberships: have}, want, serverOfVersion(major))
		must(t, err)
		return statement.InTransaction("postgres", statements...)
	}
	implicit := Membership{Role: "crew", Grantor: "postgres", Admin: true, Inherit: off, Set: off, Implicit: true}
	checkPlans(t, []planCase{{
		reason: "a new membership leaves its options to the server",
		plan:   set(16, Membership{Role: `The "Crew"`}, Membership{Role: "guests"}),
		script: `-- In database "postgres":
			GRANT "The ""Crew""" TO "picker";`,
	}, {
		reason: "PostgreSQL 16 takes all three options",
		plan:   set(16, Membership{Role: "crew", Admin: true, Inherit: off, Set: on}),
		script: `-- In database "postgres":
			GRANT "crew" TO "picker" WITH ADMIN OPTION, INHERIT false, SET true;`,
		effects: []statement.Effect{}, // It is no full member.
	}, {
		reason: "options that are left out are not managed",
		plan:   set(16, Membership{Role: "crew"}, Membership{Role: "crew", Grantor: "admin", Inherit: off, Set: on}),
	}, {
		reason: "the grants of several grantors add up",
		plan: set(16, Membership{Role: "crew", Inherit: on, Set: on},
			Membership{Role: "crew", Grantor: "admin", Inherit: on, Set: off}, Membership{Role: "crew", Grantor: "foreman", Inherit: off, Set: on}),
	}, {
		reason: "PostgreSQL 12 adds the admin option by granting again",
		plan:   set(12, Membership{Role: "crew", Admin: true}, Membership{Role: "crew", Grantor: "foreman"}),
		script: `-- In database "postgres":
			GRANT "crew" TO "picker" WITH ADMIN OPTION;`,
	}, {
		reason: "PostgreSQL 16 repeats the other options, because the admin's grant may be a new one",
		plan:   set(16, Membership{Role: "crew", Admin: true}, Membership{Role: "crew", Grantor: "foreman", Inherit: off, Set: on}),
		script: `-- In database "postgres":
			GRANT "crew" TO "picker" WITH ADMIN OPTION, INHERIT false, SET true;`,
	}, {
		reason: "PostgreSQL 15 revokes an option whoever granted it",
		plan:   set(15, Membership{Role: "crew"}, Membership{Role: "crew", Grantor: "foreman", Admin: true}),
		script: `-- In database "postgres":
			REVOKE ADMIN OPTION FOR "crew" FROM "picker";`,
		rights: []string{},
	}, {
		reason: "PostgreSQL 16 revokes an option from each grant that has it, with the grantor's rights",
		plan: set(16, Membership{Role: "crew", Inherit: off, Set: off},
			Membership{Role: "crew", Grantor: "admin", Admin: true, Inherit: on, Set: off}, Membership{Role: "crew", Grantor: "foreman", Inherit: on, Set: on}),
		script: `-- In database "postgres", in one transaction:
			REVOKE ADMIN OPTION FOR "crew" FROM "picker" GRANTED BY "admin";
			REVOKE INHERIT OPTION FOR "crew" FROM "picker" GRANTED BY "admin";
			REVOKE INHERIT OPTION FOR "crew" FROM "picker" GRANTED BY "foreman";
			REVOKE SET OPTION FOR "crew" FROM "picker" GRANTED BY "foreman";`,
		rights: []string{"admin", "foreman"},
	}, {
		reason: "a membership that gives nothing gets the server's defaults back",
		plan:   set(16, Membership{Role: "crew"}, Membership{Role: "crew", Grantor: "admin", Inherit: off, Set: off}),
		script: `-- In database "postgres":
			GRANT "crew" TO "picker" WITH INHERIT true, SET true;`,
	}, {
		reason: "a creator's implicit grant does not stand for a membership",
		plan:   set(16, Membership{Role: "crew"}, implicit),
		script: `-- In database "postgres":
			GRANT "crew" TO "picker";`,
	}, {
		reason: "a creator's implicit grant is enough for the admin option alone",
		plan:   set(16, Membership{Role: "crew", Admin: true, Inherit: off, Set: off}, implicit),
	}})
}

func TestPlanMembershipGoesBackToTheMembersInherit(t *testing.T) {
	reset := func(memberInherits, grantInherits bool) statement.Plan {
		member := Role{Name: "picker", Inherit: memberInherits, Memberships: []Membership{{Role: "crew", Grantor: "admin", Inherit: &grantInherits, Set: new(true)}}}
		statements, err := planMembership(member, Membership{Role: "crew", DefaultInherit: true}, serverOfVersion(16))
		must(t, err)
		return statement.InTransaction("postgres", statements...)
	}
	checkPlans(t, []planCase{
		{reason: "both inherit", plan: reset(true, true)},
		{reason: "neither inherits", plan: reset(false, false)},
		{reason: "a NOINHERIT member loses the option", plan: reset(false, true), script: `-- In database "postgres":
			REVOKE INHERIT OPTION FOR "crew" FROM "picker" GRANTED BY "admin";`},
		{reason: "any other member gets it, and so joins in full", plan: reset(true, false), script: `-- In database "postgres":
			GRANT "crew" TO "picker" WITH INHERIT true, SET true;`,
			effects: []statement.Effect{{Verb: statement.Joins, Object: roleObject("picker"), To: "crew"}}},
	})
}

func TestPlanMembershipOptionsNeedPostgreSQL16(t *testing.T) {
	const want = "a membership's inherit or set option needs PostgreSQL 16 or later, and the server runs 15"
	for option, m := range map[string]Membership{"inherit": {Role: "crew", Inherit: new(true)}, "set": {Role: "crew", Set: new(false)}} {
		if _, err := planMembership(Role{Name: "picker"}, m, serverOfVersion(15)); err == nil || err.Error() != want {
			t.Errorf("%s: got %v, want %s", option, err, want)
		}
	}
}

func TestPlanMembershipDrop(t *testing.T) {
	drop := func(server statement.Server, like Membership, have ...Membership) statement.Plan {
		return statement.InTransaction("postgres", planMembershipDrop(Role{Name: "picker", Memberships: have}, like, server)...)
	}
	crew := Membership{Role: "crew"}
	implicit := Membership{Role: "crew", Grantor: "postgres", Admin: true, Inherit: new(false), Set: new(false), Implicit: true}
	checkPlans(t, []planCase{{
		reason: "a membership that is gone needs nothing",
		plan:   drop(serverOfVersion(16), crew, Membership{Role: "guests"}),
	}, {
		reason: "PostgreSQL 15 has one grant",
		plan:   drop(serverOfVersion(15), crew, Membership{Role: "crew", Grantor: "foreman"}),
		script: `-- In database "postgres":
			REVOKE "crew" FROM "picker";`,
		rights: []string{},
	}, {
		reason: "PostgreSQL 16 has a grant for each grantor",
		plan:   drop(serverOfVersion(16), crew, implicit, Membership{Role: "crew", Grantor: "admin"}, Membership{Role: "crew", Grantor: "Foreman"}),
		script: `-- In database "postgres", in one transaction:
			REVOKE "crew" FROM "picker" GRANTED BY "admin";
			REVOKE "crew" FROM "picker" GRANTED BY "Foreman";`,
		rights: []string{"Foreman", "admin"},
	}, {
		reason: "an ordinary admin cannot revoke an implicit grant",
		plan:   drop(serverOfVersion(16), implicit, implicit),
	}, {
		reason: "a superuser can revoke an implicit grant",
		plan:   drop(statement.Server{Major: 16, Superuser: true}, implicit, implicit),
		script: `-- In database "postgres":
			REVOKE "crew" FROM "picker" GRANTED BY "postgres";`,
	}})
}

func TestPlanMembershipDropSaysWhenTheAdminLosesRights(t *testing.T) {
	for member, want := range map[string]bool{"admin": true, "picker": false} {
		got := planMembershipDrop(Role{Name: member, Memberships: []Membership{{Role: "crew"}}}, Membership{Role: "crew"}, serverOfVersion(15))
		if len(got) != 1 || got[0].DemotesAdmin != want {
			t.Errorf("%s: got %#v, want DemotesAdmin %t", member, got, want)
		}
	}
}
