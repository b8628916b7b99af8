package provider_test

import (
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/connect"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
)

func TestRulesPassOverSpellingsWithoutAServer(t *testing.T) {
	expires := attributes{"valid_until": "2030-01-01 00:00:00+00"}
	allBefore17 := attributes{"privileges": []string{"SELECT", "INSERT", "UPDATE", "DELETE", "TRUNCATE", "REFERENCES", "TRIGGER"}}
	checkRules(t, []ruleCase{
		{reason: "encodings and locales have aliases", resource: "database",
			config: attributes{"encoding": "unicode", "lc_collate": "en_US.utf8", "lc_ctype": "POSIX"}, want: "no-op"},
		{reason: "DEFAULT accepts what the server chose", resource: "database",
			config: attributes{"encoding": "DEFAULT", "lc_collate": "default", "tablespace_name": "DEFAULT"}, want: "no-op"},
		{reason: "the default template is template1", resource: "database", state: attributes{"template": "template1"}, config: attributes{"template": "DEFAULT"}, want: "no-op"},
		{reason: "an import accepts any template", resource: "database", state: attributes{"template": nil}, config: attributes{"template": "seed"}, want: "no-op"},
		{reason: "an instant is the same in any zone", resource: "role", state: expires, config: attributes{"valid_until": "2030-01-01T02:00:00+02:00"}, want: "no-op"},
		{reason: "another instant is a change", resource: "role", state: expires, config: attributes{"valid_until": "2030-01-01T00:00:00+02:00"}, want: "update"},
		{reason: "NULL never expires", resource: "role", config: attributes{"valid_until": "NULL"}, want: "no-op"},
		{reason: "privileges have no case", resource: "default_privileges", config: attributes{"privileges": []string{"select"}}, want: "no-op"},
		{reason: "ALL is seven privileges on PostgreSQL 16", resource: "grant", major: 16, state: allBefore17, config: attributes{"privileges": []string{"ALL"}}, want: "no-op"},
		{reason: "ALL adds MAINTAIN on PostgreSQL 17", resource: "grant", major: 17, state: allBefore17, config: attributes{"privileges": []string{"ALL"}}, want: "update"},
		{reason: "a grant on a database ignores its schema", resource: "grant",
			both: attributes{"object_type": "database", "privileges": []string{"CONNECT"}}, config: attributes{"schema": "shed"}, want: "no-op"},
		{reason: "keywords have no case, and a body may be wrapped", resource: "function",
			config: attributes{"language": "PLpgSQL", "volatility": "volatile", "parallel": "unsafe", "body": "AS $$ BEGIN END $$"}, want: "no-op"},
		{reason: "an argument's mode has no case", resource: "function", state: attributes{"arg": []attributes{{"type": "integer", "mode": "IN"}}},
			config: attributes{"arg": []attributes{{"type": "integer", "mode": "in"}}}, want: "no-op"},
		{reason: "the default order may be written out", resource: "index",
			config: attributes{"method": "BTREE", "column": []attributes{{"name": "kind", "order": "ASC", "nulls": "last"}}}, want: "no-op"},
		{reason: "true is on", resource: "index", state: attributes{"storage_parameters": attributes{"fastupdate": "on"}},
			config: attributes{"storage_parameters": attributes{"FastUpdate": "true"}}, want: "no-op"},
		{reason: "operations have no order and no case", resource: "publication",
			config: attributes{"publish_param": []string{"TRUNCATE", "delete", "update", "insert"}}, want: "no-op"},
		{reason: "a parameter's name has no case, and a list may be quoted", resource: "setting",
			state: attributes{"name": "search_path", "value": "barn, shed"}, config: attributes{"name": "Search_Path", "value": `"barn",shed`}, want: "no-op"},
		{reason: "the default slot may be written out", resource: "subscription", config: attributes{"slot_name": "inflow"}, want: "no-op"},
		{reason: "an object type has no case", resource: "security_label", config: attributes{"object_type": "ROLE"}, want: "no-op"},
	})
}

func TestRulesNeverReplaceOverAFailedComparison(t *testing.T) {
	argument := func(name, dataType, value string) attributes {
		return attributes{"arg": []attributes{{"name": name, "type": dataType, "mode": "IN", "default": value}}}
	}
	var cases []ruleCase
	// If the server cannot be asked for now, a change that would replace is dropped, and any other change is an update.
	for _, c := range []ruleCase{
		{reason: "the result's type", resource: "function", config: attributes{"returns": "int"}, want: "no-op"},
		{reason: "an argument's type", resource: "function", state: argument("n", "integer", "1"), config: argument("n", "int", "1"), want: "no-op"},
		{reason: "an argument's name", resource: "function", state: argument("n", "integer", "1"), config: argument("N", "integer", "1"), want: "no-op"},
		{reason: "a default", resource: "function", state: argument("n", "integer", "1"), config: argument("n", "integer", "(1)"), want: "update"},
		{reason: "a setting", resource: "function",
			state: attributes{"settings": attributes{"jit": "off"}}, config: attributes{"settings": attributes{"jit": "false"}}, want: "update"},
		{reason: "a filter", resource: "index", state: attributes{"where": "ripe"}, config: attributes{"where": "(ripe)"}, want: "no-op"},
		{reason: "a key", resource: "index", config: attributes{"column": []attributes{{"name": "kind", "operator_class": "text_ops"}}}, want: "no-op"},
		{reason: "a table's name", resource: "publication",
			state: attributes{"tables": []string{"public.apples"}}, config: attributes{"tables": []string{"apples"}}, want: "update"},
		{reason: "a filter", resource: "publication", state: attributes{"table": []attributes{{"name": "apples", "where": "ripe"}}},
			config: attributes{"table": []attributes{{"name": "apples", "where": "(ripe)"}}}, want: "update"},
		{reason: "a value", resource: "setting", config: attributes{"value": "1024MB"}, want: "update"},
	} {
		down, closed, unknown, gone := c, c, c, c
		down.reason, down.want, down.errors = c.reason+" when the server is down", "failed", []string{"only one of spelling: there is no server"}
		closed.reason, closed.refusal, closed.warnings = c.reason+" when the database is closed", &pgerror.ClosedError{Database: "orchard"}, []string{"closed to connections"}
		unknown.reason, unknown.refusal, unknown.warnings = c.reason+" when the host is unknown", connect.ErrUnknown, []string{"last known state"}
		gone.reason, gone.refusal = c.reason+" when the database is gone", pgerror.NotFound("database", "orchard")
		cases = append(cases, down, closed, unknown, gone)
	}
	checkRules(t, cases)
}
