package postgres

import (
	"slices"
	"strings"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// planGrant joins the two grant planners as ChangeGrant does. The server is taken to read weigh(int) as weigh(integer).
func planGrant(major int, from, to *Grant, targets grantTargets, others ...Grant) (statement.Plan, error) {
	var change grantChange
	signatures := map[string]string{"weigh(int)": "integer", `barn."weigh"(int)`: "integer"}
	if from != nil {
		change.Grant, change.from = *from, newSelection(*from, signatures)
	}
	if to != nil {
		change.Grant, change.to = *to, newSelection(*to, signatures)
	}
	change.from.settle(targets.objects)
	change.to.settle(targets.objects)
	change.spare(others)
	statements, err := planGrantChange(change, targets, change.batches(targets.objects, major), serverOfVersion(major))
	return statement.InTransaction("orchard", statements...), err
}

// grantToPicker is an exclusive grant on objects in the schema "barn".
func grantToPicker(on acl.ObjectType, privileges acl.Privileges, objects ...string) *Grant {
	return &Grant{Role: "picker", Database: "orchard", Schema: "barn", Type: on, Objects: objects, Access: acl.Access{Held: privileges}, Exclusive: true}
}

// growersObjects are objects that "grower" owns, and on which it has given privileges to "picker".
func growersObjects(kind acl.ObjectType, held acl.Privileges, names ...string) securables {
	list := acl.Builtin(kind, "grower", 16)
	list.Add("picker", "grower", held)
	return securables{Kind: kind, Owner: "grower", ACL: list, Names: names}
}

func TestPlanGrantSendsOnlyTheDifference(t *testing.T) {
	plan := func(from, to *Grant, objects []securables, others ...Grant) statement.Plan {
		planned, err := planGrant(16, from, to, grantTargets{objects: objects, schemaOwner: "farmer"}, others...)
		must(t, err)
		return planned
	}
	tables := func(held acl.Privileges) []securables {
		return []securables{growersObjects(acl.OnTable, held, "pears", "apples")}
	}
	read, write := grantToPicker(acl.OnTable, acl.Select), grantToPicker(acl.OnTable, acl.Insert)
	addRead, addWrite, owners, passOn := *read, *write, *read, *read
	addRead.Exclusive, addWrite.Exclusive, owners.Role, passOn.Access.Grantable = false, false, "grower", acl.Select
	weigh := growersObjects(acl.OnFunction, acl.Execute, "weigh", "weigh")
	weigh.Details = []string{"integer", "text"}
	checkPlans(t, []planCase{{
		reason: "a grant that holds needs nothing",
		plan:   plan(nil, read, tables(acl.Select)),
	}, {
		reason: "a schema without tables needs nothing",
		plan:   plan(nil, read, []securables{growersObjects(acl.OnSequence, 0, "ids")}),
	}, {
		reason: "an exclusive grant gives before it revokes the rest, so access never lapses",
		plan:   plan(nil, grantToPicker(acl.OnTable, acl.Select|acl.Update), tables(acl.Select|acl.Delete)),
		script: `-- In database "orchard", in one transaction:
			GRANT UPDATE ON ALL TABLES IN SCHEMA "barn" TO "picker";
			REVOKE DELETE ON ALL TABLES IN SCHEMA "barn" FROM "picker";`,
		rights: []string{"farmer", "grower"},
	}, {
		reason: "only the tables that differ are named, and only their owners are needed",
		plan:   plan(nil, read, append(tables(acl.Select), securables{Kind: acl.OnTable, Owner: "keeper", Names: []string{"plums", "Figs"}})),
		script: `-- In database "orchard":
			GRANT SELECT ON TABLE "barn"."Figs", "barn"."plums" TO "picker";`,
		rights: []string{"farmer", "keeper"},
	}, {
		reason: "the grant option is added to a privilege that is held",
		plan:   plan(read, &passOn, tables(acl.Select)),
		script: `-- In database "orchard":
			GRANT SELECT ON ALL TABLES IN SCHEMA "barn" TO "picker" WITH GRANT OPTION;`,
	}, {
		reason: "a grant that is not exclusive revokes only what it had given itself",
		plan:   plan(&addRead, &addWrite, tables(acl.Select|acl.Delete)),
		script: `-- In database "orchard", in one transaction:
			GRANT INSERT ON ALL TABLES IN SCHEMA "barn" TO "picker";
			REVOKE SELECT ON ALL TABLES IN SCHEMA "barn" FROM "picker";`,
	}, {
		reason: "a table that leaves the list loses its privileges, and a table that is gone does not matter",
		plan:   plan(grantToPicker(acl.OnTable, acl.Select, "apples", "pears", "gone"), grantToPicker(acl.OnTable, acl.Select, "apples"), tables(acl.Select)),
		script: `-- In database "orchard":
			REVOKE SELECT ON TABLE "barn"."pears" FROM "picker";`,
	}, {
		reason: "a removed exclusive grant takes everything",
		plan:   plan(read, nil, tables(acl.Select|acl.Delete)),
		script: `-- In database "orchard":
			REVOKE SELECT, DELETE ON ALL TABLES IN SCHEMA "barn" FROM "picker";`,
	}, {
		reason: "a removed grant spares what another grant gives",
		plan:   plan(read, nil, tables(acl.Select), *grantToPicker(acl.OnTable, acl.Select, "apples")),
		script: `-- In database "orchard":
			REVOKE SELECT ON TABLE "barn"."pears" FROM "picker";`,
	}, {
		reason: "a removed grant spares a signature that another grant lists in another case",
		plan:   plan(grantToPicker(acl.OnFunction, acl.Execute, "weigh(int)"), nil, []securables{weigh}, *grantToPicker(acl.OnRoutine, acl.Execute, "weigh(INT)")),
	}, {
		reason: "a removed grant leaves an owner its own privileges",
		plan:   plan(&owners, nil, tables(0)),
	}, {
		reason: "a sequence among the tables gets the privileges that a sequence has, and loses none",
		plan:   plan(nil, grantToPicker(acl.OnTable, acl.Select|acl.Insert, "ids"), []securables{growersObjects(acl.OnSequence, acl.Usage, "ids")}),
		script: `-- In database "orchard":
			GRANT SELECT ON TABLE "barn"."ids" TO "picker";`,
	}})
}

func TestPlanGrantReadsNamesAsPeopleTypeThem(t *testing.T) {
	plan := func(from, to *Grant, objects securables, others ...Grant) statement.Plan {
		planned, err := planGrant(16, from, to, grantTargets{objects: []securables{objects}}, others...)
		must(t, err)
		return planned
	}
	read := func(objects ...string) *Grant { return grantToPicker(acl.OnTable, acl.Select, objects...) }
	held, weigh := growersObjects(acl.OnTable, acl.Select, "apples"), growersObjects(acl.OnFunction, 0, "weigh", "weigh")
	weigh.Details = []string{"integer", "text"}
	onColumn, columns := grantToPicker(acl.OnColumn, acl.Select, "barn.apples"), growersObjects(acl.OnColumn, 0, "apples")
	onColumn.Columns, columns.Details = []string{"kind"}, []string{"kind"}
	checkPlans(t, []planCase{{
		reason: "the schema and quotes come off, and two spellings name one table",
		plan:   plan(nil, read("apples", "barn.apples", `"Figs"`, `"barn"."a.b"`), growersObjects(acl.OnTable, 0, "apples", "Figs", "figs", "a.b")),
		script: `-- In database "orchard":
			GRANT SELECT ON TABLE "barn"."Figs", "barn"."a.b", "barn"."apples" TO "picker";`,
	}, {
		reason: "a table that has exactly the written name is the one that is meant",
		plan:   plan(nil, read("barn.apples"), growersObjects(acl.OnTable, 0, "apples", "barn.apples")),
		script: `-- In database "orchard":
			GRANT SELECT ON TABLE "barn"."barn.apples" TO "picker";`,
	}, {
		reason: "a new spelling revokes nothing",
		plan:   plan(read("apples"), read("barn.apples"), held),
	}, {
		reason: "a removed grant spares what another grant gives in another spelling",
		plan:   plan(read(`"apples"`), nil, held, *read("barn.apples")),
	}, {
		reason: "a qualified signature names one overload",
		plan:   plan(nil, grantToPicker(acl.OnFunction, acl.Execute, `barn."weigh"(int)`), weigh),
		script: `-- In database "orchard":
			GRANT EXECUTE ON FUNCTION "barn"."weigh"(integer) TO "picker";`,
	}, {
		reason: "a column's table may be qualified",
		plan:   plan(nil, onColumn, columns),
		script: `-- In database "orchard":
			GRANT SELECT ("kind") ON TABLE "barn"."apples" TO "picker";`,
	}})
	const want = `"shed.apples" does not exist in schema "barn"; an object of another schema needs a grant with that schema`
	if _, err := planGrant(16, nil, read("shed.apples"), grantTargets{objects: []securables{held}}); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestPlanGrantCascadesOnlyWhereAskedAndNeeded(t *testing.T) {
	const revoke = `REVOKE SELECT ON TABLE "barn"."apples" FROM "picker"`
	packers := []string{`the privileges of "packer" on table "apples"`}
	for _, c := range []struct {
		reason, grantor    string
		cascade            bool
		passedOn           acl.Privileges
		kept               acl.Access
		want, wantCascades []string
	}{
		{"by default the server refuses", "grower", false, acl.Select, acl.Access{}, []string{revoke}, nil},
		{"a cascade names who loses what", "grower", true, acl.Select, acl.Access{}, []string{revoke + " CASCADE"}, packers},
		{"nothing was passed on", "grower", true, 0, acl.Access{}, []string{revoke}, nil},
		{"the grant option alone takes as much along", "grower", true, acl.Select, acl.Access{Held: acl.Select},
			[]string{`REVOKE GRANT OPTION FOR SELECT ON TABLE "barn"."apples" FROM "picker" CASCADE`}, packers},
		{"only the revoke cascades", "foreman", true, acl.Select, acl.Access{Held: acl.Insert},
			[]string{`GRANT INSERT ON TABLE "barn"."apples" TO "picker"`, `SET LOCAL ROLE "foreman"`, revoke + " CASCADE", "SET LOCAL role TO DEFAULT"}, packers},
	} {
		apples, to := growersObjects(acl.OnTable, 0, "apples"), grantToPicker(acl.OnTable, 0, "apples")
		apples.ACL["picker"] = []acl.Entry{{Grantor: c.grantor, Privilege: acl.Select, Grantable: true}}
		apples.ACL.Add("packer", "picker", c.passedOn)
		to.Access, to.Cascade = c.kept, c.cascade
		plan, err := planGrant(16, nil, to, grantTargets{objects: []securables{apples}})
		must(t, err)
		_, cascades := plan.Losses()
		if !slices.EqualFunc(plan.Statements(), c.want, func(s statement.Statement, sql string) bool { return s.SQL == sql }) || !slices.Equal(cascades, c.wantCascades) {
			t.Errorf("%s: got %q, which takes %q along", c.reason, plan.Statements(), cascades)
		}
	}
}

func TestPlanGrantIsCheckedWhereTheServerMayOnlyWarn(t *testing.T) {
	plain, asGrantor := []grantBatch{{}}, []grantBatch{{Change: acl.Change{Revoke: true, Grantor: "foreman"}}}
	for _, c := range []struct {
		reason          string
		batches         []grantBatch
		superuser, want bool
	}{
		{"nothing was sent", nil, false, false},
		{"an ordinary admin may lack the grant option", plain, false, true},
		{"a superuser acts as the owner", plain, true, false},
		{"a superuser that acts as another grantor has only that role's rights", asGrantor, true, true},
	} {
		if got := mayOnlyWarn(c.batches, statement.Server{Superuser: c.superuser}); got != c.want {
			t.Errorf("%s: got %t", c.reason, got)
		}
	}
}

func TestPlanGrantExplainsWhatDidNotTakeEffect(t *testing.T) {
	batch := func(revoke bool, table string) []grantBatch {
		return []grantBatch{{Change: acl.Change{Revoke: revoke, Privileges: acl.Select}, objects: []securable{{kind: acl.OnTable, name: table}}, owners: []string{"grower"}}}
	}
	must(t, checkApplied(batch(false, "apples"), nil))
	must(t, checkApplied(batch(false, "apples"), batch(false, "made meanwhile")))
	for _, c := range []struct {
		reason     string
		sent, left []grantBatch
		want       string
	}{
		{"a grant did nothing", batch(false, "apples"), batch(false, "apples"), `no privileges were granted: the admin may not change SELECT on table "apples"; give it the grant option there, or make it a member of the owner, "grower"`},
		{"a revoke did nothing", batch(true, "apples"), batch(true, "apples"), `no privileges were revoked: the admin may not change SELECT on table "apples"; give it the grant option there, or make it a member of the owner, "grower"`},
	} {
		if err := checkApplied(c.sent, c.left); err == nil || err.Error() != c.want {
			t.Errorf("%s: got %v, want %s", c.reason, err, c.want)
		}
	}
}
