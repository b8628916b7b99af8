package postgres

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// DropRole removes a role. With reassign, the admin first gets what it owns and its privileges are revoked, in every
// database. With keep the role stays, and since nothing then blocks a drop, only the provider's database is cleared.
func (c *Client) DropRole(ctx context.Context, name string, reassign, keep bool) error {
	server, err := c.server(ctx, c.options.Database)
	switch {
	case err != nil || keep && !reassign:
		return err
	case keep:
		return c.write(ctx, c.options.Database, func(tx *transaction) error {
			if _, err := fetchOne(ctx, tx, roleNames(), "role", name); err != nil {
				return err
			}
			return tx.disown(ctx, name, server.admin)
		})
	case reassign:
		return c.bequeath(ctx, name, server.admin)
	}
	return c.exec(ctx, c.options.Database, "DROP ROLE IF EXISTS "+identifier(name))
}

// RetireRole is the first half of replacing a role by one of the same name. The role loses its name and its login and
// keeps what it owns, so nothing passes through the admin's hands. CreateRole is the second half.
func (c *Client) RetireRole(ctx context.Context, name string) error {
	if err := c.inheritRetired(ctx, name); err != nil {
		return err
	}
	retired := identifier(retiredName(name))
	return c.write(ctx, c.options.Database, func(tx *transaction) error {
		if _, err := fetchOne(ctx, tx, roleNames(), "role", name); err != nil {
			return err
		}
		tx.exec("ALTER ROLE " + identifier(name) + " RENAME TO " + retired)
		tx.exec("ALTER ROLE " + retired + " NOLOGIN")
		tx.exec("COMMENT ON ROLE " + retired + " IS " + literal("Holds objects until Terraform creates the role "+name))
		return nil
	})
}

func (c *Client) inheritRetired(ctx context.Context, name string) error {
	if err := c.bequeath(ctx, retiredName(name), name); !errors.Is(err, ErrNotFound) {
		return err
	}
	return nil
}

func retiredName(name string) string { return interimName("retired", name) }

// bequeath gives heir what a role owns and revokes its privileges, database by database, and drops it.
func (c *Client) bequeath(ctx context.Context, name, heir string) error {
	type footprint struct{ Databases []string }
	var (
		visited []string
		refusal error
	)
	// A database that is renamed meanwhile is missed, and shows up under its new name in the next round.
	for {
		found, err := read[footprint](ctx, c, c.options.Database, query(`
			SELECT (SELECT json_agg(DISTINCT d.datname) FROM pg_shdepend s JOIN pg_database d ON d.oid = s.dbid
				WHERE s.refclassid = 'pg_authid'::regclass AND s.refobjid = r.oid AND d.datname <> current_database()) AS databases
			FROM pg_roles r WHERE r.rolname = $1`, name))
		role, err := first(found, err, "role", name)
		if err != nil {
			return err
		}
		if refusal != nil && slices.Equal(role.Databases, visited) {
			return fmt.Errorf("%w; the admin may not clear them, so have their owners do it%s", refusal, c.describeLeftovers(ctx, name, visited))
		}
		visited = role.Databases
		if refusal = c.disownAndDrop(ctx, name, heir, visited); !hasCode(refusal, codeDependentObjects) {
			return refusal
		}
	}
}

func (c *Client) disownAndDrop(ctx context.Context, name, heir string, databases []string) error {
	var failures []error
	for _, database := range databases {
		err := c.write(ctx, database, func(tx *transaction) error { return tx.disown(ctx, name, heir) })
		if err != nil && !errors.Is(err, ErrNotFound) {
			failures = append(failures, fmt.Errorf("clearing the objects and privileges of role %q in database %q: %w", name, database, err))
		}
	}
	if len(failures) > 0 {
		return errors.Join(failures...)
	}
	return c.write(ctx, c.options.Database, func(tx *transaction) error {
		if err := tx.disown(ctx, name, heir); err != nil {
			return err
		}
		tx.leave()
		tx.exec("DROP ROLE " + identifier(name))
		return nil
	})
}

// describeLeftovers names what ties a role to other databases, which the server only counts.
func (c *Client) describeLeftovers(ctx context.Context, role string, databases []string) string {
	var report strings.Builder
	for _, database := range databases {
		objects, _ := readTexts(ctx, c, database, command(`
			SELECT pg_describe_object(s.classid, s.objid, s.objsubid) FROM pg_shdepend s
			JOIN pg_database d ON d.oid = s.dbid AND d.datname = current_database()
			JOIN pg_roles r ON r.oid = s.refobjid AND s.refclassid = 'pg_authid'::regclass WHERE r.rolname = $1 LIMIT 20`, role))
		if len(objects) > 0 {
			fmt.Fprintf(&report, "\nin database %q: %s", database, strings.Join(objects, ", "))
		}
	}
	return report.String()
}

func (tx *transaction) disown(ctx context.Context, name, heir string) error {
	if !tx.server.superuser {
		// A privilege can only be revoked with the rights of the object's owner.
		type owner struct{ Name string }
		owners, err := fetch[owner](ctx, tx, query(`
			SELECT DISTINCT pg_get_userbyid(owned.refobjid) AS name
			FROM pg_shdepend held
			JOIN pg_shdepend owned USING (dbid, classid, objid)
			WHERE held.refclassid = 'pg_authid'::regclass AND held.refobjid = (SELECT oid FROM pg_roles WHERE rolname = $1)
				AND held.dbid IN (0, (SELECT oid FROM pg_database WHERE datname = current_database())) AND owned.deptype = 'o'`, name))
		if err != nil {
			return err
		}
		lenders := []string{name, heir, "pg_database_owner"}
		for _, o := range owners {
			lenders = append(lenders, o.Name)
		}
		if err := tx.join(ctx, lenders...); err != nil {
			return err
		}
	}
	tx.exec("REASSIGN OWNED BY " + identifier(name) + " TO " + identifier(heir))
	tx.exec("DROP OWNED BY " + identifier(name))
	return nil
}
