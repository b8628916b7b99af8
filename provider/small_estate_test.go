package provider_test

import (
	"flag"
	"fmt"
	"html/template"
	"strings"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
)

var (
	long = flag.Bool("long", false, "run the seeded tests at length")
	seed = flag.Uint64("seed", 1, "seed of the random walk")
)

// smallEstate is a database with a role, a schema and what hangs off them, and every value that a test may change.
type smallEstate struct {
	Database, Schema, Keeper, Picker, Crew string
	Encoding, Returns, Password, Privilege string
	Limit                                  int
	Grantable                              bool
}

func newSmallEstate() smallEstate {
	return smallEstate{
		Database: "orchard", Schema: "barn", Keeper: "keeper", Picker: "picker", Crew: "crew",
		Encoding: "UTF8", Returns: "int", Password: "first", Privilege: "SELECT", Limit: 10,
	}
}

func (s smallEstate) config(t *testing.T) string {
	t.Helper()
	var config strings.Builder
	if err := template.Must(template.ParseFiles("testdata/small-estate.tf.tmpl")).Execute(&config, s); err != nil {
		t.Fatal(err)
	}
	return config.String()
}

// expectOnServer checks the estate by the server's own account, and that nothing temporary is left.
func (s smallEstate) expectOnServer(e *acctest.Env) {
	e.Expect(s.Database, fmt.Sprintf(`
		SELECT pg_encoding_to_char(encoding), datconnlimit, datdba::regrole, (SELECT nspowner::regrole FROM pg_namespace WHERE nspname = '%[1]s'),
			pg_has_role('%[2]s', '%[3]s', 'MEMBER'), has_schema_privilege('%[3]s', '%[1]s', 'USAGE'), has_database_privilege('%[3]s', datname, 'CREATE'),
			has_function_privilege('public', '%[1]s.weigh()', 'EXECUTE'), (SELECT count(*) FROM pg_default_acl), (SELECT count(*) FROM pg_publication),
			(SELECT bool_and(has_table_privilege('%[3]s', c.oid, '%[4]s')) IS NOT FALSE FROM pg_class c WHERE relnamespace = '%[1]s'::regnamespace),
			(SELECT count(*) FROM pg_roles WHERE rolname ~ '^terraform')
		FROM pg_database WHERE datname = current_database()`, s.Schema, s.Picker, s.Crew, s.Privilege),
		fmt.Sprintf("%s|%d|%s|%[3]s|t|t|t|f|1|1|t|0", s.Encoding, s.Limit, s.Keeper))
}
