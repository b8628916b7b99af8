package postgres

import (
	"cmp"
	"context"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// Setting is a parameter's value for the sessions of a role, in a database, or both. An empty role or database means any.
type Setting struct{ Role, Database, Name, Value string }

func settingOIDs(role, database int64) statement.OIDs {
	return statement.OIDs{"role": {role}, "database": {database}}
}

// ReadSetting returns the stored value and the OIDs of its role and database, or [pgerror.ErrNotFound].
func ReadSetting(ctx context.Context, r *executor.Reader, like Setting) (string, statement.OIDs, error) {
	type storedSettings struct {
		Database             string
		Values               Pairs
		RoleOID, DatabaseOID int64
	}
	found, err := executor.Catalog[storedSettings]{WholeAfter: 4, SQL: `
		SELECT coalesce(r.rolname, '') AS key, d.datname AS database, s.setconfig AS values, s.setrole::int8 AS roleoid, s.setdatabase::int8 AS databaseoid
		FROM pg_db_role_setting s LEFT JOIN pg_roles r ON r.oid = s.setrole LEFT JOIN pg_database d ON d.oid = s.setdatabase`,
	}.Start(ctx, r, r.Database(), like.Role)()
	if err != nil {
		return "", nil, err
	}
	for _, stored := range found {
		if value, ok := stored.Values.Setting(like.Name); ok && stored.Database == like.Database {
			return value, settingOIDs(stored.RoleOID, stored.DatabaseOID), nil
		}
	}
	return "", nil, pgerror.NotFound("setting", like.Name)
}

// SetSetting stores a value and leaves the other parameters alone.
func SetSetting(s Setting) executor.Write { return changeSetting(s, false) }

// ResetSetting removes a value.
func ResetSetting(s Setting) executor.Write { return changeSetting(s, true) }

func changeSetting(s Setting, reset bool) executor.Write {
	return func(ctx context.Context, r *executor.Reader) (statement.Plan, error) {
		var locks []string
		if s.Role != "" {
			locks = append(locks, roleLock(s.Role))
		}
		if s.Database != "" {
			locks = append(locks, databaseLock(s.Database))
		}
		if _, err := r.Begin(ctx, r.Database(), locks...); err != nil {
			return statement.Plan{}, err
		}
		awaitRole := roleNames().require(ctx, r, r.Database(), roleObject(cmp.Or(s.Role, acl.Public)))
		var (
			database    Database
			errDatabase error
		)
		if s.Database != "" {
			if database, errDatabase = databases().require(ctx, r, r.Database(), databaseObject(s.Database))(); database.Invalid() {
				errDatabase = pgerror.InvalidDatabase(s.Database)
			}
		}
		role, errRole := awaitRole()
		plan := statement.InTransaction(r.Database(), planSetting(s, reset, database.Owner)...)
		plan.OIDs = settingOIDs(role.OID, int64(database.OID))
		return plan, cmp.Or(errRole, errDatabase)
	}
}
