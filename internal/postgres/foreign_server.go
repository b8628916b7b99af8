package postgres

import (
	"cmp"
	"context"
)

// ForeignServer is a foreign server in the provider's database. An empty owner is left as it is.
type ForeignServer struct {
	Name, Wrapper, Type, Version, Owner string
	Options                             Pairs
}

func foreignServers() catalog[ForeignServer] {
	return catalog[ForeignServer]{sql: `
		SELECT s.srvname AS key, s.srvname AS name, w.fdwname AS wrapper, s.srvtype AS type, s.srvversion AS version,
			pg_get_userbyid(s.srvowner) AS owner, s.srvoptions AS options
		FROM pg_foreign_server s JOIN pg_foreign_data_wrapper w ON w.oid = s.srvfdw`}
}

// ReadForeignServer returns a foreign server, or ErrNotFound.
func (c *Client) ReadForeignServer(ctx context.Context, name string) (ForeignServer, error) {
	return foreignServers().one(ctx, c, c.options.Database, "server", name)
}

// CreateForeignServer makes a foreign server.
func (c *Client) CreateForeignServer(ctx context.Context, want ForeignServer) error {
	return c.write(ctx, c.options.Database, func(tx *transaction) error {
		create := "CREATE SERVER " + identifier(want.Name)
		if want.Type != "" {
			create += " TYPE " + literal(want.Type)
		}
		tx.exec(create + " FOREIGN DATA WRAPPER " + identifier(want.Wrapper) + optionsClause(nil, want.Options))
		return tx.alterForeignServer(ctx, ForeignServer{Name: Truncate(want.Name), Options: want.Options}, want)
	})
}

// UpdateForeignServer brings the server called name to want.
func (c *Client) UpdateForeignServer(ctx context.Context, name string, want ForeignServer) error {
	return c.write(ctx, c.options.Database, func(tx *transaction) error {
		have, err := fetchOne(ctx, tx, foreignServers(), "server", name)
		if err != nil {
			return err
		}
		return tx.alterForeignServer(ctx, have, want)
	})
}

func (tx *transaction) alterForeignServer(ctx context.Context, have, want ForeignServer) error {
	if err := tx.join(ctx, have.Owner, want.Owner); err != nil {
		return err
	}
	alter := "ALTER SERVER " + identifier(have.Name)
	if want.Version == "" && have.Version != "" {
		tx.exec(alter + " VERSION NULL")
	} else if want.Version != have.Version {
		tx.exec(alter + " VERSION " + literal(want.Version))
	}
	if options := optionsClause(have.Options, want.Options); options != "" {
		tx.exec(alter + options)
	}
	if cmp.Or(Truncate(want.Owner), have.Owner) != have.Owner {
		tx.exec(alter + " OWNER TO " + identifier(want.Owner))
	}
	if Truncate(want.Name) != have.Name {
		tx.rename(alter, want.Name)
	}
	return nil
}

// DropForeignServer removes a foreign server, and with withDependents its user mappings and foreign tables.
func (c *Client) DropForeignServer(ctx context.Context, name string, withDependents bool) error {
	return dropOwned(ctx, c, c.options.Database, foreignServers(), name, func(s ForeignServer) string { return s.Owner },
		"DROP SERVER "+identifier(name)+cascade(withDependents))
}
