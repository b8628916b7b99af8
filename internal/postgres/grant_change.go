package postgres

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// grantChange takes one role from what one grant gave it to what another gives. Either may be absent; if both are
// there, they have the same role, type and container.
type grantChange struct {
	Grant    // whichever is there, for what the two share
	from, to *selection
	// others are the other grants of the configuration. What they give is never revoked.
	others []*selection
}

// ChangeGrant sends the difference between two grants in one transaction, so access that both give never lapses. from
// is nil for a new grant and to for one that is removed. Objects of from that are gone do not matter.
func (c *Client) ChangeGrant(ctx context.Context, from, to *Grant) error {
	change, err := c.prepareChange(ctx, from, to)
	if err != nil {
		return err
	}
	return c.write(ctx, c.home(change.Grant), func(tx *transaction) error { return c.applyChange(ctx, tx, change) })
}

func (c *Client) prepareChange(ctx context.Context, from, to *Grant) (change grantChange, err error) {
	if from != nil {
		change.Grant = from.normalized()
		if change.from, err = c.selectObjects(ctx, change.Grant); err != nil {
			return change, err
		}
	}
	if to != nil {
		change.Grant = to.normalized()
		change.to, err = c.selectObjects(ctx, change.Grant)
	}
	return change, err
}

func (c *Client) applyChange(ctx context.Context, tx *transaction, change grantChange) error {
	if change.to != nil && change.Access.Held&Maintain != 0 {
		if err := tx.server.require(17, "the MAINTAIN privilege"); err != nil {
			return err
		}
	}
	tx.lock(change.lockName())
	groups, columns, err := change.fetch(ctx, tx)
	if err != nil {
		return err
	}
	// Claims are read under the lock: a grant that is claimed later is also applied later.
	change.others = c.selectClaims(change)
	todo := change.plan(groups, tx.server.major)
	if change.to != nil {
		if err := change.to.missingError(); err != nil {
			return err
		}
	}
	if len(todo) == 0 {
		return nil
	}
	if err := change.joinOwners(ctx, tx, todo); err != nil {
		return err
	}
	for _, w := range todo {
		change.queue(tx, w)
	}
	change.keepColumns(tx, todo, columns)
	if tx.server.superuser && !slices.ContainsFunc(todo, func(w work) bool { return w.step.grantor != "" }) {
		return nil
	}
	return change.verify(ctx, tx, todo)
}

// selectClaims cannot resolve signatures inside the transaction, so it matches only those that the change itself lists.
func (c *Client) selectClaims(change grantChange) []*selection {
	var others []*selection
	for _, claim := range c.claims.near(change.Grant) {
		other := newSelection(claim)
		if change.from != nil && other.listed != nil {
			for object, spelling := range change.from.listed {
				if object.types != "" && slices.ContainsFunc(claim.Objects, func(o string) bool { return sameRoutine(o, spelling) }) {
					other.listed[object] = spelling
				}
			}
		}
		others = append(others, other)
	}
	return others
}

func (g Grant) lockName() string {
	if g.Type == OnDatabase {
		return databaseLock(g.Database)
	}
	if g.Creator != "" {
		return "default privileges " + g.Creator + " " + g.Schema
	}
	if g.Type == OnColumn {
		g.Type = OnTable
	}
	return string(g.Type.family()) + " " + g.Schema
}

// joinOwners takes the rights of the roles that the steps concern, and of no others.
func (change grantChange) joinOwners(ctx context.Context, tx *transaction, todo []work) error {
	var lenders []string
	for _, w := range todo {
		lenders = append(append(lenders, w.owners...), w.step.grantor)
	}
	if change.inSchema() {
		return tx.joinWithSchema(ctx, change.Schema, lenders...)
	}
	return tx.join(ctx, lenders...)
}

// verify reads the objects again, because a GRANT or REVOKE that the admin may not make only draws a warning.
func (change grantChange) verify(ctx context.Context, tx *transaction, tried []work) error {
	groups, _, err := change.fetch(ctx, tx)
	if hasCode(err, codeNoTable, codeNoFunction) {
		return errors.Join(errRaced, err)
	} else if err != nil {
		return err
	}
	left := change.plan(groups, tx.server.major)
	if len(left) == 0 {
		return nil
	}
	w, verb := left[0], "granted"
	if !slices.ContainsFunc(tried, func(t work) bool { return slices.Contains(t.objects, w.objects[0]) }) {
		return fmt.Errorf("%w: %s is new", errRaced, w.objects[0])
	}
	if w.step.revoke {
		verb = "revoked"
	}
	return fmt.Errorf("no privileges were %s: the admin may not change %s on %s; make it a member of the owner, %s",
		verb, w.step.privileges, w.objects[0], identifiers(w.owners))
}
