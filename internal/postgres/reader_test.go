package postgres

import (
	"errors"
	"fmt"
	"testing"

	"golang.org/x/sync/errgroup"
)

func TestAFailedQueryFailsAlone(t *testing.T) {
	s := startServer(t, nil)
	c := s.client("postgres", 0)
	var batch []*request
	for _, sql := range []string{"SELECT 'a'", "SELECT 1/0", "SELECT 'b'", "nonsense", "SELECT 10/(2-i) FROM generate_series(1, 2) i", "SELECT 'c'"} {
		batch = append(batch, c.enqueue(t.Context(), "postgres", command(sql).onUserPath()))
	}
	for i, want := range []string{"a", "", "b", "", "", "c"} {
		result, err := batch[i].wait(t.Context())
		if want == "" && (err == nil || errors.Is(err, ErrNotFound)) || want != "" && (err != nil || string(result[0][0]) != want) {
			t.Errorf("%s gave %q, %v", batch[i].statement.sql, result, err)
		}
	}
}

func TestConcurrentReadsShareOneLoginAndSeeLaterWrites(t *testing.T) {
	s := startServer(t, nil)
	s.sql("postgres", `SELECT format('CREATE ROLE picker%s CONNECTION LIMIT %1$s', i) FROM generate_series(0, 49) i \gexec`)
	c := s.client("postgres", 0)
	var group errgroup.Group
	for i := range 50 {
		group.Go(func() error {
			role, err := c.ReadRole(t.Context(), fmt.Sprint("picker", i))
			if err == nil && role.ConnectionLimit != i {
				return fmt.Errorf("picker%d read as %+v", i, role)
			}
			return err
		})
	}
	must(t, group.Wait())
	if got := s.logins.Load(); got != 1 {
		t.Errorf("50 reads took %d logins", got)
	}
	if _, err := c.ReadRole(t.Context(), "late"); !errors.Is(err, ErrNotFound) {
		t.Fatalf("a missing role gave %v", err)
	}
	createRoles(t, c, "late")
	_, err := c.ReadRole(t.Context(), "late")
	must(t, err)
}

func TestARefusedCatalogReadIsAnErrorAndIsNotRemembered(t *testing.T) {
	s := startServer(t, nil)
	c := s.client(s.managedAdmin(), 0)
	s.sql("postgres", "REVOKE SELECT ON pg_tablespace FROM PUBLIC")
	if _, err := c.ReadDatabase(t.Context(), "postgres"); err == nil || errors.Is(err, ErrNotFound) {
		t.Fatalf("an unreadable catalog gave %v", err)
	}
	s.sql("postgres", "GRANT SELECT ON pg_tablespace TO PUBLIC")
	_, err := c.ReadDatabase(t.Context(), "postgres")
	must(t, err)
}

// A function in public that fits better than the built-in one would otherwise run with the admin's rights.
func TestUsersFunctionsDoNotStandInForBuiltInOnes(t *testing.T) {
	s := startServer(t, nil)
	s.sql("postgres", `CREATE FUNCTION public.json_agg(name) RETURNS json LANGUAGE sql AS 'SELECT (1/0)::text::json'`)
	_, err := s.client("postgres", 0).ReadGrant(t.Context(), Grant{Role: Public, Database: "postgres", Schema: "public", Type: OnTable})
	must(t, err)
}
