package postgres

import (
	"context"
	"fmt"
	"slices"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// CreateFunction makes a function that is no more open than the functions that it replaces. Where want leaves the owner or
// the settings open, it gets theirs.
func CreateFunction(want Function, predecessors ...Predecessor) executor.Write {
	// Of several overloads, the one with the same arguments is the one that is meant.
	if same := filter(predecessors, func(old Predecessor) bool { return slices.Equal(old.Function.Inputs(), want.Inputs()) }); len(same) > 0 {
		predecessors = same
	}
	return func(ctx context.Context, r *executor.Reader) (statement.Plan, error) {
		if err := checkTypes(ctx, r, want); err != nil {
			return statement.Plan{}, err
		}
		place, err := readFunctionPlace(ctx, r, want)
		var succession functionSuccession
		if err == nil && len(predecessors) > 0 {
			succession, err = readFunctionSuccession(ctx, r, want, predecessors)
		}
		return planFunction(nil, want, place, succession), err
	}
}

// UpdateFunction redefines a function in place, keeping its privileges and what want leaves open.
func UpdateFunction(want Function) executor.Write {
	return func(ctx context.Context, r *executor.Reader) (statement.Plan, error) {
		have, err := ReadFunction(ctx, r, want)
		if err == nil {
			err = checkTypes(ctx, r, want)
		}
		if err != nil {
			return statement.Plan{}, err
		}
		place, err := readFunctionPlace(ctx, r, want)
		return planFunction(&have, want, place, functionSuccession{}), err
	}
}

// DropFunction removes a function, and with cascade all that needs the function. One that is being replaced stays if the
// admin could not give the successor to its owner.
func DropFunction(like Function, cascade, replaced bool) executor.Write {
	return func(ctx context.Context, r *executor.Reader) (statement.Plan, error) {
		have, err := ReadFunction(ctx, r, like)
		if err != nil {
			return statement.Plan{}, err
		}
		var dependents []string
		if cascade && r.Previewing() {
			dependents = functionDependents(ctx, r, have)
		}
		place, err := readFunctionPlace(ctx, r, have)
		plan := planFunctionDrop(have, place, cascade, dependents)
		if server := r.KnownServer(); replaced && !server.Superuser && have.Owner != server.Admin {
			plan.Steps = slices.Insert(plan.Steps, 0, planOwnerTrial(have, plan.Statements()[0].Rights))
		}
		return plan, err
	}
}

// readFunctionPlace begins the transaction. It comes after the look-ups of types, which would abort that by failing.
func readFunctionPlace(ctx context.Context, r *executor.Reader, f Function) (place functionPlace, err error) {
	place.object = statement.Object{Kind: statement.Function, Database: f.Database, Schema: f.Schema, Name: f.Name}
	if r.Previewing() { // Only the forecast tells overloads apart.
		types, _ := readSignature(ctx, r, f.Database, f.Inputs()) // A type that cannot be looked up keeps its spelling.
		place.object.Arguments = types.names
	}
	if _, err = r.Begin(ctx, f.Database); err == nil {
		place.schemaOwner, err = startSchemaOwner(ctx, r, f.Database, f.Schema)()
	}
	if err == nil {
		place.typeRights, err = readTypeRights(ctx, r, f.Database, f.spelledTypes())
	}
	return place, err
}

// checkTypes lets a type into a statement only once the server has read it as nothing but a type.
func checkTypes(ctx context.Context, r *executor.Reader, f Function) error {
	if r.Previewing() { // The same apply may create the type.
		return nil
	}
	types := f.spelledTypes()
	lookups := make([]func() (dataType, error), len(types))
	for i, spelling := range types {
		lookups[i] = startType(ctx, r, f.Database, spelling)
	}
	for i, lookup := range lookups {
		// An unusual spelling cannot be checked in a schema that the admin has yet to get into, and the statement will tell.
		if found, err := lookup(); err != nil && !pgerror.HasCode(err, pgerror.InsufficientPrivilege) {
			return err
		} else if err == nil && found.oid == "" {
			return fmt.Errorf("type %q does not exist; correct it in arg or returns", types[i])
		}
	}
	return nil
}
