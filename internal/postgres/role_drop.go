package postgres

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// DropRole removes a role. With reassign, the admin first gets what it owns and its privileges are revoked, in every
// database. With keep, the role itself stays.
func (c *Client) DropRole(ctx context.Context, name string, reassign, keep bool) error {
	switch {
	case reassign:
		server, err := c.server(ctx, c.options.Database)
		if err != nil {
			return err
		}
		return c.bequeath(ctx, name, server.admin, keep)
	case keep:
		return nil
	}
	return c.exec(ctx, c.options.Database, "DROP ROLE IF EXISTS "+identifier(name))
}

// RetireRole is the first half of replacing a role by one called successor. The role loses its name and login and keeps
// what it owns, so nothing passes through the admin's hands. InheritRetired is the second half.
func (c *Client) RetireRole(ctx context.Context, name, successor string) error {
	if err := c.InheritRetired(ctx, name); err != nil {
		return err
	}
	retired := identifier(retiredName(successor))
	return c.write(ctx, c.options.Database, func(tx *transaction) error {
		if _, err := fetchOne(ctx, tx, roles(false), "role", name); err != nil {
			return err
		}
		tx.exec("ALTER ROLE " + identifier(name) + " RENAME TO " + retired)
		tx.exec("ALTER ROLE " + retired + " NOLOGIN")
		tx.exec("COMMENT ON ROLE " + retired + " IS " + literal("Holds objects until Terraform creates the role "+successor))
		return nil
	})
}

// InheritRetired gives a role what the one retired in its favour owns, and drops that one. There may be none.
func (c *Client) InheritRetired(ctx context.Context, name string) error {
	if err := c.bequeath(ctx, retiredName(name), name, false); !errors.Is(err, ErrNotFound) {
		return err
	}
	return nil
}

func retiredName(successor string) string { return interimName("retired", successor) }

// bequeath gives heir what a role owns and revokes its privileges, database by database, and drops it unless keep is set.
func (c *Client) bequeath(ctx context.Context, name, heir string, keep bool) error {
	type footprint struct{ Databases []string }
	found, err := read[footprint](ctx, c, c.options.Database, query(`
		SELECT (SELECT json_agg(DISTINCT d.datname) FROM pg_shdepend s JOIN pg_database d ON d.oid = s.dbid
			WHERE s.refclassid = 'pg_authid'::regclass AND s.refobjid = r.oid AND d.datname <> current_database()) AS databases
		FROM pg_roles r WHERE r.rolname = $1`, name))
	role, err := first(found, err, "role", name)
	if err != nil {
		return err
	}
	var failures []error
	for _, database := range role.Databases {
		err := c.write(ctx, database, func(tx *transaction) error { return tx.disown(ctx, name, heir) })
		if err != nil && !errors.Is(err, ErrNotFound) {
			failures = append(failures, fmt.Errorf("clearing the objects and privileges of role %q in database %q: %w", name, database, err))
		}
	}
	if len(failures) > 0 {
		return errors.Join(failures...)
	}
	err = c.write(ctx, c.options.Database, func(tx *transaction) error {
		if err := tx.disown(ctx, name, heir); err != nil || keep {
			return err
		}
		tx.leave()
		tx.exec("DROP ROLE " + identifier(name))
		return nil
	})
	if hasCode(err, codeDependentObjects) {
		return fmt.Errorf("%w; the admin may not clear them, so have their owners do it%s", err, c.describeLeftovers(ctx, name, role.Databases))
	}
	return err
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
