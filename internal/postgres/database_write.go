package postgres

import (
	"cmp"
	"context"
	"fmt"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/forecast"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// CreateDatabase makes a database. An empty owner is the admin.
func CreateDatabase(want Database, predecessors ...Predecessor) executor.Write {
	return func(ctx context.Context, r *executor.Reader) (statement.Plan, error) {
		awaitTaken, awaitLeftover := findDatabase(ctx, r, want.Name), findDatabase(ctx, r, interimDatabaseName(want.Name))
		template, errTemplate := optional(findDatabase(ctx, r, want.Template)())
		taken, errTaken := optional(awaitTaken())
		leftover, errLeftover := optional(awaitLeftover())
		server, errServer := r.Server(ctx, r.Database())
		if err := cmp.Or(errTemplate, errTaken, errLeftover, errServer); err != nil {
			return statement.Plan{}, err
		}
		if taken != nil && want.Name != sqltext.Unknown {
			return statement.Plan{}, pgerror.Exists("database", want.Name)
		}
		return planDatabaseCreate(want, leftover, template, predecessors, server), nil
	}
}

// UpdateDatabase brings the database called name to want. An empty owner or tablespace is left as it is. If oldOwner is
// given, a new owner also gets what the old owner owns inside the database.
func UpdateDatabase(name string, want Database, oldOwner string) executor.Write {
	return func(ctx context.Context, r *executor.Reader) (statement.Plan, error) {
		have, err := ReadDatabase(ctx, r, name)
		if err != nil {
			return statement.Plan{}, err
		}
		var contents *contentsHandOver
		if handsOverContents(have, want, oldOwner, r.KnownServer()) {
			contents = &contentsHandOver{}
			if contents.shared, err = readSharedObjects(ctx, r, have.Owner); err != nil {
				return statement.Plan{}, err
			}
		}
		locksAdminOut, err := newOwnerLocksAdminOut(ctx, r, have, want.Owner)
		return planDatabaseUpdate(have, want, contents, locksAdminOut, r.KnownServer()), err
	}
}

// newOwnerLocksAdminOut reports whether the admin enters the database only through privileges that go with its ownership.
func newOwnerLocksAdminOut(ctx context.Context, r *executor.Reader, have Database, owner string) (bool, error) {
	if r.KnownServer().Superuser || cmp.Or(owner, have.Owner) == have.Owner {
		return false, nil
	}
	database, errDatabase := namedSecurables(acl.OnDatabase).find(ctx, r, r.Database(), databaseObject(have.Name))()
	roles, errRoles := readAdminRoles(ctx, r)
	return roles.connectsWithout("", database.ACL) && !roles.connectsWithout("", database.ACL.WithOwner(have.Owner, owner)), cmp.Or(errDatabase, errRoles)
}

func readSharedObjects(ctx context.Context, r *executor.Reader, owner string) ([]sharedObject, error) {
	owned := catalog[sharedObject]{
		Catalog: executor.Catalog[sharedObject]{SQL: `
			SELECT pg_get_userbyid(o.owner) AS key, o.keyword, o.name, (` + explodeACL + `) AS acl
			FROM (SELECT 'DATABASE' AS keyword, datname AS name, datdba AS owner, datacl AS acl FROM pg_database
				UNION ALL SELECT 'TABLESPACE', spcname, spcowner, spcacl FROM pg_tablespace) o ORDER BY o.keyword, o.name`},
		foresee: func(f *forecast.Forecast, _ forecast.Entry, o sharedObject) (sharedObject, bool) {
			if o.ACL = o.ACL.MapRoles(f.RoleName); o.Keyword == "DATABASE" {
				o.Name = f.DatabaseName(o.Name)
			}
			return o, o.Name != ""
		},
	}
	return owned.start(ctx, r, r.Database(), roleObject(owner))()
}

// DropDatabase ends a database's sessions and drops the database. It refuses a database that has another OID, unless oid is 0.
func DropDatabase(name string, oid uint32) executor.Write {
	return func(ctx context.Context, r *executor.Reader) (statement.Plan, error) {
		have, err := ReadDatabase(ctx, r, name)
		if err != nil {
			return statement.Plan{}, err
		}
		if oid != 0 && oid != have.OID {
			return statement.Plan{}, fmt.Errorf("the plan was made for the database with OID %d, and %q is now another one, with OID %d; "+
				"it has been left as it is, so make a new plan", oid, name, have.OID)
		}
		var contents databaseContents
		if r.Previewing() && !have.Invalid() {
			contents = databaseContents{tablesWithRows(ctx, r, name, ""), slotsOfDatabase(ctx, r, name)}
		}
		return statement.Plan{Steps: planDatabaseDrop(have, contents, r.KnownServer())}, nil
	}
}
