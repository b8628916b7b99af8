package provider_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
)

const salesAccess = "postgresql_access.sales"

func TestAccessRevokesWhatNoBlockGives(t *testing.T) {
	e := loaded(t, "stray-grant-unseen")
	e.SQL(pg, "GRANT SELECT (card) ON sales.orders TO PUBLIC; GRANT USAGE ON SCHEMA sales TO stray")
	e.Plan().ExpectWarning(`PUBLIC loses SELECT on column "orders"."card"`, `"stray" loses USAGE on schema "sales"`).Apply()
	e.SuperSQL(pg, "SET ROLE maker; CREATE TABLE sales.refunds (id int); SET ROLE reader; SELECT FROM sales.refunds")
	e.ExpectEmptyPlan().ExpectNoWarnings()

	e.SQL(pg, "GRANT ALL ON sales.orders TO stray; ALTER DEFAULT PRIVILEGES FOR ROLE maker IN SCHEMA sales GRANT SELECT ON TABLES TO stray")
	e.SetProvider("show_sql", "true")
	e.Proxy()
	applyAsPreviewed(t, e).Expect(changes{salesAccess: update}).ExpectWarning(`"stray" loses SELECT, INSERT`, `"stray" loses SELECT on the future tables of "maker"`)
	e.Expect(pg, "SELECT has_table_privilege('stray', 'sales.orders', 'SELECT'), has_column_privilege('stray', 'sales.orders', 'card', 'SELECT')", "f|f")

	edit(t, e, "  grant {\n    role       = \"maker\"", "grant {\n role = \"stray\"\n objects = [\"refunds\"]\n tables = [\"insert\"]\n}\ngrant {\n role = \"maker\"")
	plan := e.Plan()
	if shown := plan.Text(); strings.Count(shown, "grant {") != 1 || !strings.Contains(shown, "+ grant {") {
		t.Errorf("the plan does not show one new block:\n%s", shown)
	}
	plan.Apply()
	// The state now has another order than the configuration, which must hold when the roles are not known until apply.
	edit(t, e, `"stray"`, "terraform_data.roles.output[0]", `"maker"`, "terraform_data.roles.output[1]", `["insert"]`, `["insert", "select"]`)
	e.WriteFile("roles.tf", `resource "terraform_data" "roles" { input = ["stray", "maker"] }`)
	e.Converge().ExpectWarning("not known until apply")
	edit(t, e, "terraform_data.roles.output[0]", `"stray"`, "terraform_data.roles.output[1]", `"maker"`)
	e.WriteFile("roles.tf", "")
	reimport(t, e, map[string]string{salesAccess: "postgres.sales"})
	e.SQL(pg, "GRANT UPDATE ON sales.orders TO reader")
	e.Destroy()
	e.Expect(pg, `SELECT has_table_privilege('reader', 'sales.orders', 'SELECT'), has_table_privilege('reader', 'sales.orders', 'UPDATE'),
		has_table_privilege('stray', 'sales.refunds', 'INSERT'), (SELECT count(*) FROM pg_default_acl)`, "f|t|f|0")
}

