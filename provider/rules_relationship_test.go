package provider_test

import (
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/plantest"
)

// reference is a child's attribute that names one of plainResources.
type reference struct {
	parent, child, key string
	// both makes the plain child refer to the parent, if it does not already.
	both attributes
}

// replacementWarnings is what any replacement of a resource warns of.
var replacementWarnings = map[string][]string{"schema": {schemaLosesData}, "subscription": {subscriptionLosesPlace}}

func TestRulesReplaceWhatGoesWithAParent(t *testing.T) {
	nameKeys := map[string]string{"database": "name", "schema": "name", "role": "name", "server": "server_name"}
	var cases []ruleCase
	for _, r := range []reference{
		{"database", "schema", "database", nil},
		{"database", "extension", "database", nil},
		{"database", "function", "database", nil},
		{"database", "index", "database", nil},
		{"database", "grant", "database", nil},
		{"database", "default_privileges", "database", nil},
		{"database", "publication", "database", nil},
		{"database", "subscription", "database", nil},
		{"database", "replication_slot", "database", nil},
		{"database", "setting", "database", nil},
		{"database", "server", "database", nil},
		{"database", "user_mapping", "database", nil},
		{"database", "row_security", "database", nil},
		{"database", "security_label", "object_name", attributes{"object_type": "database", "object_name": "orchard"}},
		{"schema", "extension", "schema", nil},
		{"schema", "function", "schema", nil},
		{"schema", "index", "schema", nil},
		{"schema", "grant", "schema", nil},
		{"schema", "default_privileges", "schema", nil},
		{"schema", "security_label", "object_name", attributes{"object_type": "schema", "object_name": "barn"}},
		{"role", "grant", "role", nil},
		{"role", "default_privileges", "role", nil},
		{"role", "default_privileges", "owner", attributes{"role": "packer", "owner": "picker"}},
		{"role", "grant_role", "role", nil},
		{"role", "grant_role", "grant_role", attributes{"role": "packer", "grant_role": "picker"}},
		{"role", "setting", "role", nil},
		{"role", "user_mapping", "user_name", nil},
		{"role", "security_label", "object_name", nil},
		{"server", "user_mapping", "server_name", nil},
		{"extension", "server", "fdw_name", nil},
		{"extension", "function", "language", attributes{"language": "postgres_fdw"}},
	} {
		cases = append(cases, ruleCase{
			reason: "it is replaced with the " + r.parent + " in " + r.key, resource: r.child, both: r.both,
			earlier: []ruleCase{{resource: r.parent, replace: true}},
			want:    "replace (" + r.key + ")", warnings: append([]string{"is replaced too"}, replacementWarnings[r.child]...),
		})
		if nameKey, canBeRenamed := nameKeys[r.parent]; canBeRenamed {
			cases = append(cases, ruleCase{
				reason: "it follows the rename of the " + r.parent + " in " + r.key, resource: r.child, both: r.both, config: attributes{r.key: "renamed"},
				earlier: []ruleCase{{resource: r.parent, config: attributes{nameKey: "renamed"}}}, want: "update",
			})
		}
	}
	checkRules(t, cases)
}

func TestRulesRestoreWhatOutlivesAParent(t *testing.T) {
	execute, usage := []string{"EXECUTE"}, []string{"USAGE"}
	var cases []ruleCase
	for _, r := range []reference{
		{"role", "database", "owner", attributes{"owner": "picker"}},
		{"role", "schema", "owner", attributes{"owner": "picker"}},
		{"role", "function", "owner", attributes{"owner": "picker"}},
		{"role", "publication", "owner", attributes{"owner": "picker"}},
		{"role", "server", "server_owner", attributes{"server_owner": "picker"}},
		{"role", "role", "roles", attributes{"name": "packer", "roles": []string{"crew", "picker"}}},
		{"schema", "publication", "schemas", attributes{"schemas": []string{"barn"}}},
		{"function", "grant", "objects", attributes{"object_type": "function", "privileges": execute, "objects": []string{"weigh()"}}},
		{"function", "grant", "objects", attributes{"object_type": "routine", "privileges": execute}},
		{"server", "grant", "objects", attributes{"object_type": "foreign_server", "privileges": usage, "objects": []string{"far"}}},
		{"extension", "grant", "objects", attributes{"object_type": "foreign_data_wrapper", "privileges": usage, "objects": []string{"postgres_fdw"}}},
	} {
		cases = append(cases, ruleCase{
			reason: "it is updated for the new " + r.parent + " in " + r.key, resource: r.child, both: r.both,
			earlier: []ruleCase{{resource: r.parent, replace: true}},
			want:    "update", warnings: []string{"is updated in place"}, planned: attributes{r.key: plantest.Unknown},
		})
	}
	checkRules(t, cases)
}

func TestRulesOnOtherRelationships(t *testing.T) {
	replaced := func(resource string, both attributes) []ruleCase {
		return []ruleCase{{resource: resource, both: both, replace: true}}
	}
	renamed, copied := []ruleCase{{resource: "database", config: attributes{"name": "grove"}}}, attributes{"name": "copy", "template": "orchard"}
	checkRules(t, []ruleCase{
		{reason: "a parent that is replaced over drift takes its children along", resource: "index",
			earlier: []ruleCase{{resource: "database", state: attributes{"status": "invalid"}}}, want: "replace (database)", warnings: []string{"is replaced too"}},
		{reason: "an unknown database is accepted if the data is lost anyway", resource: "extension",
			earlier: replaced("database", nil), config: attributes{"database": plantest.Unknown}, want: "replace (database)", warnings: []string{"is replaced too"}},
		{reason: "a schema of the same name in another database is no parent", resource: "function", earlier: replaced("schema", attributes{"database": "meadow"}), want: "no-op"},
		{reason: "another database's extension is not its wrapper", resource: "server", earlier: replaced("extension", attributes{"database": "meadow"}), want: "no-op"},
		{reason: "a grant on a database ignores its schema", resource: "grant", earlier: replaced("schema", nil),
			both: attributes{"object_type": "database", "privileges": []string{"CONNECT"}}, want: "no-op"},
		{reason: "a grant on tables ignores functions", resource: "grant", earlier: replaced("function", nil), want: "no-op"},
		{reason: "a table is not the role of the same name", resource: "security_label", earlier: replaced("role", nil), both: attributes{"object_type": "table"}, want: "no-op"},
		{reason: "an owner that is left out is not restored", resource: "database", earlier: replaced("role", nil), state: attributes{"owner": "picker"}, want: "no-op"},
		{reason: "a policy is granted again to a replaced role", resource: "schema", earlier: replaced("role", nil),
			both: attributes{"policy": []attributes{{"role": "picker", "usage": true, "usage_with_grant": false, "create": false, "create_with_grant": false}}},
			want: "update", warnings: []string{"Use postgresql_grant", "is updated in place"}},
		{reason: "a copy outlives its template", resource: "database", earlier: replaced("database", nil), both: copied, want: "no-op"},
		{reason: "a copy follows its template's rename", resource: "database", earlier: renamed, both: copied, config: attributes{"template": "grove"}, want: "update"},
		{reason: "a move to a third database is no rename", resource: "index", earlier: renamed, config: attributes{"database": "meadow"}, want: "replace (database)"},
		{reason: "a schema and its database can be renamed at once", resource: "index",
			earlier: append(renamed, ruleCase{resource: "schema", config: attributes{"database": "grove", "name": "shed"}}),
			config:  attributes{"database": "grove", "schema": "shed"}, want: "update", planned: attributes{"id": "grove.shed.by_kind"}},
	})
}
