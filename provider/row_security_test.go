package provider_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
)

const (
	docsSecurity = "postgresql_row_security.docs"
	readerSees   = "SET ROLE reader; SELECT count(*) FROM docs"
)

func TestRowSecurityDropsStrayPoliciesAndStaysClosed(t *testing.T) {
	e := loaded(t, "stray-policy-unseen", acctest.Provider("show_sql", "true"))
	e.Proxy()
	e.SQL(pg, "CREATE POLICY earlier ON docs USING (true)")
	applyAsPreviewed(t, e).ExpectWarning(`No policy block has "earlier"`)
	e.Expect(pg, readerSees, "1")

	e.SQL(pg, "COMMENT ON POLICY own ON docs IS 'kept'; CREATE POLICY leak ON docs USING (true); ALTER TABLE docs DISABLE ROW LEVEL SECURITY;"+
		"ALTER POLICY own ON docs TO PUBLIC USING (tenant IN (SELECT 'theirs'))")
	applyAsPreviewed(t, e).Expect(changes{docsSecurity: update}).ExpectText("false -> true", "- policy {")
	e.Expect(pg, "SELECT polname, polroles::regrole[], obj_description(oid) FROM pg_policy", "own|{reader}|kept")
	e.Expect(pg, "SET ROLE reader; SELECT tenant FROM docs", "mine")
	e.ExpectEmptyPlan()
	reimport(t, e, map[string]string{docsSecurity: "postgres.public.docs"})

	edit(t, e, "  policy {", "policy {\n name = \"narrow\"\n restrictive = true\n command = \"DELETE\"\n using = \"false -- never\"\n}\npolicy {")
	plan := e.Plan()
	if shown := plan.Text(); strings.Count(shown, "policy {") != 1 || !strings.Contains(shown, "+ policy {") {
		t.Errorf("the plan does not show one new block:\n%s", shown)
	}
	plan.Converge()
	e.Destroy().ExpectWarning("The table stays closed")
	e.Expect(pg, readerSees, "0")
}

func TestReplacingRowSecurityNeverOpensTheTable(t *testing.T) {
	e := loaded(t, "stray-policy-unseen", acctest.Setting("log_statement", "ddl"))
	edit(t, e, `table = "docs"`, "table = \"public.docs\"\n force = true\n disable_on_destroy = true")
	e.Converge()
	e.Plan("-replace=" + docsSecurity).Expect(changes{docsSecurity: replace}).Converge()
	if log := e.ServerLog(); strings.Contains(log, "DISABLE") || strings.Contains(log, "DROP POLICY") {
		t.Errorf("the table was opened or closed in between:\n%s", log)
	}
	config := e.ReadFile("main.tf")
	edit(t, e, `" "docs"`, `" "moved"`)
	e.PlanFails("add a moved block")
	e.Config(config)
	e.Destroy().ExpectWarning("The table is opened")
	e.Expect(pg, readerSees, "2")
}

