package postgres

import "context"

// Setting is a parameter's value for the sessions of a role, in a database, or both. The one left empty means any.
type Setting struct{ Role, Database, Name, Value string }

type storedSettings struct {
	Database string
	Values   Pairs
}

func settings() catalog[storedSettings] {
	return catalog[storedSettings]{wholeAfter: 4, sql: `
		SELECT coalesce(r.rolname, '') AS key, d.datname AS database, s.setconfig AS values
		FROM pg_db_role_setting s LEFT JOIN pg_roles r ON r.oid = s.setrole LEFT JOIN pg_database d ON d.oid = s.setdatabase`}
}

// ReadSetting returns the stored value, or ErrNotFound.
func (c *Client) ReadSetting(ctx context.Context, s Setting) (string, error) {
	found, err := settings().start(ctx, c, c.options.Database, s.Role)()
	if err != nil {
		return "", err
	}
	for _, stored := range found {
		if value, ok := stored.Values.Setting(s.Name); ok && stored.Database == Truncate(s.Database) {
			return value, nil
		}
	}
	return "", notFound("setting", s.Name)
}

// SetSetting stores a value and leaves the other parameters alone.
func (c *Client) SetSetting(ctx context.Context, s Setting) error {
	return c.alterSetting(ctx, s, setClause(s.Name, s.Value))
}

// ResetSetting removes a value.
func (c *Client) ResetSetting(ctx context.Context, s Setting) error {
	return c.alterSetting(ctx, s, " RESET "+parameterName(s.Name))
}

func (c *Client) alterSetting(ctx context.Context, s Setting, clause string) error {
	return c.write(ctx, c.options.Database, func(tx *transaction) error {
		alter := "ALTER DATABASE "
		if s.Role != "" {
			tx.lock(roleLock(s.Role))
			if _, err := fetchOne(ctx, tx, roleNames(), "role", s.Role); err != nil {
				return err
			}
			alter = "ALTER ROLE " + identifier(s.Role)
			if s.Database == "" {
				tx.exec(alter + clause)
				return nil
			}
			alter += " IN DATABASE "
		}
		tx.lock(databaseLock(s.Database))
		database, err := fetchOne(ctx, tx, databases(), "database", s.Database)
		if err != nil {
			return err
		}
		if database.Invalid() {
			return database.invalidError()
		}
		if err := tx.join(ctx, database.Owner); err != nil {
			return err
		}
		tx.exec(alter + identifier(s.Database) + clause)
		return nil
	})
}
