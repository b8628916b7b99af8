package provider_test

import (
	"regexp"
	"slices"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
)

// notice is what a plan has told its reader about losses.
type notice struct {
	replaced []string
	// requested are the addresses given with -replace, for which Terraform shows no warnings.
	requested []string
	warnings  string
}

var (
	replacedLine = regexp.MustCompile(`(?m)^  # (\S+) (?:is tainted, so (?:it )?)?(?:must|will) be replaced`)

	// cascades are what the drop of a managed object takes along from outside it.
	cascades = map[string][]string{
		barnSchema:    {"view yard.ripe", "policy weighed on table yard.ledger"},
		weighFunction: {"policy weighed on table yard.ledger"},
	}
)

// readNotice reads the printed plan, which saves a run of Terraform.
func readNotice(plan *acctest.Plan, requested []string) notice {
	n := notice{requested: requested}
	for _, match := range replacedLine.FindAllStringSubmatch(plan.Stdout, -1) {
		n.replaced = append(n.replaced, match[1])
	}
	for _, warning := range plan.Warnings() {
		n.warnings += warning.Detail + "\n"
	}
	return n
}

func (n notice) covers(o unmanagedObject) bool {
	if o.database == pg { // No step gives a reason to drop anything there.
		return false
	}
	// The name must be a whole item of a list, since a policy's name includes its table's.
	named := regexp.MustCompile(`(rows of|along|,) ` + regexp.QuoteMeta(o.name) + `([,.]| in database| and )`)
	return named.MatchString(n.warnings) || slices.Contains(n.replaced, mainDatabase) ||
		slices.Contains(n.replaced, barnSchema) && firstName(o.schema) == "barn" ||
		slices.ContainsFunc(n.requested, func(address string) bool { return slices.Contains(cascades[address], o.name) })
}

// unannounced lists what has gone between two surveys without notice.
func (n notice) unannounced(before, after survey) (faults []string) {
	for key, o := range before.objects {
		if _, kept := after.objects[key]; !kept && !n.covers(o) {
			faults = append(faults, o.String()+" is gone, and the plan did not say so")
		}
	}
	return faults
}