func TestAccessFollowsItsParentsAndKeepsTheAdminIn(t *testing.T) {
	const block = "grant {\n role = @role.picker.name; privileges = [%s]\n}"
	e := acctest.New(t)
	e.Config(hcl(`@role.picker name = "picker"`, `@role.farmer name = "farmer"`, `@database.main name = "orchard"; owner = @role.farmer.name`,
		`@schema.barn name = "barn"; database = @database.main.name; owner = @role.farmer.name`,
		`@access.orchard database = @database.main.name; `+fmt.Sprintf(block, `"CONNECT"`),
		`@access.barn database = @database.main.name; schema = @schema.barn.name; `+fmt.Sprintf(block, `"USAGE"`+"]\n tables = [\"ALL\"")))
	e.Converge()
	const held = "SELECT has_database_privilege('%[1]s', 'orchard', 'CONNECT'), has_schema_privilege('%[1]s', '%[2]s', 'USAGE'), has_database_privilege('public', 'orchard', 'CONNECT')"
	e.Expect("orchard", fmt.Sprintf(held, "picker", "barn"), "t|t|f")
	e.Plan("-replace=" + pickerRole).Expect(changes{pickerRole: replace, "postgresql_access.orchard": update, "postgresql_access.barn": update}).Converge()
	e.Expect("orchard", fmt.Sprintf(held, "picker", "barn"), "t|t|f")
	edit(t, e, `name = "picker"`, `name = "packer"`, `name = "barn"`, `name = "shed"`)
	plan := e.Plan().Expect(all(update, pickerRole, barnSchema, "postgresql_access.orchard", "postgresql_access.barn"))
	plan.ExpectNoText("loses")
	plan.Converge()
	e.Converge("-replace=" + mainDatabase)
	e.Expect("orchard", fmt.Sprintf(held, "packer", "shed"), "t|t|f")
	e.Destroy()
}

func TestMovingFromGrantsToAccessNeverRevokes(t *testing.T) {
	const grant = `@grant.read role = "reader"; database = "postgres"; schema = "sales"; object_type = "table"; privileges = ["SELECT"]`
	e := loaded(t, "stray-grant-unseen", acctest.Setting("log_statement", "ddl"))
	e.RequireTerraform("1.7")
	access := e.ReadFile("main.tf")
	e.Config(hcl(grant))
	e.Apply()
	e.Config(access + hcl(strings.Replace(grant, `"SELECT"`, `"SELECT", "DELETE"`, 1)))
	e.PlanFails("would undo each other", "ignore_roles")
	e.Config(access)
	e.PlanFails("access could lapse", "removed block")
	e.Config(access + "removed {\n from = " + readGrant + "\n lifecycle { destroy = false }\n}")
	e.Converge()
	e.Expect(pg, "SELECT has_table_privilege('reader', 'sales.orders', 'SELECT')", "t")
	if log := e.ServerLog(); strings.Contains(log, `FROM "reader"`) {
		t.Errorf("something was revoked:\n%s", log)
	}
}

func TestRulesOnAccess(t *testing.T) {
	blocks := func(blocks ...attributes) attributes { return attributes{"grant": blocks} }
	refuses := func(reason string, config attributes, message string) ruleCase {
		return ruleCase{reason: reason, resource: "access", create: true, config: config, want: "failed", errors: []string{message}}
	}
	beside := func(reason string, grant, access attributes, message string) ruleCase {
		c := refuses(reason, access, message)
		if c.earlier = []ruleCase{{resource: "grant", create: true, config: grant, want: "create"}}; message == "" {
			c.want, c.errors = "create", nil
		}
		return c
	}
	reads := attributes{"role": "picker", "tables": `["SELECT"]`}
	writesApples := attributes{"role": "picker", "tables": `["INSERT"]`, "objects": `["apples"]`}
	checkRules(t, []ruleCase{
		refuses("a privilege must fit its argument", blocks(attributes{"role": "picker", "sequences": `["INSERT"]`}), `sequences: A sequence has no privilege "INSERT"`),
		refuses("a role has one block for all objects", blocks(reads, attributes{"role": "picker", "types": `["USAGE"]`}), "Merge them"),
		refuses("no objects is not all objects", blocks(attributes{"role": "picker", "tables": `["SELECT"]`, "objects": `[]`}), "Leave it out for all objects"),
		refuses("an ignored role has no block", attributes{"ignore_roles": []string{"picker"}}, "ignore_roles"),
		refuses("a database holds no tables", attributes{"schema": "", "grant": []attributes{reads}}, "Without schema"),
		refuses("the catalog stays open", attributes{"schema": "pg_catalog"}, "PUBLIC"),
		{reason: "a new address needs a moved block", resource: "access", create: true, earlier: []ruleCase{{resource: "access", destroy: true}},
			want: "failed", errors: []string{"Add a moved block"}},
		{reason: "one resource speaks for a schema", resource: "access", create: true, config: blocks(reads), earlier: []ruleCase{{resource: "access"}},
			want: "failed", errors: []string{"Merge their blocks"}},
		beside("a grant that says the same may stay", nil, blocks(reads), ""),
		beside("a grant to a role without a block fights", nil, nil, "would undo each other"),
		beside("an exclusive grant fights a narrowed block", nil, blocks(reads, writesApples), "would undo each other"),
		beside("a grant that adds only what the blocks give does not", attributes{"exclusive": false, "objects": []string{"apples"}, "privileges": []string{"INSERT"}}, blocks(reads, writesApples), ""),
		beside("nor does a grant to an ignored role", attributes{"role": "auditor"}, attributes{"ignore_roles": []string{"auditor"}}, ""),
	})
}

