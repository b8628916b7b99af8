package postgres

import (
	"slices"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

func TestPlanSubscription(t *testing.T) {
	const connInfo = "host=far password=hunter2"
	secrets := []string{connInfo, "hunter2"}
	inflow := func(enabled bool, connInfo string, publications ...string) Subscription {
		return Subscription{Database: "orchard", Name: "Inflow", Owner: "farmer", Enabled: enabled, ConnInfo: connInfo, Publications: publications}
	}
	checkPlans(t, []planCase{{
		reason: "no transaction can hold the creation of a slot",
		plan:   planSubscriptionCreate(inflow(true, connInfo, "apples", "Pears"), true),
		script: `-- In database "orchard", outside a transaction:
			CREATE SUBSCRIPTION "Inflow" CONNECTION '(hidden)' PUBLICATION "apples", "Pears" WITH (create_slot = true, enabled = true);`,
		sent:    `CREATE SUBSCRIPTION "Inflow" CONNECTION 'host=far password=hunter2' PUBLICATION "apples", "Pears" WITH (create_slot = true, enabled = true)`,
		secrets: secrets, unlogged: true, effects: []statement.Effect{inflow(true, "").object().Created("")},
	}, {
		reason: "a trial connects to the publisher inside a transaction, and leaves nothing",
		plan:   statement.Plan{Steps: []statement.Step{planSubscriptionTrial(inflow(true, connInfo, "apples"))}},
		script: `-- In database "orchard", in one transaction:
			CREATE SUBSCRIPTION "Inflow" CONNECTION '(hidden)' PUBLICATION "apples" WITH (create_slot = false, enabled = false, slot_name = NONE, copy_data = false);
			DROP SUBSCRIPTION "Inflow";`,
		sent:    `CREATE SUBSCRIPTION "Inflow" CONNECTION 'host=far password=hunter2' PUBLICATION "apples" WITH (create_slot = false, enabled = false, slot_name = NONE, copy_data = false)`,
		secrets: secrets, unlogged: true,
	}, {
		reason: "a subscription to an existing slot is created in a transaction",
		plan:   planSubscriptionCreate(Subscription{Database: "orchard", Name: "inflow", Slot: "feed", ConnInfo: connInfo, Publications: []string{"apples"}}, false),
		script: `-- In database "orchard":
			CREATE SUBSCRIPTION "inflow" CONNECTION '(hidden)' PUBLICATION "apples" WITH (create_slot = false, enabled = false, slot_name = 'feed');`,
		sent:    `CREATE SUBSCRIPTION "inflow" CONNECTION 'host=far password=hunter2' PUBLICATION "apples" WITH (create_slot = false, enabled = false, slot_name = 'feed')`,
		secrets: secrets, unlogged: true,
	}, {
		reason: "the order of publications is no change, and an empty connection string is left as it is",
		plan:   planSubscriptionUpdate(inflow(true, connInfo, "apples", "pears"), inflow(true, "", "pears", "apples")),
	}, {
		reason: "a new connection string is masked and kept out of the server's log",
		plan:   planSubscriptionUpdate(inflow(true, "", "apples"), inflow(true, connInfo, "apples")),
		script: `-- In database "orchard":
			ALTER SUBSCRIPTION "Inflow" CONNECTION '(hidden)';`,
		sent: `ALTER SUBSCRIPTION "Inflow" CONNECTION 'host=far password=hunter2'`, secrets: secrets, unlogged: true, rights: []string{"farmer"},
	}, {
		reason: "new publications are fetched outside a transaction, and that error may quote the connection string",
		plan:   planSubscriptionUpdate(inflow(true, connInfo, "apples"), inflow(true, connInfo, "pears")),
		script: `-- In database "orchard", outside a transaction:
			ALTER SUBSCRIPTION "Inflow" SET PUBLICATION "pears";`,
		secrets: secrets, rights: []string{"farmer"},
	}, {
		reason: "a disabled subscription cannot fetch its tables",
		plan:   planSubscriptionUpdate(inflow(true, "", "apples"), inflow(false, "", "pears")),
		script: `-- In database "orchard", in one transaction:
			ALTER SUBSCRIPTION "Inflow" DISABLE;
			ALTER SUBSCRIPTION "Inflow" SET PUBLICATION "pears" WITH (refresh = false);`,
	}, {
		reason: "a subscription that is enabled catches up on its tables",
		plan:   planSubscriptionUpdate(inflow(false, "", "pears"), inflow(true, "", "pears")),
		script: `-- In database "orchard":
			ALTER SUBSCRIPTION "Inflow" ENABLE;
			-- In database "orchard", outside a transaction:
			ALTER SUBSCRIPTION "Inflow" SET PUBLICATION "pears";`,
	}, {
		reason: "a slot that is somebody else's is detached before the drop",
		plan:   planSubscriptionDrop(inflow(true, connInfo), false),
		script: `-- In database "orchard", in one transaction:
			ALTER SUBSCRIPTION "Inflow" DISABLE;
			ALTER SUBSCRIPTION "Inflow" SET (slot_name = NONE);
			DROP SUBSCRIPTION "Inflow";`,
		secrets: secrets, rights: []string{"farmer"}, effects: []statement.Effect{inflow(true, "").object().Dropped()},
	}, {
		reason: "a publisher that is gone does not keep the subscription",
		plan:   planSubscriptionDrop(inflow(true, connInfo), true),
		script: `-- In database "orchard", outside a transaction:
			DROP SUBSCRIPTION "Inflow";
			-- In database "orchard", in one transaction, only if the publisher or the slot there cannot be reached:
			ALTER SUBSCRIPTION "Inflow" DISABLE;
			ALTER SUBSCRIPTION "Inflow" SET (slot_name = NONE);
			DROP SUBSCRIPTION "Inflow";`,
		secrets: secrets,
	}})
}

func TestPlanSubscriptionFindsThePassword(t *testing.T) {
	for _, c := range []struct {
		reason, connInfo string
		passwords        []string
	}{
		{"there may be no password", "host=far user=picker", nil},
		{"spaces may surround the equals sign", "password = hunter2 host=far", []string{"hunter2"}},
		{"quotes may hold a space", "password='two words' host=far", []string{"two words"}},
		{"a key's password counts too", "sslpassword=first password=second", []string{"first", "second"}},
		{"a URL's password has two forms", "postgres://picker:p%40ss@far/orchard", []string{"p%40ss", "p@ss"}},
		{"a URL may have the password as a parameter", "postgres://far/orchard?password=hunter2&sslmode=require", []string{"hunter2"}},
	} {
		if got, want := distinctTexts(connInfoSecrets(c.connInfo)), distinctTexts(c.passwords, []string{c.connInfo}); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", c.reason, got, want)
		}
	}
}
