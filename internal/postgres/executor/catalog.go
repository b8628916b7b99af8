package executor

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// Catalog is a query for every object of one kind in a database. Objects are looked up by its column "key". Callers share
// the values that a catalog returns, and must not change them.
type Catalog[T any] struct {
	SQL string
	// Args are the parameters of SQL.
	Args []string
	// WholeAfter is how many keys are looked up singly before the rest is read at once. It is 0 for a catalog that is
	// always small, and higher where a few resources on a huge server should not pay for all of the catalog.
	WholeAfter int
	// Path and OpensTables are as in [statement.Query].
	Path        statement.SearchPath
	OpensTables bool
}

// Start begins to look up the objects with a key.
func (k Catalog[T]) Start(ctx context.Context, r *Reader, database, key string) func() ([]T, error) {
	if r.qualifying {
		k.Path = statement.CatalogPath
	}
	if r.tx != nil {
		await := r.tx.start(ctx, k.where(key))
		return func() ([]T, error) {
			rows, err := await()
			if err != nil {
				return nil, err
			}
			return Decode[T](rows)
		}
	}
	return startIn(r, database, func(source string) func() ([]T, error) {
		read, whole := k.readWith(ctx, r, source, key)
		return func() ([]T, error) {
			_, err := read.request.wait(ctx)
			// What fails the whole catalog may be an object that nobody has asked for: a locked table, or unreadable text.
			if _, refused := errors.AsType[*pgconn.PgError](err); whole && (refused || errors.Is(err, pgerror.ErrTableLocked)) {
				read, _ = k.readWith(ctx, r, source, key)
				_, err = read.request.wait(ctx)
			}
			if err != nil {
				return nil, err
			}
			byKey, err := read.byKey()
			return byKey[key], err
		}
	})
}

func (k Catalog[T]) whole() statement.Query {
	return statement.Query{SQL: "SELECT to_json(result), result.key FROM (" + k.SQL + ") result", Args: k.Args, Path: k.Path, OpensTables: k.OpensTables}
}

func (k Catalog[T]) where(key string) statement.Query {
	q := k.whole()
	q.Args = append(slices.Clip(q.Args), key)
	q.SQL += " WHERE result.key = $" + strconv.Itoa(len(q.Args))
	return q
}

// readWith returns a read that has the key's objects: an earlier read if there is one, and otherwise a new read.
func (k Catalog[T]) readWith(ctx context.Context, r *Reader, database, key string) (_ *catalogRead[T], whole bool) {
	e := r.executor
	start := func(q statement.Query) *catalogRead[T] { return newCatalogRead[T](e.enqueue(ctx, database, q)) }
	e.cache.mu.Lock()
	defer e.cache.mu.Unlock()
	if e.cache.retired || r.uncached {
		return start(k.where(key)), false
	}
	name := cacheKey{database, k.SQL, sqltext.Array(k.Args), k.Path}
	reads, ok := e.cache.catalogs[name].(*catalogReads[T])
	if !ok {
		reads = &catalogReads[T]{single: map[string]*catalogRead[T]{}}
		e.cache.catalogs[name] = reads
	}
	switch {
	case reads.single[key].reusable():
		return reads.single[key], false
	case reads.whole.reusable():
		return reads.whole, true
	case reads.whole == nil && (len(reads.single) >= k.WholeAfter || e.cache.wholeAtOnce):
		reads.whole = start(k.whole())
		return reads.whole, true
	}
	reads.single[key] = start(k.where(key))
	return reads.single[key], false
}
