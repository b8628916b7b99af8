package postgres

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// sentGrants gathers the statements of a grant's own change, and of the revokes on its strays.
type sentGrants struct {
	server     statement.Server
	changes    []grantChange
	batches    [][]grantBatch
	statements []statement.Statement
}

func (s *sentGrants) add(change grantChange, targets grantTargets) error {
	batches := change.batches(targets.objects, s.server.Major)
	statements, err := planGrantChange(change, targets, batches, s.server)
	s.changes, s.batches, s.statements = append(s.changes, change), append(s.batches, batches), append(s.statements, statements...)
	return err
}

// keepWayIn comes first, and sees to it that a change on a database leaves the admin able to connect.
func (s *sentGrants) keepWayIn(ctx context.Context, r *executor.Reader, change grantChange, targets grantTargets) (grantChange, error) {
	if change.Type != acl.OnDatabase || len(targets.objects) == 0 {
		return change, nil
	}
	revokes := slices.ContainsFunc(change.batches(targets.objects, s.server.Major), func(b grantBatch) bool {
		return b.Revoke && !b.Option && b.Privileges&acl.Connect != 0
	})
	var wanted acl.Access
	if change.to != nil {
		wanted = change.to.Access
	} else if !revokes {
		return change, nil
	}
	database := targets.objects[0]
	way, err := readWayIn(ctx, r, change.Grant, database.ACL, wanted, revokes)
	if way == spareOwn {
		change.kept = acl.Connect
	}
	if way == grantToAdmin {
		s.statements = append(s.statements, planAdminConnect(change.Database, s.server, database.Owner))
	}
	return change, err
}

func (s *sentGrants) addStray(ctx context.Context, r *executor.Reader, found stray, to *selection, others OtherGrants) error {
	change := grantChange{Grant: found.Grant, from: found.selection}
	if change.spare(others(change.Scope())); to != nil && to.Schema == found.Schema {
		change.others = append(change.others, to)
	}
	targets, err := change.readTargets(ctx, r)
	if err != nil {
		return err
	}
	return s.add(change, targets)
}

// check fails if the server has answered a statement with a mere warning.
func (s *sentGrants) check(ctx context.Context, r *executor.Reader) error {
	for i, change := range s.changes {
		after, err := change.readTargets(ctx, r)
		if err = cmp.Or(err, checkApplied(s.batches[i], change.batches(after.objects, s.server.Major))); err != nil {
			return err
		}
	}
	return nil
}

// explainPassedOn adds to the server's refusal of a revoke who is in the way.
func explainPassedOn(role string, batches []grantBatch, fix string) func(context.Context, *executor.Reader, error) error {
	return func(_ context.Context, _ *executor.Reader, err error) error {
		var holders []string
		for _, batch := range batches {
			holders = append(holders, batch.passedOn...)
		}
		if pgerror.HasCode(err, pgerror.InsufficientPrivilege) {
			return fmt.Errorf("%w; the admin needs the grant option on the object, or must be able to act for its owner", err)
		}
		if len(holders) == 0 || !pgerror.HasCode(err, pgerror.DependentObjectsStillExist) {
			return err
		}
		return fmt.Errorf("%s has passed these privileges on, to %s; revoke those as %[1]s first%[3]s", role, sqltext.SomeOf(holders), fix)
	}
}
