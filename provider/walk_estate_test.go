package provider_test

import (
	_ "embed"
	"fmt"
	"strings"
	"testing"
	"text/template"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
)

const (
	entryIndex         = "postgresql_index.entry"
	outflowPublication = "postgresql_publication.outflow"
)

//go:embed testdata/walk/unmanaged.sql
var unmanagedSQL string

// walkEstate is the small estate with a unique index, arguments that come and go, and unmanaged objects around it.
type walkEstate struct {
	smallEstate
	InCrew, Tuned, Partial bool
	// Listing is the argument with which the publication lists its table, if it does.
	Listing string
	// Mistake is the address of a resource whose arguments the server will refuse.
	Mistake string
}

func newWalkEstate() walkEstate {
	return walkEstate{smallEstate: newSmallEstate(), InCrew: true, Tuned: true, Listing: "tables"}
}

func (s walkEstate) config(t *testing.T) string {
	t.Helper()
	var config strings.Builder
	if err := template.Must(template.ParseFiles("testdata/walk/estate.tf.tmpl")).Execute(&config, s); err != nil {
		t.Fatal(err)
	}
	return config.String()
}

// script gives a psql script the estate's names as variables.
func (s walkEstate) script(sql string) string {
	return fmt.Sprintf("\\set db %s\n\\set barn %s\n\\set keeper %s\n\\set picker %s\n\\set crew %s\n%s", s.Database, s.Schema, s.Keeper, s.Picker, s.Crew, sql)
}

func (s walkEstate) build(t *testing.T, e *acctest.Env) {
	t.Helper()
	e.SQL(pg, "CREATE ROLE auditor; CREATE ROLE heir; CREATE SCHEMA yard; CREATE TABLE yard.ledger AS SELECT generate_series(1, 4) AS id, 1 AS shelf")
	e.Config(s.config(t))
	e.Apply()
	s.restoreUnmanaged(e)
}

// restoreUnmanaged also drops what a rename has left behind, so that a step does not depend on the ones before it.
func (s walkEstate) restoreUnmanaged(e *acctest.Env) {
	e.SQL(pg, s.script("GRANT :crew TO auditor"))
	e.SuperSQL(pg, s.script("DROP DATABASE IF EXISTS orchard_moved; DROP INDEX IF EXISTS yard.entry_moved;\n"+unmanagedSQL+
		"\\connect :db\nDROP SCHEMA IF EXISTS barn_moved CASCADE;\n"+unmanagedSQL))
}

// expectOnServer checks that the server has all that is configured, and that no old or temporary role is left.
func (s walkEstate) expectOnServer(e *acctest.Env) {
	e.Expect(s.Database, s.script(fmt.Sprintf(`
		SELECT pg_encoding_to_char(encoding), datconnlimit, datdba::regrole, nspowner::regrole, proowner::regrole,
			(proconfig IS NOT NULL)::text, pg_has_role(:'picker', :'crew', 'MEMBER')::text,
			has_schema_privilege(:'crew', n.oid, 'USAGE'), has_database_privilege(:'crew', datname, 'CREATE'),
			(SELECT bool_and(has_table_privilege(:'crew', oid, '%s')) IS NOT FALSE FROM pg_class WHERE relnamespace = n.oid),
			(SELECT count(*) FROM pg_default_acl), (SELECT count(*) FROM pg_publication),
			(SELECT string_agg(rolname, ' ' ORDER BY rolname) FROM pg_roles WHERE rolname !~ '^(pg|rds)_' AND rolname NOT IN ('postgres', '%s'))
		FROM pg_database, pg_namespace n JOIN pg_proc ON pronamespace = n.oid WHERE datname = :'db' AND nspname = :'barn';
		\connect postgres
		SELECT pubname, EXISTS (SELECT FROM pg_publication_tables)::text, indisvalid, (indpred IS NOT NULL)::text,
			(SELECT count(*) FROM pg_class WHERE relnamespace = 'yard'::regnamespace AND relkind = 'i' AND relname <> 'entry_moved')
		FROM pg_publication, pg_index WHERE indexrelid = 'yard.entry'::regclass`, s.Privilege, e.Admin())),
		fmt.Sprintf("%s|%d|%s|%[3]s|%[3]s|%t|%t|t|t|t|1|1|auditor %s heir %[3]s %[7]s\noutflow|%t|t|%t|1",
			s.Encoding, s.Limit, s.Keeper, s.Tuned, s.InCrew, s.Crew, s.Picker, s.Listing != "", s.Partial))
}
