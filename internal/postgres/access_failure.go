package postgres

import (
	"context"
	"fmt"
	"slices"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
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
			return fmt.Errorf("nothing was changed, because %s; apply the resource first, which revokes that", sqltext.SomeOf(passedOn))
		case pgerror.HasCode(err, pgerror.InsufficientPrivilege):
			return fmt.Errorf("%w; nothing was changed, because the admin must act for each owner concerned, and cannot for one of %s; "+
				"grant the admin that role WITH ADMIN OPTION, or give the object another owner", err, sqltext.Identifiers(slices.Compact(slices.Sorted(slices.Values(owners)))))
		}
		return err
	}
}

// lendGrantOption returns the statements around a grantor's revoke on columns. Only the grantor can revoke, and PostgreSQL leaves
// such a privilege behind when the grantor loses its option on the table. No other session sees the option.
func lendGrantOption(schema string, facts accessFacts, d accessDifference, batch accessBatch) (lend, takeBack []string) {
	grantor, lent := sqltext.Identifier(batch.Grantor), map[string]bool{}
	for _, i := range batch.targets {
		for j := 0; batch.Grantor != "" && d.targets[i].Kind == acl.OnColumn && j < len(d.targets[i].Names); j++ {
			table := d.targets[i].Names[j]
			var onTable acl.Access
			for _, group := range facts.contents {
				if group.Kind == acl.OnTable && slices.Contains(group.Names, table) {
					onTable = group.ACL.Access(batch.Grantor)
				}
			}
			lacking := batch.Privileges &^ onTable.With(d.targets[i].ACL.Access(batch.Grantor)).Grantable
			if on := "TABLE " + sqltext.Identifier(schema, table); lacking != 0 && !lent[table] {
				lent[table], lend = true, append(lend, acl.Change{Option: true, Privileges: lacking}.SQL(grantor, on, ""))
				for _, revoke := range []acl.Change{{Revoke: true, Option: true, Privileges: lacking & onTable.Held}, {Revoke: true, Privileges: lacking &^ onTable.Held}} {
					if revoke.Privileges != 0 {
						takeBack = append(takeBack, revoke.SQL(grantor, on, ""))
					}
				}
			}
		}
	}
	return lend, takeBack
}
