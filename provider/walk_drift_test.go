package provider_test

import "slices"

// drift is a change made behind Terraform's back. Its script starts in the managed database.
type drift struct {
	script string
	// gives is what it allows until an apply has seen it and succeeded. No apply can take back what it leaves.
	gives, leaves allowance
	// adopt puts a new name in the configuration, as an operator who meant the rename would.
	adopt func(s *walkEstate, step string)
}

const (
	toProviderDatabase = "\n\\connect postgres\n"
	invalidateDatabase = toProviderDatabase + "UPDATE pg_database SET datconnlimit = -2 WHERE datname = :'db'"
	rescueDatabase     = "UPDATE pg_database SET datconnlimit = 77 WHERE datname = :'db'"
)

func dropRoleOutside(role string) string {
	return "DROP OWNED BY " + role + ";" + toProviderDatabase + "DROP OWNED BY " + role + "; DROP ROLE " + role
}

var drifts = []drift{
	{script: "REVOKE ALL ON :barn.apples FROM :crew"},
	{script: "REVOKE ALL ON SCHEMA :barn FROM :crew"},
	{script: "GRANT ALL ON :barn.apples TO :crew WITH GRANT OPTION", gives: may("crew", "ALL", "orchard.barn.apples")},
	{script: "GRANT EXECUTE ON FUNCTION :barn.weigh TO PUBLIC", gives: may("public", "EXECUTE", "orchard.barn.weigh")},
	{script: "REVOKE :crew FROM :picker", gives: maySee("picker", 3)},
	{script: "ALTER SCHEMA :barn OWNER TO :picker", gives: may("picker", "ALL", "orchard.barn")},
	{script: "ALTER DATABASE :db OWNER TO :picker", gives: may("picker", "ALL", "orchard")},
	{script: "ALTER DATABASE :db CONNECTION LIMIT 77"},
	{script: "ALTER ROLE :picker IN DATABASE :db RESET ALL"},
	{script: "DROP FUNCTION :barn.weigh CASCADE"},
	{script: "DROP PUBLICATION harvest"},
	{script: "DROP SCHEMA :barn CASCADE"},
	{script: toProviderDatabase + "DROP INDEX yard.entry"},
	{script: toProviderDatabase + "DROP DATABASE :db"},
	{script: invalidateDatabase},
	// DROP OWNED takes a role out of its restrictive policies.
	{script: dropRoleOutside(":picker"), leaves: maySee("picker", 4)},
	{script: dropRoleOutside(":crew"), leaves: slices.Concat(maySee("crew", 3), maySee("picker", 3), maySee("auditor", 3))},
}

// outsideRenames use the variable :step for a name that is new.
var outsideRenames = []drift{
	{script: "ALTER ROLE :keeper RENAME TO keeper_moved"},
	{script: "ALTER ROLE :picker RENAME TO picker_moved"},
	{script: "ALTER ROLE :crew RENAME TO crew_moved"},
	{script: "ALTER ROLE :keeper RENAME TO keeper:step", adopt: func(s *walkEstate, step string) { s.Keeper = "keeper" + step }},
	{script: "ALTER ROLE :crew RENAME TO crew:step", adopt: func(s *walkEstate, step string) { s.Crew = "crew" + step }},
	{script: "ALTER SCHEMA :barn RENAME TO barn:step", adopt: func(s *walkEstate, step string) { s.Schema = "barn" + step }},
	{script: "ALTER SCHEMA :barn RENAME TO barn_moved"},
	{script: toProviderDatabase + "ALTER DATABASE :db RENAME TO orchard_moved"},
	{script: toProviderDatabase + "ALTER PUBLICATION outflow RENAME TO outflow_moved"},
	{script: toProviderDatabase + "ALTER INDEX yard.entry RENAME TO entry_moved"},
}
