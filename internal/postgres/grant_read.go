package postgres

import (
	"cmp"
	"context"
	"slices"
)

// GrantState compares a grant with the server.
type GrantState struct {
	// Missing lists the named objects, or columns as table.column, that do not exist.
	Missing []string
	// Drift has an entry for each object on which the role holds something else than the grant says, by name.
	Drift []Holding
	// Major is the server's version, which decides what All means.
	Major int
}

// Holding is what a role holds on one object.
type Holding struct {
	// Object describes it; Column is its name if it is a column.
	Object, Column string
	Access         Access
}

type named struct{}

func roleNames() catalog[named] {
	return catalog[named]{wholeAfter: 4, sql: `SELECT rolname AS key FROM pg_roles UNION ALL SELECT 'public'`}
}

// ReadGrant returns ErrNotFound if the grant's role, database or schema is gone.
func (c *Client) ReadGrant(ctx context.Context, g Grant) (GrantState, error) {
	g = g.normalized()
	awaitContainers, awaitObjects := c.startContainers(ctx, g), c.startObjects(ctx, g)
	if err := awaitContainers(); err != nil {
		return GrantState{}, err
	}
	groups, err := awaitObjects()
	if err != nil {
		return GrantState{}, err
	}
	selected, err := c.selectObjects(ctx, g)
	if err != nil {
		return GrantState{}, err
	}
	state := GrantState{Major: c.KnownMajor()}
	for _, group := range groups {
		differs := len(group.ACL.steps(g.Role, group.Owner, g.goal(state.Major))) > 0
		if !differs && selected.listed == nil {
			continue
		}
		for i := range group.Names {
			if object := group.at(i); selected.includes(object) && differs {
				state.Drift = append(state.Drift, Holding{object.String(), object.detail, group.ACL.access(g.Role)})
			}
		}
	}
	state.Missing = selected.missing()
	slices.SortFunc(state.Drift, func(a, b Holding) int { return cmp.Compare(a.Object, b.Object) })
	return state, nil
}

// startContainers checks what a grant cannot outlive.
func (c *Client) startContainers(ctx context.Context, g Grant) func() error {
	var checks []func() error
	for _, role := range []string{g.Role, g.Creator} {
		if role != "" {
			checks = append(checks, present(roleNames().start(ctx, c, c.home(g), role), "role", role))
		}
	}
	if g.Schema != "" {
		checks = append(checks, present(securablesOf(OnSchema, "true").start(ctx, c, g.Database, g.Schema), "schema", g.Schema))
	}
	if g.Type == OnDatabase {
		await := databases().start(ctx, c, c.options.Database, g.Database)
		checks = append(checks, func() error {
			found, err := await()
			database, err := first(found, err, "database", g.Database)
			if database.Invalid() {
				return database.invalidError()
			}
			return err
		})
	}
	return func() error {
		for _, check := range checks {
			if err := check(); err != nil {
				return err
			}
		}
		return nil
	}
}

func present[T any](await func() ([]T, error), kind, name string) func() error {
	return func() error {
		found, err := await()
		_, err = first(found, err, kind, name)
		return err
	}
}

func (c *Client) startObjects(ctx context.Context, g Grant) func() ([]securables, error) {
	switch {
	case g.Creator != "":
		await := defaultACLs().start(ctx, c, g.Database, g.Creator)
		return func() ([]securables, error) {
			found, err := await()
			return futureObjects(g, found, c.KnownMajor()), err
		}
	case g.Type == OnColumn:
		request := c.enqueue(ctx, g.Database, securablesNamed(OnColumn, g.Schema, g.Objects))
		return func() ([]securables, error) {
			result, err := request.wait(ctx)
			if err != nil {
				return nil, err
			}
			return decode[securables](result)
		}
	case g.inSchema():
		return securablesOf(g.Type, "true").start(ctx, c, g.Database, g.Schema)
	}
	return securablesOf(g.Type, "true").start(ctx, c, c.home(g), g.names()[0])
}
