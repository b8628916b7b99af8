package provider_test

import (
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/plantest"
)

const (
	databaseLosesData      = "Replacing a database loses its data"
	schemaLosesData        = "Replacing a schema loses its data"
	subscriptionLosesPlace = "Replacing a subscription loses its place"
)

func TestRulesOnDrift(t *testing.T) {
	givesNothing, disabled := attributes{"inherit": false, "set": false}, attributes{"status": "disabled", "enabled": false}
	checkRules(t, []ruleCase{
		{reason: "an invalid database has no data left to lose or protect", resource: "database",
			state: attributes{"status": "invalid"}, both: attributes{"deletion_protection": true}, want: "replace (status)", warnings: []string{"Database is invalid"}},
		{reason: "an invalid index is rebuilt", resource: "index",
			state: attributes{"status": "invalid"}, want: "replace (status)", warnings: []string{"Index is invalid"}},
		{reason: "a build under way is left to finish", resource: "index", state: attributes{"status": "building"}, want: "no-op"},
		{reason: "an index that waits for partitions is kept", resource: "index", state: attributes{"status": "waiting"}, want: "no-op"},
		{reason: "a lost slot is replaced", resource: "replication_slot",
			state: attributes{"wal_status": "lost"}, want: "replace (wal_status)", warnings: []string{"needs a fresh snapshot"}},
		{reason: "a lost slot is replaced", resource: "physical_replication_slot",
			state: attributes{"wal_status": "lost"}, want: "replace (wal_status)", warnings: []string{"a fresh base backup"}},
		{reason: "an unreserved slot may still catch up", resource: "replication_slot", state: attributes{"wal_status": "unreserved"}, want: "no-op"},
		{reason: "a stopped subscription is never replaced", resource: "subscription",
			state: attributes{"status": "stopped"}, want: "no-op"},
		{reason: "a gap needs a decision", resource: "subscription", state: attributes{"status": "slot_lost"}, want: "failed", errors: []string{`Set on_gap = "recopy"`}},
		{reason: "a gap that is accepted", resource: "subscription", state: attributes{"status": "slot_gone"}, config: attributes{"on_gap": "Accept"},
			want: "replace (status)", warnings: []string{"rows missing"}},
		{reason: "a new slot with no copy is a gap", resource: "subscription", config: attributes{"slot_name": "feed", "copy_data": false},
			want: "failed", errors: []string{"copy nothing"}, blames: "copy_data"},
		{reason: "an option names its version", resource: "subscription", major: 15, config: attributes{"streaming": "parallel"},
			want: "failed", errors: []string{"needs PostgreSQL 16"}, blames: "streaming"},
		{reason: "a disabled subscription holds WAL", resource: "subscription", state: disabled, want: "no-op", warnings: []string{"Subscription is disabled"}},
		{reason: "a subscription may be disabled on purpose", resource: "subscription", state: disabled, config: attributes{"enabled": false}, want: "no-op"},
		{reason: "a subscription that should run is enabled again", resource: "subscription", state: disabled, config: attributes{"enabled": true},
			want: "update", warnings: []string{"Subscription is disabled"}, planned: attributes{"status": plantest.Unknown}},
		{reason: "uneven privileges are repaired in place", resource: "grant",
			state: attributes{"drift": `table "apples" has nothing`}, want: "update", planned: attributes{"drift": plantest.Unknown}},
		{reason: "uneven privileges are repaired in place", resource: "default_privileges", state: attributes{"drift": "differs"}, want: "update"},
		{reason: "a membership that gives nothing is repaired", resource: "grant_role", state: givesNothing,
			want: "update", warnings: []string{"Membership gives nothing"}, planned: attributes{"inherit": plantest.Unknown, "set": plantest.Unknown}},
		{reason: "a membership may give nothing on purpose", resource: "grant_role", both: givesNothing, want: "no-op"},
		{reason: "a filter that a plain list cannot show is pointed out", resource: "publication",
			both: attributes{"tables": []string{"apples"}}, state: attributes{"table": []attributes{{"name": "apples", "where": "ripe"}}},
			want: "no-op", warnings: []string{"Publication has a row filter"}},
		{reason: "a comment and memberships that are left out are not managed", resource: "role",
			state: attributes{"comment": "Picks", "roles": []string{"crew"}}, want: "no-op"},
		{reason: "an empty list of roles is managed", resource: "role",
			state: attributes{"roles": []string{"crew"}}, config: attributes{"roles": []string{}}, want: "update"},
		{reason: "an empty comment is managed", resource: "schema", state: attributes{"comment": "Hay"}, config: attributes{"comment": ""}, want: "update"},
		{reason: "settings that are left out are not managed", resource: "function", state: attributes{"settings": attributes{"jit": "off"}}, want: "no-op"},
	})
}

