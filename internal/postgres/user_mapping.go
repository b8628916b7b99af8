package postgres

import (
	"context"
	"maps"
	"slices"
	"strings"
)

// UserMapping is how a role, or Public, signs in to a foreign server.
type UserMapping struct {
	User, Server string
	Options      Pairs
	// Hidden says that the admin may not read the options.
	Hidden bool
}

// The condition for hidden is the one by which the view withholds umoptions.
func userMappings() catalog[UserMapping] {
	return catalog[UserMapping]{sql: `
		SELECT m.srvname AS key, m.srvname AS server, m.usename AS user, m.umoptions AS options,
			NOT ((SELECT rolsuper FROM pg_roles WHERE rolname = current_user)
				OR m.umuser = 0 AND pg_has_role(s.srvowner, 'USAGE')
				OR m.usename = current_user AND (pg_has_role(s.srvowner, 'USAGE') OR has_server_privilege(s.oid, 'USAGE'))) AS hidden
		FROM pg_user_mappings m JOIN pg_foreign_server s ON s.oid = m.srvid`}
}

// ReadUserMapping returns a mapping, or ErrNotFound.
func (c *Client) ReadUserMapping(ctx context.Context, user, server string) (UserMapping, error) {
	found, err := userMappings().start(ctx, c, c.options.Database, server)()
	found = slices.DeleteFunc(slices.Clone(found), func(m UserMapping) bool { return m.User != Truncate(user) })
	return first(found, err, "user mapping for", user)
}

// CreateUserMapping makes a mapping. With replace it swaps it, in one transaction, for any that is there: the old
// options may be unreadable, so they cannot be changed one by one.
func (c *Client) CreateUserMapping(ctx context.Context, m UserMapping, replace bool) error {
	err := c.withServerOwner(ctx, m.Server, func(tx *transaction) {
		if replace {
			tx.exec("DROP USER MAPPING IF EXISTS" + m.target())
		}
		tx.execSecret("CREATE USER MAPPING" + m.target() + optionsClause(nil, m.Options))
	})
	secret := maps.Clone(m.Options)
	maps.DeleteFunc(secret, func(name, _ string) bool { return strings.HasPrefix(name, "user") })
	return redact(err, slices.Collect(maps.Values(secret))...)
}

// DropUserMapping removes a mapping.
func (c *Client) DropUserMapping(ctx context.Context, m UserMapping) error {
	return c.withServerOwner(ctx, m.Server, func(tx *transaction) { tx.exec("DROP USER MAPPING IF EXISTS" + m.target()) })
}

func (m UserMapping) target() string {
	return " FOR " + identifier(m.User) + " SERVER " + identifier(m.Server)
}

func (c *Client) withServerOwner(ctx context.Context, server string, work func(*transaction)) error {
	return c.write(ctx, c.options.Database, func(tx *transaction) error {
		have, err := fetchOne(ctx, tx, foreignServers(), "server", server)
		if err != nil {
			return err
		}
		if err := tx.join(ctx, have.Owner); err != nil {
			return err
		}
		work(tx)
		return nil
	})
}
