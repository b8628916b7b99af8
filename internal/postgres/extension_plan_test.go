package postgres

import (
	"slices"
	"strings"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

func TestPlanExtension(t *testing.T) {
	bare := Extension{Database: "orchard", Name: "uuid-ossp"}
	have := Extension{Database: "orchard", Name: "uuid-ossp", Schema: "public", Version: "1.0", Owner: "installer"}
	moved := Extension{Database: "orchard", Name: "uuid-ossp", Schema: "Barn", Version: "1.1"}
	checkPlans(t, []planCase{{
		reason: "the schema and the version can be left to the server",
		plan:   planExtension(nil, bare, false, ""),
		script: `-- In database "orchard":
			CREATE EXTENSION "uuid-ossp";`,
		rights: []string{"pg_database_owner"}, effects: []statement.Effect{bare.object().Created("")},
	}, {
		reason: "an extension in a schema also needs the schema's owner",
		plan:   planExtension(nil, moved, true, "farmer"),
		script: `-- In database "orchard":
			CREATE EXTENSION "uuid-ossp" SCHEMA "Barn" VERSION '1.1' CASCADE;`,
		rights: []string{"farmer", "pg_database_owner"},
	}, {
		reason: "an installed extension is adopted as it is",
		plan:   planExtension(&have, bare, true, ""),
		adopts: true,
	}, {
		reason: "the same schema and version need nothing",
		plan:   planExtension(&have, have, false, "farmer"),
		adopts: true,
	}, {
		reason: "a move and an update need the extension's owner, and may lock the extension's tables",
		plan:   planExtension(&have, moved, false, "farmer"),
		script: `-- In database "orchard", in one transaction:
			ALTER EXTENSION "uuid-ossp" SET SCHEMA "Barn"; -- blocks reads and writes of any tables of extension "uuid-ossp"
			ALTER EXTENSION "uuid-ossp" UPDATE TO '1.1'; -- blocks reads and writes of any tables of extension "uuid-ossp"`,
		rights: []string{"farmer", "installer", "pg_database_owner"}, adopts: true,
	}})
}

func TestPlanExtensionDrop(t *testing.T) {
	have, dependents := Extension{Database: "orchard", Name: "hstore", Owner: "installer"}, []string{"column tags of table apples"}
	cascade := planExtensionDrop(have, true, dependents)
	checkPlans(t, []planCase{{
		reason: "a plain drop locks only the extension's own tables",
		plan:   planExtensionDrop(have, false, nil),
		script: `-- In database "orchard":
			DROP EXTENSION "hstore" RESTRICT; -- blocks reads and writes of any tables of extension "hstore"`,
		rights: []string{"installer"}, effects: []statement.Effect{have.object().Dropped()},
	}, {
		reason: "a cascade locks the tables that use the extension",
		plan:   cascade,
		script: `-- In database "orchard":
			DROP EXTENSION "hstore" CASCADE; -- blocks reads and writes of the tables that depend on extension "hstore"`,
	}})
	if got := cascade.Statements()[0].Cascades; !slices.Equal(got, dependents) {
		t.Errorf("the cascade also drops %q, want %q", got, dependents)
	}
}

func TestPlanClosedObjects(t *testing.T) {
	create := planExtension(nil, Extension{Database: "orchard", Name: "dblink"}, false, "farmer")
	if got := planClosedObjects(create, "dblink", Predecessor{}).Statements(); len(got) != 1 {
		t.Errorf("an extension that nobody has closed gets %v", got)
	}
	plan := planClosedObjects(create, "dblink", Predecessor{Closed: []string{"dblink{text}", "it's{}"}})
	if got := plan.Statements(); len(plan.Steps) != 1 || len(got) != 2 || !strings.Contains(got[1].SQL, `IN (''dblink{text}'', ''it''''s{}'')`) {
		t.Errorf("the objects are not closed in the transaction that makes them:\n%s", plan.Script())
	}
}
