package postgres

import (
	"slices"
	"strings"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// Both names have the start of the SHA-256 of "picker". A later release must find what this one has left.
const (
	interimPicker = "terraform_creating_cb031aec545216dd"
	retiredPicker = "terraform_retired_cb031aec545216dd_16400"
)

func TestPlanRoleRetirement(t *testing.T) {
	retire := func(role roleDependencies, hasInterim bool) statement.Plan {
		plan, refusal := planRoleRetirement(role, RoleDrop{Reassign: true}, "picker", hasInterim, serverOfVersion(16))
		must(t, refusal)
		return plan
	}
	spelled := strings.NewReplacer("$new", `"`+interimPicker+`"`, "$old", `"`+retiredPicker+`"`).Replace
	online, renamed := pickerWith(), pickerWith(rolePlace{Owned: 1})
	online.Login, online.Sessions, renamed.Name = true, true, retiredPicker
	withMembers := func(policies ...rolePolicy) roleDependencies {
		role := pickerWith(rolePlace{Database: "shop", InPolicies: true, Policies: policies})
		role.Members = []Membership{{Role: "ann", Admin: true}, {Role: "bob", Inherit: new(true), Set: new(false)}, {Role: "cat", Inherit: new(false)}}
		return role
	}
	leave := func(policy, roles string) string {
		return `-- In database "shop":
			ALTER POLICY "` + policy + `" ON "barn"."apples" TO ` + roles + `; -- blocks reads and writes of table "barn"."apples"
			`
	}
	dropInterim := spelled(`-- In database "postgres":
		DROP ROLE $new;`)
	restrictive := policyOnApples("only", "picker", interimPicker)
	restrictive.Restrictive = true
	const clearShopAndDrop = `
		-- In database "shop", in one transaction, only if the role still has objects or privileges there:
		REASSIGN OWNED BY $old TO $new;
		DROP OWNED BY $old; -- blocks reads and writes of the tables whose policies name $old
		-- In database "postgres":
		DROP ROLE $old;`
	checkPlans(t, []planCase{{
		reason: "the successor starts with no rights, and goes again if the old role cannot be renamed",
		plan:   retire(online, false),
		script: spelled(`-- In database "postgres", in one transaction:
			CREATE ROLE $new;
			COMMENT ON ROLE $new IS 'Terraform is replacing a role by this one';
			-- In database "postgres", in one transaction:
			ALTER ROLE "picker" NOLOGIN;
			ALTER ROLE "picker" RENAME TO $old;` + endPickersSessions + `
			-- In database "postgres":
			DROP ROLE $old;`),
		undo:    map[int]string{1: dropInterim},
		effects: []statement.Effect{roleObject(interimPicker).Created(""), roleObject("picker").Renamed(retiredPicker), roleObject(retiredPicker).Dropped()},
	}, {
		reason: "a replacement that was cut short after the rename only hands over and drops",
		plan:   retire(renamed, true),
		script: spelled(`-- In database "postgres", in one transaction:
			REASSIGN OWNED BY $old TO $new; -- only if still needed
			DROP OWNED BY $old; -- only if still needed
			DROP ROLE $old;`),
	}, {
		reason: "the successor joins each policy first, and a permissive policy brings it no members",
		plan:   retire(withMembers(policyOnApples("done", "picker", interimPicker), policyOnApples("own", "crew", "picker")), true),
		script: spelled(`-- In database "shop":
			ALTER POLICY "own" ON "barn"."apples" TO "crew", "picker", $new; -- blocks reads and writes of table "barn"."apples"
			-- In database "postgres":
			ALTER ROLE "picker" RENAME TO $old;` + clearShopAndDrop),
		undo: map[int]string{0: leave("done", `"picker"`) + dropInterim, 1: leave("own", `"crew", "picker"`) + leave("done", `"picker"`) + dropInterim},
	}, {
		reason: "members that inherit stay bound by a restrictive policy, and get no admin option",
		plan:   retire(withMembers(restrictive, policyOnApples("done", "picker", interimPicker)), true),
		script: spelled(`-- In database "postgres", in one transaction:
			GRANT $new TO "ann";
			GRANT $new TO "bob" WITH INHERIT true, SET false;
			ALTER ROLE "picker" RENAME TO $old;` + clearShopAndDrop),
		undo: map[int]string{0: leave("done", `"picker"`) + leave("only", `"picker"`) + dropInterim},
	}})
}

func TestPlanRoleRetirementHandsOverOnlyToANamesake(t *testing.T) {
	for _, c := range []struct {
		reason, name, successor, heir string
		wantHeir, wantRefusal         string
		wantWarnings                  []string
	}{
		{"the same name is the same role", "picker", "picker", "", interimPicker, "", nil},
		{"an heir is for a role that goes", "picker", "picker", "estate", interimPicker, "", nil},
		{"a retired name still tells whose it was", retiredPicker, "picker", "", interimPicker, "", nil},
		{"under another name it is a drop", "picker", "packer", "", "admin", "view ripe in database shop", []string{"view ripe"}},
		{"a retired role is no other role's predecessor", retiredPicker, "packer", "estate", "estate", "", []string{`rights of "estate"`, "passes to estate"}},
	} {
		t.Run(c.reason, func(t *testing.T) {
			role := pickerWith(rolePlace{Database: "shop", Owned: 1, Privileged: []string{"view ripe"}, Policies: []rolePolicy{policyOnApples("own", c.name)}})
			role.Name = c.name
			plan, refusal := planRoleRetirement(role, RoleDrop{Reassign: true, Heir: c.heir}, c.successor, false, serverOfVersion(16))
			checkReview(t, plan, refusal, c.wantRefusal, c.wantWarnings)
			if got := heirsOf(plan); !slices.Equal(got, []string{c.wantHeir}) {
				t.Errorf("the heirs are %q, want %s", got, c.wantHeir)
			}
			if _, lost := plan.Losses(); len(lost) > 0 {
				t.Errorf("a replacement loses %q", lost)
			}
		})
	}
}

func TestIsRetiredRole(t *testing.T) {
	for name, want := range map[string]bool{retiredPicker: true, interimPicker: false, "picker": false, "not_" + retiredPicker: false} {
		if got := IsRetiredRole(name); got != want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
