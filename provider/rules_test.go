package provider_test

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/plantest"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/resource"
)

type attributes = plantest.Values

// plainResources has a configuration of each resource, and what a refresh adds to that configuration's state.
var plainResources = map[string]struct{ config, computed attributes }{
	"access": {attributes{
		"database": "orchard", "schema": "barn", "grant": []attributes{{"role": "picker", "privileges": `["USAGE"]`}},
	}, attributes{"drift": ""}},
	"database": {attributes{"name": "orchard"}, attributes{
		"owner": "admin", "template": "template0", "encoding": "UTF8", "lc_collate": "en_US.UTF-8", "lc_ctype": "C",
		"tablespace_name": "pg_default", "is_template": false, "status": "valid", "oid": 16384,
	}},
	"default_privileges": {attributes{
		"role": "picker", "owner": "farmer", "database": "orchard", "schema": "barn", "object_type": "table", "privileges": []string{"SELECT"},
	}, attributes{"drift": ""}},
	"extension": {attributes{"name": "postgres_fdw", "database": "orchard", "schema": "barn"}, attributes{"version": "1.1"}},
	"function":  {attributes{"name": "weigh", "database": "orchard", "schema": "barn", "body": "BEGIN END", "returns": "integer"}, attributes{"owner": "admin"}},
	"grant": {attributes{
		"role": "picker", "database": "orchard", "schema": "barn", "object_type": "table", "privileges": []string{"SELECT"},
	}, attributes{"drift": ""}},
	"grant_role": {attributes{"role": "picker", "grant_role": "crew"}, attributes{"inherit": true, "set": true}},
	"index": {attributes{
		"name": "by_kind", "database": "orchard", "schema": "barn", "table": "apples", "column": []attributes{{"name": "kind"}},
	}, attributes{"status": "valid"}},
	"physical_replication_slot": {attributes{"name": "standby"}, attributes{"wal_status": "reserved"}},
	"publication": {attributes{"name": "harvest", "database": "orchard"}, attributes{
		"owner": "admin", "all_tables": false, "tables": []string{}, "publish_param": []string{"insert", "update", "delete", "truncate"},
	}},
	"replication_slot": {attributes{"name": "feed", "database": "orchard", "plugin": "pgoutput"}, attributes{"wal_status": "reserved"}},
	"role":             {attributes{"name": "picker"}, nil},
	"row_security": {attributes{
		"database": "orchard", "schema": "barn", "table": "apples", "policy": []attributes{{"name": "ripe", "command": "all", "restrictive": false, "using": "ripe"}},
	}, attributes{"expression_digests": ""}},
	"schema":         {attributes{"name": "barn", "database": "orchard"}, attributes{"owner": "admin"}},
	"security_label": {attributes{"label_provider": "anon", "object_type": "role", "object_name": "picker", "label": "MASKED"}, nil},
	"server":         {attributes{"server_name": "far", "database": "orchard", "fdw_name": "postgres_fdw"}, attributes{"server_owner": "admin"}},
	"setting":        {attributes{"role": "picker", "database": "orchard", "name": "work_mem", "value": "1GB"}, nil},
	"subscription": {attributes{
		"name": "inflow", "database": "orchard", "conninfo": "host=127.0.0.1 port=1 dbname=meadow", "publications": []string{"harvest"},
	}, attributes{"enabled": true, "status": "running"}},
	"user_mapping": {attributes{"user_name": "picker", "server_name": "far", "database": "orchard"}, nil},
}

// ruleCase is the plan of one of plainResources, with some attributes changed.
type ruleCase struct {
	reason, resource string
	// state overrides attributes in the refreshed state, config in the configuration, and both in the two.
	state, config, both      attributes
	create, destroy, replace bool

	// earlier is planned first, in the same run.
	earlier []ruleCase
	// major is the server's expected version, and refusal the error of every connection.
	major   int
	refusal error

	// want is the action, and in parentheses the attributes that force a replacement.
	want string
	// errors and warnings have a part of each diagnostic. The warnings of a failed plan are not checked.
	errors, warnings []string
	// blames is the attribute whose line the first error shows.
	blames  string
	planned attributes
}

