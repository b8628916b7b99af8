package postgres

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"sync"
	"time"
)

// An admin that is no superuser borrows the rights of other roles for one operation. The memberships hang off a bridge
// role made for the purpose, so returning them never touches a membership that the admin has for another reason, and
// one that a crash leaves can be told from a user's. A bridge's name holds the time after which it is abandoned.
const bridgePrefix = "terraform_temporary_"

// lender is a role whose rights the admin lacks and may take.
type lender struct {
	Name string
	// Circular says that the role is a member of the admin, which has to be lifted first.
	Circular, CircularAdmin bool
}

// lenders leaves out what cannot be joined, so that the statement which needs the right fails with the server's reason.
func (tx *transaction) lenders(ctx context.Context, roles []string) ([]lender, error) {
	roles = slices.DeleteFunc(slices.Clone(roles), func(role string) bool { return role == "" })
	if tx.server.superuser || len(roles) == 0 {
		return nil, nil
	}
	held, joinable := `pg_has_role(r.oid, 'USAGE')`, `me.rolcreaterole`
	if tx.server.major >= 16 {
		held += ` AND pg_has_role(r.oid, 'SET')`
		joinable += ` AND pg_has_role(r.oid, 'MEMBER WITH ADMIN OPTION')`
	}
	// Rights that come over another operation's bridge can vanish at any moment, so they do not count as held.
	return fetch[lender](ctx, tx, query(`
		SELECT r.rolname AS name, back.member IS NOT NULL AS circular, back.admin_option AS circularadmin
		FROM pg_roles r
		JOIN pg_roles me ON me.rolname = current_user AND me.oid <> r.oid
		LEFT JOIN pg_auth_members back ON back.roleid = me.oid AND back.member = r.oid
		WHERE r.rolname = ANY ($1::name[] || (SELECT pg_get_userbyid(datdba) FROM pg_database
				WHERE datname = current_database() AND 'pg_database_owner' = ANY ($1::name[])))
			AND r.rolname <> 'pg_database_owner' AND NOT r.rolsuper AND `+joinable+`
			AND (NOT (`+held+`) OR EXISTS (SELECT FROM pg_roles bridge
				WHERE bridge.rolname ~ '^`+bridgePrefix+`' AND pg_has_role(bridge.oid, r.oid, 'MEMBER')))
		ORDER BY r.oid`, textArray(roles)))
}

// join gives the admin the rights of roles until the transaction ends or leave is called. No other session ever sees
// the memberships, and no failure can leave them behind. Empty names are passed over.
func (tx *transaction) join(ctx context.Context, roles ...string) error {
	lenders, err := tx.lenders(ctx, roles)
	if len(lenders) == 0 {
		return err
	}
	deadline, limited := ctx.Deadline()
	if !limited {
		deadline = time.Now().Add(time.Hour)
	}
	bridge := identifier(fmt.Sprintf("%s%d_%s", bridgePrefix, deadline.Unix(), rand.Text()[:8]))
	options := ""
	if tx.server.major >= 16 {
		options = " WITH INHERIT true, SET true"
	}
	undo := []statement{command("DROP ROLE IF EXISTS " + bridge)}
	tx.exec("CREATE ROLE " + bridge)
	for _, l := range lenders {
		undo = append(undo, tx.lift(l)...)
		tx.exec("GRANT " + identifier(l.Name) + " TO " + bridge + options)
	}
	tx.exec("GRANT " + bridge + " TO CURRENT_USER" + options)
	tx.undoJoins, tx.joined = append(undo, tx.undoJoins...), true
	return nil
}

// joinWithSchema is join for work inside a schema, where the admin may also need the rights of the schema's owner.
func (tx *transaction) joinWithSchema(ctx context.Context, schema string, roles ...string) error {
	if tx.server.superuser {
		return nil
	}
	found, err := tx.flush(ctx, command("SELECT pg_get_userbyid(nspowner) FROM pg_namespace WHERE nspname = $1", schema))
	if err != nil {
		return err
	}
	for _, row := range found[0] {
		roles = append(slices.Clip(roles), string(row[0]))
	}
	return tx.join(ctx, roles...)
}

