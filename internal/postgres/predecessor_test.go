package postgres

import (
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

func predecessorGiving(grantee string, privileges acl.Privileges) Predecessor {
	old := Predecessor{ACL: acl.List{}}
	old.ACL.Add(grantee, "grower", privileges)
	return old
}

func TestPlanAsClosedAs(t *testing.T) {
	orchard, fresh := databaseObject("orchard"), acl.Builtin(acl.OnDatabase, "farmer", 16)
	fresh.Add("Crew", "farmer", acl.Connect)
	plan := func(predecessors ...Predecessor) statement.Plan {
		return statement.InTransaction("postgres", planAsClosedAs(predecessors, orchard, `DATABASE "orchard"`, fresh, "farmer", "farmer")...)
	}
	open := predecessorGiving(acl.Public, acl.Connect|acl.Temporary)
	checkPlans(t, []planCase{{
		reason: "an object that replaces nothing keeps the server's defaults",
		plan:   plan(),
	}, {
		reason: "what PUBLIC had, every role had, and the owner keeps its own",
		plan:   plan(open),
	}, {
		reason: "only the excess goes",
		plan:   plan(predecessorGiving(acl.Public, acl.Connect)),
		script: `-- In database "postgres":
			REVOKE TEMPORARY ON DATABASE "orchard" FROM "public";`,
		rights: []string{"farmer"}, effects: []statement.Effect{{Verb: statement.Closes, Object: orchard, Privileges: acl.Temporary}},
	}, {
		reason: "a role keeps what it had, and is given nothing more",
		plan:   plan(predecessorGiving("Crew", acl.Connect|acl.Create)),
		script: `-- In database "postgres":
			REVOKE CONNECT, TEMPORARY ON DATABASE "orchard" FROM "public";`,
	}, {
		reason: "what any predecessor withheld is withheld",
		plan:   plan(open, predecessorGiving(acl.Public, acl.Temporary), open),
		script: `-- In database "postgres", in one transaction:
			REVOKE CONNECT ON DATABASE "orchard" FROM "Crew";
			REVOKE CONNECT ON DATABASE "orchard" FROM "public";`,
		effects: []statement.Effect{{Verb: statement.Closes, Object: orchard, Privileges: acl.Connect}},
	}})
}
