package executor

import (
	"context"
	"sync"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// cache shares reads until the first write. Terraform refreshes and writes in separate runs of the provider, so from
// then on every read is of something just written, and nothing is worth keeping.
type cache struct {
	mu      sync.Mutex
	retired bool
	// wholeAtOnce says that no catalog is first read by key.
	wholeAtOnce bool
	catalogs    map[cacheKey]cachedCatalog
	answers     map[cacheKey]*request
}

type cacheKey struct {
	database, sql, args string
	path                statement.SearchPath
}

// cachedCatalog is a catalogReads of any type.
type cachedCatalog interface{ isCachedCatalog() }

// catalogReads are the reads of one catalog so far: by key, and of the whole catalog.
type catalogReads[T any] struct {
	single map[string]*catalogRead[T]
	whole  *catalogRead[T]
}

func (*catalogReads[T]) isCachedCatalog() {}

// catalogRead is one read of a catalog, decoded once.
type catalogRead[T any] struct {
	request *request
	byKey   func() (map[string][]T, error)
}

func newCatalogRead[T any](r *request) *catalogRead[T] {
	return &catalogRead[T]{request: r, byKey: sync.OnceValues(func() (map[string][]T, error) {
		values, err := Decode[T](r.rows)
		byKey := map[string][]T{}
		for i, value := range values {
			key := string(r.rows[i][1])
			byKey[key] = append(byKey[key], value)
		}
		return byKey, err
	})}
}

func (c *catalogRead[T]) reusable() bool { return c != nil && c.request.reusable() }

// reusable is false for a read that failed, because its error is not handed to later callers.
func (r *request) reusable() bool { return !r.finished() || r.err == nil }

// ReadWholeCatalogs is for a run that will ask for nearly every object, and so gains nothing by reading the first few by key.
func (e *Executor) ReadWholeCatalogs() {
	e.cache.mu.Lock()
	defer e.cache.mu.Unlock()
	e.cache.wholeAtOnce = true
}

func (c *cache) retire() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.retired, c.catalogs, c.answers = true, nil, nil
}

func (c *cache) isRetired() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.retired
}

func (e *Executor) enqueueShared(ctx context.Context, database string, q statement.Query) *request {
	e.cache.mu.Lock()
	defer e.cache.mu.Unlock()
	key := cacheKey{database, q.SQL, sqltext.Array(q.Args), q.Path}
	if r := e.cache.answers[key]; r != nil && r.reusable() {
		return r
	}
	r := e.enqueue(ctx, database, q)
	if !e.cache.retired {
		e.cache.answers[key] = r
	}
	return r
}
