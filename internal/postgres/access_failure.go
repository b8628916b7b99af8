package postgres

import (
	"context"
	"fmt"
	"slices"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
)

// explainAccessFailure adds the roles that the server's own error leaves out.
func explainAccessFailure(d accessDifference) func(context.Context, *executor.Reader, error) error {
	return func(_ context.Context, _ *executor.Reader, err error) error {
		var owners, passedOn []string
		for _, batch := range d.batches {
			owners = append(owners, d.owners(batch)...)
			for _, i := range batch.targets {
				for _, grantee := range batch.grantees {
					if holders := d.targets[i].ACL.HoldersFrom(grantee, d.targets[i].Owner, batch.Change); len(holders) > 0 {
						passedOn = append(passedOn, fmt.Sprintf("%q has passed %s on %s on to %s", grantee, batch.Privileges, d.describeTargets([]int{i}), sqltext.Identifiers(holders)))
					}
				}
			}
		}
		switch {
		case pgerror.HasCode(err, pgerror.DependentObjectsStillExist) && len(passedOn) > 0:
			return fmt.Errorf("nothing was changed, because %s; apply this postgresql_access before you destroy it, which revokes what was passed on", sqltext.SomeOf(passedOn))
		case pgerror.HasCode(err, pgerror.InsufficientPrivilege):
			return fmt.Errorf("%w; nothing was changed, because the provider's role needs the rights of each object's owner, and lacks those of at least one of %s; "+
				"grant it that role WITH ADMIN OPTION, or give the object another owner", err, sqltext.Identifiers(slices.Compact(slices.Sorted(slices.Values(owners)))))
		}
		return err
	}
}
