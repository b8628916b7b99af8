package postgres

import (
	"cmp"
	"context"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// SchemaChange is what a schema should be.
type SchemaChange struct {
	Database, Name string
	// Owner is empty to leave the owner as it is, or to the server.
	Owner string
	// Comment is nil to leave the comment as it is.
	Comment *string
	// Policies replace PriorPolicies.
	Policies, PriorPolicies Policies
}

// begin also settles what the policies' roles mean.
func (c *SchemaChange) begin(ctx context.Context, r *executor.Reader, name string) error {
	for _, policies := range []*Policies{&c.Policies, &c.PriorPolicies} {
		resolved, err := policies.resolve(ctx, r)
		if err != nil {
			return err
		}
		*policies = resolved
	}
	_, err := r.Begin(ctx, c.Database, schemaLock(name))
	return err
}

func (p Policies) resolve(ctx context.Context, r *executor.Reader) (Policies, error) {
	resolved := Policies{}
	for role, access := range p {
		role, err := ResolveGrantee(ctx, r, role)
		if err != nil {
			return nil, err
		}
		resolved[role] = resolved[role].With(access)
	}
	return resolved, nil
}

// CreateSchema makes a schema. With adopt, it takes over a schema that is there. Without, that is [pgerror.ErrExists].
func CreateSchema(want SchemaChange, adopt bool, others OtherGrants) executor.Write {
	return func(ctx context.Context, r *executor.Reader) (statement.Plan, error) {
		if err := want.begin(ctx, r, want.Name); err != nil {
			return statement.Plan{}, err
		}
		have, err := optional(ReadSchema(ctx, r, want.Database, want.Name))
		switch {
		case err != nil:
			return statement.Plan{}, err
		case have == nil || want.Name == sqltext.Unknown:
			created, err := readNewSchema(ctx, r, want)
			return changeSchema(r, created, true, want, others), err
		case !adopt:
			return statement.Plan{}, pgerror.Exists("schema", want.Name)
		}
		plan := changeSchema(r, *have, false, want, others)
		plan.Adopts = true
		return plan, nil
	}
}

// readNewSchema returns the schema as CREATE SCHEMA will leave it. Only policies need its owner and its privileges.
func readNewSchema(ctx context.Context, r *executor.Reader, want SchemaChange) (Schema, error) {
	created := Schema{Database: want.Database, Name: want.Name, Owner: want.Owner}
	if len(want.Policies) == 0 {
		return created, nil
	}
	if created.Owner == "" {
		var err error
		if created.Owner, err = readCurrentUser(ctx, r); err != nil {
			return created, err
		}
	}
	defaults, err := startDefaultACLs(ctx, r, want.Database, created.Owner)()
	created.ACL = futureObjects(Grant{Type: acl.OnSchema, Creator: created.Owner}, defaults, r.KnownServer().Major).ACL
	return created, err
}

// UpdateSchema brings the schema called name to want, in one transaction.
func UpdateSchema(name string, want SchemaChange, others OtherGrants) executor.Write {
	return func(ctx context.Context, r *executor.Reader) (statement.Plan, error) {
		if err := want.begin(ctx, r, name); err != nil {
			return statement.Plan{}, err
		}
		have, err := ReadSchema(ctx, r, want.Database, name)
		return changeSchema(r, have, false, want, others), err
	}
}

func changeSchema(r *executor.Reader, have Schema, create bool, want SchemaChange, others OtherGrants) statement.Plan {
	server, others := r.KnownServer(), others.duringApply(r)
	plan, batches := planSchema(have, create, want, others, server)
	r.OnFailure(explainPassedOn("the role of a policy block", batches, ""))
	if mayOnlyWarn(batches, server) {
		r.BeforeCommit(func(ctx context.Context) error {
			after, err := ReadSchema(ctx, r, want.Database, want.Name)
			_, left := planPolicies(after, want, others, server)
			return cmp.Or(err, checkApplied(batches, left))
		})
	}
	return plan
}

// DropSchema removes a schema, and with cascade all that is in it.
func DropSchema(database, name string, cascade bool) executor.Write {
	return func(ctx context.Context, r *executor.Reader) (statement.Plan, error) {
		if _, err := r.Begin(ctx, database); err != nil {
			return statement.Plan{}, err
		}
		owner, err := startSchemaOwner(ctx, r, database, name)()
		var tables, dependents []string
		if cascade && r.Previewing() {
			tables, dependents = tablesWithRows(ctx, r, database, name), schemaDependents(ctx, r, database, name)
		}
		return planSchemaDrop(Schema{Database: database, Name: name, Owner: owner}, cascade, tables, dependents), err
	}
}
