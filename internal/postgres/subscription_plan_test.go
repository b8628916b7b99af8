package postgres

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

const testConnInfo = "host=127.0.0.1 password=hunter2"

func inflow(enabled bool, connInfo string, publications ...string) Subscription {
	return Subscription{Database: "orchard", Name: "Inflow", Owner: "farmer", Enabled: enabled, ConnInfo: connInfo, Publications: publications}
}

func TestPlanSubscriptionCreate(t *testing.T) {
	var (
		secrets     = []string{testConnInfo, "hunter2"}
		apples      = Table{Schema: "barn", Name: "apples"}
		unreachable = Publisher{Unreachable: errors.New("it is far away")}
		reachable   = func(slot *Slot) Publisher {
			return Publisher{Slot: slot, Tables: []PublishedTable{{Table: apples}}, ListsTables: true, place: statement.Step{Publisher: testConnInfo}}
		}
		planned = func(createSlot bool, onGap string, publisher Publisher) statement.Plan {
			c := subscriptionCreation{
				want:   SubscriptionChange{Subscription: inflow(true, testConnInfo, "harvest"), CreateSlot: createSlot, CopyData: true, OnGap: onGap},
				tables: []subscriberTable{{Table: apples, OID: 1}}, publisher: publisher,
			}
			if onGap != "" {
				c.old = &SubscriptionHealth{Tables: []SubscribedTable{{Table: apples}, {Table: Table{Schema: "barn", Name: "unpublished"}}}, Publisher: &publisher}
			}
			plan, err := c.plan()
			if err != nil {
				t.Fatal(err)
			}
			return plan
		}
		sent = func(options string) string {
			return `CREATE SUBSCRIPTION "Inflow" CONNECTION '` + testConnInfo + `' PUBLICATION "harvest" WITH (` + options + ")"
		}
	)
	const dropSlot = `-- On the publisher:
		SELECT pg_catalog.pg_drop_replication_slot(slot_name) FROM pg_catalog.pg_replication_slots WHERE slot_name = 'Inflow';`
	checkPlans(t, []planCase{{
		reason: "the provider makes the slot, so that the statement with the password can be hidden",
		plan:   planned(true, "", reachable(nil)),
		script: `-- On the publisher:
			SELECT pg_catalog.pg_create_logical_replication_slot('Inflow', 'pgoutput');
			-- In database "orchard":
			CREATE SUBSCRIPTION "Inflow" CONNECTION '(hidden)' PUBLICATION "harvest" WITH (create_slot = false, enabled = true);`,
		sent: sent("create_slot = false, enabled = true"), secrets: secrets, unlogged: true, undo: map[int]string{1: dropSlot},
	}, {
		reason: "only the subscriber can make a slot on a publisher that is out of reach",
		plan:   planned(true, "", unreachable),
		script: `-- In database "orchard", outside a transaction:
			CREATE SUBSCRIPTION "Inflow" CONNECTION '(hidden)' PUBLICATION "harvest" WITH (create_slot = true, enabled = true);`,
		sent: sent("create_slot = true, enabled = true"), secrets: secrets, unlogged: true,
	}, {
		reason: "a recopy is one transaction, and spares a table that is published no more",
		plan:   planned(false, GapRecopy, reachable(&Slot{})),
		script: `-- In database "orchard", in one transaction:
			DROP SUBSCRIPTION IF EXISTS "Inflow";
			CREATE SUBSCRIPTION "Inflow" CONNECTION '(hidden)' PUBLICATION "harvest" WITH (create_slot = false, enabled = true);
			TRUNCATE ONLY "barn"."apples"; -- blocks reads and writes of table "barn"."apples"`,
		sent: sent("create_slot = false, enabled = true"), secrets: secrets, unlogged: true,
	}, {
		reason: "an accepted gap copies nothing, and a slot that nobody has replaced is made anew",
		plan:   planned(false, GapAccept, reachable(&Slot{WALStatus: SlotLost})),
		script: strings.Replace(dropSlot, ":", ", only if the slot is still lost or gone:", 1) + `
			-- On the publisher, only if the slot is still lost or gone:
			SELECT pg_catalog.pg_create_logical_replication_slot('Inflow', 'pgoutput');
			-- In database "orchard", in one transaction:
			DROP SUBSCRIPTION IF EXISTS "Inflow";
			CREATE SUBSCRIPTION "Inflow" CONNECTION '(hidden)' PUBLICATION "harvest" WITH (create_slot = false, enabled = true, copy_data = false);`,
		sent: sent("create_slot = false, enabled = true, copy_data = false"), secrets: secrets, unlogged: true,
	}})
}

