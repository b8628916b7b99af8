package postgres

import "context"

// GrantState compares a grant with the server.
type GrantState struct {
	// Missing lists the named objects, or columns as table.column, that do not exist.
	Missing []string
	// Differing counts the objects on which the role holds something else than the grant says.
	Differing int
	// Example describes the first of them by name, and Held is what the role holds there, as far as the grant cares.
	Example string
	Held    Access
	// Uniform says that the role holds exactly that on every object of the grant.
	Uniform bool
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
	return selected.compare(groups, c.KnownMajor()), nil
}

func (s *selection) compare(groups []securables, major int) GrantState {
	var (
		state   GrantState
		example securable
		kinds   = map[Access]bool{}
	)
	for _, group := range groups {
		g := s.goalOn(group.Kind, major)
		held := group.ACL.access(s.Role).within(g.scope | g.want.Held)
		differs := len(group.ACL.steps(s.Role, group.Owner, g)) > 0
		for i := range group.Names {
			object := group.at(i)
			if !s.includes(object) {
				continue
			}
			kinds[held] = true
			if !differs {
				continue
			}
			if state.Differing++; state.Differing == 1 || object.name+object.detail < example.name+example.detail {
				example, state.Example, state.Held = object, object.String(), held
			}
		}
	}
	state.Missing, state.Uniform = s.missing(), len(kinds) == 1
	return state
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
