package executor

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/forecast"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// Reader is all that the code outside this package can do with the server. A read starts at once and returns the function
// that waits for its answer, so that several reads can share a round trip.
type Reader struct {
	executor   *Executor
	previewing bool
	uncached   bool
	qualifying bool
	forecast   *forecast.Forecast
	// earlier has the statements of the steps that have been previewed so far, which the forecast does not have yet.
	earlier []statement.Statement

	// These are set during an apply.
	application  *application
	tx           *transaction
	beforeCommit func(context.Context) error
	onFailure    func(context.Context, *Reader, error) error
}

// Reader returns a reader for a refresh, a rule or a data source.
func (e *Executor) Reader() *Reader { return &Reader{executor: e} }

// Qualifying returns a reader whose catalogs print every name with its schema, so that the text holds under any search_path.
func (r *Reader) Qualifying() *Reader {
	qualifying := *r
	qualifying.qualifying = true
	return &qualifying
}

// Previewing reports whether the reads are for a preview.
func (r *Reader) Previewing() bool { return r.previewing }

// Applying reports whether the reads are for statements that are about to run.
func (r *Reader) Applying() bool { return r.application != nil }

// Forecast is what earlier statements will have done. It is nil except in the preview of a create or an update.
func (r *Reader) Forecast() *forecast.Forecast { return r.forecast }

// Database is the provider's database.
func (r *Reader) Database() string { return r.executor.options.Database }

// KnownServer is [Executor.KnownServer]. After any read, it is complete.
func (r *Reader) KnownServer() statement.Server {
	server := r.executor.KnownServer()
	if !r.forecast.HasServer() {
		server.Superuser, server.Admin = true, cmp.Or(server.Admin, sqltext.Unknown)
	}
	return server
}

// Server describes the server. If nobody has logged in yet, it logs in to the database that the caller needs next.
func (r *Reader) Server(ctx context.Context, database string) (statement.Server, error) {
	var err error
	if r.executor.server.Load() == nil {
		if r.forecast != nil {
			database = r.Database()
		}
		_, err = r.Start(ctx, database, statement.Query{})()
	}
	return r.KnownServer(), err
}

// Begin makes the reads that follow part of the write's first transaction, in the database of that transaction. They
// wait for other writes that hold any of the locks, whichever process runs those. In a preview Begin takes no lock.
func (r *Reader) Begin(ctx context.Context, database string, locks ...string) (_ statement.Server, err error) {
	if !r.Applying() {
		return r.Server(ctx, database)
	}
	r.tx, err = r.application.begin(ctx, database, locks...)
	return r.KnownServer(), err
}

// End gives up the transaction of [Reader.Begin] and its locks, so that the reads that follow can be in any database.
func (r *Reader) End(ctx context.Context) {
	r.tx.release(ctx)
	r.tx = nil
}

// BeforeCommit has check run, with its reads in the transaction, after the statements of the transaction of [Reader.Begin].
func (r *Reader) BeforeCommit(check func(context.Context) error) { r.beforeCommit = check }

// OnFailure has explain rewrite the error of a write that has failed for good.
func (r *Reader) OnFailure(explain func(context.Context, *Reader, error) error) {
	r.onFailure = explain
}

// Start begins a query whose answer never comes from the cache.
func (r *Reader) Start(ctx context.Context, database string, q statement.Query) func() (Rows, error) {
	if r.tx != nil {
		return r.tx.start(ctx, q)
	}
	return startIn(r, database, func(source string) func() (Rows, error) {
		request := r.executor.enqueue(ctx, source, q)
		return func() (Rows, error) { return request.wait(ctx) }
	})
}

// StartShared is [Reader.Start] for a question that many callers ask, such as what a type's name means.
func (r *Reader) StartShared(ctx context.Context, database string, q statement.Query) func() (Rows, error) {
	if r.tx != nil {
		return r.tx.start(ctx, q)
	}
	return startIn(r, database, func(source string) func() (Rows, error) {
		request := r.executor.enqueueShared(ctx, source, q)
		return func() (Rows, error) { return request.wait(ctx) }
	})
}

// startIn starts a read in the stored database that has what the named database will hold. A database that will be
// empty, or that something outside this provider is yet to create, has no rows.
func startIn[T any](r *Reader, database string, start func(source string) func() ([]T, error)) func() ([]T, error) {
	if r.forecast == nil {
		return start(database)
	}
	source := r.forecast.Source(database)
	if source == "" || source == sqltext.Unknown {
		return func() ([]T, error) { return nil, nil }
	}
	await := start(source)
	return func() ([]T, error) {
		found, err := await()
		if errors.Is(err, pgerror.ErrNotFound) {
			return nil, nil
		}
		return found, err
	}
}

// Start begins a query and returns the function that decodes its rows. Each column fills the field of the same name, in any case.
func Start[T any](ctx context.Context, r *Reader, database string, q statement.Query) func() ([]T, error) {
	await := r.Start(ctx, database, AsJSON(q))
	return func() ([]T, error) {
		rows, err := await()
		if err != nil {
			return nil, err
		}
		return Decode[T](rows)
	}
}

// Read is [Start], and waits for the answer.
func Read[T any](ctx context.Context, r *Reader, database string, q statement.Query) ([]T, error) {
	return Start[T](ctx, r, database, q)()
}

// AsJSON has a query return each row as one JSON object, for [Decode].
func AsJSON(q statement.Query) statement.Query {
	q.SQL = "SELECT to_json(result) FROM (" + q.SQL + ") result"
	return q
}

// Decode reads the rows of an [AsJSON] query.
func Decode[T any](rows Rows) ([]T, error) {
	values := make([]T, len(rows))
	for i, row := range rows {
		if err := json.Unmarshal(row[0], &values[i]); err != nil {
			return nil, fmt.Errorf("reading the server's answer: %w", err)
		}
	}
	return values, nil
}
