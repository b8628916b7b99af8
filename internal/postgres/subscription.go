package postgres

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Subscription is a subscription. An empty Slot is the one named after it.
type Subscription struct {
	Database, Name, Owner, Slot string
	// ConnInfo is empty if the admin may not read it, or if an update should leave it.
	ConnInfo     string
	Publications []string
	Enabled      bool
	// Running says that its worker is alive. One that fails, as over a lost slot, exits at once and is retried.
	Running bool
}

func subscriptions(withConnInfo bool) catalog[Subscription] {
	connInfo := "NULL"
	if withConnInfo {
		connInfo = "s.subconninfo"
	}
	return catalog[Subscription]{sql: `
		SELECT s.subname AS key, d.datname AS database, s.subname AS name, pg_get_userbyid(s.subowner) AS owner,
			s.subslotname AS slot, ` + connInfo + ` AS conninfo, s.subpublications AS publications, s.subenabled AS enabled,
			EXISTS (SELECT FROM pg_stat_subscription w WHERE w.subname = s.subname AND w.subid = s.oid AND w.pid IS NOT NULL) AS running
		FROM pg_subscription s JOIN pg_database d ON d.oid = s.subdbid`}
}

// ReadSubscription returns a subscription, or ErrNotFound.
func (c *Client) ReadSubscription(ctx context.Context, database, name string) (Subscription, error) {
	server, err := c.server(ctx, c.options.Database)
	if err != nil {
		return Subscription{}, err
	}
	found, err := subscriptions(server.superuser).start(ctx, c, c.options.Database, name)()
	found = slices.DeleteFunc(slices.Clone(found), func(s Subscription) bool { return s.Database != Truncate(database) })
	return first(found, err, "subscription", name)
}

// subscriptionWhere is a query for a subscription of the current database that meets a condition.
func subscriptionWhere(name, condition string, args ...string) statement {
	return command(`SELECT FROM pg_subscription WHERE subname = $1 AND `+condition+`
		AND subdbid = (SELECT oid FROM pg_database WHERE datname = current_database())`, append([]string{name}, args...)...)
}

// CreateSubscription makes a subscription, and with createSlot its slot on the publisher.
func (c *Client) CreateSubscription(ctx context.Context, s Subscription, createSlot bool) error {
	options := fmt.Sprintf("create_slot = %t, enabled = %t", createSlot, s.Enabled)
	if s.Slot != "" {
		options += ", slot_name = " + literal(s.Slot)
	}
	create := fmt.Sprintf("CREATE SUBSCRIPTION %s CONNECTION %s PUBLICATION %s WITH (%s)",
		identifier(s.Name), literal(s.ConnInfo), identifiers(s.Publications), options)
	if createSlot {
		return redactConnInfo(c.createAlone(ctx, s.Database, "subscription", s.Name,
			statement{sql: create, secret: true}, subscriptionWhere(s.Name, "true")), s.ConnInfo)
	}
	return redactConnInfo(c.write(ctx, s.Database, func(tx *transaction) error {
		tx.execSecret(create)
		return nil
	}), s.ConnInfo)
}

// UpdateSubscription changes the connection, the publications and whether it runs. Rows already copied stay.
func (c *Client) UpdateSubscription(ctx context.Context, want Subscription) error {
	c.cache.retire()
	have, err := c.ReadSubscription(ctx, want.Database, want.Name)
	if err != nil {
		return err
	}
	alter := "ALTER SUBSCRIPTION " + identifier(want.Name)
	setPublications := alter + " SET PUBLICATION " + identifiers(want.Publications)
	republish := !slices.Equal(slices.Sorted(slices.Values(have.Publications)), slices.Sorted(slices.Values(want.Publications)))
	return redactConnInfo(c.withRights(ctx, []string{have.Owner}, func() error {
		err := c.write(ctx, want.Database, func(tx *transaction) error {
			if want.ConnInfo != "" && want.ConnInfo != have.ConnInfo {
				tx.execSecret(alter + " CONNECTION " + literal(want.ConnInfo))
			}
			if want.Enabled != have.Enabled {
				tx.exec(fmt.Sprintf("%s %s", alter, map[bool]string{true: "ENABLE", false: "DISABLE"}[want.Enabled]))
			}
			if republish && !want.Enabled {
				tx.exec(setPublications + " WITH (refresh = false)")
			}
			return nil
		})
		// Only an enabled subscription can fetch its list of tables, so enabling one catches up on that too.
		if err != nil || !want.Enabled || have.Enabled && !republish {
			return err
		}
		return c.writeAlone(ctx, want.Database, command(setPublications), command("SELECT WHERE false"))
	}), want.ConnInfo)
}

// DropSubscription removes a subscription, and with dropSlot its slot on the publisher. If the publisher or the slot is
// not there, the subscription goes all the same, and slotErr says why the slot was left.
func (c *Client) DropSubscription(ctx context.Context, like Subscription, dropSlot bool) (slotErr, err error) {
	c.cache.retire()
	have, err := c.ReadSubscription(ctx, like.Database, like.Name)
	if err != nil {
		return nil, err
	}
	name := identifier(have.Name)
	err = c.withRights(ctx, []string{have.Owner}, func() error {
		if dropSlot {
			err := c.dropAlone(ctx, have.Database, command("DROP SUBSCRIPTION "+name), subscriptionWhere(have.Name, "true"))
			if !hasCode(err, codeConnectionFailure, codeInternal) || errors.Is(err, errConnectionLost) {
				return err
			}
			slotErr = redactConnInfo(err, like.ConnInfo)
		}
		return c.exec(ctx, have.Database, "ALTER SUBSCRIPTION "+name+" DISABLE",
			"ALTER SUBSCRIPTION "+name+" SET (slot_name = NONE)", "DROP SUBSCRIPTION "+name)
	})
	return slotErr, redactConnInfo(err, like.ConnInfo)
}

var connInfoPassword = regexp.MustCompile(`password\s*=\s*(?:'((?:[^'\\]|\\.)*)'|([^\s&]+))|://[^:@/]*:(.*)@`)

func redactConnInfo(err error, connInfo string) error {
	// The server quotes the part that it cannot parse, which is likely a piece of a password with a space in it.
	if hasCode(err, codeSyntax) {
		return errors.New("conninfo is not a valid connection string; put a value that holds a space in single quotes")
	}
	secrets := []string{connInfo}
	for _, match := range connInfoPassword.FindAllStringSubmatch(connInfo, -1) {
		password := strings.Join(match[1:], "")
		unescaped, _ := url.PathUnescape(password)
		secrets = append(secrets, password, unescaped)
	}
	return redact(err, secrets...)
}
