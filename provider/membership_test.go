package provider_test

import (
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
)

const pickerInCrew = "SELECT count(*), bool_or(admin_option) FROM pg_auth_members WHERE roleid = 'crew'::regrole AND member = 'picker'::regrole"

func TestRoleUpdateLeavesMembershipsAlone(t *testing.T) {
	e := applied(t, "membership-admin-lost")
	e.Next()
	e.Plan().Expect(changes{pickerRole: update}).Converge()
	e.Expect(pg, pickerInCrew, "1|t")
	edit(t, e, "with_admin_option = true", "")
	e.Plan().Expect(changes{"postgresql_grant_role.crew": update}).Converge()
	e.Expect(pg, pickerInCrew, "1|f")
	e.ExpectAttr("postgresql_grant_role.crew", "id", "picker_crew_false")
}

func TestOmittedRolesDoesNotFightGrantRole(t *testing.T) {
	e := applied(t, "membership-fight")
	e.Converge().ExpectText("0 added, 0 changed, 0 destroyed")
	e.Expect(pg, pickerInCrew, "1|f")
}

func TestMembershipFromAnotherGrantorIsRevoked(t *testing.T) {
	e := loaded(t, "membership-other-grantor-pg16")
	e.RequireServer(16)
	e.Apply()
	e.Drift()
	e.Plan().Expect(changes{pickerRole: update}).Converge()
	e.Expect(pg, pickerInCrew, "0|")
}

func TestMembershipOptions(t *testing.T) {
	const address, rights = "postgresql_grant_role.m", "SELECT pg_has_role('picker', 'crew', 'USAGE'), pg_has_role('picker', 'crew', 'SET')"
	e := applied(t, "membership-options-pg16")
	if e.Major() < 16 {
		edit(t, e, `"crew"`, "\"crew\"\n set = false")
		e.PlanFails().ExpectErrorAt("set = false", "PostgreSQL 16")
		return
	}
	e.Drift()
	e.Plan().Expect(changes{address: update}).ExpectWarning("gives nothing").Converge()
	e.Expect(pg, rights, "t|t")
	edit(t, e, `"crew"`, "\"crew\"\n inherit = false\n set = true")
	e.Plan().Expect(changes{address: update}).Converge()
	e.Expect(pg, rights, "f|t")
	e.Drift()
	e.Plan().Expect(changes{address: update}).Converge()
	e.Expect(pg, rights, "f|t")
}

// On 16+ the admin already has the admin option on a role that it made, which is not the membership asked for.
func TestAdminJoinsARoleThatItMade(t *testing.T) {
	e := acctest.New(t, acctest.Managed())
	role := `resource "postgresql_role" "crew" { name = "crew" }` + "\n"
	e.Config(role + `
		resource "postgresql_grant_role" "admin" {
			role       = "` + e.Admin() + `"
			grant_role = postgresql_role.crew.name
		}
		resource "postgresql_database" "main" {
			count = 3
			name  = "orchard${count.index}"
			owner = postgresql_role.crew.name
		}`)
	e.Converge()
	inherits := "SELECT pg_has_role('" + e.Admin() + "', 'crew', 'USAGE')"
	e.Expect(pg, inherits, "t")
	e.Config(role)
	e.Converge()
	e.Expect(pg, inherits, "f")
}

func TestOwnerThatIsAMemberOfTheAdmin(t *testing.T) {
	e := loaded(t, "pool-of-one-hangs", acctest.Managed())
	if e.Major() >= 16 {
		t.Skip("from PostgreSQL 16 the admin is a member of every role that it may join, so the reverse cannot be")
	}
	e.SQL(pg, "GRANT "+e.Admin()+" TO keeper")
	e.WriteFile("more.tf", hcl(`@database.more count = 3; name = "grove${count.index}"; owner = "keeper"`))
	e.Converge()
	e.Expect(pg, temporaryRoles, "0")
	e.Destroy()
	e.Expect(pg, "SELECT pg_has_role('keeper', '"+e.Admin()+"', 'MEMBER'), count(*) FROM pg_database WHERE datname = 'orchard'", "t|0")
}
