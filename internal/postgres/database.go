package postgres

import (
	"context"
	"fmt"
)

// Default is the word, in any case, for the server's own choice of a database's template, encoding, locale or tablespace.
const Default = "DEFAULT"

// invalidLimit is the connection limit by which the server marks a database whose drop was interrupted.
const invalidLimit = -2

// Database is a database's settings.
type Database struct {
	OID                                  int
	Name, Owner, Comment                 string
	Encoding, Collate, CType, Tablespace string
	ConnectionLimit                      int
	AllowConnections, IsTemplate         bool
	// Template is used on creation. The server does not record it.
	Template string
}

// Invalid reports whether a drop was interrupted, after which the database can only be dropped.
func (d Database) Invalid() bool { return d.ConnectionLimit == invalidLimit }

func (d Database) invalidError() error {
	return fmt.Errorf("database %q is invalid after an interrupted drop, and what it held %w", d.Name, ErrNotFound)
}

func databases() catalog[Database] {
	return catalog[Database]{sql: `
		SELECT d.datname AS key, d.oid::int8, d.datname AS name, pg_get_userbyid(d.datdba) AS owner, c.description AS comment,
			pg_encoding_to_char(d.encoding) AS encoding, d.datcollate AS collate, d.datctype AS ctype, t.spcname AS tablespace,
			d.datconnlimit AS connectionlimit, d.datallowconn AS allowconnections, d.datistemplate AS istemplate
		FROM pg_database d
		JOIN pg_tablespace t ON t.oid = d.dattablespace
		LEFT JOIN pg_shdescription c ON c.objoid = d.oid AND c.classoid = 'pg_database'::regclass`}
}

// ReadDatabase returns a database, also an invalid one, or ErrNotFound.
func (c *Client) ReadDatabase(ctx context.Context, name string) (Database, error) {
	return databases().one(ctx, c, c.options.Database, "database", name)
}

// ListDatabases returns every database, by name.
func (c *Client) ListDatabases(ctx context.Context) ([]Database, error) {
	return read[Database](ctx, c, c.options.Database, query(databases().sql+" ORDER BY d.datname"))
}
