package postgres

import (
	"context"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/forecast"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// ForeignServer is a foreign server. An empty owner is left as it is.
type ForeignServer struct {
	OID                                           int64
	Database, Name, Wrapper, Type, Version, Owner string
	Options                                       Pairs
}

func foreignServerObject(database, name string) statement.Object {
	return statement.Object{Kind: statement.ForeignServer, Database: database, Name: name}
}

func foreignServers() catalog[ForeignServer] {
	return catalog[ForeignServer]{
		Catalog: executor.Catalog[ForeignServer]{SQL: `
			SELECT s.srvname AS key, s.oid::int8, s.srvname AS name, w.fdwname AS wrapper, s.srvtype AS type, s.srvversion AS version,
				pg_get_userbyid(s.srvowner) AS owner, s.srvoptions AS options
			FROM pg_foreign_server s JOIN pg_foreign_data_wrapper w ON w.oid = s.srvfdw`},
		foresee: func(f *forecast.Forecast, entry forecast.Entry, s ForeignServer) (ForeignServer, bool) {
			s.Name, s.Owner = entry.Name, futureOwner(f, entry, s.Owner)
			return s, true
		},
		assume: func(entry forecast.Entry, _ statement.Server) ForeignServer {
			return ForeignServer{Name: entry.Name, Owner: entry.Owner}
		},
	}
}

// ReadForeignServer returns a foreign server, or [pgerror.ErrNotFound].
func ReadForeignServer(ctx context.Context, r *executor.Reader, database, name string) (ForeignServer, error) {
	return foreignServers().find(ctx, r, database, foreignServerObject(database, name))()
}

// CreateForeignServer makes a foreign server.
func CreateForeignServer(want ForeignServer) executor.Write {
	return func(context.Context, *executor.Reader) (statement.Plan, error) {
		return planForeignServerCreate(want, want.Database), nil
	}
}

// UpdateForeignServer brings the server called name to want.
func UpdateForeignServer(name string, want ForeignServer) executor.Write {
	return func(ctx context.Context, r *executor.Reader) (statement.Plan, error) {
		have, err := beginWithForeignServer(ctx, r, want.Database, name)
		return statement.InTransaction(want.Database, planForeignServerAlter(have, want, want.Database)...), err
	}
}

// DropForeignServer removes a foreign server, and with cascade its user mappings and foreign tables.
func DropForeignServer(database, name string, cascade bool) executor.Write {
	return func(ctx context.Context, r *executor.Reader) (statement.Plan, error) {
		have, err := beginWithForeignServer(ctx, r, database, name)
		var dependents []string
		if cascade && r.Previewing() {
			dependents = foreignServerDependents(ctx, r, database, name)
		}
		return planForeignServerDrop(have, cascade, dependents, database), err
	}
}

func beginWithForeignServer(ctx context.Context, r *executor.Reader, database, name string) (ForeignServer, error) {
	if _, err := r.Begin(ctx, database); err != nil {
		return ForeignServer{}, err
	}
	return ReadForeignServer(ctx, r, database, name)
}
