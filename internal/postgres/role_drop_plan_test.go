package postgres

import (
	"slices"
	"strings"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

const endPickersSessions = `
	-- In database "postgres", only if the role has open connections:
	SELECT pg_catalog.pg_terminate_backend(pid) FROM pg_catalog.pg_stat_activity WHERE usesysid = '16400' AND ` + mayEndSession + ";"

func pickerWith(places ...rolePlace) roleDependencies {
	return roleDependencies{OID: 16400, Name: "picker", Places: places}
}

func policyOnApples(name string, roles ...string) rolePolicy {
	return rolePolicy{Name: name, Table: Table{Schema: "barn", Name: "apples"}, Roles: roles}
}

func TestPlanRoleDrop(t *testing.T) {
	drop := func(role roleDependencies, how RoleDrop) statement.Plan {
		plan, refusal := planRoleDrop(role, how, serverOfVersion(16))
		must(t, refusal)
		return plan
	}
	online := func(places ...rolePlace) roleDependencies {
		role := pickerWith(places...)
		role.Login, role.Sessions = true, true
		return role
	}
	reassign, definer := RoleDrop{Reassign: true}, rolePlace{Database: "postgres", Owned: 1, Privileged: []string{"function weigh()"}}
	inPolicy := rolePlace{Database: "postgres", InPolicies: true, Policies: []rolePolicy{policyOnApples("own", "crew", "picker")}}
	const (
		noLogin = `-- In database "postgres", only if the role has open connections, or policies name it:
			ALTER ROLE "picker" NOLOGIN;`
		dropAlone = `
			-- In database "postgres":
			DROP ROLE "picker";`
	)
	checkPlans(t, []planCase{{
		reason: "a role that has nothing is just dropped",
		plan:   drop(pickerWith(), reassign),
		script: dropAlone, effects: []statement.Effect{roleObject("picker").Dropped()},
	}, {
		reason: "each database hands over before it revokes, and the provider's own shares the drop's transaction",
		plan:   drop(pickerWith(rolePlace{}, rolePlace{Database: "postgres"}, rolePlace{Database: "shop", OwnsTables: true}), reassign),
		script: `-- In database "shop", in one transaction, only if the role still has objects or privileges there:
			REASSIGN OWNED BY "picker" TO "admin"; -- blocks reads and writes of the tables that "picker" owns
			DROP OWNED BY "picker";
			-- In database "postgres", in one transaction:
			REASSIGN OWNED BY "picker" TO "admin"; -- only if still needed
			DROP OWNED BY "picker"; -- only if still needed
			DROP ROLE "picker";`,
	}, {
		reason: "server-wide objects are handed over in the provider's database",
		plan:   drop(pickerWith(rolePlace{Owned: 1}), RoleDrop{Reassign: true, Heir: "The Heir"}),
		script: `-- In database "postgres", in one transaction:
			REASSIGN OWNED BY "picker" TO "The Heir"; -- only if still needed
			DROP OWNED BY "picker"; -- only if still needed
			DROP ROLE "picker";`,
		effects: []statement.Effect{{Verb: statement.HandsOver, Object: roleObject("picker"), To: "The Heir"}, roleObject("picker").Dropped()},
	}, {
		reason: "logins stop before sessions end, or a client would reconnect",
		plan:   drop(online(), reassign),
		script: noLogin + endPickersSessions + dropAlone,
	}, {
		reason: "a role that has lost LOGIN may still have sessions",
		plan:   drop(roleDependencies{OID: 16400, Name: "picker", Sessions: true}, reassign),
		script: endPickersSessions + dropAlone,
	}, {
		reason: "logins stop before the role leaves a policy that may restrict it",
		plan:   drop(roleDependencies{Name: "picker", Login: true, Places: []rolePlace{inPolicy}}, reassign),
		script: noLogin + `
			-- In database "postgres", in one transaction:
			REASSIGN OWNED BY "picker" TO "admin"; -- only if still needed
			DROP OWNED BY "picker"; -- blocks reads and writes of the tables whose policies name "picker"
			DROP ROLE "picker";`,
	}, {
		reason: "the provider does not lock itself out",
		plan:   drop(roleDependencies{Name: "admin", Login: true, Sessions: true}, reassign),
		script: `-- In database "postgres":
			DROP ROLE "admin";`,
	}, {
		reason: "skip_reassign_owned still ends the sessions",
		plan:   drop(online(), RoleDrop{}),
		script: noLogin + endPickersSessions + dropAlone,
	}, {
		reason: "skip_reassign_owned disturbs no role whose drop the server will refuse",
		plan:   drop(online(definer), RoleDrop{}),
		script: dropAlone,
	}, {
		reason: "both skips leave everything",
		plan:   drop(online(definer), RoleDrop{Keep: true}),
	}, {
		reason: "skip_drop_role keeps the login, the sessions and the role's place in policies",
		plan:   drop(online(inPolicy), RoleDrop{Reassign: true, Keep: true}),
		script: `-- In database "postgres", in one transaction:
			ALTER POLICY "own" ON "barn"."apples" TO "admin"; -- blocks reads and writes of table "barn"."apples"
			REASSIGN OWNED BY "picker" TO "admin";
			DROP OWNED BY "picker"; -- blocks reads and writes of the tables whose policies name "picker"
			ALTER POLICY "own" ON "barn"."apples" TO "crew", "picker"; -- blocks reads and writes of table "barn"."apples"`,
	}})
}

func TestPlanNoLoginForAReplicationRole(t *testing.T) {
	for _, c := range []struct {
		reason string
		server statement.Server
		want   int
	}{
		{"only a superuser may alter it before PostgreSQL 16", statement.Server{Major: 15}, 0},
		{"a superuser may", statement.Server{Major: 15, Superuser: true}, 1},
		{"its admin may from PostgreSQL 16", statement.Server{Major: 16}, 1},
	} {
		if got := planNoLogin(roleDependencies{Name: "picker", Login: true, Replication: true}, c.server); len(got) != c.want {
			t.Errorf("%s: got %q", c.reason, got)
		}
	}
}

// checkReview takes a part of the refusal, or "" for none, and a part of each warning.
func checkReview(t *testing.T, plan statement.Plan, refusal error, wantRefusal string, wantWarnings []string) {
	t.Helper()
	if (refusal == nil) != (wantRefusal == "") || refusal != nil && !strings.Contains(refusal.Error(), wantRefusal) {
		t.Errorf("the refusal is %v, want %q", refusal, wantRefusal)
	}
	if !slices.EqualFunc(plan.Warnings, wantWarnings, func(w statement.Warning, part string) bool { return strings.Contains(w.Summary+": "+w.Detail, part) }) {
		t.Errorf("the warnings are %q, want %q", plan.Warnings, wantWarnings)
	}
}

func heirsOf(plan statement.Plan) (heirs []string) {
	for _, s := range plan.Statements() {
		if s.Effect.Verb == statement.HandsOver {
			heirs = append(heirs, s.Effect.To)
		}
	}
	return distinctTexts(heirs)
}

func TestPlanRoleDropRaisesNobodysRightsUnasked(t *testing.T) {
	tables := pickerWith(rolePlace{Owned: 1}, rolePlace{Database: "shop", Owned: 2})
	definer := pickerWith(rolePlace{Database: "postgres", Owned: 3, Privileged: []string{"function weigh()", "view ripe"}})
	subscriber := pickerWith(rolePlace{Owned: 1})
	subscriber.Subscriptions = []string{"inflow"}
	const both = "function weigh() in database postgres, view ripe in database postgres"
	refused := []string{both, "passes to admin: That is 1 object,"}
	for _, c := range []struct {
		reason                string
		role                  roleDependencies
		drop                  RoleDrop
		providersHeir         string
		wantHeir, wantRefusal string
		wantWarnings          []string
	}{
		{"privileges alone are worth no warning", pickerWith(rolePlace{Database: "shop"}), RoleDrop{}, "", "admin", "", nil},
		{"plain objects pass to the admin, and are counted", tables, RoleDrop{}, "", "admin", "", []string{"passes to admin: That is 3 objects,"}},
		{"what runs with its owner's rights is named, and not counted as passing", definer, RoleDrop{}, "", "admin", both, refused},
		{"a subscription runs with its owner's rights", subscriber, RoleDrop{}, "", "admin", "reassign_owned_to", []string{"subscription inflow"}},
		{"a role that stays hands over no more than one that goes", definer, RoleDrop{Keep: true}, "", "admin", both, refused},
		{"the provider's heir takes everything", definer, RoleDrop{}, "estate", "estate", "", []string{`rights of "estate": ` + both, "passes to estate: That is 3 objects,"}},
		{"the role's heir beats the provider's", tables, RoleDrop{Heir: "packer"}, "estate", "packer", "", []string{"passes to packer"}},
		{"the admin may be chosen", definer, RoleDrop{Heir: "admin"}, "", "admin", "", []string{`rights of "admin"`, "3 objects"}},
		{"the provider's heir cannot inherit from itself", definer, RoleDrop{}, "picker", "admin", both, refused},
	} {
		t.Run(c.reason, func(t *testing.T) {
			server := serverOfVersion(16)
			server.Heir, c.drop.Reassign = c.providersHeir, true
			plan, refusal := planRoleDrop(c.role, c.drop, server)
			checkReview(t, plan, refusal, c.wantRefusal, c.wantWarnings)
			if got := heirsOf(plan); !slices.Equal(got, []string{c.wantHeir}) {
				t.Errorf("the heirs are %q, want %s", got, c.wantHeir)
			}
			// The role can make an object at any time, which must neither be dropped nor slip through to the admin.
			byDefault := c.drop.Heir == "" && c.wantHeir == "admin"
			for _, s := range withoutTrials(plan).Statements() {
				if want := strings.HasPrefix(s.SQL, "DROP OWNED") || s.Effect.Verb == statement.HandsOver && byDefault; (s.Raced != nil) != want {
					t.Errorf("%s: whether it is checked before the commit should be %t", s, want)
				}
			}
		})
	}
}

func TestPlanRoleDropNamesWhatGoesWithTheRole(t *testing.T) {
	role := pickerWith(rolePlace{
		Database: "postgres", InPolicies: true, UserMappings: []string{"user mapping for picker on server far"},
		Policies: []rolePolicy{policyOnApples("own", "picker"), policyOnApples("shared", "picker", "crew")},
	})
	const mapping = "user mapping for picker on server far in database postgres"
	// The server drops a policy only with its last role.
	for keep, want := range map[bool][]string{false: {mapping, "policy own on table barn.apples in database postgres"}, true: {mapping}} {
		plan, refusal := planRoleDrop(role, RoleDrop{Reassign: true, Keep: keep}, serverOfVersion(16))
		must(t, refusal)
		if _, got := plan.Losses(); !slices.Equal(got, want) {
			t.Errorf("with skip_drop_role = %t: got %q, want %q", keep, got, want)
		}
	}
}

// withoutTrials leaves what a plan commits.
func withoutTrials(plan statement.Plan) statement.Plan {
	plan.Steps = filter(plan.Steps, func(step statement.Step) bool { return step.Trial == nil })
	return plan
}

func TestPlanRoleDropTriesBeforeItCommits(t *testing.T) {
	online := pickerWith(rolePlace{Database: "postgres"})
	online.Login, online.Sessions = true, true
	for _, c := range []struct {
		reason string
		role   roleDependencies
		want   []string
	}{
		{"one transaction needs no trial", pickerWith(rolePlace{Database: "postgres"}), nil},
		{"logins would stop first", online, []string{"postgres"}},
		{"one database would be cleared first", pickerWith(rolePlace{Database: "postgres"}, rolePlace{Database: "shop"}), []string{"shop", "postgres"}},
	} {
		plan, _ := planRoleDrop(c.role, RoleDrop{Reassign: true}, serverOfVersion(16))
		var tried []string
		for i, step := range plan.Steps {
			if step.Trial != nil && i == len(tried) && !strings.Contains(statement.Plan{Steps: []statement.Step{step}}.Script(), "DROP ROLE") {
				tried = append(tried, step.Database)
			}
		}
		if !slices.Equal(tried, c.want) {
			t.Errorf("%s: the plan starts with trials in %q", c.reason, tried)
		}
	}
}
