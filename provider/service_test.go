package provider_test

import (
	"strings"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
)

func TestAdminKeepsItsWayIn(t *testing.T) {
	const everyone, connects = "postgresql_grant.everyone", "SELECT has_database_privilege('public', 'ledger', 'CONNECT'), has_database_privilege('service_admin', 'ledger', 'CONNECT')"
	e := loaded(t, "admin-locks-itself-out", acctest.Managed())
	e.RequireServer(15) // Earlier, the superuser owns the public schema of a new database.
	e.Plan().ExpectWarning("The admin keeps CONNECT", "ledger").Converge()
	e.Expect(pg, connects, "f|t")

	e.SuperSQL(pg, "REVOKE CONNECT ON DATABASE ledger FROM service_admin")
	e.Plan().Expect(changes{everyone: update}).ExpectWarning("may not connect to database ledger", "The admin keeps CONNECT").Converge()
	e.Expect(pg, connects, "f|t")

	// Not even its own grant takes its last way in.
	e.WriteFile("own.tf", hcl(`@grant.own role = "service_admin"; database = "ledger"; object_type = "database"; privileges = ["TEMPORARY"]`))
	e.Converge()
	e.WriteFile("own.tf", "")
	e.Converge()
	e.Expect(pg, connects, "f|t")

	e.SuperSQL(pg, "REVOKE CONNECT ON DATABASE ledger FROM service_admin")
	e.Destroy("-target=postgresql_grant.schema", "-refresh=false").ExpectWarning("Granted the admin CONNECT")
	e.Destroy()
}

func TestAdminKeepsItsWayInAfterGivingADatabaseAway(t *testing.T) {
	e := acctest.New(t, acctest.Managed())
	e.Config(hcl(`@role.billing name = "billing"`, `@database.d name = "ledger"; comment = "first"`, `@schema.s name = "books"; database = @database.d.name`,
		`@grant.everyone role = "public"; database = @database.d.name; object_type = "database"; privileges = []`))
	e.Converge()
	edit(t, e, `comment = "first"`, "owner = postgresql_role.billing.name")
	e.Apply()
	e.ExpectEmptyPlan().ExpectNoWarnings()
}

func TestGrantOnAllPassesOverAnExtension(t *testing.T) {
	e := loaded(t, "extension-objects-block-grant", acctest.Managed())
	e.WriteFile("more.tf", hcl(`@grant.closed role = "public"; database = "postgres"; schema = "public"; object_type = "function"; privileges = []`))
	e.Converge().ExpectWarning("pass over an extension's", `table "pg_stat_statements"`)
	e.Expect(pg, "SELECT has_table_privilege('viewer', 'invoices', 'SELECT')", "t")
	edit(t, e, `"SELECT"`, `"INSERT"`)
	e.Converge().ExpectNoWarnings()
	e.Destroy()
}

func TestNewDatabaseTakesNoConnectionUnderItsInterimName(t *testing.T) {
	e := previewing(t)
	e.Config(hcl(`@database.d name = "ledger"`))
	applyAsPreviewed(t, e).ExpectText(`TEMPLATE "template0" ALLOW_CONNECTIONS false`)
	e.Expect("ledger", "SELECT 1", "1")
}

func TestSubscriptionIsReadWithoutItsOID(t *testing.T) {
	e := loaded(t, "early-12-subscription", acctest.Managed())
	if e.Major() >= 14 {
		t.Skip("the column has been public since PostgreSQL 14")
	}
	e.SuperSQL(pg, "REVOKE SELECT (oid) ON pg_subscription FROM PUBLIC")
	e.Plan().ExpectText("1 to import")
}

func TestNeonGetsThePasswordItself(t *testing.T) {
	e := loaded(t, "neon-clear-password", acctest.Service(acctest.Neon), acctest.Setting("log_statement", "ddl"), acctest.Log("DEBUG"))
	e.SuperSQL(pg, "ALTER ROLE "+e.Admin()+" SET password_encryption = md5")
	logged := len(e.ServerLog())
	e.Converge()
	e.Session("app", pg)
	e.Expect(pg, "SELECT left(rolpassword, 5) FROM pg_authid WHERE rolname = 'app'", "SCRAM")

	edit(t, e, "throwaway-Secret-0", "another-Secret")
	e.SetProvider("password_hashing", `"client"`)
	e.ApplyFails("plaintext")
	e.SetProvider("password_hashing", "")
	e.SuperSQL(pg, "ALTER ROLE "+e.Admin()+" SET log_statement = 'all'")
	e.ApplyFails("would record it under log_statement = all")
	expectNowhere(t, "-Secret", map[string]string{"the server's log": e.ServerLog()[logged:], "the provider's log": e.ProviderLog()})
}

func TestSupabaseLetsTheAdminMuteItsLog(t *testing.T) {
	e := loaded(t, "neon-clear-password", acctest.Service(acctest.Supabase), acctest.Setting("log_statement", "all"), acctest.Provider("password_hashing", `"server"`))
	logged := len(e.ServerLog())
	e.Converge()
	e.Session("app", pg)
	expectNowhere(t, "-Secret", map[string]string{"the server's log": e.ServerLog()[logged:]})
	if strings.Contains(e.ServerLog(), "SCRAM-SHA-256$") {
		t.Error("the provider sent a verifier")
	}
}

func TestServersPasswordPolicyApplies(t *testing.T) {
	e := acctest.New(t)
	e.Config(hcl(`@role.r name = "weak"; login = true; password = "tiny"`))
	e.SuperSQL(pg, "ALTER ROLE "+e.Admin()+" SET session_preload_libraries = passwordcheck")
	e.ApplyFails("too short")
	edit(t, e, "tiny", "long-Secret-1")
	e.Converge()
	expectNowhere(t, "long-Secret", map[string]string{"the server's log": e.ServerLog()})
	if e.Service() != acctest.Neon {
		edit(t, e, "long-Secret-1", "tiny")
		e.SetProvider("password_hashing", `"client"`)
		e.Converge()
	}
}

func TestVerifierFollowsScramIterations(t *testing.T) {
	e := acctest.New(t)
	e.RequireServer(16)
	e.SuperSQL(pg, "ALTER ROLE "+e.Admin()+" SET scram_iterations = 5000")
	e.Case("neon-clear-password")
	e.Converge()
	e.Expect(pg, "SELECT left(rolpassword, 19) FROM pg_authid WHERE rolname = 'app'", "SCRAM-SHA-256$5000:")
}

func TestAdminChangesItsOwnPassword(t *testing.T) {
	e := acctest.New(t)
	e.SQL(pg, "CREATE DATABASE shop")
	flags := "create_database = true; create_role = true"
	if !e.Managed() {
		flags += "; superuser = true; replication = true; bypass_row_level_security = true"
	}
	e.Config(hcl(`@role.admin name = "`+e.Admin()+`"; login = true; password = "next-Secret"; `+flags, `@schema.s name = "barn"; database = "shop"; depends_on = [@role.admin]`))
	e.Import("postgresql_role.admin", e.Admin())
	e.Apply()
	e.SetProvider("password", `"next-Secret"`)
	e.ExpectEmptyPlan()
}

func TestSupavisorCarriesAnEstate(t *testing.T) {
	e, estate := acctest.New(t), newSmallEstate()
	e.Proxy().ImitateSupavisor(2)
	e.Config(estate.config(t))
	e.Converge()
	estate.expectOnServer(e)
	e.Converge("-replace=" + mainDatabase)
	e.Destroy()
	if e.Proxy().Counts().Refusals == 0 {
		t.Error("the pool was never full")
	}
}
