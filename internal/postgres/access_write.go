package postgres

import (
	"context"
	"errors"
	"slices"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// SetAccess makes the server's privileges match the access, in one transaction. The plan's warnings say who loses what.
func SetAccess(a Access) executor.Write { return changeAccess(a, false) }

// RevokeAccess revokes what the access gives, and nothing else.
func RevokeAccess(a Access) executor.Write { return changeAccess(a, true) }

func changeAccess(a Access, revoking bool) executor.Write {
	return func(ctx context.Context, r *executor.Reader) (plan statement.Plan, _ error) {
		wanted, err := resolveAccess(ctx, r, a)
		if wanted.revoking = revoking; err != nil {
			return plan, err
		}
		home := a.home(r.Database())
		if _, err := r.Begin(ctx, home, a.lockNames()...); err != nil {
			return plan, err
		}
		facts, err := readAccessFacts(ctx, r, wanted.Access)
		if err != nil {
			return plan, err
		}
		difference := wanted.compare(facts)
		if r.Applying() && !revoking && len(difference.missing) > 0 {
			return plan, errors.New("objects: " + difference.missing[0] + "; create it, or take it out of the grant block")
		}
		if slices.ContainsFunc(difference.batches, func(batch accessBatch) bool { return batch.Privileges&acl.Maintain != 0 }) {
			if err := facts.server.Require(17, "the MAINTAIN privilege"); err != nil {
				return plan, err
			}
		}
		r.OnFailure(explainAccessFailure(difference))
		typeRights, err := readTypeRights(ctx, r, a.Database, argumentTypes(filter(facts.contents, func(group securables) bool { return group.Kind.IsRoutine() })))
		if err != nil {
			return plan, err
		}
		if plan = statement.InTransaction(home, planAccess(wanted, facts, difference, typeRights)...); len(plan.Steps) > 0 {
			plan.Steps[0].MayBeStale = r.Applying()
		}
		if !facts.server.Superuser || slices.ContainsFunc(difference.batches, func(batch accessBatch) bool { return batch.cascaded || batch.Grantor != "" }) {
			r.BeforeCommit(func(ctx context.Context) error {
				after, err := readAccessFacts(ctx, r, wanted.Access)
				if err != nil {
					return err
				}
				return checkAccessApplied(difference, wanted.compare(after))
			})
		}
		plan.OIDs, plan.Warnings = facts.oids(), accessWarnings(wanted, facts, difference)
		return plan, nil
	}
}