// The tables belong to a role whose rights the admin lacks, and only an application's sessions have the parameter.
func TestPolicySubqueriesAreComparedByMeaning(t *testing.T) {
	const (
		written  = "tenant IN (SELECT m.tenant FROM app.members m WHERE m.who = current_setting('app.who'))"
		respelt  = "(TENANT = ANY (select M.tenant from app.members AS m where (who = CURRENT_SETTING('app.who'::text))))"
		readsAll = "SET ROLE reader; SET app.who = 'me'; SELECT count(*) FROM app.docs"
	)
	e := acctest.New(t)
	e.SQL(pg, `CREATE ROLE keeper; CREATE ROLE reader; CREATE SCHEMA app AUTHORIZATION keeper; GRANT USAGE ON SCHEMA app TO reader;
		SET ROLE keeper; CREATE TABLE app.docs AS SELECT unnest('{a,b}'::text[]) AS tenant; CREATE TABLE app.members AS SELECT 'a' AS tenant, 'me' AS who;
		CREATE VIEW app.everybody AS TABLE app.members; GRANT SELECT ON ALL TABLES IN SCHEMA app TO reader`)
	e.Config(hcl(fmt.Sprintf("@row_security.docs schema = \"app\"; table = \"docs\"; policy {\n name = \"own\"; using = %q\n}", written)))
	e.Converge()
	e.ExpectEmptyPlan().ExpectNoWarnings()
	e.Expect(pg, readsAll, "1")
	for _, drift := range []string{strings.Replace(written, "m.who =", "m.who <>", 1), strings.Replace(written, "members", "everybody", 1)} {
		e.SQL(pg, "ALTER POLICY own ON app.docs USING ("+drift+")")
		e.Plan().Expect(changes{docsSecurity: update}).Apply()
	}
	e.SuperSQL(pg, "GRANT USAGE ON SCHEMA app TO PUBLIC; GRANT SELECT ON app.members TO PUBLIC")
	edit(t, e, written, respelt)
	e.ExpectEmptyPlan()
	reimport(t, e, map[string]string{docsSecurity: "postgres.app.docs"})
	edit(t, e, "app.who", "app.whom")
	e.Plan().Expect(changes{docsSecurity: update})
}

func TestRowSecurityFollowsRolesAndLeavesLockedTablesAlone(t *testing.T) {
	e := acctest.New(t)
	e.SQL(pg, "CREATE TABLE docs (tenant text)")
	e.Config(hcl(`@role.picker name = "picker"`, "@row_security.docs table = \"docs\"; policy {\n name = \"own\"; roles = [@role.picker.name]; using = \"tenant = 'a'\"\n}"))
	e.Apply()
	e.Converge("-replace=" + pickerRole)
	edit(t, e, `name = "picker"`, `name = "packer"`)
	e.Converge()
	e.Expect(pg, "SELECT polroles::regrole[] FROM pg_policy", "{packer}")
	migration := e.Session("postgres", pg)
	migration.Exec("BEGIN; LOCK docs")
	e.ExpectEmptyPlan().ExpectWarning("A table is locked")
	migration.Exec("ROLLBACK")
	e.Destroy()
}

// Each round sets random policies by SQL and configures others. The server's own answers show that the configured ones hold.
func TestRandomPoliciesConverge(t *testing.T) {
	const tables = 12
	e, random := acctest.New(t), rand.New(rand.NewPCG(17, 3))
	e.SQL(pg, "CREATE ROLE reader; CREATE ROLE other")
	for round := range 2 {
		var script, config, query, want []string
		for table := range tables {
			script = append(script, fmt.Sprintf("CREATE TABLE IF NOT EXISTS t%d AS SELECT generate_series(1, 9) AS n; GRANT SELECT ON t%[1]d TO reader", table))
			blocks, allowed, limit := "", 0, 9
			for _, name := range random.Perm(4) {
				if random.IntN(2) == 0 {
					script = append(script, fmt.Sprintf("DROP POLICY IF EXISTS p%d ON t%d; CREATE POLICY p%[1]d ON t%[2]d AS %s USING (n <= %d)",
						name, table, []string{"PERMISSIVE", "RESTRICTIVE FOR SELECT TO other"}[random.IntN(2)], random.IntN(9)))
				}
				if random.IntN(3) == 0 {
					continue
				}
				role, command := []string{"reader", "other", "PUBLIC"}[random.IntN(3)], []string{"all", "SELECT", "update"}[random.IntN(3)]
				restrictive, most := random.IntN(3) == 0, random.IntN(9)
				blocks += fmt.Sprintf("policy {\n name = \"p%d\"; roles = [%q]; command = %q; restrictive = %t; using = \"N<=%d\"\n}\n", name, role, command, restrictive, most)
				if applies := role != "other" && command != "update"; applies && restrictive {
					limit = min(limit, most)
				} else if applies {
					allowed = max(allowed, most)
				}
			}
			config = append(config, fmt.Sprintf("@row_security.t%d table = \"t%[1]d\"; %s", table, blocks))
			query, want = append(query, fmt.Sprintf("(SELECT count(*) FROM t%d)", table)), append(want, fmt.Sprint(min(allowed, limit)))
		}
		t.Log("round", round)
		e.SQL(pg, strings.Join(script, ";"))
		e.Config(hcl(config...))
		e.Converge()
		e.Expect(pg, "SET ROLE reader; SELECT "+strings.Join(query, ", "), strings.Join(want, "|"))
	}
}

