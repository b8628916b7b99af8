package provider_test

import (
	_ "embed"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
)

var (
	//go:embed testdata/walk/objects.sql
	objectsSQL string
	//go:embed testdata/walk/access.sql
	accessSQL string
)

// survey is the server's own account of the unmanaged objects, and of what each role can do.
type survey struct {
	// objects are keyed by their OIDs, so that a rename is no loss.
	objects map[string]unmanagedObject
	rights  []right
}

// unmanagedObject is an object, or a part of one such as a row. Only what runs with its owner's rights has a runsAs.
type unmanagedObject struct{ database, schema, part, name, runsAs string }

func (o unmanagedObject) String() string { return o.part + o.name + " in database " + o.database }

func takeSurvey(e *acctest.Env) survey {
	found := survey{objects: map[string]unmanagedObject{}}
	for database := range strings.FieldsSeq(e.Value(pg, "SELECT datname FROM pg_database WHERE NOT datistemplate AND datconnlimit <> -2")) {
		for line := range strings.SplitSeq(e.Value(database, "\\set admin "+e.Admin()+"\n"+objectsSQL+accessSQL), "\n") {
			if f := strings.Split(line, "|"); f[0] == "object" {
				found.objects[f[1]] = unmanagedObject{database, f[2], f[3], f[4], f[5]}
			} else {
				found.rights = append(found.rights, right{f[1], f[2], f[3]})
			}
		}
	}
	return found
}

// raised lists what has come to run with the admin's rights. The walk gives the admin no such object.
func (s survey) raised(admin string) (faults []string) {
	for _, o := range s.objects {
		if o.runsAs == admin && o.part == "" {
			faults = append(faults, o.String()+" runs with the admin's rights")
		}
	}
	return faults
}
