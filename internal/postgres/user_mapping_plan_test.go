package postgres

import (
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

func TestPlanUserMapping(t *testing.T) {
	signIn := UserMapping{User: "Picker", Server: "Far", Options: Pairs{"user": "remote", "password": "it's"}}
	checkPlans(t, []planCase{{
		reason: "every value is masked and kept out of the server's log, but an error may name the remote user",
		plan:   planUserMapping(signIn, false, "farmer", "postgres"),
		script: `-- In database "postgres":
			CREATE USER MAPPING FOR "Picker" SERVER "Far" OPTIONS ("password" '(hidden)', "user" '(hidden)');`,
		sent:    `CREATE USER MAPPING FOR "Picker" SERVER "Far" OPTIONS ("password" 'it''s', "user" 'remote')`,
		secrets: []string{"it's"}, unlogged: true, rights: []string{"farmer"},
	}, {
		reason: "a mapping is swapped in one transaction, because its old options may be unreadable",
		plan:   planUserMapping(UserMapping{User: "public", Server: "far"}, true, "farmer", "postgres"),
		script: `-- In database "postgres", in one transaction:
			DROP USER MAPPING IF EXISTS FOR "public" SERVER "far";
			CREATE USER MAPPING FOR "public" SERVER "far";`,
		unlogged: true, adopts: true,
	}, {
		reason: "a drop needs the server's owner, and holds no secret",
		plan:   statement.InTransaction("postgres", planUserMappingDrop(signIn, "farmer")),
		script: `-- In database "postgres":
			DROP USER MAPPING IF EXISTS FOR "Picker" SERVER "Far";`,
		rights: []string{"farmer"},
	}})
}
