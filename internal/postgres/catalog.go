package postgres

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/forecast"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// catalog is an [executor.Catalog] that follows the reader's forecast, if the reader has one.
type catalog[T any] struct {
	executor.Catalog[T]
	// foresee returns a stored row as it will be, and whether it will still be there. entry is about the row's key.
	foresee func(f *forecast.Forecast, entry forecast.Entry, stored T) (T, bool)
	// assume returns the row of an object that the server does not have yet. It is nil if no write needs such a row.
	assume func(entry forecast.Entry, server statement.Server) T
}

// start begins to look up the rows whose key is the object's name.
func (k catalog[T]) start(ctx context.Context, r *executor.Reader, database string, key statement.Object) func() ([]T, error) {
	f := r.Forecast()
	if f == nil {
		return k.Start(ctx, r, database, key.Name)
	}
	entry := f.Find(key)
	if entry.Created || entry.Dropped {
		return func() ([]T, error) {
			if entry.Dropped || k.assume == nil {
				return nil, nil
			}
			server, err := r.Server(ctx, database)
			return []T{k.assume(withOwner(entry, server), server)}, err
		}
	}
	await := k.Start(ctx, r, database, entry.Stored)
	return func() ([]T, error) {
		stored, err := await()
		if k.foresee == nil {
			return stored, err
		}
		var rows []T
		for _, row := range stored {
			if row, stays := k.foresee(f, entry, row); stays {
				rows = append(rows, row)
			}
		}
		return rows, err
	}
}

// find is start for one object. The error is [pgerror.ErrNotFound] if there is no such object.
func (k catalog[T]) find(ctx context.Context, r *executor.Reader, database string, key statement.Object) func() (T, error) {
	await := k.start(ctx, r, database, key)
	return func() (T, error) {
		found, err := await()
		return first(found, err, string(key.Kind), key.Name)
	}
}

// require is find for an object that a write cannot do without. A preview assumes that something else in the same apply
// will have created the object.
func (k catalog[T]) require(ctx context.Context, r *executor.Reader, database string, key statement.Object) func() (T, error) {
	await := k.find(ctx, r, database, key)
	return func() (T, error) {
		found, err := await()
		if r.Forecast() == nil || !errors.Is(err, pgerror.ErrNotFound) {
			return found, err
		}
		server, err := r.Server(ctx, database)
		return k.assume(withOwner(forecast.Entry{Object: key, Closed: r.Forecast().Find(key).Closed}, server), server), err
	}
}

func withOwner(entry forecast.Entry, server statement.Server) forecast.Entry {
	entry.Owner = cmp.Or(entry.Owner, server.Login)
	return entry
}

// futureOwner returns the owner that an object will have.
func futureOwner(f *forecast.Forecast, entry forecast.Entry, storedOwner string) string {
	return cmp.Or(entry.Owner, f.OwnerName(storedOwner))
}

// first turns the answer to a lookup into its one object, or [pgerror.ErrNotFound].
func first[T any](found []T, err error, kind, name string) (T, error) {
	var none T
	if err != nil {
		return none, err
	}
	if len(found) == 0 {
		return none, pgerror.NotFound(kind, name)
	}
	return found[0], nil
}

// optional turns the answer of find into nil for an object that is not there.
func optional[T any](found T, err error) (*T, error) {
	if errors.Is(err, pgerror.ErrNotFound) {
		return nil, nil
	}
	return &found, err
}

// filter returns the rows to keep, and leaves the rows themselves alone, because callers share them.
func filter[T any](rows []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(rows), func(row T) bool { return !keep(row) })
}

// lockedTables is a subquery for the tables that a read would have to wait for.
const lockedTables = `SELECT relation FROM pg_locks WHERE mode = 'AccessExclusiveLock' AND relation IS NOT NULL
	AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`
