package postgres

import (
	"cmp"
	"context"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// A schema that somebody has renamed counts as gone, and is never dropped. What its policies gave must still be taken back.

// KnownSchema is a schema as it was last seen.
type KnownSchema struct {
	Database, Name string
	// OID counts only on the server whose [StartSystemID] is System.
	OID      int64
	System   string
	Policies Policies
}

// RenamedTo returns the other name that a schema with policies has now, or "" if there is none.
func (k KnownSchema) RenamedTo(ctx context.Context, r *executor.Reader) (string, error) {
	if len(k.Policies) == 0 || k.OID == 0 || k.System != StartSystemID(ctx, r, r.Database())() {
		return "", nil
	}
	name, err := NameOf(ctx, r, k.Database, statement.Schema, k.OID)
	if name == k.Name {
		return "", err
	}
	return name, err
}

// Releasing adds to a write in the schema's database that the policies are revoked, if the schema has been renamed.
func (k KnownSchema) Releasing(write executor.Write, others OtherGrants) executor.Write {
	return func(ctx context.Context, r *executor.Reader) (statement.Plan, error) {
		name, errName := k.RenamedTo(ctx, r)
		if errName != nil {
			return statement.Plan{}, errName
		}
		plan, err := write(ctx, r)
		if name == "" || err != nil {
			return plan, err
		}
		policies, errPolicies := k.Policies.resolve(ctx, r)
		have, errHave := ReadSchema(ctx, r, k.Database, name)
		release := changeSchema(r, have, false, SchemaChange{Database: k.Database, Name: name, PriorPolicies: policies}, others)
		return statement.InTransaction(k.Database, append(release.Statements(), plan.Statements()...)...), cmp.Or(errPolicies, errHave)
	}
}
