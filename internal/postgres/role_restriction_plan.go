package postgres

import (
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// restrictions describes what binds the role through row security.
func (d roleDependencies) restrictions() (described []string) {
	for _, m := range d.Groups {
		described = append(described, "its membership in "+m.Role+", to which policies apply")
	}
	for _, policy := range d.sharedPolicies() {
		described = append(described, "its place in "+policy)
	}
	return described
}

func (d roleDependencies) sharedPolicies() (described []string) {
	for _, place := range d.Places {
		for _, policy := range filter(place.Policies, func(p rolePolicy) bool { return len(p.Roles) > 1 }) {
			described = append(described, policy.describe(place.Database))
		}
	}
	return described
}

// warnOfSharedPolicies cannot know which other roles the same apply drops.
func (d roleDependencies) warnOfSharedPolicies() []statement.Warning {
	shared := d.sharedPolicies()
	if len(shared) == 0 {
		return nil
	}
	return []statement.Warning{{
		Summary: "The role leaves its policies",
		Detail:  "It is taken out of " + sqltext.SomeOf(shared) + ". A policy is dropped with the last role that it names.",
	}}
}

func (p rolePolicy) describe(database string) string {
	return "policy " + p.Name + " on table " + p.Table.String() + " in database " + database
}
