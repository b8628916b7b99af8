package provider_test

import (
	"testing"
)

func TestMembers(t *testing.T) {
	const crew, list = "postgresql_role.crew", `members = [postgresql_role.a.name, "sorter"]`
	e := previewing(t)
	members := "SELECT string_agg(DISTINCT member::regrole::text, ',') FROM pg_auth_members WHERE roleid = 'crew'::regrole AND member <> '" + e.Admin() + "'::regrole"
	e.Config(hcl(`@role.a name = "picker"`, `@role.b name = "sorter"`, `@role.stray name = "stray"`, `@role.crew name = "crew"; depends_on = [@role.b]; `+list))
	applyAsPreviewed(t, e)
	e.ExpectEmptyPlan()
	e.Expect(pg, members, "picker,sorter")

	// sorter stays, though the member who has let it in goes.
	e.SQL(pg, "REVOKE crew FROM sorter; GRANT crew TO stray WITH ADMIN OPTION")
	if e.Major() >= 16 {
		e.SQL(pg, `DO $$ DECLARE g regrole; BEGIN
	FOR g IN SELECT grantor FROM pg_auth_members WHERE roleid = 'crew'::regrole AND member = 'picker'::regrole LOOP
		EXECUTE 'REVOKE crew FROM stray; REVOKE crew FROM sorter GRANTED BY ' || g || '; GRANT crew TO stray WITH ADMIN OPTION GRANTED BY ' || g;
	END LOOP; END $$; GRANT crew TO sorter GRANTED BY stray`)
	}
	edit(t, e, `"picker"`, `"packer"`)
	applyAsPreviewed(t, e).Expect(changes{crew: update, "postgresql_role.a": update})
	e.ExpectEmptyPlan()
	e.Expect(pg, members, "packer,sorter")

	applyAsPreviewed(t, e, "-replace=postgresql_role.a")
	e.ExpectEmptyPlan()
	e.Expect(pg, members, "packer,sorter")

	e.WriteFile("more.tf", hcl(`@grant_role.m role = "stray"; grant_role = "crew"`))
	e.PlanFails("undo each other")
	e.WriteFile("more.tf", "")
	edit(t, e, `name = "sorter"`, "name = \"sorter\"\nroles = []")
	e.PlanFails("undo each other")

	e.SQL(pg, "GRANT crew TO stray")
	edit(t, e, list, "", "roles = []", "")
	e.Plan().Expect(changes{crew: update}).Converge()
	e.Expect(pg, members, "stray")
}
