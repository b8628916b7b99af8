package postgres

import (
	"errors"
	"fmt"
	"strconv"
	"testing"

	"golang.org/x/sync/errgroup"
)

// Every operation that needs a database to itself runs at once, with reads of those databases in between.
func TestOneConnectionServesEverything(t *testing.T) {
	eachAdmin(t, func(t *testing.T, s *testServer, admin string) {
		c, ctx := s.client(admin, 1), t.Context()
		createRoles(t, c, "keeper")
		s.sql("postgres", "ALTER ROLE "+admin+" CONNECTION LIMIT 2") // One may be on its way out.
		var group errgroup.Group
		for i := range 3 {
			group.Go(func() error {
				name := fmt.Sprint("orchard", i)
				copied, renamed := newDatabase(name+"_copy", "keeper"), newDatabase(name+"_renamed", "")
				copied.Template = name
				inspect := func(database string) error {
					_, err := c.ReadSchema(ctx, database, "barn")
					return err
				}
				err := c.CreateDatabase(ctx, newDatabase(name, "keeper"))
				_, created := c.CreateSchema(ctx, SchemaChange{Database: name, Name: "barn"}, false)
				return errors.Join(err, created, c.CreateDatabase(ctx, copied), inspect(copied.Name), inspect(name),
					c.UpdateDatabase(ctx, name, renamed, ""), inspect(renamed.Name), c.DropDatabase(ctx, renamed.Name))
			})
		}
		must(t, group.Wait())
		s.expect("postgres", "SELECT string_agg(datname, ' ' ORDER BY datname) FROM pg_database WHERE datname ~ 'orchard'",
			"orchard0_copy orchard1_copy orchard2_copy")
		s.expect("postgres", "SELECT count(*) FROM pg_roles WHERE rolname ~ '^terraform'", "0")
	})
}

func TestMoreDatabasesThanTheServerHasConnections(t *testing.T) {
	s := startServer(t, map[string]string{"max_connections": "6", "superuser_reserved_connections": "0"})
	c := s.client("postgres", 0)
	const count = 12
	for i := range count {
		must(t, c.CreateDatabase(t.Context(), newDatabase(strconv.Itoa(i), "")))
	}
	var group errgroup.Group
	for i := range 3 * count {
		group.Go(func() error {
			_, err := c.CreateSchema(t.Context(), SchemaChange{Database: strconv.Itoa(i % count), Name: fmt.Sprint("s", i)}, false)
			return err
		})
	}
	must(t, group.Wait())
	c.Close()
	s.expect("11", "SELECT count(*) FROM pg_namespace WHERE nspname ~ '^s[0-9]'", "3")
}

func TestProviderDatabaseAsTemplate(t *testing.T) {
	s := startServer(t, nil)
	c := s.client("postgres", 0)
	var group errgroup.Group
	for i := range 4 {
		group.Go(func() error {
			d := newDatabase(fmt.Sprint("copy", i), "")
			d.Template = "postgres"
			err := c.CreateRole(t.Context(), newRole(d.Name))
			return errors.Join(err, c.CreateDatabase(t.Context(), d))
		})
	}
	must(t, group.Wait())
	s.expect("postgres", "SELECT count(*) FROM pg_database WHERE datname ~ 'copy'", "4")
}

func TestServerRestartIsRiddenOutAndAnOutageIsNeverGone(t *testing.T) {
	s := startServer(t, nil)
	c := s.client("postgres", 0)
	createRoles(t, c, "before")
	must(t, s.Restart(t.Context()))
	createRoles(t, c, "after")
	s.expect("postgres", "SELECT count(*) FROM pg_roles WHERE rolname IN ('before', 'after')", "2")

	s.Stop()
	if _, err := s.client("postgres", 0).ReadSchema(t.Context(), "elsewhere", "barn"); err == nil || errors.Is(err, ErrNotFound) {
		t.Fatalf("a stopped server gave %v", err)
	}
}
