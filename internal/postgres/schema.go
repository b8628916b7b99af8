package postgres

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
)

// Schema is a schema's settings.
type Schema struct {
	Database, Name, Owner, Comment string
	ACL                            acl
}

// Policies is what each of some roles may do in a schema. Roles that are not listed are left alone.
type Policies map[string]Access

// Access returns what a role has been granted on the schema.
func (s Schema) Access(role string) Access { return s.ACL.access(Truncate(role)) }

// Satisfies reports whether a role holds what its policy says.
func (s Schema) Satisfies(role string, access Access) bool {
	return len(s.ACL.steps(Truncate(role), s.Owner, s.PolicyGrant(role, access).goal(0))) == 0
}

// PolicyGrant is a policy as a grant. It never takes away from the schema's owner.
func (s Schema) PolicyGrant(role string, access Access) Grant {
	return Grant{Role: role, Database: s.Database, Schema: s.Name, Type: OnSchema, Access: access, Exclusive: Truncate(role) != Truncate(s.Owner)}
}

func schemas() catalog[Schema] {
	return catalog[Schema]{wholeAfter: 4, sql: `
		SELECT o.nspname AS key, current_database() AS database, o.nspname AS name, pg_get_userbyid(o.nspowner) AS owner,
			c.description AS comment, (` + explodeACL + `) AS acl
		FROM (SELECT oid, nspname, nspowner, coalesce(nspacl, acldefault('n', nspowner)) AS acl FROM pg_namespace) o
		LEFT JOIN pg_description c ON c.objoid = o.oid AND c.classoid = 'pg_namespace'::regclass`}
}

// ReadSchema returns a schema, or ErrNotFound.
func (c *Client) ReadSchema(ctx context.Context, database, name string) (Schema, error) {
	return schemas().one(ctx, c, database, "schema", name)
}

// SchemaChange is what a schema should be.
type SchemaChange struct {
	Database, Name string
	// Owner is empty to leave it as it is, or to the server.
	Owner string
	// Comment is nil to leave it as it is.
	Comment *string
	// Policies replace PriorPolicies.
	Policies, PriorPolicies Policies
}

// CreateSchema makes a schema. With adopt, it takes over one that is there, and reports that; without, that is ErrExists.
func (c *Client) CreateSchema(ctx context.Context, want SchemaChange, adopt bool) (adopted bool, err error) {
	err = c.write(ctx, want.Database, func(tx *transaction) error {
		have, err := fetchOne(ctx, tx, schemas(), "schema", want.Name)
		switch adopted = err == nil; {
		case adopted && !adopt:
			return exists("schema", want.Name)
		case errors.Is(err, ErrNotFound):
			if err := tx.join(ctx, "pg_database_owner", want.Owner); err != nil {
				return err
			}
			create := "CREATE SCHEMA " + identifier(want.Name)
			if want.Owner != "" {
				create += " AUTHORIZATION " + identifier(want.Owner)
			}
			tx.exec(create)
			have = Schema{Database: want.Database, Name: Truncate(want.Name), Owner: Truncate(want.Owner)}
		case err != nil:
			return err
		}
		return c.alterSchema(ctx, tx, have, want)
	})
	return adopted, err
}

// UpdateSchema brings the schema called name to want, in one transaction.
func (c *Client) UpdateSchema(ctx context.Context, name string, want SchemaChange) error {
	return c.write(ctx, want.Database, func(tx *transaction) error {
		tx.lock(Grant{Type: OnSchema, Schema: Truncate(name)}.lockName())
		have, err := fetchOne(ctx, tx, schemas(), "schema", name)
		if err != nil {
			return err
		}
		return c.alterSchema(ctx, tx, have, want)
	})
}

func (c *Client) alterSchema(ctx context.Context, tx *transaction, have Schema, want SchemaChange) error {
	next := Schema{Database: want.Database, Name: Truncate(want.Name), Owner: cmp.Or(Truncate(want.Owner), have.Owner), Comment: have.Comment}
	if want.Comment != nil {
		next.Comment = *want.Comment
	}
	if next.Name != have.Name || next.Owner != have.Owner || next.Comment != have.Comment {
		if err := tx.join(ctx, "pg_database_owner", have.Owner, next.Owner); err != nil {
			return err
		}
	}
	tx.comment("SCHEMA "+identifier(have.Name), have.Comment, next.Comment)
	if next.Owner != have.Owner {
		tx.exec("ALTER SCHEMA " + identifier(have.Name) + " OWNER TO " + identifier(next.Owner))
	}
	if next.Name != have.Name {
		tx.exec("ALTER SCHEMA " + identifier(have.Name) + " RENAME TO " + identifier(next.Name))
	}
	return c.changePolicies(ctx, tx, next, want.PriorPolicies, want.Policies)
}

func (c *Client) changePolicies(ctx context.Context, tx *transaction, s Schema, from, to Policies) error {
	both := Policies{}
	maps.Copy(both, from)
	maps.Copy(both, to)
	for _, role := range slices.Sorted(maps.Keys(both)) {
		change := grantChange{Grant: s.PolicyGrant(role, both[role]).normalized()}
		if access, ok := from[role]; ok {
			change.from = newSelection(s.PolicyGrant(role, access).normalized())
		}
		if _, ok := to[role]; ok {
			change.to = newSelection(change.Grant)
		}
		// A role that is gone has nothing left to revoke.
		if err := c.applyChange(ctx, tx, change); err != nil && (change.to != nil || !errors.Is(err, ErrNotFound)) {
			return err
		}
	}
	return nil
}

// DropSchema removes a schema, and with withContents all that is in it.
func (c *Client) DropSchema(ctx context.Context, database, name string, withContents bool) error {
	return c.write(ctx, database, func(tx *transaction) error {
		if err := tx.joinWithSchema(ctx, name); err != nil {
			return err
		}
		tx.exec("DROP SCHEMA IF EXISTS " + identifier(name) + cascade(withContents))
		return nil
	})
}
