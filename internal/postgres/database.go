package postgres

import (
	"context"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/forecast"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// Default is the word, in any case, for the server's own choice of a database's template, encoding, locale or tablespace.
const Default = "DEFAULT"

// invalidLimit is the connection limit by which the server marks a database whose drop was interrupted.
const invalidLimit = -2

// Database is a database's settings.
type Database struct {
	OID                                  uint32
	Name, Owner, Comment                 string
	Encoding, Collate, CType, Tablespace string
	ConnectionLimit                      int
	AllowConnections, IsTemplate         bool
	Locale                               Locale
	// Template is used on creation. The server does not record it.
	Template string
}

// Invalid reports whether a drop was interrupted, after which the database can only be dropped.
func (d Database) Invalid() bool { return d.ConnectionLimit == invalidLimit }

func databases() catalog[Database] {
	return catalog[Database]{
		Catalog: executor.Catalog[Database]{SQL: `
			SELECT d.datname AS key, d.oid::int8, d.datname AS name, pg_get_userbyid(d.datdba) AS owner, c.description AS comment,
				pg_encoding_to_char(d.encoding) AS encoding, d.datcollate AS collate, d.datctype AS ctype, t.spcname AS tablespace,
				d.datconnlimit AS connectionlimit, d.datallowconn AS allowconnections, d.datistemplate AS istemplate, ` + localeOfDatabase + ` AS locale
			FROM pg_database d CROSS JOIN to_jsonb(d) j
			JOIN pg_tablespace t ON t.oid = d.dattablespace
			LEFT JOIN pg_shdescription c ON c.objoid = d.oid AND c.classoid = 'pg_database'::regclass`},
		foresee: func(f *forecast.Forecast, entry forecast.Entry, d Database) (Database, bool) {
			d.Name, d.Owner = entry.Name, futureOwner(f, entry, d.Owner)
			return d, true
		},
		assume: func(entry forecast.Entry, _ statement.Server) Database {
			return Database{Name: entry.Name, Owner: entry.Owner, ConnectionLimit: -1, AllowConnections: true}
		},
	}
}

func findDatabase(ctx context.Context, r *executor.Reader, name string) func() (Database, error) {
	return databases().find(ctx, r, r.Database(), databaseObject(name))
}

// ReadDatabase returns a database, also an invalid one, or [pgerror.ErrNotFound].
func ReadDatabase(ctx context.Context, r *executor.Reader, name string) (Database, error) {
	return findDatabase(ctx, r, name)()
}

// ListDatabases returns every database, by name.
func ListDatabases(ctx context.Context, r *executor.Reader) ([]Database, error) {
	return executor.Read[Database](ctx, r, r.Database(), statement.Select(databases().SQL+" ORDER BY d.datname"))
}
