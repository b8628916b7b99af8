package postgres

import (
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

func TestPlanGrantStatements(t *testing.T) {
	grant := func(major int, to *Grant, objects ...securables) statement.Plan {
		plan, err := planGrant(major, nil, to, grantTargets{objects: objects, schemaOwner: "farmer"})
		must(t, err)
		return plan
	}
	apples := growersObjects(acl.OnTable, 0, "apples")
	weigh, sweep := growersObjects(acl.OnFunction, 0, "weigh", "weigh"), growersObjects(acl.OnProcedure, 0, "sweep")
	weigh.Details, sweep.Details = []string{"text", "integer"}, []string{""}
	onColumns, columns := grantToPicker(acl.OnColumn, acl.Select, "apples"), growersObjects(acl.OnColumn, acl.Update, "apples", "apples", "apples")
	onColumns.Columns, columns.Details = []string{"id", "Kind"}, []string{"id", "Kind", "price"}
	checkPlans(t, []planCase{{
		reason: "ALL has no MAINTAIN before PostgreSQL 17",
		plan:   grant(16, grantToPicker(acl.OnTable, acl.All, "apples"), apples),
		script: `-- In database "orchard":
			GRANT SELECT, INSERT, UPDATE, DELETE, TRUNCATE, REFERENCES, TRIGGER ON TABLE "barn"."apples" TO "picker";`,
	}, {
		reason: "ALL has MAINTAIN from PostgreSQL 17",
		plan:   grant(17, grantToPicker(acl.OnTable, acl.All, "apples"), apples),
		script: `-- In database "orchard":
			GRANT SELECT, INSERT, UPDATE, DELETE, TRUNCATE, REFERENCES, TRIGGER, MAINTAIN ON TABLE "barn"."apples" TO "picker";`,
	}, {
		reason: "no privileges for public takes away a database's built-in privileges",
		plan:   grant(16, &Grant{Role: "public", Database: `The "Orchard"`, Type: acl.OnDatabase, Exclusive: true}, growersObjects(acl.OnDatabase, 0, `The "Orchard"`)),
		script: `-- In database "orchard":
			REVOKE CONNECT, TEMPORARY ON DATABASE "The ""Orchard""" FROM "public";`,
		rights: []string{"grower"},
	}, {
		reason: "a schema is named by itself",
		plan:   grant(16, grantToPicker(acl.OnSchema, acl.Usage), growersObjects(acl.OnSchema, 0, "barn")),
		script: `-- In database "orchard":
			GRANT USAGE ON SCHEMA "barn" TO "picker";`,
	}, {
		reason: "a wrapper is in no schema",
		plan:   grant(16, grantToPicker(acl.OnWrapper, acl.Usage, "postgres_fdw"), growersObjects(acl.OnWrapper, 0, "postgres_fdw")),
		script: `-- In database "orchard":
			GRANT USAGE ON FOREIGN DATA WRAPPER "postgres_fdw" TO "picker";`,
	}, {
		reason: "a foreign server is in no schema",
		plan:   grant(16, grantToPicker(acl.OnServer, acl.Usage, "far"), growersObjects(acl.OnServer, 0, "far")),
		script: `-- In database "orchard":
			GRANT USAGE ON FOREIGN SERVER "far" TO "picker";`,
	}, {
		reason: "a grant on all sequences passes over tables",
		plan:   grant(16, grantToPicker(acl.OnSequence, acl.Usage), apples, growersObjects(acl.OnSequence, 0, "ids")),
		script: `-- In database "orchard":
			GRANT USAGE ON ALL SEQUENCES IN SCHEMA "barn" TO "picker";`,
	}, {
		reason: "a bare name stands for all overloads, and routines include procedures",
		plan:   grant(16, grantToPicker(acl.OnRoutine, acl.Execute, "weigh", "sweep"), weigh, sweep),
		script: `-- In database "orchard":
			GRANT EXECUTE ON ROUTINE "barn"."sweep"(), "barn"."weigh"(integer), "barn"."weigh"(text) TO "picker";`,
	}, {
		reason: "a signature stands for one overload",
		plan:   grant(16, grantToPicker(acl.OnFunction, acl.Execute, "weigh(int)"), weigh),
		script: `-- In database "orchard":
			GRANT EXECUTE ON FUNCTION "barn"."weigh"(integer) TO "picker";`,
	}, {
		reason: "a grant on columns leaves their other privileges alone",
		plan:   grant(16, onColumns, columns),
		script: `-- In database "orchard", in one transaction:
			GRANT SELECT ("Kind") ON TABLE "barn"."apples" TO "picker";
			GRANT SELECT ("id") ON TABLE "barn"."apples" TO "picker";`,
	}, {
		reason: "only its grantor can revoke a privilege or a grant option",
		plan: grant(16, grantToPicker(acl.OnTable, acl.Select, "apples"), securables{Kind: acl.OnTable, Owner: "grower", Names: []string{"apples"}, ACL: acl.List{
			"picker": {{Grantor: "grower", Privilege: acl.Select, Grantable: true}, {Grantor: "foreman", Privilege: acl.Delete}},
		}}),
		script: `-- In database "orchard", in one transaction:
			SET LOCAL ROLE "foreman";
			REVOKE DELETE ON TABLE "barn"."apples" FROM "picker";
			SET LOCAL role TO DEFAULT;
			REVOKE GRANT OPTION FOR SELECT ON TABLE "barn"."apples" FROM "picker";`,
		rights: []string{"farmer", "foreman", "grower"},
	}})
}

func TestPlanGrantGivesColumnsBackWhatARevokeOnTheirTableTakes(t *testing.T) {
	columns := growersObjects(acl.OnColumn, acl.Select|acl.Update, "apples", "pears")
	columns.Details = []string{"kind", "kind"}
	plan, err := planGrant(16, grantToPicker(acl.OnTable, acl.Select, "apples"), nil,
		grantTargets{objects: []securables{growersObjects(acl.OnTable, acl.Select, "apples")}, columns: []securables{columns}})
	must(t, err)
	checkPlans(t, []planCase{{
		reason: "other privileges and other tables lose nothing",
		plan:   plan,
		script: `-- In database "orchard", in one transaction:
			REVOKE SELECT ON TABLE "barn"."apples" FROM "picker";
			GRANT SELECT ("kind") ON TABLE "barn"."apples" TO "picker";`,
	}})
}

func TestPlanDefaultPrivileges(t *testing.T) {
	plan := func(g Grant, remove bool, stored ...defaultACL) statement.Plan {
		g.Creator, g.Exclusive = "Grower", true
		from, to := (*Grant)(nil), &g
		if remove {
			from, to = to, from
		}
		planned, err := planGrant(16, from, to, grantTargets{objects: []securables{futureObjects(g, stored, 16)}})
		must(t, err)
		return planned
	}
	read := acl.Access{Held: acl.Select}
	ownersEntry := defaultACL{Schema: "barn", Type: acl.OnTable, ACL: acl.List{"Grower": {{Grantor: "Grower", Privilege: acl.Select}}}}
	checkPlans(t, []planCase{{
		reason: "default privileges need the creator's rights",
		plan:   plan(Grant{Role: "picker", Schema: "barn", Type: acl.OnTable, Access: acl.NewAccess(acl.Select, true)}, false),
		script: `-- In database "orchard":
			ALTER DEFAULT PRIVILEGES FOR ROLE "Grower" IN SCHEMA "barn" GRANT SELECT ON TABLES TO "picker" WITH GRANT OPTION;`,
		rights: []string{"Grower"},
	}, {
		reason: "a database without an entry has the built-in privileges",
		plan:   plan(Grant{Role: "public", Type: acl.OnFunction}, false),
		script: `-- In database "orchard":
			ALTER DEFAULT PRIVILEGES FOR ROLE "Grower" REVOKE EXECUTE ON FUNCTIONS FROM "public";`,
	}, {
		reason: "a schema has no built-in privileges to revoke",
		plan:   plan(Grant{Role: "public", Schema: "barn", Type: acl.OnFunction}, false),
	}, {
		reason: "a removal leaves the creator its own privileges in the whole database",
		plan:   plan(Grant{Role: "Grower", Type: acl.OnTable, Access: read}, true),
	}, {
		reason: "a removal revokes the creator's entry in a schema, which only adds to its own privileges",
		plan:   plan(Grant{Role: "Grower", Schema: "barn", Type: acl.OnTable, Access: read}, true, ownersEntry),
		script: `-- In database "orchard":
			ALTER DEFAULT PRIVILEGES FOR ROLE "Grower" IN SCHEMA "barn" REVOKE SELECT ON TABLES FROM "Grower";`,
	}})
}

func TestPlanGrantErrors(t *testing.T) {
	sweep := growersObjects(acl.OnProcedure, 0, "sweep")
	targets := grantTargets{objects: []securables{growersObjects(acl.OnTable, 0, "apples"), sweep}}
	for _, c := range []struct {
		reason string
		grant  *Grant
		want   string
	}{
		{"MAINTAIN came with 17", grantToPicker(acl.OnTable, acl.Maintain), "the MAINTAIN privilege needs PostgreSQL 17 or later, and the server runs 16"},
		{"each missing table is named", grantToPicker(acl.OnTable, acl.Select, "plums", "apples", "figs"), `table "figs", "plums" does not exist in schema "barn"`},
		{"a procedure is no function", grantToPicker(acl.OnFunction, acl.Execute, "sweep"), `function "sweep" does not exist in schema "barn"`},
		{"a foreign server is in no schema", grantToPicker(acl.OnServer, acl.Usage, "far"), `foreign_server "far" does not exist`},
	} {
		if plan, err := planGrant(16, nil, c.grant, targets); err == nil || err.Error() != c.want || len(plan.Steps) > 0 {
			t.Errorf("%s: got %v and %d steps, want %s", c.reason, err, len(plan.Steps), c.want)
		}
	}
}

func TestPlanGrantOnObjectsToCome(t *testing.T) {
	preview := func(g *Grant, schemaIsNew bool) statement.Plan {
		return planGrantOnObjectsToCome(grantChange{Grant: *g, to: newSelection(*g, nil)}, grantTargets{}, schemaIsNew, serverOfVersion(16))
	}
	checkPlans(t, []planCase{{
		reason: "the same apply may fill a new schema",
		plan:   preview(grantToPicker(acl.OnTable, acl.Select), true),
		script: `-- In database "orchard", only if schema "barn" has any tables by then:
			GRANT SELECT ON ALL TABLES IN SCHEMA "barn" TO "picker";`,
	}, {
		reason: "an existing schema is taken as it is",
		plan:   preview(grantToPicker(acl.OnTable, acl.Select), false),
	}, {
		reason: "listed objects are not guessed at",
		plan:   preview(grantToPicker(acl.OnTable, acl.Select, "apples"), true),
	}, {
		reason: "a new table has nothing to revoke",
		plan:   preview(grantToPicker(acl.OnTable, 0), true),
	}})
}
