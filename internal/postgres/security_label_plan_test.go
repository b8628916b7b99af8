package postgres

import (
	"testing"
)

func TestPlanSecurityLabel(t *testing.T) {
	view := labelledObject{Identity: `barn."Ripe"`, Owner: "farmer"}
	label := SecurityLabel{Provider: "Anon", ObjectType: "Materialized  View", ObjectName: "barn.Ripe", Label: "MASKED WITH VALUE 'x'"}
	checkPlans(t, []planCase{{
		reason: "the object has the server's spelling, and needs its owner",
		plan:   planSecurityLabel(label, view, false, "postgres"),
		script: `-- In database "postgres":
			SECURITY LABEL FOR "Anon" ON MATERIALIZED VIEW barn."Ripe" IS 'MASKED WITH VALUE ''x''';`,
		rights: []string{"farmer"},
	}, {
		reason: "NULL removes a label",
		plan:   planSecurityLabel(label, view, true, "postgres"),
		script: `-- In database "postgres":
			SECURITY LABEL FOR "Anon" ON MATERIALIZED VIEW barn."Ripe" IS NULL;`,
	}, {
		reason: "an empty label is still a label, and a role has no owner",
		plan:   planSecurityLabel(SecurityLabel{Provider: "anon", ObjectType: "role"}, labelledObject{Identity: "picker"}, false, "postgres"),
		script: `-- In database "postgres":
			SECURITY LABEL FOR "anon" ON ROLE picker IS '';`,
		rights: []string{},
	}})
}