func (tx *transaction) leave() {
	tx.queue(tx.undoJoins...)
	tx.undoJoins = nil
}

// lift ends a lender's membership in the admin, and returns what puts it back.
func (tx *transaction) lift(l lender) []statement {
	if !l.Circular {
		return nil
	}
	admin := identifier(tx.conn.ParameterStatus("session_authorization"))
	tx.exec("REVOKE " + admin + " FROM " + identifier(l.Name))
	restore := "GRANT " + admin + " TO " + identifier(l.Name)
	if l.CircularAdmin {
		restore += " WITH ADMIN OPTION"
	}
	return []statement{command(restore)}
}

// withRights is join for commands that run outside a transaction, in any database.
func (c *Client) withRights(ctx context.Context, roles []string, work func() error) error {
	server, err := c.server(ctx, c.options.Database)
	if err != nil {
		return err
	}
	if server.superuser {
		return work()
	}
	return c.despiteDemotion(func() error { return c.overBridge(ctx, roles, work) })
}

// despiteDemotion tries once more if the admin may have lost a membership after the attempt had counted on it.
func (c *Client) despiteDemotion(attempt func() error) error {
	if err := attempt(); !hasCode(err, codeNotAllowed) || !c.demoted.Load() {
		return err
	}
	return attempt()
}

func (c *Client) overBridge(ctx context.Context, roles []string, work func() error) error {
	// While a lender's membership in the admin is lifted, another operation would not know to lift it, nor let it be put back.
	done, err := c.turns.take(ctx, "rights of "+textArray(roles))
	if err != nil {
		return err
	}
	done = sync.OnceFunc(done)
	defer done()
	var undo []statement
	err = c.write(ctx, c.options.Database, func(tx *transaction) error {
		err := tx.join(ctx, roles...)
		undo, tx.undoJoins = tx.undoJoins, nil
		return err
	})
	if err != nil {
		// Nothing of work has been tried, so the caller must not take its outcome for unconfirmed.
		return fmt.Errorf("taking the rights of %s: %s", identifiers(roles), err.Error())
	}
	if lifted := len(undo) > 1; !lifted {
		done()
	}
	if len(undo) > 0 {
		defer func() {
			ctx, cancel := detach(ctx)
			defer cancel()
			// What work did must be reported as it is; if this fails, a later run sweeps the bridge away.
			_ = c.transact(ctx, c.options.Database, func(tx *transaction) error {
				tx.queue(undo...)
				return nil
			})
		}()
	}
	return work()
}

// sweepBridges drops the bridge roles that killed runs have left: those past their deadline, and all of them when the
// admin has no other client on the server. It is best effort, and the write that follows reports any trouble.
func (c *Client) sweepBridges(ctx context.Context, database string) {
	if server, err := c.server(ctx, database); err != nil || server.superuser {
		return
	}
	found, err := c.ask(ctx, database, command(`SELECT rolname FROM pg_roles
		WHERE rolname ~ '^`+bridgePrefix+`[0-9]{10}_[A-Z2-7]{8}$' AND pg_has_role(oid, 'MEMBER')
			AND (split_part(rolname, '_', 3) < floor(extract(epoch FROM now()))::text
				OR NOT EXISTS (SELECT FROM pg_stat_activity WHERE usename = session_user AND pid <> ALL ($1::int[])))`,
		textArray(c.pool.backends())))
	if err != nil {
		return
	}
	for _, row := range found[0] {
		_ = c.transact(ctx, database, func(tx *transaction) error {
			tx.exec("DROP ROLE IF EXISTS " + identifier(string(row[0])))
			return nil
		})
	}
}

// dropOwned drops the object with a key in a catalog, with its owner's rights.
func dropOwned[T any](ctx context.Context, c *Client, database string, k catalog[T], key string, owner func(T) string, drop string) error {
	return c.write(ctx, database, func(tx *transaction) error {
		have, err := fetchOne(ctx, tx, k, "object", key)
		if err != nil {
			return err
		}
		if err := tx.join(ctx, owner(have)); err != nil {
			return err
		}
		tx.exec(drop)
		return nil
	})
}