func TestRulesOnEdits(t *testing.T) {
	withDefault := func(value any) attributes {
		return attributes{"arg": []attributes{{"type": "integer", "mode": "IN", "default": value}}}
	}
	checkRules(t, []ruleCase{
		{reason: "a rename changes the ID in place", resource: "database", config: attributes{"name": "grove"}, want: "update", planned: attributes{"id": "grove"}},
		{reason: "a rename changes the ID in place", resource: "role", config: attributes{"name": "packer"}, want: "update", planned: attributes{"id": "packer"}},
		{reason: "a rename changes the ID in place", resource: "schema", config: attributes{"name": "shed"}, want: "update", planned: attributes{"id": "orchard.shed"}},
		{reason: "a rename changes the ID in place", resource: "index", config: attributes{"name": "by_sort"}, want: "update", planned: attributes{"id": "orchard.barn.by_sort"}},
		{reason: "a rename changes the ID in place", resource: "publication", config: attributes{"name": "crop"}, want: "update", planned: attributes{"id": "orchard.crop"}},
		{reason: "a rename changes the ID in place", resource: "server", config: attributes{"server_name": "near"}, want: "update", planned: attributes{"id": "near"}},
		{reason: "the admin option changes in place", resource: "grant_role",
			config: attributes{"with_admin_option": true}, want: "update", planned: attributes{"id": "picker_crew_true"}},
		{reason: "a new encoding loses the data", resource: "database",
			config: attributes{"encoding": "LATIN1"}, want: "replace (encoding)", warnings: []string{databaseLosesData}},
		{reason: "a new template loses the data", resource: "database",
			config: attributes{"template": "seed"}, want: "replace (template)", warnings: []string{databaseLosesData}},
		{reason: "a new owner needs no replacement", resource: "database", config: attributes{"owner": "farmer"}, want: "update"},
		{reason: "a schema cannot move to another database", resource: "schema",
			config: attributes{"database": "meadow"}, want: "replace (database)", warnings: []string{schemaLosesData}},
		{reason: "an extension can move to another schema", resource: "extension", config: attributes{"schema": "shed"}, want: "update"},
		{reason: "a grant to another role is another grant", resource: "grant", config: attributes{"role": "packer"}, want: "replace (role)"},
		{reason: "objects and privileges change in place, so access never lapses", resource: "grant",
			config: attributes{"objects": []string{"apples"}, "privileges": []string{"INSERT"}}, want: "update"},
		{reason: "a new body is an update", resource: "function", config: attributes{"body": "BEGIN NULL; END"}, want: "update"},
		{reason: "CREATE OR REPLACE can add a default", resource: "function", state: withDefault(nil), config: withDefault("1"), want: "update"},
		{reason: "CREATE OR REPLACE cannot remove a default", resource: "function", state: withDefault("1"), config: withDefault(nil), want: "replace (arg.0.default)"},
		{reason: "an unknown default is taken to stay", resource: "function", state: withDefault("1"), config: withDefault(plantest.Unknown), want: "update"},
		{reason: "a set is no spelling of one value", resource: "function", config: attributes{"returns": "SETOF integer"}, want: "replace (returns)"},
		{reason: "another key is another index", resource: "index", config: attributes{"column": []attributes{{"name": "weight"}}}, want: "replace (column.0.name)"},
		{reason: "a first filter is another index", resource: "index", config: attributes{"where": "ripe"}, want: "replace (where)"},
		{reason: "storage parameters change in place", resource: "index", config: attributes{"storage_parameters": attributes{"fillfactor": "70"}}, want: "update"},
		{reason: "a list of tables ends all_tables, although that is left out", resource: "publication",
			state: attributes{"all_tables": true}, config: attributes{"table": []attributes{{"name": "apples"}}}, want: "replace (all_tables)"},
		{reason: "a new table block changes the plain list too", resource: "publication",
			config: attributes{"table": []attributes{{"name": "apples"}}}, want: "update", planned: attributes{"tables": plantest.Unknown}},
		{reason: "another slot starts from nothing", resource: "subscription",
			config: attributes{"slot_name": "feed"}, want: "replace (slot_name)", warnings: []string{subscriptionLosesPlace}},
		{reason: "a label on another table is another label", resource: "security_label",
			both: attributes{"object_type": "table"}, config: attributes{"object_name": "pears"}, want: "replace (object_name)"},
	})
}

func TestRulesOnUnknownValues(t *testing.T) {
	var cases []ruleCase
	for _, c := range []struct{ resource, key string }{
		{"database", "template"}, {"database", "encoding"}, {"database", "lc_collate"}, {"database", "lc_ctype"}, {"schema", "database"},
		{"extension", "database"}, {"subscription", "database"}, {"subscription", "name"}, {"subscription", "slot_name"},
	} {
		unknown := attributes{c.key: plantest.Unknown}
		cases = append(cases,
			ruleCase{reason: "data is not risked over an unknown " + c.key, resource: c.resource, config: unknown,
				want: "failed", errors: []string{"not known until apply"}, blames: c.key},
			ruleCase{reason: "a create has no data to lose over an unknown " + c.key, resource: c.resource, config: unknown, create: true, want: "create"})
	}
	checkRules(t, append(cases, []ruleCase{
		{reason: "an unknown name is a rename", resource: "database",
			config: attributes{"name": plantest.Unknown}, want: "update", planned: attributes{"id": plantest.Unknown}},
		{reason: "an unknown owner is an update", resource: "schema", config: attributes{"owner": plantest.Unknown}, want: "update"},
		{reason: "a grant holds no data, so an unknown role replaces it", resource: "grant", config: attributes{"role": plantest.Unknown}, want: "replace (role)"},
		{reason: "unknown privileges are checked during the apply", resource: "grant", config: attributes{"privileges": plantest.Unknown}, want: "update"},
		{reason: "an unknown schema is not a missing schema", resource: "grant", create: true, config: attributes{"schema": plantest.Unknown}, want: "create"},
		{reason: "an unknown value is not compared on the server", resource: "setting", config: attributes{"value": plantest.Unknown}, want: "update"},
	}...))
}
