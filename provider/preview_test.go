package provider_test

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/netproxy"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider"
)

// previewedStep is one step of a resource's SQL, as a plan prints it.
type previewedStep struct {
	database              string
	conditional, fallback bool
	statements            []previewedStatement
}

type previewedStatement struct {
	*regexp.Regexp
	conditional bool
}

var (
	stepHeading  = regexp.MustCompile(`(?m)^  -- In database "(.*?)"(.*):\n`)
	statementEnd = regexp.MustCompile(`(?m);( -- .*)?\n(\n|\z|  [A-Z]{3,} )`)
	placeholder  = regexp.MustCompile(`\\\((known after apply|hidden)\\\)`)
)

// previewedSteps reads the SQL of one warning. A placeholder or a masked secret matches any text.
func previewedSteps(warning string) []previewedStep {
	var steps []previewedStep
	scripts := stepHeading.Split(warning, -1)[1:]
	for i, heading := range stepHeading.FindAllStringSubmatch(warning, -1) {
		step := previewedStep{database: heading[1], conditional: strings.Contains(heading[2], "only if"), fallback: strings.Contains(heading[2], "lack of rights")}
		for script := scripts[i]; strings.HasPrefix(script, "  "); {
			end := statementEnd.FindStringSubmatchIndex(script)
			sql := strings.ReplaceAll(script[2:end[0]], "\n  ", "\n")
			step.statements = append(step.statements, previewedStatement{
				regexp.MustCompile("^" + placeholder.ReplaceAllString(regexp.QuoteMeta(sql), ".+") + "$"), strings.HasPrefix(script[end[0]:], "; -- only if"),
			})
			script = script[end[4]:]
		}
		steps = append(steps, step)
	}
	return steps
}

var (
	readOrControl = regexp.MustCompile(`^\s*(SELECT|WITH|EXPLAIN|BEGIN|COMMIT|ROLLBACK|SET lock_timeout|RESET (ALL|lock_timeout|search_path)|DO \$\$)`)
	writingSelect = regexp.MustCompile(`^SELECT pg_catalog\.(pg_(create|drop|terminate)_|set_config\('\w+_libraries')`)
)

// writesAmong leaves out reads and the control of transactions and sessions. DDL with a secret travels as a parameter.
func writesAmong(received []netproxy.Statement) []netproxy.Statement {
	var writes []netproxy.Statement
	for _, s := range received {
		if strings.Contains(s.SQL, "set_config('terraform.statement'") {
			s.SQL = s.Args[0]
		}
		if !readOrControl.MatchString(s.SQL) || writingSelect.MatchString(s.SQL) {
			writes = append(writes, netproxy.Statement{Database: s.Database, SQL: s.SQL})
		}
	}
	return writes
}

// take blanks the first run of writes, from a position on, that is the steps. It returns the end of that run, or -1.
func take(writes []netproxy.Statement, from int, steps ...previewedStep) int {
	for start := from; start < len(writes); start++ {
		end := start
		matches := !slices.ContainsFunc(steps, func(step previewedStep) bool {
			return slices.ContainsFunc(step.statements, func(sql previewedStatement) bool {
				received := end < len(writes) && writes[end].Database == step.database && sql.MatchString(writes[end].SQL)
				if received {
					end++
				}
				return !received && !sql.conditional
			})
		})
		if matches {
			clear(writes[start:end])
			return end
		}
	}
	return -1
}

// applyAsPreviewed applies a plan, one resource at a time, and checks that the server receives each resource's statements
// in the order shown, and no others.
func applyAsPreviewed(t *testing.T, e *acctest.Env, flags ...string) *acctest.Plan {
	t.Helper()
	if e.Service() == acctest.Neon { // No plan can foresee that the server will refuse a verifier.
		e.SetProvider("password_hashing", `"server"`)
	}
	plan := e.Plan(flags...)
	e.Proxy().Record()
	plan.TryApply("-parallelism=1").ExpectSuccess()
	writes := writesAmong(e.Proxy().Received())
	previews := slices.DeleteFunc(plan.Warnings(), func(d acctest.Diagnostic) bool { return !strings.HasPrefix(d.Summary, "SQL to ") })
	changing := plan.Changes()
	maps.DeleteFunc(changing, func(address string, _ acctest.Action) bool { return !strings.HasPrefix(address, "postgresql_") })
	if len(previews) != len(changing) {
		t.Errorf("%d resources change, and %d have a preview", len(changing), len(previews))
	}
	// Other resources' statements come between the two halves of a replacement, so whole runs are taken first.
	var fallbacks []previewedStep
	firstChoice := func(d acctest.Diagnostic) []previewedStep {
		return slices.DeleteFunc(previewedSteps(d.Text), func(step previewedStep) bool { return step.fallback })
	}
	for _, d := range previews {
		fallbacks = append(fallbacks, slices.DeleteFunc(previewedSteps(d.Text), func(step previewedStep) bool { return !step.fallback })...)
	}
	previews = slices.DeleteFunc(previews, func(d acctest.Diagnostic) bool { return take(writes, 0, firstChoice(d)...) >= 0 })
	for _, preview := range previews {
		position := 0
		for _, step := range firstChoice(preview) {
			if end := take(writes, position, step); end >= 0 {
				position = end
			} else if !step.conditional {
				t.Errorf("the server did not receive %v, of\n%s", step.statements, preview.Text)
			}
		}
	}
	for _, step := range fallbacks {
		take(writes, 0, step)
	}
	for _, s := range writes {
		if s.SQL != "" {
			t.Errorf("no preview has what database %s received: %s", s.Database, s.SQL)
		}
	}
	plan.ExpectNoText("-Secret", "SCRAM-SHA-256", "cannot be worked out")
	return plan
}

