package postgres

import (
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

func TestPlanForeignServer(t *testing.T) {
	alter := func(have, want ForeignServer) statement.Plan {
		return statement.InTransaction("postgres", planForeignServerAlter(have, want, "postgres")...)
	}
	far := ForeignServer{Name: "far", Version: "15", Owner: "farmer", Options: Pairs{"host": "a", "port": "5432", "dbname": "orchard"}}
	object := foreignServerObject("postgres", "far")
	checkPlans(t, []planCase{{
		reason: "a server without options has no OPTIONS clause",
		plan:   planForeignServerCreate(ForeignServer{Name: `Far "Away"`, Wrapper: "postgres_fdw"}, "postgres"),
		script: `-- In database "postgres":
			CREATE SERVER "Far ""Away""" FOREIGN DATA WRAPPER "postgres_fdw";`,
		rights: []string{},
	}, {
		reason: "the version and the owner follow in the same transaction, and only secret options are masked",
		plan: planForeignServerCreate(ForeignServer{
			Name: "far", Wrapper: "s3", Type: "Ann's", Version: "2", Owner: "farmer", Options: Pairs{"host": "a", "api_key": "hunter2"},
		}, "postgres"),
		script: `-- In database "postgres", in one transaction:
			CREATE SERVER "far" TYPE 'Ann''s' FOREIGN DATA WRAPPER "s3" OPTIONS ("api_key" '(hidden)', "host" 'a');
			ALTER SERVER "far" VERSION '2';
			ALTER SERVER "far" OWNER TO "farmer";`,
		sent: `CREATE SERVER "far" TYPE 'Ann''s' FOREIGN DATA WRAPPER "s3" OPTIONS ("api_key" 'hunter2', "host" 'a')`, secrets: []string{"hunter2"},
		rights: []string{"farmer"}, effects: []statement.Effect{object.Created(""), object.GivenTo("farmer")},
	}, {
		reason: "an unchanged server whose owner is not managed needs nothing",
		plan:   alter(far, ForeignServer{Name: "far", Version: "15", Options: far.Options}),
	}, {
		reason: "only the options that differ are dropped, set or added",
		plan:   alter(far, ForeignServer{Name: "far", Version: "15", Options: Pairs{"host": "b", "dbname": "orchard", "token": "hunter2"}}),
		script: `-- In database "postgres":
			ALTER SERVER "far" OPTIONS (DROP "port", SET "host" 'b', "token" '(hidden)');`,
		sent: `ALTER SERVER "far" OPTIONS (DROP "port", SET "host" 'b', "token" 'hunter2')`, secrets: []string{"hunter2"},
		rights: []string{"farmer"},
	}, {
		reason: "an empty version is removed, and the rename comes last",
		plan:   alter(far, ForeignServer{Name: "near", Owner: "heir", Options: far.Options}),
		script: `-- In database "postgres", in one transaction:
			ALTER SERVER "far" VERSION NULL;
			ALTER SERVER "far" OWNER TO "heir";
			ALTER SERVER "far" RENAME TO "near";`,
		rights: []string{"farmer", "heir"}, effects: []statement.Effect{object.GivenTo("heir"), object.Renamed("near")},
	}, {
		reason: "a plain drop reaches no table",
		plan:   planForeignServerDrop(far, false, nil, "postgres"),
		script: `-- In database "postgres":
			DROP SERVER "far" RESTRICT;`,
		rights: []string{"farmer"}, effects: []statement.Effect{object.Dropped()},
	}, {
		reason: "a cascade locks the foreign tables",
		plan:   planForeignServerDrop(far, true, nil, "postgres"),
		script: `-- In database "postgres":
			DROP SERVER "far" CASCADE; -- blocks reads and writes of the tables that depend on server "far"`,
	}})
}
