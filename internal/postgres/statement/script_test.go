package statement

import (
	"strings"
	"testing"
)

func TestScript(t *testing.T) {
	done := new(Select("SELECT"))
	for _, c := range []struct {
		reason string
		plan   Plan
		want   string
	}{
		{"no statements give no heading", InTransaction("orchard"), ""},
		{"one statement needs no word about transactions", InTransaction("orchard", New("A")), `
  -- In database "orchard":
  A;`},
		{"several statements share a transaction", InTransaction("orchard", New("A"), New("B")), `
  -- In database "orchard", in one transaction:
  A;
  B;`},
		{"each step says where and how it runs", Plan{Steps: []Step{
			{Database: "orchard", Statements: []Statement{New("A"), New("B")}, Done: done},
			{Database: "meadow", Statements: []Statement{New("C")}, Condition: "it rains"},
		}}, `
  -- In database "orchard", outside a transaction:
  A;
  B;
  -- In database "meadow", only if it rains:
  C;`},
		{"only a statement that blocks traffic is marked", InTransaction("orchard", New("A").Blocking(Writes, "table t"), New("B").Blocking(Nothing, "table t")), `
  -- In database "orchard", in one transaction:
  A; -- blocks writes to table t
  B;`},
		{"a secret is masked", InTransaction("orchard", Statement{SQL: "PASSWORD 'hunter2'", Masked: "PASSWORD '(hidden)'"}), `
  -- In database "orchard":
  PASSWORD '(hidden)';`},
		{"every line is indented, so that Terraform wraps none, and a name cannot end its heading", InTransaction("or\nchard", New("A\nB")), `
  -- In database "or\nchard":
  A
  B;`},
		{"a fallback is shown with its reason, but an undo and a cleanup are not", Plan{Steps: []Step{{
			Database: "orchard", Statements: []Statement{New("A")},
			Fallback: &Fallback{Reason: "A is refused", Step: InTransaction("orchard", New("B")).Steps[0]},
			Undo:     InTransaction("orchard", New("C")).Steps, Cleanup: InTransaction("orchard", New("D")).Steps,
		}}}, `
  -- In database "orchard":
  A;
  -- In database "orchard", only if A is refused:
  B;`},
	} {
		if got, want := c.plan.Script(), strings.TrimPrefix(c.want, "\n"); got != want {
			t.Errorf("%s: got\n%s\nwant\n%s", c.reason, got, want)
		}
	}
}
