package postgres

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// planCase is a planner's answer, and what that answer should be. A field that is left out must be empty in the plan,
// apart from rights and effects, which are then not checked.
type planCase struct {
	reason string
	plan   statement.Plan
	script string
	// sent is the real text of the statements that the script masks, and secrets is what must stay out of errors.
	sent    string
	secrets []string
	// rights are the roles that any statement needs, sorted.
	rights  []string
	effects []statement.Effect
	// undo and cleanup are scripts, by the position of their step.
	undo, cleanup    map[int]string
	adopts, unlogged bool
}

func checkPlans(t *testing.T, cases []planCase) {
	t.Helper()
	unindented := cmpopts.AcyclicTransformer("lines", func(script string) (lines []string) {
		for line := range strings.Lines(strings.TrimSpace(script)) {
			lines = append(lines, strings.TrimSpace(line))
		}
		return lines
	})
	for _, want := range cases {
		t.Run(want.reason, func(t *testing.T) {
			got := describePlan(withoutTrials(want.plan))
			if want.rights == nil {
				got.rights = nil
			}
			if want.effects == nil {
				got.effects = nil
			}
			for _, secret := range want.secrets {
				if strings.Contains(got.script, secret) {
					t.Errorf("the script shows the secret %q", secret)
				}
			}
			want.reason, want.plan, want.secrets = "", statement.Plan{}, distinctTexts(want.secrets)
			if diff := cmp.Diff(want, got, cmp.AllowUnexported(planCase{}), cmpopts.EquateEmpty(), unindented); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
		})
	}
}

func describePlan(plan statement.Plan) planCase {
	got := planCase{script: plan.Script(), adopts: plan.Adopts, undo: map[int]string{}, cleanup: map[int]string{}}
	for i, step := range plan.Steps {
		if len(step.Undo) > 0 {
			got.undo[i] = statement.Plan{Steps: step.Undo}.Script()
		}
		if len(step.Cleanup) > 0 {
			got.cleanup[i] = statement.Plan{Steps: step.Cleanup}.Script()
		}
	}
	for _, s := range plan.Statements() {
		got.rights, got.secrets = distinctTexts(got.rights, s.Rights), distinctTexts(got.secrets, s.Secrets)
		got.unlogged = got.unlogged || s.Unlogged
		if s.String() != s.SQL {
			got.sent += s.SQL + "\n"
		}
		if s.Effect.Verb != 0 {
			got.effects = append(got.effects, s.Effect)
		}
	}
	return got
}

// distinctTexts leaves out the empty text, which the executor passes over among both rights and secrets.
func distinctTexts(lists ...[]string) []string {
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...)))), func(text string) bool { return text == "" })
}

func serverOfVersion(major int) statement.Server {
	return statement.Server{Major: major, Login: "admin", Admin: "admin", Database: "postgres"}
}

func TestPlannersMaskValuesWhoseNamesSuggestASecret(t *testing.T) {
	for _, c := range []struct{ reason, name, value, want string }{
		{"a host is no secret", "host", "db1", "db1"},
		{"a password is a secret", "sslpassword", "hunter2", "masked"},
		{"so is one before a host", "dsn", "ann:hunter2@tcp(db)/x", "masked"},
		{"the name may have any case", "app.API_Key", "hunter2", "masked"},
		{"a token is a secret", "access_token", "hunter2", "masked"},
		{"a switch holds no secret", "password_required", "false", "false"},
		{"the name of a hash method is no secret", "password_encryption", "md5", "md5"},
		{"a connection string may hold a password", "app.source", "host=db1 password = hunter2", "masked"},
		{"so may an ODBC string", "dsn", "UID=ann;PWD=hunter2", "masked"},
		{"so may JSON", "config", `{"api_key": "hunter2"}`, "masked"},
		{"so may a URI", "url", "postgres://ann:hunter2@db1/orchard", "masked"},
		{"a URI's password may be badly encoded", "url", "postgres://ann:hun/ter\n2@db1", "masked"},
		{"a URI's password may be a parameter", "url", "jdbc:postgresql://db1/orchard?password=hunter2", "masked"},
		{"a user and a port are no password", "url", "postgres://ann@db1:5432/orchard", "postgres://ann@db1:5432/orchard"},
		{"a word without a value is no secret", "app.source", "host=db1 dbname=passwords", "host=db1 dbname=passwords"},
	} {
		if got := maskIfSecret(c.name, c.value, func(string) string { return "masked" }); got != c.want {
			t.Errorf("%s: got %q, want %q", c.reason, got, c.want)
		}
	}
}
