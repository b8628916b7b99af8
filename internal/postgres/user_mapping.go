package postgres

import (
	"cmp"
	"context"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/forecast"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// UserMapping is how a role, or every role, signs in to a foreign server.
type UserMapping struct {
	Database, User, Server string
	UserOID, ServerOID     int64
	Options                Pairs
	// Hidden says that the admin may not read the options.
	Hidden bool
}

// The condition for hidden is the one by which the view withholds umoptions.
func findUserMapping(ctx context.Context, r *executor.Reader, like UserMapping) func() (UserMapping, error) {
	mappings := catalog[UserMapping]{
		Catalog: executor.Catalog[UserMapping]{SQL: `
			SELECT m.srvname AS key, m.srvname AS server, m.usename AS user, m.umoptions AS options, m.umuser::int8 AS useroid, m.srvid::int8 AS serveroid,
				NOT ((SELECT rolsuper FROM pg_roles WHERE rolname = current_user)
					OR m.umuser = 0 AND pg_has_role(s.srvowner, 'USAGE')
					OR m.usename = current_user AND (pg_has_role(s.srvowner, 'USAGE') OR has_server_privilege(s.oid, 'USAGE'))) AS hidden
			FROM pg_user_mappings m JOIN pg_foreign_server s ON s.oid = m.srvid`},
		foresee: func(f *forecast.Forecast, entry forecast.Entry, m UserMapping) (UserMapping, bool) {
			m.Server, m.User = entry.Name, f.RoleName(m.User)
			return m, m.User != ""
		},
	}
	await := mappings.start(ctx, r, like.Database, foreignServerObject(like.Database, like.Server))
	return func() (UserMapping, error) {
		found, err := await()
		return first(filter(found, func(m UserMapping) bool { return m.User == like.User }), err, "user mapping for", like.User)
	}
}

// ReadUserMapping returns the mapping with the user and server of like, or [pgerror.ErrNotFound].
func ReadUserMapping(ctx context.Context, r *executor.Reader, like UserMapping) (_ UserMapping, err error) {
	if like.User, err = ResolveGrantee(ctx, r, like.User); err != nil {
		return UserMapping{}, err
	}
	return findUserMapping(ctx, r, like)()
}

// CreateUserMapping makes a mapping. It overwrites a mapping whose options are hidden, which could not be compared.
func CreateUserMapping(want UserMapping) executor.Write {
	return withUserMapping(want, func(want UserMapping, have *UserMapping, server ForeignServer, database string) statement.Plan {
		return planUserMapping(want, have != nil && have.Hidden, server.Owner, database)
	})
}

// UpdateUserMapping swaps the mapping for want. The old options may be hidden, so they cannot be changed one by one.
func UpdateUserMapping(want UserMapping) executor.Write {
	return withUserMapping(want, func(want UserMapping, _ *UserMapping, server ForeignServer, database string) statement.Plan {
		return planUserMapping(want, true, server.Owner, database)
	})
}

// DropUserMapping removes a mapping.
func DropUserMapping(like UserMapping) executor.Write {
	return withUserMapping(like, func(_ UserMapping, have *UserMapping, server ForeignServer, database string) statement.Plan {
		if have == nil {
			return statement.Plan{}
		}
		return statement.InTransaction(database, planUserMappingDrop(*have, server.Owner))
	})
}

func withUserMapping(like UserMapping, plan func(like UserMapping, have *UserMapping, server ForeignServer, database string) statement.Plan) executor.Write {
	return func(ctx context.Context, r *executor.Reader) (_ statement.Plan, err error) {
		if _, err := r.Begin(ctx, like.Database); err != nil {
			return statement.Plan{}, err
		}
		if like.User, err = ResolveGrantee(ctx, r, like.User); err != nil {
			return statement.Plan{}, err
		}
		awaitServer := foreignServers().require(ctx, r, like.Database, foreignServerObject(like.Database, like.Server))
		have, errHave := optional(findUserMapping(ctx, r, like)())
		server, errServer := awaitServer()
		return plan(like, have, server, like.Database), cmp.Or(errServer, errHave)
	}
}
