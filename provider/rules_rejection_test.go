package provider_test

import (
	"strings"
	"testing"
)

func TestRulesRejectMistakes(t *testing.T) {
	protected, apples := attributes{"deletion_protection": true}, []string{"apples"}
	cases := []ruleCase{
		{reason: "protection stops a destroy", resource: "database", both: protected, destroy: true, errors: []string{"deletion_protection is on"}},
		{reason: "protection stops -replace", resource: "database", both: protected, replace: true, errors: []string{"deletion_protection is on"}},
		{reason: "protection must be turned off in an apply of its own", resource: "database",
			state: protected, config: attributes{"encoding": "LATIN1"}, errors: []string{"deletion_protection is on"}},
		{reason: "a misspelt encoding fails before the database is dropped", resource: "database",
			config: attributes{"encoding": "UTF9"}, errors: []string{"Unknown encoding"}, blames: "encoding"},
		{reason: "a write-only password needs its version", resource: "role", config: attributes{"password_wo": "hunter2"}, errors: []string{"password_wo_version"}},

		{reason: "tables are in a schema", resource: "grant", config: attributes{"schema": nil}, errors: []string{"needs the schema"}, blames: "schema"},
		{reason: "a schema takes no objects", resource: "grant", create: true,
			config: attributes{"object_type": "schema", "privileges": []string{"USAGE"}, "objects": apples}, errors: []string{"objects cannot be set"}, blames: "objects"},
		{reason: "a foreign server must be named", resource: "grant", create: true,
			config: attributes{"object_type": "foreign_server", "privileges": []string{"USAGE"}}, errors: []string{"exactly one object"}, blames: "objects"},
		{reason: "columns must be listed", resource: "grant", create: true,
			config: attributes{"object_type": "column", "objects": apples}, errors: []string{"must list them"}, blames: "columns"},
		{reason: "columns take one privilege", resource: "grant", create: true,
			config: attributes{"object_type": "column", "objects": apples, "columns": []string{"id"}, "privileges": []string{"SELECT", "UPDATE"}}, errors: []string{"exactly one privilege"}, blames: "privileges"},
		{reason: "tables take no columns", resource: "grant", config: attributes{"columns": []string{"id"}}, errors: []string{"takes columns"}, blames: "columns"},
		{reason: "a privilege must fit its type", resource: "grant",
			config: attributes{"privileges": []string{"EXECUTE"}}, errors: []string{`A table has no privilege "EXECUTE"`}, blames: "privileges"},
		{reason: "a misspelt privilege beside the stored one is no respelling", resource: "default_privileges",
			config: attributes{"privileges": []string{"SELECT", "SELCT"}}, errors: []string{`A table has no privilege "SELCT"`}},
		{reason: "public cannot pass privileges on", resource: "grant", create: true,
			config: attributes{"role": "public", "with_grant_option": true}, errors: []string{"Only a role can have the grant option"}, blames: "with_grant_option"},
		{reason: "schemas are not made in a schema", resource: "default_privileges", create: true,
			config: attributes{"object_type": "schema", "privileges": []string{"USAGE"}}, errors: []string{"schema cannot be set"}, blames: "schema"},

		{reason: "a setting needs a scope", resource: "setting", create: true,
			config: attributes{"role": nil, "database": nil}, errors: []string{"Set role, database or both"}},
		{reason: "the role would undo the setting", resource: "setting", create: true,
			config: attributes{"database": nil, "name": "Search_Path"}, errors: []string{"postgresql_role manages this parameter"}, blames: "name"},
		{reason: "a key needs a name or an expression", resource: "index", create: true,
			config: attributes{"column": []attributes{{"order": "desc"}}}, errors: []string{"Give either name or expression"}, blames: "column.0"},
		{reason: "a key cannot have both a name and an expression", resource: "index", create: true,
			config: attributes{"column": []attributes{{"name": "kind", "expression": "lower(kind)"}}}, errors: []string{"cannot be set"}, blames: "column.0.expression"},
		{reason: "a table has one block", resource: "publication", create: true,
			config: attributes{"table": []attributes{{"name": "apples"}, {"name": "apples", "where": "ripe"}}}, errors: []string{"another block has the same name"}, blames: "table.1"},
		{reason: "all tables leave no schema to add", resource: "publication", create: true,
			config: attributes{"all_tables": true, "schemas": []string{"barn"}}, errors: []string{"cannot be set"}, blames: "schemas"},
		{reason: "an operation is listed once, in any case", resource: "publication", create: true,
			config: attributes{"publish_param": []string{"insert", "INSERT"}}, errors: []string{"listed twice"}, blames: "publish_param"},
		{reason: "an index takes no label", resource: "security_label", config: attributes{"object_type": "index"}, errors: []string{"Unknown object type"}, blames: "object_type"},
	}
	for i := range cases {
		cases[i].want = "failed"
	}
	checkRules(t, cases)
}

func TestRulesOnServerVersions(t *testing.T) {
	var cases []ruleCase
	for _, c := range []struct {
		feature, resource string
		config            attributes
		since             int
	}{
		{"publishing the root", "publication", attributes{"publish_via_partition_root_param": true}, 13},
		{"publishing schemas", "publication", attributes{"schemas": []string{"barn"}}, 15},
		{"a row filter", "publication", attributes{"table": []attributes{{"name": "apples", "where": "ripe"}}}, 15},
		{"a column list", "publication", attributes{"table": []attributes{{"name": "apples", "columns": []string{"id"}}}}, 15},
		{"the inherit option", "grant_role", attributes{"inherit": false}, 16},
		{"the set option", "grant_role", attributes{"set": true}, 16},
		{"MAINTAIN", "grant", attributes{"privileges": []string{"maintain"}}, 17},
	} {
		cases = append(cases,
			ruleCase{reason: c.feature + " fails on an older server", resource: c.resource, config: c.config, create: true, major: c.since - 1, want: "failed", errors: []string{"needs PostgreSQL"}},
			ruleCase{reason: c.feature + " passes on its first version", resource: c.resource, config: c.config, create: true, major: c.since, want: "create"},
			ruleCase{reason: c.feature + " passes while the version is unknown", resource: c.resource, config: c.config, create: true, want: "create"})
	}
	checkRules(t, cases)
}