// previewing starts a test whose plans show SQL, and whose applies pass through the proxy.
func previewing(t *testing.T, options ...acctest.Option) *acctest.Env {
	t.Helper()
	e := acctest.New(t, append(options, acctest.Provider("show_sql", "true"))...)
	e.Proxy()
	return e
}

func TestPreviewIsWhatTheServerReceives(t *testing.T) {
	t.Parallel()
	for name, admin := range map[string]acctest.Option{"superuser": acctest.Superuser(), "managed": acctest.Managed()} {
		t.Run(name, func(t *testing.T) {
			e := previewing(t, admin, acctest.Labels(), acctest.Log("DEBUG"))
			if e.Managed() {
				e.RequireServer(13) // Before that, only a superuser can install citext.
			}
			loadEveryResource(e)
			e.WriteFile("later.tf", e.Fixture("later.tf"))
			created := applyAsPreviewed(t, e).ExpectText("CONNECTION LIMIT (known after apply)", "PASSWORD '(hidden)'")
			for name := range provider.New().ResourcesMap {
				if !e.Managed() {
					created.ExpectText("with " + name + ".")
				}
			}
			e.ExpectEmptyPlan().ExpectNoText("SQL to")
			e.Setenv("TF_VAR_changed", "true")
			applyAsPreviewed(t, e).ExpectText(`RENAME TO "grove"; -- blocks logins to database "orchard"`)
			e.ExpectEmptyPlan()
			applyAsPreviewed(t, e, "-destroy").ExpectText(`DROP INDEX IF EXISTS "sales"."picks_by_kind"; -- blocks reads and writes of table "sales"."picks"`)

			log := e.ProviderLog()
			expectNowhere(t, "t-Secret", map[string]string{"the provider's log": log})
			expectNowhere(t, "SCRAM-SHA-256$", map[string]string{"the provider's log": log})
			if logged, sent := strings.Count(log, "Running SQL"), len(writesAmong(e.Proxy().Received())); logged <= sent || !strings.Contains(log, `PASSWORD '(hidden)'`) {
				t.Errorf("the log has %d statements of three applies, and the last apply alone sent %d", logged, sent)
			}
		})
	}
}

func TestPlanShowsTheDifferenceThatAGrantSends(t *testing.T) {
	e := acctest.New(t)
	e.Case("plan-shows-sql")
	e.Plan().ExpectNoText("SQL to")
	e.Setenv("TF_POSTGRESQL_SHOW_SQL", "true")
	e.Plan().ExpectWarning(`REVOKE DELETE ON TABLE "public"."apples"`, `GRANT SELECT ON TABLE "public"."pears"`, `CREATE ROLE "app"`).
		ExpectNoText("lab-password", "SCRAM-SHA-256")
}

func TestPreviewOfATaintedResourceHasItsDrop(t *testing.T) {
	e := previewing(t)
	e.Config(`resource "postgresql_schema" "barn" { name = "barn" }`)
	e.Apply()
	e.Run("taint", barnSchema).ExpectSuccess()
	applyAsPreviewed(t, e).ExpectText("only if the resource is tainted", `DROP SCHEMA IF EXISTS "barn"`, `CREATE SCHEMA "barn"`)
}

// Terraform drops the warnings about a resource that -replace names, so its first dependant carries them.
func TestPreviewOfAReplacedRole(t *testing.T) {
	e := previewing(t)
	e.Config(newSmallEstate().config(t))
	e.Apply()
	applyAsPreviewed(t, e, "-replace="+keeperRole).ExpectText(`REASSIGN OWNED BY "terraform_retired_`)
	applyAsPreviewed(t, e, "-replace="+crewRole)
	applyAsPreviewed(t, e, "-replace="+mainDatabase)
}

func TestPreviewBeforeTheServerIsKnown(t *testing.T) {
	e := acctest.New(t, acctest.Superuser(), acctest.Provider("show_sql", "true"), acctest.Provider("host", "terraform_data.server.output"))
	e.Config(newSmallEstate().config(t) + `resource "terraform_data" "server" { input = "127.0.0.1" }`)
	e.Plan().ExpectWarning(`CREATE SCHEMA "barn" AUTHORIZATION "keeper"`, `GRANT USAGE ON SCHEMA "barn" TO "crew"`).ExpectNoText("cannot be worked out")
}

func TestPreviewFollowsTheAdminsMemberships(t *testing.T) {
	e := previewing(t, acctest.Managed())
	e.Config(hcl(`@role.member name = "member"; roles = ["`+e.Admin()+`"]`, `@schema.a name = "a"; owner = @role.member.name`,
		`@role.joined name = "joined"`, `@grant_role.admin role = "`+e.Admin()+`"; grant_role = @role.joined.name`,
		`@schema.b name = "b"; owner = @grant_role.admin.grant_role`))
	if e.Major() >= 16 { // A role cannot be a member of its creator there.
		edit(t, e, `roles = ["`+e.Admin()+`"]`, "")
	}
	applyAsPreviewed(t, e)
}

func TestPreviewAndLogHideConnectionStrings(t *testing.T) {
	e := previewing(t, acctest.Superuser(), acctest.Log("DEBUG"))
	e.SQL(pg, "CREATE FOREIGN DATA WRAPPER plain")
	e.Config(hcl(`@setting.url database = "postgres"; name = "app.url"; value = sensitive("postgres://u:t-Secret\u0040db/x")`,
		`@server.far server_name = "far"; fdw_name = "plain"; options = { conninfo = sensitive("host=db Password = t-Secret") }`))
	applyAsPreviewed(t, e)
	expectNowhere(t, "t-Secret", map[string]string{"the provider's log": e.ProviderLog()})
}
