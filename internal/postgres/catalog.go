package postgres

import (
	"context"
	"sync"
)

// catalog is a query for every object of one kind in a database. Its column "key" is what objects are looked up by.
// Callers share the values that it returns, and must not change them.
type catalog[T any] struct {
	sql string
	// wholeAfter is how many keys are looked up singly before the rest is read at once. It is 0 for a catalog that is
	// always small, and higher where a few resources on a huge server should not pay for all of it.
	wholeAfter int
	userPath   bool
}

// cache shares catalog reads until the client's first write. Terraform refreshes and writes in separate runs of the
// provider, so from then on every read is of something just written, and nothing is worth keeping.
type cache struct {
	mu      sync.Mutex
	retired bool
	shelves map[shelfKey]cached
	answers map[shelfKey]*request
}

type shelfKey struct{ database, sql string }

type cached interface{ isShelf() }

type shelf[T any] struct {
	single map[string]*page[T]
	whole  *page[T]
}

func (*shelf[T]) isShelf() {}

// page is one read of a catalog, decoded once.
type page[T any] struct {
	request *request
	byKey   func() (map[string][]T, error)
}

func (c *cache) retire() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.retired, c.shelves, c.answers = true, nil, nil
}

// one returns the object with a key, or ErrNotFound.
func (k catalog[T]) one(ctx context.Context, c *Client, database, kind, key string) (T, error) {
	found, err := k.start(ctx, c, database, key)()
	return first(found, err, kind, key)
}

// start begins a lookup and returns the function that waits for it, so that several can share a round trip.
func (k catalog[T]) start(ctx context.Context, c *Client, database, key string) func() ([]T, error) {
	key = Truncate(key)
	p := k.pageWith(ctx, c, database, key)
	return func() ([]T, error) {
		if _, err := p.request.wait(ctx); err != nil {
			return nil, err
		}
		byKey, err := p.byKey()
		return byKey[key], err
	}
}

// where is the query for one key, also for use inside a transaction.
func (k catalog[T]) where(key string) statement {
	s := k.whole()
	s.sql, s.args = s.sql+" WHERE result.key = $1", []string{key}
	return s
}

func (k catalog[T]) whole() statement {
	return statement{sql: "SELECT pg_catalog.to_json(result), result.key FROM (" + k.sql + ") result", userPath: k.userPath}
}

func (k catalog[T]) pageWith(ctx context.Context, c *Client, database, key string) *page[T] {
	c.cache.mu.Lock()
	defer c.cache.mu.Unlock()
	if c.cache.retired {
		return newPage[T](c.enqueue(ctx, database, k.where(key)))
	}
	s, ok := c.cache.shelves[shelfKey{database, k.sql}].(*shelf[T])
	if !ok {
		s = &shelf[T]{single: map[string]*page[T]{}}
		c.cache.shelves[shelfKey{database, k.sql}] = s
	}
	switch {
	case s.single[key].usable():
		return s.single[key]
	case s.whole.usable():
		return s.whole
	case s.whole == nil && len(s.single) >= k.wholeAfter:
		s.whole = newPage[T](c.enqueue(ctx, database, k.whole()))
		return s.whole
	}
	s.single[key] = newPage[T](c.enqueue(ctx, database, k.where(key)))
	return s.single[key]
}

func newPage[T any](r *request) *page[T] {
	return &page[T]{request: r, byKey: sync.OnceValues(func() (map[string][]T, error) {
		values, err := decode[T](r.rows)
		byKey := map[string][]T{}
		for i, value := range values {
			key := string(r.rows[i][1])
			byKey[key] = append(byKey[key], value)
		}
		return byKey, err
	})}
}

func (p *page[T]) usable() bool { return p != nil && p.request.usable() }

// usable is false for a read that failed: its error is not handed to later callers.
func (r *request) usable() bool {
	select {
	case <-r.done:
		return r.err == nil
	default:
		return true
	}
}

// enqueueShared is enqueue for a question that many callers ask, such as what a type's name means.
func (c *Client) enqueueShared(ctx context.Context, database string, s statement) *request {
	c.cache.mu.Lock()
	defer c.cache.mu.Unlock()
	key := shelfKey{database, s.sql + textArray(s.args)}
	if r := c.cache.answers[key]; r != nil && r.usable() {
		return r
	}
	r := c.enqueue(ctx, database, s)
	if !c.cache.retired {
		c.cache.answers[key] = r
	}
	return r
}

// first turns the answer to a lookup into its one object, or ErrNotFound.
func first[T any](found []T, err error, kind, name string) (T, error) {
	var none T
	if err != nil {
		return none, err
	}
	if len(found) == 0 {
		return none, notFound(kind, name)
	}
	return found[0], nil
}