func TestPlanTruncation(t *testing.T) {
	table := func(oid int64, name string, partitionOf int64, references ...int64) subscriberTable {
		return subscriberTable{Table: Table{Schema: "s", Name: name}, OID: oid, PartitionOf: partitionOf, Partitioned: name == "crates", References: references}
	}
	shared := table(5, "shared", 0)
	shared.OtherSubscriptions = []string{"other"}
	all := []subscriberTable{table(1, "apples", 0), table(2, "crates", 0, 1), table(3, "east", 2, 1), table(4, "west", 2, 1), shared}
	for _, c := range []struct{ reason, tables, want string }{
		{"a partition is emptied alone", "east", `TRUNCATE ONLY "s"."east"`},
		{"a partitioned table stands for its partitions", "crates", `TRUNCATE "s"."crates"`},
		{"all partitions stand for their table, and so for its foreign key", "apples east west", `TRUNCATE ONLY "s"."apples", "s"."crates"`},
		{"rows that refer to the table would not come back", "apples east", "s.crates has a foreign key"},
		{"nor would another subscription's", "shared", `subscription "other" fills it too`},
	} {
		var tables []Table
		for name := range strings.FieldsSeq(c.tables) {
			tables = append(tables, Table{Schema: "s", Name: name})
		}
		statements, err := planTruncation(all, tables)
		if err == nil && statements[0].SQL != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, %v", c.reason, statements, err)
		}
	}
}

func TestPlanSubscription(t *testing.T) {
	const connInfo = testConnInfo
	secrets := []string{connInfo, "hunter2"}
	updated := func(have, want Subscription) statement.Plan {
		plan, err := planSubscriptionUpdate(have, SubscriptionChange{Subscription: want, CopyData: true, SendConnInfo: want.ConnInfo != ""}, statement.Server{Superuser: true})
		if err != nil {
			t.Fatal(err)
		}
		return plan
	}
	withOptions := inflow(true, "", "apples")
	withOptions.Options = SubscriptionOptions{"failover": "true", "origin": "none", "binary": "false"}
	checkPlans(t, []planCase{{
		reason: "failover reaches the slot, which must be idle",
		plan:   updated(inflow(true, "", "apples"), withOptions),
		script: `-- In database "orchard":
			ALTER SUBSCRIPTION "Inflow" SET (origin = 'none');
			-- In database "orchard":
			ALTER SUBSCRIPTION "Inflow" DISABLE;
			-- In database "orchard", outside a transaction:
			ALTER SUBSCRIPTION "Inflow" SET (failover = 'true');
			-- In database "orchard":
			ALTER SUBSCRIPTION "Inflow" ENABLE;`,
		undo: map[int]string{2: `-- In database "orchard":
			ALTER SUBSCRIPTION "Inflow" ENABLE;`},
	}, {
		reason: "the order of publications is no change, and an empty connection string is left as it is",
		plan:   updated(inflow(true, connInfo, "apples", "pears"), inflow(true, "", "pears", "apples")),
	}, {
		reason: "a new connection string is masked and kept out of the server's log",
		plan:   updated(inflow(true, "", "apples"), inflow(true, connInfo, "apples")),
		script: `-- In database "orchard":
			ALTER SUBSCRIPTION "Inflow" CONNECTION '(hidden)';`,
		sent: `ALTER SUBSCRIPTION "Inflow" CONNECTION 'host=127.0.0.1 password=hunter2'`, secrets: secrets, unlogged: true, rights: []string{"farmer"},
	}, {
		reason: "new publications are fetched outside a transaction, and that error may quote the connection string",
		plan:   updated(inflow(true, connInfo, "apples"), inflow(true, connInfo, "pears")),
		script: `-- In database "orchard", outside a transaction:
			ALTER SUBSCRIPTION "Inflow" SET PUBLICATION "pears";`,
		secrets: secrets, rights: []string{"farmer"},
	}, {
		reason: "a disabled subscription cannot fetch its tables",
		plan:   updated(inflow(true, "", "apples"), inflow(false, "", "pears")),
		script: `-- In database "orchard", in one transaction:
			ALTER SUBSCRIPTION "Inflow" DISABLE;
			ALTER SUBSCRIPTION "Inflow" SET PUBLICATION "pears" WITH (refresh = false);`,
	}, {
		reason: "a subscription that is enabled catches up on its tables",
		plan:   updated(inflow(false, "", "pears"), inflow(true, "", "pears")),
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
		{"there may be no password", "host=127.0.0.1 user=picker", nil},
		{"spaces may surround the equals sign", "password = hunter2 host=127.0.0.1", []string{"hunter2"}},
		{"quotes may hold a space", "password='two words' host=127.0.0.1", []string{"two words"}},
		{"a key's password counts too", "sslpassword=first password=second", []string{"first", "second"}},
		{"a URL's password has two forms", "postgres://picker:p%40ss@127.0.0.1/orchard", []string{"p%40ss", "p@ss"}},
		{"a URL may have the password as a parameter", "postgres://127.0.0.1/orchard?password=hunter2&sslmode=require", []string{"hunter2"}},
	} {
		if got, want := distinctTexts(connInfoSecrets(c.connInfo)), distinctTexts(c.passwords, []string{c.connInfo}); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", c.reason, got, want)
		}
	}
}
