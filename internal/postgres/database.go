package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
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

// CreateDatabase makes a database, without its comment, which takes a second step: see UpdateDatabase.
func (c *Client) CreateDatabase(ctx context.Context, d Database) error {
	server, err := c.server(ctx, c.options.Database)
	if err != nil {
		return err
	}
	owner := cmp.Or(d.Owner, server.admin)
	if strings.EqualFold(d.Template, Default) {
		d.Template = "template1"
	}
	sql := fmt.Sprintf("CREATE DATABASE %s OWNER %s TEMPLATE %s ALLOW_CONNECTIONS %t CONNECTION LIMIT %d IS_TEMPLATE %t",
		identifier(d.Name), identifier(owner), identifier(d.Template), d.AllowConnections, d.ConnectionLimit, d.IsTemplate)
	for _, option := range [][2]string{{"ENCODING", d.Encoding}, {"LC_COLLATE", d.Collate}, {"LC_CTYPE", d.CType}, {"TABLESPACE", d.Tablespace}} {
		if option[1] != "" && !strings.EqualFold(option[1], Default) {
			sql += " " + option[0] + " " + literal(option[1])
		}
	}
	create := func(ctx context.Context) error {
		return c.createAlone(ctx, c.options.Database, "database", d.Name, command(sql), databases().where(d.Name))
	}
	return c.withRights(ctx, []string{owner}, func() error {
		if d.Template == "template0" { // It takes no connections, so copies of it need not wait for each other.
			return create(ctx)
		}
		return c.alone(ctx, d.Template, create)
	})
}

// UpdateDatabase brings the database called name to want. An empty owner or tablespace is left as it is. With
// handOver, a new owner also gets what the old one owns inside the database. The rename is part of the last step, so
// after a failure the database still has its old name.
func (c *Client) UpdateDatabase(ctx context.Context, name string, want Database, handOver bool) error {
	c.cache.retire()
	have, err := c.ReadDatabase(ctx, name)
	if err != nil {
		return err
	}
	want.Owner = cmp.Or(Truncate(want.Owner), have.Owner)
	if err := c.moveDatabase(ctx, have, want.Tablespace); err != nil {
		return err
	}
	if handOver && want.Owner != have.Owner {
		if want.AllowConnections && !have.AllowConnections {
			reopened := have
			reopened.AllowConnections = true
			if err := c.alterDatabase(ctx, have, reopened); err != nil {
				return err
			}
		}
		if err := c.handOverContents(ctx, have.Name, have.Owner, want.Owner); err != nil {
			return err
		}
	}
	if Truncate(want.Name) == have.Name {
		return c.alterDatabase(ctx, have, want)
	}
	return c.alone(ctx, have.Name, func(ctx context.Context) error { return c.alterDatabase(ctx, have, want) })
}

func (c *Client) moveDatabase(ctx context.Context, d Database, tablespace string) error {
	if strings.EqualFold(tablespace, Default) {
		tablespace = "pg_default"
	}
	if tablespace == "" || tablespace == d.Tablespace {
		return nil
	}
	return c.withRights(ctx, []string{d.Owner}, func() error {
		return c.alone(ctx, d.Name, func(ctx context.Context) error {
			return c.writeAlone(ctx, c.options.Database,
				command("ALTER DATABASE "+identifier(d.Name)+" SET TABLESPACE "+identifier(tablespace)),
				command(databases().sql+" WHERE d.datname = $1 AND t.spcname = $2", d.Name, tablespace))
		})
	})
}

func (c *Client) alterDatabase(ctx context.Context, have, want Database) error {
	return c.write(ctx, c.options.Database, func(tx *transaction) error {
		tx.lock(databaseLock(have.Name))
		if err := tx.join(ctx, have.Owner, want.Owner); err != nil {
			return err
		}
		alter := "ALTER DATABASE " + identifier(have.Name)
		if have.AllowConnections != want.AllowConnections || have.ConnectionLimit != want.ConnectionLimit || have.IsTemplate != want.IsTemplate {
			tx.exec(fmt.Sprintf("%s ALLOW_CONNECTIONS %t CONNECTION LIMIT %d IS_TEMPLATE %t",
				alter, want.AllowConnections, want.ConnectionLimit, want.IsTemplate))
		}
		tx.comment("DATABASE "+identifier(have.Name), have.Comment, want.Comment)
		if have.Owner != want.Owner {
			tx.exec(alter + " OWNER TO " + identifier(want.Owner))
		}
		if have.Name != Truncate(want.Name) {
			tx.rename(alter, want.Name)
		}
		return nil
	})
}

// DropDatabase ends a database's sessions and drops it. It never closes the database first, so no failure leaves it closed.
func (c *Client) DropDatabase(ctx context.Context, name string) error {
	c.cache.retire()
	have, err := c.ReadDatabase(ctx, name)
	if err != nil {
		return err
	}
	plain := have
	plain.IsTemplate = false
	if have.IsTemplate {
		if err := c.alterDatabase(ctx, have, plain); err != nil {
			return err
		}
	}
	err = c.withRights(ctx, []string{have.Owner}, func() error {
		return c.alone(ctx, have.Name, func(ctx context.Context) error { return c.forceDrop(ctx, have.Name) })
	})
	if err != nil && have.IsTemplate {
		ctx, cancel := detach(ctx)
		defer cancel()
		return errors.Join(err, c.alterDatabase(ctx, plain, have))
	}
	return err
}

func (c *Client) forceDrop(ctx context.Context, name string) error {
	drop := "DROP DATABASE " + identifier(name)
	if c.KnownMajor() >= 13 {
		drop += " WITH (FORCE)"
	} else if _, err := c.ask(ctx, c.options.Database, command(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity
		WHERE datname = $1 AND backend_type = 'client backend' AND pid <> pg_backend_pid()`, name)); err != nil {
		return err
	}
	return c.dropAlone(ctx, c.options.Database, command(drop), databases().where(name))
}

// alone runs work while this client keeps out of a database.
func (c *Client) alone(ctx context.Context, database string, work func(context.Context) error) error {
	c.beforeWrite(ctx, c.options.Database)
	err := c.pool.vacate(ctx, database, work)
	if hasCode(err, codeInUse) {
		return fmt.Errorf("%w; nothing else may be using database %q, not even a pooler's idle connections", err, database)
	}
	return err
}

func databaseLock(name string) string { return "database " + name }
