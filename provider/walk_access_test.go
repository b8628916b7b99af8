package provider_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// right is one thing that a role can do. The action ALL stands for whatever an owner can.
type right struct{ role, action, object string }

// allowance is the test's own account of who may do what. It calls everything by its first name.
type allowance []right

var renameSuffix = regexp.MustCompile(`\d+|_moved`)

// firstName undoes the walk's renames.
func firstName(name string) string { return renameSuffix.ReplaceAllString(name, "") }

func may(role, action string, objects ...string) (a allowance) {
	for _, object := range objects {
		a = append(a, right{role, action, object})
	}
	return a
}

// maySee is for the three tables that have the same policies.
func maySee(role string, rows ...int) (a allowance) {
	for _, row := range rows {
		a = append(a, may(role, fmt.Sprint("see row ", row), "postgres.yard.ledger", "orchard.yard.ledger", "orchard.barn.apples")...)
	}
	return a
}

// mayOwn is for the keeper and its heir.
func mayOwn(role string) allowance {
	a := may(role, "ALL", "orchard", "orchard.barn", "orchard.barn.apples", "orchard.barn.weigh", "orchard.yard.ripe")
	for _, name := range []string{"yard", "yard.ledger", "yard.changes", "yard.summary", "yard.tally", "yard.note"} {
		a = append(a, may(role, "ALL", "postgres."+name, "orchard."+name)...)
	}
	return a
}

// unmanagedAllowance follows from PostgreSQL's defaults and testdata/walk/unmanaged.sql.
var unmanagedAllowance = slices.Concat(
	mayOwn("keeper"),
	may("public", "CONNECT", "postgres", "orchard"),
	may("public", "TEMP", "postgres", "orchard"),
	may("public", "USAGE", "postgres.yard", "orchard.yard"),
	may("public", "SELECT", "postgres.yard.ledger", "orchard.yard.ledger"),
	may("auditor", "MEMBER", "crew"),
	may("auditor", "USAGE", "orchard.barn"),
	may("auditor", "SELECT", "postgres.yard.summary", "orchard.yard.summary", "orchard.barn.apples"),
	may("auditor", "EXECUTE", "postgres.yard.tally", "orchard.yard.tally"),
	may("picker", "EXECUTE", "postgres.yard.tally", "orchard.yard.tally"),
	maySee("auditor", 1, 2), maySee("crew", 1, 2, 4), maySee("heir", 1, 3, 4), maySee("picker", 1),
)

// roleAllowance is what the configuration of the roles allows. Joining the crew shows one row and hides another.
func (s walkEstate) roleAllowance() allowance {
	if s.InCrew {
		return slices.Concat(may("picker", "LOGIN", "server"), may("picker", "MEMBER", "crew"), maySee("picker", 2))
	}
	return slices.Concat(may("picker", "LOGIN", "server"), maySee("picker", 3))
}

// grantAllowance is what the configured grants and publications allow.
func (s walkEstate) grantAllowance() allowance {
	privilege := strings.ToUpper(s.Privilege)
	a := slices.Concat(may("crew", "CREATE", "orchard"), may("crew", "USAGE", "orchard.barn"), may("crew", privilege, "orchard.barn.apples"))
	if s.Grantable {
		a = append(a, may("crew", privilege+" WITH GRANT OPTION", "orchard.barn.apples")...)
	}
	if s.Listing != "" {
		a = append(a, may("public", "subscribe", "postgres.yard.ledger")...)
	}
	return a
}

func (a allowance) permits(r right) bool {
	holders := []string{r.role}
	if !strings.HasPrefix(r.action, "see row") { // A member may see fewer rows than its group.
		holders = append(holders, "public")
		if slices.Contains(a, right{r.role, "MEMBER", "crew"}) {
			holders = append(holders, "crew")
		}
	}
	return slices.ContainsFunc(a, func(given right) bool {
		return given.object == r.object && (given.action == r.action || given.action == "ALL") && slices.Contains(holders, given.role)
	})
}

// exceeding lists the rights that are not allowed. What has been renamed away from the configuration has its own allowance.
func (s survey) exceeding(allowed, allowedOnMoved allowance) (faults []string) {
	for _, r := range s.rights {
		a := allowed
		if strings.Contains(r.object, "_moved") {
			a = allowedOnMoved
		}
		if !a.permits(right{firstName(r.role), r.action, firstName(r.object)}) {
			faults = append(faults, fmt.Sprintf("%s can do too much: %s on %s", r.role, r.action, r.object))
		}
	}
	return faults
}
