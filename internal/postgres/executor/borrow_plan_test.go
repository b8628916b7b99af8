package executor

import (
	"strings"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

func sqlOf(statements []statement.Statement) string {
	var texts []string
	for _, s := range statements {
		texts = append(texts, strings.ReplaceAll(s.SQL, `"`, ""))
	}
	return strings.Join(texts, "; ")
}

func TestPlanBorrowing(t *testing.T) {
	const join, giveBack = "CREATE ROLE temp; GRANT temp TO admin", "DROP ROLE IF EXISTS temp"
	ann, work := statement.Object{Kind: statement.Role, Name: "ann"}, []statement.Statement{statement.New("WORK")}
	for _, c := range []struct {
		reason string
		major  int
		roles  []borrowedRole
		work   []statement.Statement
		want   string
	}{
		{"nothing is lacking", 15, nil, work, "WORK"},
		{
			"roles are taken once each, in one order", 15, []borrowedRole{{Name: "bob"}, {Name: "ann"}, {Name: "bob"}}, work,
			join + "; GRANT ann TO temp; GRANT bob TO temp; WORK; " + giveBack,
		},
		{
			"a newer server is told to inherit", 16, []borrowedRole{{Name: "ann"}}, work,
			join + " WITH INHERIT true, SET true; GRANT ann TO temp WITH INHERIT true, SET true; WORK; " + giveBack,
		},
		{
			"a member of the admin gets its membership back as it was", 15, []borrowedRole{{Name: "ann", Circular: &circularMembership{Admin: true}}}, work,
			join + "; REVOKE admin FROM ann; GRANT ann TO temp; WORK; " + giveBack + "; GRANT admin TO ann WITH ADMIN OPTION",
		},
		{
			"a role is borrowed after its create", 15, []borrowedRole{{Name: "ann"}}, []statement.Statement{statement.New("CREATE").With(ann.Created("")), work[0]},
			"CREATE; " + join + "; GRANT ann TO temp; WORK; " + giveBack,
		},
		{
			"a role is given back before its drop", 15, []borrowedRole{{Name: "ann"}}, []statement.Statement{work[0], statement.New("DROP").With(ann.Dropped())},
			join + "; GRANT ann TO temp; WORK; " + giveBack + "; DROP",
		},
	} {
		if got := sqlOf(planBorrowing(c.roles, "admin", "temp", statement.Server{Major: c.major}).around(c.work)); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.reason, got, c.want)
		}
	}
}

func TestPlanBorrowingOutsideATransaction(t *testing.T) {
	const join = "CREATE ROLE temp; GRANT temp TO admin; "
	server := statement.Server{Major: 15, Login: "admin"}
	lacking := lackingRights{currentUser: "admin", roles: []borrowedRole{
		{Name: "ann"}, {Name: "iam", Exposed: true}, {Name: "member", Circular: &circularMembership{}},
	}}
	for _, c := range []struct {
		reason        string
		got           enclosure
		before, after string
	}{
		{
			"the session acts as the first role, and no membership is committed", planSwitch(statement.New("WORK", "iam", "ann"), lacking, "temp", server),
			join + "GRANT iam TO temp; SET ROLE iam; SET LOCAL role TO DEFAULT; DROP ROLE IF EXISTS temp", "RESET ROLE",
		},
		{"the admin has the first role's rights", planSwitch(statement.New("WORK", "held", "ann"), lacking, "temp", server), "", ""},
		{"only what nobody could notice is committed", planCommittedBorrowing(lacking, "temp", server), join + "GRANT ann TO temp", "DROP ROLE IF EXISTS temp"},
	} {
		if before, after := sqlOf(c.got.before), sqlOf(c.got.after); before != c.before || after != c.after {
			t.Errorf("%s: got %q and %q", c.reason, before, after)
		}
	}
}
