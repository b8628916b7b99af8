package postgres

import (
	"context"
	"errors"
)

// Extension is an installed extension. In one to be installed or changed, an empty schema or version is left to the server.
type Extension struct {
	Database, Name, Schema, Version, Owner string
}

func extensions() catalog[Extension] {
	return catalog[Extension]{sql: `
		SELECT e.extname AS key, current_database() AS database, e.extname AS name, n.nspname AS schema,
			e.extversion AS version, pg_get_userbyid(e.extowner) AS owner
		FROM pg_extension e JOIN pg_namespace n ON n.oid = e.extnamespace`}
}

// ReadExtension returns an extension, or ErrNotFound.
func (c *Client) ReadExtension(ctx context.Context, database, name string) (Extension, error) {
	return extensions().one(ctx, c, database, "extension", name)
}

// SetExtension installs an extension, with those that it needs if withRequired is set, or changes the one that is
// there. It reports whether there was one.
func (c *Client) SetExtension(ctx context.Context, want Extension, withRequired bool) (existed bool, err error) {
	err = c.write(ctx, want.Database, func(tx *transaction) error {
		// One extension may install another that a second resource is about to.
		tx.lock("extensions")
		have, err := fetchOne(ctx, tx, extensions(), "extension", want.Name)
		if existed = err == nil; !existed && !errors.Is(err, ErrNotFound) {
			return err
		}
		if err := tx.joinWithSchema(ctx, want.Schema, "pg_database_owner", have.Owner); err != nil {
			return err
		}
		if !existed {
			tx.queue(command(createExtensionSQL(want, withRequired)).onUserPath())
			return nil
		}
		if want.Schema != "" && Truncate(want.Schema) != have.Schema {
			tx.exec("ALTER EXTENSION " + identifier(want.Name) + " SET SCHEMA " + identifier(want.Schema))
		}
		if want.Version != "" && want.Version != have.Version {
			tx.exec("ALTER EXTENSION " + identifier(want.Name) + " UPDATE TO " + literal(want.Version))
		}
		return nil
	})
	return existed, err
}

func createExtensionSQL(e Extension, withRequired bool) string {
	sql := "CREATE EXTENSION " + identifier(e.Name)
	if e.Schema != "" {
		sql += " SCHEMA " + identifier(e.Schema)
	}
	if e.Version != "" {
		sql += " VERSION " + literal(e.Version)
	}
	if withRequired {
		sql += " CASCADE"
	}
	return sql
}

// DropExtension removes an extension, and with withDependents all that needs it.
func (c *Client) DropExtension(ctx context.Context, database, name string, withDependents bool) error {
	return dropOwned(ctx, c, database, extensions(), name, func(e Extension) string { return e.Owner },
		"DROP EXTENSION "+identifier(name)+cascade(withDependents))
}
