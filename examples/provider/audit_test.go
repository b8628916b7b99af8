package main

import (
	"slices"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff/plantest"
)

func TestAudit(t *testing.T) {
	for _, finding := range plantest.AuditProvider(newProvider(), nil, nil) {
		t.Error(finding)
	}
}

func TestAuditFindsTheFaultsWithoutRules(t *testing.T) {
	provider := newProvider()
	removeRules(provider)
	var got []string
	for _, f := range plantest.AuditProvider(provider, nil, nil) {
		got = append(got, f.Resource+"."+f.Attribute+": "+string(f.Kind))
	}
	if want := []string{"example_cluster.auto_scale.0.max: the plan is never empty", "example_cluster.settings: the plan is never empty"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