func checkRules(t *testing.T, cases []ruleCase) {
	t.Helper()
	p := provider.New()
	for _, c := range cases {
		t.Run(c.resource+"/"+c.reason, func(t *testing.T) {
			p.SetMeta(resource.NewSession(executor.New(executor.Options{
				Database: "orchard", Admin: "admin", ExpectedMajor: c.major,
				Connect: func(context.Context, string) (*pgconn.PgConn, error) {
					return nil, cmp.Or(c.refusal, errors.New("there is no server"))
				},
			}), nil))
			planner := plantest.New(p)
			var got plantest.Result
			for _, step := range append(slices.Clone(c.earlier), c) {
				if got.Action == plantest.Failed {
					t.Fatalf("an earlier resource has %s", got)
				}
				defaults := attributes{}
				for key, declared := range p.ResourcesMap["postgresql_"+step.resource].Schema {
					defaults[key] = declared.Default
				}
				var err error
				if got, err = planner.Plan(t.Context(), "postgresql_"+step.resource, step.withDefaults(defaults)); err != nil {
					t.Fatal(err)
				}
			}
			for _, parent := range c.earlier { // Terraform drops a warning under -replace, so a dependant repeats it.
				got.Warnings = slices.DeleteFunc(got.Warnings, func(w plantest.Diagnostic) bool {
					return parent.replace && strings.HasPrefix(w.Summary, "Replacing a "+parent.resource+" loses its data")
				})
			}
			action, _, _ := strings.Cut(got.String(), "\n")
			if action != c.want || !diagnosticsSay(got.Errors, c.errors) || got.Action != plantest.Failed && !diagnosticsSay(got.Warnings, c.warnings) {
				t.Fatalf("got %s\nwant %s with errors %q and warnings %q", got, c.want, c.errors, c.warnings)
			}
			if c.blames != "" && got.Errors[0].Path != c.blames {
				t.Errorf("the error points at %q, want %q", got.Errors[0].Path, c.blames)
			}
			for key, want := range c.planned {
				if !reflect.DeepEqual(got.Planned[key], want) {
					t.Errorf("%s is planned as %#v, want %#v", key, got.Planned[key], want)
				}
			}
		})
	}
}

func diagnosticsSay(diagnostics []plantest.Diagnostic, parts []string) bool {
	for _, part := range parts {
		if !slices.ContainsFunc(diagnostics, func(d plantest.Diagnostic) bool { return strings.Contains(d.String(), part) }) {
			return false
		}
	}
	return len(diagnostics) == len(parts)
}

// withDefaults returns the whole state and configuration. A refresh stores the schema's defaults too.
func (c ruleCase) withDefaults(defaults attributes) plantest.Case {
	merge := func(layers ...attributes) attributes {
		merged := attributes{}
		for _, layer := range layers {
			maps.Copy(merged, layer)
		}
		return merged
	}
	plain, whole := plainResources[c.resource], plantest.Case{Replace: c.replace}
	if !c.create {
		whole.Prior = merge(defaults, plain.computed, plain.config, c.both, c.state)
	}
	if !c.destroy {
		whole.Config = merge(plain.config, c.both, c.config)
	}
	return whole
}

// The toolkit writes this text into a preview's values, and the planners recognise it without importing the toolkit.
func TestRulesAndPlannersShareTheUnknownText(t *testing.T) {
	if customdiff.UnknownText != sqltext.Unknown {
		t.Errorf("the toolkit has %q, and the planners have %q", customdiff.UnknownText, sqltext.Unknown)
	}
}

// Rules check their keys on every plan, so this also finds a misspelt key in any rule.
func TestRulesLetEveryResourceLiveWithoutAServer(t *testing.T) {
	var cases []ruleCase
	for _, name := range slices.Sorted(maps.Keys(provider.New().ResourcesMap)) {
		name = strings.TrimPrefix(name, "postgresql_")
		cases = append(cases,
			ruleCase{reason: "a create passes", resource: name, create: true, want: "create"},
			ruleCase{reason: "no change plans nothing", resource: name, want: "no-op"},
			ruleCase{reason: "a destroy passes", resource: name, destroy: true, want: "delete"})
	}
	checkRules(t, cases)
}
