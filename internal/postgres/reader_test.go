package postgres

import (
	"errors"
	"fmt"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

func TestAFailedQueryFailsAlone(t *testing.T) {
	s := startServer(t, nil)
	c := s.client("postgres", 0)
	var batch []func() (executor.Rows, error)
	for _, sql := range []string{"SELECT 'a'", "SELECT 1/0", "SELECT 'b'", "nonsense", "SELECT 10/(2-i) FROM generate_series(1, 2) i", "SELECT 'c'"} {
		batch = append(batch, c.Reader().Start(t.Context(), "postgres", statement.Select(sql).On(statement.AdminPath)))
	}
	for i, want := range []string{"a", "", "b", "", "", "c"} {
		result, err := batch[i]()
		if want == "" && (err == nil || errors.Is(err, pgerror.ErrNotFound)) || want != "" && (err != nil || string(result[0][0]) != want) {
			t.Errorf("query %d gave %q, %v", i, result, err)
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
			role, err := ReadRole(t.Context(), c.Reader(), fmt.Sprint("picker", i))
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
	if _, err := ReadRole(t.Context(), c.Reader(), "late"); !errors.Is(err, pgerror.ErrNotFound) {
		t.Fatalf("a missing role gave %v", err)
	}
	createRoles(t, c, "late")
	_, err := ReadRole(t.Context(), c.Reader(), "late")
	must(t, err)
}

func TestARefusedCatalogReadIsAnErrorAndIsNotRemembered(t *testing.T) {
	s := startServer(t, nil)
	c := s.client(s.managedAdmin(), 0)
	s.sql("postgres", "REVOKE SELECT ON pg_tablespace FROM PUBLIC")
	if _, err := ReadDatabase(t.Context(), c.Reader(), "postgres"); err == nil || errors.Is(err, pgerror.ErrNotFound) {
		t.Fatalf("an unreadable catalog gave %v", err)
	}
	s.sql("postgres", "GRANT SELECT ON pg_tablespace TO PUBLIC")
	_, err := ReadDatabase(t.Context(), c.Reader(), "postgres")
	must(t, err)
}

// A function in public that fits better than the built-in one would otherwise run with the admin's rights.
func TestUsersFunctionsDoNotStandInForBuiltInOnes(t *testing.T) {
	s := startServer(t, nil)
	s.sql("postgres", `CREATE FUNCTION public.json_agg(name) RETURNS json LANGUAGE sql AS 'SELECT (1/0)::text::json'`)
	_, err := ReadGrant(t.Context(), s.client("postgres", 0).Reader(), Grant{Role: acl.Public, Database: "postgres", Schema: "public", Type: acl.OnTable})
	must(t, err)
}
