package provider_test

import (
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
)

func TestRemovedRolesAreRevokedOnce(t *testing.T) {
	const role, memberships = "postgresql_role.app", "SELECT string_agg(roleid::regrole::text, ' ' ORDER BY roleid) FROM pg_auth_members WHERE member = 'app'::regrole"
	e := loaded(t, "roles-line-removed")
	e.SQL(pg, "CREATE ROLE writers; CREATE ROLE early; CREATE ROLE late")
	edit(t, e, "pg_write_all_data", "writers")
	e.Converge()
	e.SQL(pg, "GRANT early TO app")
	e.Next()
	e.Plan().Expect(changes{role: update}).ExpectText(`~ roles = [ - "writers", # (1 unchanged element hidden) ]`).Converge()
	e.Expect(pg, memberships, "early")
	e.SQL(pg, "GRANT writers, late TO app")
	e.ExpectEmptyPlan()

	// Terraform presents an ignored argument as configured.
	e.Config(hcl(`@role.app name = "app"; login = true; lifecycle { ignore_changes = [roles] }`))
	e.Converge()
	e.Config(hcl(`@role.app name = "app"`))
	e.Converge()
	e.Expect(pg, memberships, "writers early late")
}

func TestRemovedRolesAreRevokedUnderAnyName(t *testing.T) {
	config := func(group, roles string) string {
		return hcl(`@role.group name = "`+group+`"`) + hcl(`@role.app name = "app"`+roles)
	}
	const listed = "; roles = [postgresql_role.group.name]"
	for name, rename := range map[string]struct {
		before func(*acctest.Env)
		flags  []string
	}{
		"in the same apply": {before: func(*acctest.Env) {}},
		"by a replacement that carries the members over": {flags: []string{"-replace=postgresql_role.group"}, before: func(e *acctest.Env) {
			e.SQL(pg, "CREATE TABLE docs (); CREATE POLICY few ON docs AS RESTRICTIVE TO crew USING (false)")
		}},
		"outside, and adopted": {before: func(e *acctest.Env) {
			e.SQL(pg, "ALTER ROLE crew RENAME TO gang")
			e.Config(config("gang", listed))
			e.Apply()
			e.ExpectAttr("postgresql_role.app", "managed_roles.0", "gang")
		}},
	} {
		t.Run(name, func(t *testing.T) {
			e := acctest.New(t)
			e.Config(config("crew", listed))
			e.Apply()
			rename.before(e)
			e.Config(config("gang", ""))
			e.Plan(rename.flags...).Converge()
			e.Expect(pg, "SELECT pg_has_role('app', 'gang', 'MEMBER')", "f")
		})
	}
}

func TestRemovedTablesAreUnpublishedOnce(t *testing.T) {
	const publication, published = "postgresql_publication.p", "SELECT count(*) FROM pg_publication_tables"
	e := applied(t, "publication-last-table-stays", acctest.Superuser())
	blocks := e.ReadFile("main.tf")
	for _, listing := range []string{"", hcl(`@publication.p name = "p"; tables = ["t"]`), hcl(`@publication.p name = "p"; all_tables = true`)} {
		if listing != "" {
			e.Config(listing)
			e.Converge()
		}
		e.Expect(pg, published, "1")
		e.Next()
		e.Converge()
		e.Expect(pg, published, "0")
	}
	e.SQL(pg, "ALTER PUBLICATION p ADD TABLE t")
	e.ExpectEmptyPlan()

	// The other spelling of the same list is no removal.
	e.SQL(pg, "ALTER PUBLICATION p DROP TABLE t")
	e.Config(blocks)
	e.Plan().Expect(changes{publication: update}).Converge()
	e.Config(hcl(`@publication.p name = "p"; tables = ["public.t"]`))
	e.ExpectEmptyPlan()
}

func TestListedTablesAreAllThatIsPublished(t *testing.T) {
	const addSchema = "ALTER PUBLICATION p ADD TABLES IN SCHEMA secret"
	e := loaded(t, "publication-schema-added-outside", acctest.Superuser())
	e.RequireServer(15)
	for _, listing := range []string{e.ReadFile("main.tf"), hcl(`@publication.p name = "p"; table { name = "t" }`)} {
		e.Config(listing)
		e.Apply()
		e.SQL(pg, addSchema)
		e.Plan().Expect(changes{"postgresql_publication.p": update}).ExpectText(`"secret.*"`).Converge()
		e.Expect(pg, "SELECT tablename FROM pg_publication_tables", "t")
	}
	e.Config(hcl(`@publication.p name = "p"`))
	e.Converge()
	e.SQL(pg, addSchema)
	e.ExpectEmptyPlan()
}

func TestOtherRemovedArgumentsAreUndoneOnce(t *testing.T) {
	e := acctest.New(t)
	config := func(template, settings, options string) {
		if e.Major() < 16 {
			options = ""
		}
		e.Config(hcl(`@database.d name = "shop"; `+template, `@function.f name = "f"; body = "BEGIN END"; `+settings,
			`@role.m name = "member"; inherit = false`, `@role.g name = "crew"`, `@grant_role.m role = @role.m.name; grant_role = @role.g.name; `+options))
		e.Converge()
	}
	const facts = `SELECT datistemplate, proconfig, pg_has_role('member', 'crew', 'USAGE') FROM pg_database, pg_proc WHERE datname = 'shop' AND proname = 'f'`
	config("is_template = true", `settings = { work_mem = "1MB" }`, "inherit = true; set = false")
	config("", "", "")
	e.Expect(pg, facts, "f||f")
	if e.Major() >= 16 {
		e.Expect(pg, "SELECT pg_has_role('member', 'crew', 'SET')", "t")
	}
	e.SQL(pg, "ALTER DATABASE shop IS_TEMPLATE true; ALTER FUNCTION f SET work_mem = '2MB'")
	e.ExpectEmptyPlan()
}