func TestAccessRepairsWhatPostgreSQLLeavesBehind(t *testing.T) {
	e := loaded(t, "stray-grant-unseen", acctest.Setting("log_statement", "ddl"))
	e.SQL(pg, `CREATE ROLE passer; GRANT USAGE ON SCHEMA sales TO passer; GRANT SELECT ON sales.orders TO passer WITH GRANT OPTION;
		SET ROLE passer; GRANT SELECT (card) ON sales.orders TO stray; RESET ROLE; REVOKE SELECT ON sales.orders FROM passer CASCADE`)
	e.SuperSQL(pg, "SET ROLE "+e.Admin()+"; CREATE TYPE sales.span AS RANGE (subtype = int)")
	e.Converge()
	e.Expect(pg, "SELECT has_any_column_privilege('stray', 'sales.orders', 'SELECT'), has_any_column_privilege('passer', 'sales.orders', 'SELECT')", "f|f")
	e.Converge("-replace=" + salesAccess)
	if log := e.ServerLog(); strings.Contains(log, `FROM "reader"`) {
		t.Errorf("the replacement has revoked something:\n%s", log)
	}
	e.SQL(pg, "GRANT SELECT ON sales.orders TO reader WITH GRANT OPTION; SET ROLE reader; GRANT SELECT ON sales.orders TO stray")
	e.DestroyFails(`"reader" has passed SELECT on table "orders" on to "stray"`)
}

func TestAccessFollowsWhatTheSameApplyAddsToItsSchema(t *testing.T) {
	const access = "postgresql_access.barn"
	e := acctest.New(t)
	e.Config(hcl(`@role.picker name = "picker"`, `@role.farmer name = "farmer"`, `@role.hand name = "hand"`, `@role.crew name = "crew"; members = []`,
		`@schema.barn name = "barn"; owner = @role.farmer.name`,
		`@function.weigh count = 0; name = "weigh"; schema = @schema.barn.name; body = "BEGIN END"`,
		`@access.barn database = "postgres"; schema = @schema.barn.name; depends_on = [@function.weigh]
			grant {; role = @role.picker.name; tables = ["SELECT"]; }
			grant {; role = @role.crew.name; privileges = ["CREATE"]; }`))
	e.Converge()
	edit(t, e, "count = 0", "count = 1")
	e.Plan().Expect(changes{"postgresql_function.weigh[0]": create, access: update}).Converge()
	e.Expect(pg, "SELECT has_function_privilege('public', 'barn.weigh()', 'EXECUTE')", "f")
	edit(t, e, "members = []", "members = [postgresql_role.hand.name]")
	e.Converge()
	e.Converge("-replace=postgresql_role.farmer")
	if e.Service() != acctest.RDS { // There no catalog shows that the admin can act for a member.
		e.Expect(pg, "SELECT count(*) FROM pg_default_acl WHERE defaclrole IN ('hand'::regrole, 'farmer'::regrole)", "2")
	}
}
