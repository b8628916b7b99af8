package executor

import (
	"cmp"
	"context"
	"errors"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// withConnection lends work one connection.
func (e *Executor) withConnection(ctx context.Context, database string, work func(*connection) error) error {
	conn, err := e.acquire(ctx, database)
	if err != nil {
		return err
	}
	defer e.pool.release(ctx, conn)
	return work(conn)
}

// acquireForWrite is acquire for a connection that may wait for locks.
func (e *Executor) acquireForWrite(ctx context.Context, database string) (*connection, error) {
	if err := e.writers.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	conn, err := e.acquire(ctx, database)
	if err != nil {
		e.writers.Release(1)
	}
	return conn, err
}

func (e *Executor) releaseAfterWrite(ctx context.Context, conn *connection) {
	e.pool.release(ctx, conn)
	e.writers.Release(1)
}

// acquire takes a connection from the pool. PgBouncer accepts a login to a database that it has seen before, even if that
// database is gone or closed now, and then keeps the first query waiting for minutes. So behind a pooler the catalog is
// asked first.
func (e *Executor) acquire(ctx context.Context, database string) (*connection, error) {
	checked := database == e.options.Database
	for {
		if !checked && e.behindPooler.Load() {
			if err := e.checkDatabaseIsOpen(ctx, database); err != nil {
				return nil, err
			}
			checked = true
		}
		conn, err := e.pool.acquire(ctx, database)
		if errors.Is(err, errHeldBack) {
			continue
		} else if err != nil {
			return nil, e.explainRefusedLogin(ctx, database, err)
		}
		if checked || !e.behindPooler.Load() {
			return conn, nil
		}
		e.pool.release(ctx, conn)
	}
}

// explainRefusedLogin asks the catalog why a database refused a login. A database counts as gone only if the catalog says so.
func (e *Executor) explainRefusedLogin(ctx context.Context, database string, refusal error) error {
	aboutDatabase := pgerror.HasCode(refusal,
		pgerror.InvalidCatalogName, pgerror.ObjectNotInPrerequisiteState, pgerror.ProtocolViolation, pgerror.TooManyConnections,
		pgerror.InsufficientPrivilege, pgerror.InternalError)
	if database == e.options.Database || !aboutDatabase {
		return refusal
	}
	return cmp.Or(e.checkDatabaseIsOpen(ctx, database), refusal)
}

// checkDatabaseIsOpen returns the catalog's reason why a database cannot be entered, or nil if the catalog gives none.
func (e *Executor) checkDatabaseIsOpen(ctx context.Context, database string) error {
	type access struct{ Invalid, Closed, Full, Denied bool }
	accesses := Catalog[access]{SQL: `
		SELECT datname AS key, datconnlimit = -2 AS invalid, NOT datallowconn AS closed, datconnlimit = 0 AS full,
			NOT has_database_privilege(session_user, oid, 'CONNECT') AS denied FROM pg_database`}
	found, err := accesses.Start(ctx, e.Reader(), e.options.Database, database)()
	if err == nil && len(found) == 0 { // The database may be newer than the cache.
		found, err = Read[access](ctx, e.Reader(), e.options.Database, statement.Select(accesses.SQL+" WHERE datname = $1", database))
	}
	switch {
	case err != nil:
		return nil //nolint:nilerr // The login's own error says more.
	case len(found) == 0:
		return pgerror.NotFound("database", database)
	case found[0].Invalid:
		return pgerror.InvalidDatabase(database)
	case found[0].Closed || found[0].Full && !e.KnownServer().Superuser:
		return &pgerror.ClosedError{Database: database}
	case found[0].Denied:
		return &pgerror.ClosedError{Database: database, ToAdmin: true}
	}
	return nil
}
