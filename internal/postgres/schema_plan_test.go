package postgres

import (
	"slices"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

func TestPlanSchema(t *testing.T) {
	plan := func(have Schema, create bool, want SchemaChange, others ...Grant) statement.Plan {
		want.Database = "orchard"
		planned, _ := planSchema(have, create, want, func(string) []Grant { return others }, serverOfVersion(16))
		return planned
	}
	usage, both := acl.Access{Held: acl.Usage}, acl.Access{Held: acl.Usage | acl.Create}
	barn := Schema{Name: "barn", Owner: "farmer", Comment: "Hay", ACL: acl.Builtin(acl.OnSchema, "farmer", 16)}
	barn.ACL.Add("picker", "farmer", acl.Usage|acl.Create)
	checkPlans(t, []planCase{{
		reason: "a new schema needs CREATE on the database, which the database's owner has",
		plan:   plan(Schema{Name: `Old "Barn"`}, true, SchemaChange{Name: `Old "Barn"`}),
		script: `-- In database "orchard":
			CREATE SCHEMA "Old ""Barn""";`,
		rights: []string{"pg_database_owner"},
	}, {
		reason: "a new schema gets its owner, comment and policies in one transaction",
		plan: plan(Schema{Name: "barn", Owner: "farmer"}, true, SchemaChange{
			Name: "barn", Owner: "farmer", Comment: new("Hay"), Policies: Policies{"public": usage, "picker": {Held: acl.Usage | acl.Create, Grantable: acl.Usage}},
		}),
		script: `-- In database "orchard", in one transaction:
			CREATE SCHEMA "barn" AUTHORIZATION "farmer";
			COMMENT ON SCHEMA "barn" IS 'Hay';
			GRANT CREATE ON SCHEMA "barn" TO "picker";
			GRANT USAGE ON SCHEMA "barn" TO "picker" WITH GRANT OPTION;
			GRANT USAGE ON SCHEMA "barn" TO "public";`,
		rights: []string{"farmer", "pg_database_owner"}, effects: []statement.Effect{schemaObject("orchard", "barn").Created("farmer")},
	}, {
		reason: "an owner, a comment and roles that are left out are not managed",
		plan:   plan(barn, false, SchemaChange{Name: "barn"}),
	}, {
		reason: "a policy that holds needs nothing",
		plan:   plan(barn, false, SchemaChange{Name: "barn", Policies: Policies{"picker": both}, PriorPolicies: Policies{"picker": both}}),
	}, {
		reason: "policies come after a new owner and a new name, and the new owner has become their grantor",
		plan:   plan(barn, false, SchemaChange{Name: "shed", Owner: "heir", Comment: new(""), Policies: Policies{"picker": usage}}),
		script: `-- In database "orchard", in one transaction:
			COMMENT ON SCHEMA "barn" IS '';
			ALTER SCHEMA "barn" OWNER TO "heir";
			ALTER SCHEMA "barn" RENAME TO "shed";
			REVOKE CREATE ON SCHEMA "shed" FROM "picker";`,
		rights:  []string{"farmer", "heir", "pg_database_owner"},
		effects: []statement.Effect{schemaObject("orchard", "barn").GivenTo("heir"), schemaObject("orchard", "barn").Renamed("shed")},
	}, {
		reason: "a policy that is removed is revoked",
		plan:   plan(barn, false, SchemaChange{Name: "barn", PriorPolicies: Policies{"picker": both}}),
		script: `-- In database "orchard":
			REVOKE CREATE, USAGE ON SCHEMA "barn" FROM "picker";`,
		rights: []string{"farmer"},
	}, {
		reason: "a policy that is removed spares what a grant gives",
		plan: plan(barn, false, SchemaChange{Name: "barn", PriorPolicies: Policies{"picker": both}},
			Grant{Role: "picker", Database: "orchard", Schema: "barn", Type: acl.OnSchema, Access: usage}),
		script: `-- In database "orchard":
			REVOKE CREATE ON SCHEMA "barn" FROM "picker";`,
	}, {
		reason: "a narrower policy takes nothing from the owner",
		plan:   plan(barn, false, SchemaChange{Name: "barn", Policies: Policies{"farmer": usage}, PriorPolicies: Policies{"farmer": both}}),
	}})
}

func TestPlanSchemaDrop(t *testing.T) {
	barn := Schema{Database: "orchard", Name: "Barn", Owner: "farmer"}
	cascade := planSchemaDrop(barn, true, []string{"Barn.apples"}, []string{"view shed.ripe"})
	checkPlans(t, []planCase{{
		reason: "a plain drop reaches no table",
		plan:   planSchemaDrop(barn, false, nil, nil),
		script: `-- In database "orchard":
			DROP SCHEMA IF EXISTS "Barn" RESTRICT;`,
		rights: []string{"farmer"}, effects: []statement.Effect{schemaObject("orchard", "Barn").Dropped()},
	}, {
		reason: "a cascade locks tables",
		plan:   cascade,
		script: `-- In database "orchard":
			DROP SCHEMA IF EXISTS "Barn" CASCADE; -- blocks reads and writes of the tables that depend on schema "Barn"`,
	}})
	if drop := cascade.Statements()[0]; !slices.Equal(drop.Loses, []string{"Barn.apples"}) || !slices.Equal(drop.Cascades, []string{"view shed.ripe"}) {
		t.Errorf("the cascade loses %q and also drops %q", drop.Loses, drop.Cascades)
	}
}
