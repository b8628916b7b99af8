package postgres

import (
	"errors"
	"fmt"
	"strconv"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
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
					_, err := ReadSchema(ctx, c.Reader(), database, "barn")
					return err
				}
				err := c.apply(ctx, CreateDatabase(newDatabase(name, "keeper")))
				created := c.apply(ctx, CreateSchema(SchemaChange{Database: name, Name: "barn"}, false, noOtherGrants))
				return errors.Join(err, created, c.apply(ctx, CreateDatabase(copied)), inspect(copied.Name), inspect(name),
					c.apply(ctx, UpdateDatabase(name, renamed, "")), inspect(renamed.Name), c.apply(ctx, DropDatabase(renamed.Name, 0)))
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
		must(t, c.apply(t.Context(), CreateDatabase(newDatabase(strconv.Itoa(i), ""))))
	}
	var group errgroup.Group
	for i := range 3 * count {
		group.Go(func() error {
			err := c.apply(t.Context(), CreateSchema(SchemaChange{Database: strconv.Itoa(i % count), Name: fmt.Sprint("s", i)}, false, noOtherGrants))
			return err
		})
	}
	must(t, group.Wait())
	// psql might find the server still full.
	rows, err := c.Reader().Start(t.Context(), "11", statement.Select("SELECT FROM pg_namespace WHERE nspname ~ '^s[0-9]'"))()
	if must(t, err); len(rows) != 3 {
		t.Errorf("the last database has %d schemas", len(rows))
	}
}

func TestProviderDatabaseAsTemplate(t *testing.T) {
	s := startServer(t, nil)
	c := s.client("postgres", 0)
	var group errgroup.Group
	for i := range 4 {
		group.Go(func() error {
			d := newDatabase(fmt.Sprint("copy", i), "")
			d.Template = "postgres"
			err := c.apply(t.Context(), CreateRole(plainRole(d.Name)))
			return errors.Join(err, c.apply(t.Context(), CreateDatabase(d)))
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
	if _, err := ReadSchema(t.Context(), s.client("postgres", 0).Reader(), "elsewhere", "barn"); err == nil || errors.Is(err, pgerror.ErrNotFound) {
		t.Fatalf("a stopped server gave %v", err)
	}
}