func TestRulesOnRowSecurity(t *testing.T) {
	refuses := func(reason, message string, policies ...attributes) ruleCase {
		return ruleCase{reason: reason, resource: "row_security", create: true, config: attributes{"policy": policies}, want: "failed", errors: []string{message}}
	}
	second := refuses("one resource speaks for a table", "Merge their policy blocks", attributes{"name": "other"})
	second.earlier = []ruleCase{{resource: "row_security"}}
	checkRules(t, []ruleCase{
		refuses("an insert has no old row", "Set with_check", attributes{"name": "a", "command": "INSERT", "using": "true"}),
		refuses("a select has no new row", "Set using", attributes{"name": "a", "command": "select", "with_check": "true"}),
		refuses("a name is a key", "name", attributes{"name": "a"}, attributes{"name": "a", "using": "true"}),
		refuses("a name is not cut", "1 to 63 bytes", attributes{"name": strings.Repeat("a", 64)}),
		refuses("no roles is not every role", "1 item minimum", attributes{"name": "a", "roles": []string{}}),
		refuses("an expression stays in its place", "closes a parenthesis", attributes{"name": "a", "using": "true) WITH CHECK (true"}),
		second,
	})
}

func TestPolicyEditsThatThePlannerHidesAreApplied(t *testing.T) {
	e := acctest.New(t)
	e.SQL(pg, `CREATE TABLE docs (org int); CREATE TABLE members (org int, admin bool); CREATE TABLE parted (org int, admin bool) PARTITION BY LIST (org);
		CREATE SCHEMA other; CREATE VIEW other.members AS TABLE members; CREATE FUNCTION is_a(text) RETURNS bool IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN true; END'`)
	e.Config(hcl(`@row_security.docs table = "docs"
		policy {; name = "a"; using = "is_a('reader')"; }
		policy {; name = "b"; using = "org IN (SELECT org FROM parted)"; }
		policy {; name = "c"; using = "org IN (SELECT org FROM public.members)"; }`))
	e.Apply()
	edit(t, e, "reader", "writer", "FROM parted", "FROM parted WHERE admin", "public.members", "other.members")
	e.Converge()
	e.Expect(pg, "SELECT count(*) FROM pg_policies WHERE qual ~ 'writer|admin|other'", "3")
	edit(t, e, `table = "docs"`, `schema = "other"`+"\n"+`table = "members"`)
	e.PlanFails("cannot have row security")
}

func TestPolicyComesBackWithItsReplacedFunction(t *testing.T) {
	e := acctest.New(t)
	e.SQL(pg, "CREATE TABLE docs (org int)")
	e.Config(hcl(`@function.org name = "org"; returns = "int"; language = "sql"; body = "SELECT 1::int"; drop_cascade = true`,
		`@row_security.docs table = "docs"; policy {; name = "own"; restrictive = true; using = "org = ${@function.org.name}()"; }`))
	e.Apply()
	edit(t, e, `"int"`, `"bigint"`, "::int", "::bigint")
	e.Plan().Expect(changes{"postgresql_function.org": replace, docsSecurity: update}).ExpectWarning("policy own").Converge()
	e.Expect(pg, "SELECT polname FROM pg_policy", "own")
}