func TestRulesOnNames(t *testing.T) {
	longest := strings.Repeat("x", 63)
	checkRules(t, []ruleCase{
		{reason: "63 bytes fit", resource: "role", create: true, config: attributes{"name": longest}, want: "create"},
		{reason: "the limit is in bytes", resource: "database", create: true,
			config: attributes{"name": strings.Repeat("é", 32)}, want: "failed", errors: []string{"cuts a name at 63 bytes"}},
		{reason: "each name in a set is checked", resource: "role",
			config: attributes{"roles": []string{"crew", longest + "y"}}, want: "failed", errors: []string{"cuts a name at 63 bytes"}},
		{reason: "a name that the server has already cut keeps working", resource: "role",
			state: attributes{"name": longest}, config: attributes{"name": longest + "y", "login": true}, want: "update", planned: attributes{"name": longest}},
		{reason: "a name cannot be empty", resource: "schema", create: true, config: attributes{"name": ""}, want: "failed", errors: []string{"cannot be empty"}},
		{reason: "quoting would drop a NUL", resource: "server", create: true,
			config: attributes{"server_name": "f\x00ar"}, want: "failed", errors: []string{"NUL character"}},
		{reason: "public is no role", resource: "role", create: true, config: attributes{"name": "public"}, want: "failed", errors: []string{"PostgreSQL reserves"}},
		{reason: "a rename cannot take a reserved prefix", resource: "schema", config: attributes{"name": "pg_barn"}, want: "failed", errors: []string{"PostgreSQL reserves"}},
		{reason: "public is a schema", resource: "schema", create: true, config: attributes{"name": "public"}, want: "create"},
		{reason: "an imported role keeps its reserved name", resource: "role",
			both: attributes{"name": "pg_monitor"}, config: attributes{"comment": "Watches"}, want: "update"},
		{reason: "a slot's name has no capitals", resource: "replication_slot", config: attributes{"name": "Feed"}, want: "failed", errors: []string{"lower-case letters"}},
		{reason: "a parameter's name has no spaces", resource: "setting", config: attributes{"name": "work mem"}, want: "failed", errors: []string{"looks like work_mem"}},
	})
}

func TestRulesOnConflictingGrants(t *testing.T) {
	conflict, insert := []string{"would undo each other on every apply"}, []string{"INSERT"}
	grant := func(both attributes) []ruleCase { return []ruleCase{{resource: "grant", both: both}} }
	policy := []ruleCase{{resource: "schema", create: true, config: attributes{"policy": []attributes{{"role": "picker", "usage": true}}}}}
	checkRules(t, []ruleCase{
		{reason: "equal grants agree", resource: "grant", earlier: grant(nil), create: true, want: "create"},
		{reason: "a replacement does not conflict with itself", resource: "grant", replace: true, want: "replace"},
		{reason: "unchanged exclusive grants conflict too", resource: "grant", earlier: grant(nil), both: attributes{"privileges": insert}, want: "failed", errors: conflict},
		{reason: "all tables include a listed table", resource: "grant", earlier: grant(nil),
			both: attributes{"privileges": insert, "objects": []string{"apples"}}, want: "failed", errors: conflict},
		{reason: "one exclusive grant is enough for a conflict", resource: "grant", earlier: grant(nil),
			both: attributes{"privileges": insert, "exclusive": false}, want: "failed", errors: conflict},
		{reason: "grants that are not exclusive add up", resource: "grant", earlier: grant(attributes{"exclusive": false}),
			both: attributes{"privileges": insert, "exclusive": false}, want: "no-op"},
		{reason: "other tables do not conflict", resource: "grant", earlier: grant(attributes{"objects": []string{"pears"}}),
			both: attributes{"privileges": insert, "objects": []string{"apples"}}, want: "no-op"},
		{reason: "another role does not conflict", resource: "grant", earlier: grant(nil), both: attributes{"privileges": insert, "role": "packer"}, want: "no-op"},
		{reason: "a grant that is destroyed claims nothing", resource: "grant",
			earlier: []ruleCase{{resource: "grant", destroy: true}}, both: attributes{"privileges": insert}, want: "no-op"},
		{reason: "a routine's name includes a function's signature", resource: "grant",
			earlier: grant(attributes{"object_type": "routine", "objects": []string{"weigh"}, "privileges": []string{"EXECUTE"}}),
			both:    attributes{"object_type": "function", "objects": []string{"weigh(int)"}, "privileges": []string{}}, want: "failed", errors: conflict},
		{reason: "a schema's policy is an exclusive grant", resource: "grant", earlier: policy,
			both: attributes{"object_type": "schema", "privileges": []string{"CREATE"}}, want: "failed", errors: []string{"A schema's policy block is an exclusive grant"}},
		{reason: "future tables are not today's tables", resource: "default_privileges", earlier: grant(nil), both: attributes{"privileges": insert}, want: "no-op"},
		{reason: "default privileges are always exclusive", resource: "default_privileges", earlier: []ruleCase{{resource: "default_privileges"}},
			both: attributes{"privileges": insert}, want: "failed", errors: []string{"Merge them into one"}},
	})
}
