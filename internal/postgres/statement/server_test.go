package statement

import "testing"

func TestRequire(t *testing.T) {
	for _, c := range []struct {
		reason string
		major  int
		want   string
	}{
		{"the version that brought a feature has it", 15, ""},
		{"an unknown version is taken for the latest", 0, ""},
		{"an older version is named", 14, "a filter needs PostgreSQL 15 or later, and the server runs 14"},
	} {
		got := ""
		if err := (Server{Major: c.major}).Require(15, "a filter"); err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.reason, got, c.want)
		}
	}
}
