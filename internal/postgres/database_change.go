package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
)

// CreateDatabase makes a database. The copy can take long and goes on even if the provider is killed, so it is made under
// an interim name: then no database of the real name exists without a state, and the next attempt starts over.
func (c *Client) CreateDatabase(ctx context.Context, want Database) error {
	c.cache.retire()
	interim := want
	interim.Name, interim.Comment, interim.IsTemplate = interimName("creating", want.Name), "", false
	awaitTaken, awaitLeft := databases().start(ctx, c, c.options.Database, want.Name), databases().start(ctx, c, c.options.Database, interim.Name)
	if taken, err := awaitTaken(); err != nil {
		return err
	} else if len(taken) > 0 {
		return exists("database", want.Name)
	}
	if left, _ := awaitLeft(); len(left) > 0 {
		if err := c.DropDatabase(ctx, interim.Name); err != nil {
			return err
		}
	}
	want.Owner = cmp.Or(Truncate(want.Owner), c.facts.Load().admin)
	interim.Owner = want.Owner
	if err := c.copyTemplate(ctx, interim); err != nil {
		return err
	}
	err := c.alterDatabase(ctx, interim, want)
	if err != nil && !errors.Is(err, ErrUnconfirmed) {
		ctx, cancel := detach(ctx)
		defer cancel()
		_ = c.DropDatabase(ctx, interim.Name) // The next attempt drops it too.
	}
	return err
}

func (c *Client) copyTemplate(ctx context.Context, d Database) error {
	if strings.EqualFold(d.Template, Default) {
		d.Template = "template1"
	}
	if d.Template == "template0" && d.Tablespace == "pg_default" {
		d.Tablespace = "" // It is the template's, and naming it takes a privilege that most admins lack.
	}
	sql := fmt.Sprintf("CREATE DATABASE %s OWNER %s TEMPLATE %s ALLOW_CONNECTIONS %t CONNECTION LIMIT %d",
		identifier(d.Name), identifier(d.Owner), identifier(d.Template), d.AllowConnections, d.ConnectionLimit)
	for _, option := range [][2]string{{"ENCODING", d.Encoding}, {"LC_COLLATE", d.Collate}, {"LC_CTYPE", d.CType}, {"TABLESPACE", d.Tablespace}} {
		if option[1] != "" && !strings.EqualFold(option[1], Default) {
			sql += " " + option[0] + " " + literal(option[1])
		}
	}
	create := func(ctx context.Context) error {
		return c.createAlone(ctx, c.options.Database, "database", d.Name, command(sql), databases().where(d.Name))
	}
	return c.withRights(ctx, []string{d.Owner}, func() error {
		if d.Template == "template0" { // It takes no connections, so copies of it need not wait for each other.
			return create(ctx)
		}
		return c.alone(ctx, d.Template, create)
	})
}

// UpdateDatabase brings the database called name to want. An empty owner or tablespace is left as it is. If
// oldOwner is given, a new owner also gets what that one owns inside the database. The rename is part of the last step, so
// after a failure the database still has its old name.
func (c *Client) UpdateDatabase(ctx context.Context, name string, want Database, oldOwner string) error {
	c.cache.retire()
	have, err := c.ReadDatabase(ctx, name)
	if err != nil {
		return err
	}
	want.Owner = cmp.Or(Truncate(want.Owner), have.Owner)
	if err := c.moveDatabase(ctx, have, want.Tablespace); err != nil {
		return err
	}
	// The admin owns the database if the old owner has just been dropped, and must not lose its own objects for that.
	admin := c.facts.Load().admin
	if oldOwner != "" && want.Owner != have.Owner && (have.Owner != admin || oldOwner == admin) {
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

// handOverContents gives heir what a role owns inside one database. REASSIGN OWNED also takes the role's databases and
// tablespaces, so those are put back in the same transaction, with the privileges that heir had on them.
func (c *Client) handOverContents(ctx context.Context, database, owner, heir string) error {
	type shared struct {
		Object string
		ACL    acl
	}
	return c.write(ctx, database, func(tx *transaction) error {
		if err := tx.join(ctx, owner, heir); err != nil {
			return err
		}
		kept, err := fetch[shared](ctx, tx, query(`
			SELECT o.object, (`+explodeACL+`) AS acl
			FROM (SELECT 'DATABASE ' || quote_ident(datname) AS object, datdba AS owner, datacl AS acl FROM pg_database
				UNION ALL SELECT 'TABLESPACE ' || quote_ident(spcname), spcowner, spcacl FROM pg_tablespace) o
			WHERE pg_get_userbyid(o.owner) = $1`, owner))
		if err != nil {
			return err
		}
		// A new owner of a schema's contents needs CREATE there, which it gets by owning the database and the schema.
		tx.exec("ALTER DATABASE " + identifier(database) + " OWNER TO " + identifier(heir))
		tx.exec("REASSIGN OWNED BY " + identifier(owner) + " TO " + identifier(heir))
		for _, s := range kept {
			tx.exec("ALTER " + s.Object + " OWNER TO " + identifier(owner))
			for _, step := range s.ACL.access(heir).grantSteps() {
				tx.exec(step.sql(identifier(heir), s.Object, ""))
			}
		}
		return nil
	})
}
