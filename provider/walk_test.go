package provider_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
)

// walker takes random steps over the small estate.
type walker struct {
	*acctest.Env
	random *rand.Rand
	estate smallEstate
	step   int
	// flags are for the next plan, and rowsLost says that a change outside has removed the table.
	flags    []string
	rowsLost bool
}

func (w *walker) pick(choices ...string) string { return choices[w.random.IntN(len(choices))] }

// drift changes the server behind Terraform's back. It runs before any edit, while the names are those of the server.
func (w *walker) drift() string {
	s := w.estate
	script := strings.NewReplacer("$db", s.Database, "$schema", s.Schema, "$crew", s.Crew, "$picker", s.Picker, "$keeper", s.Keeper).Replace(w.pick(
		"REVOKE ALL ON $schema.apples FROM $crew", "GRANT ALL ON $schema.apples TO $crew WITH GRANT OPTION", "REVOKE ALL ON SCHEMA $schema FROM $crew",
		"REVOKE $crew FROM $picker", "ALTER SCHEMA $schema OWNER TO $picker", "ALTER DATABASE $db OWNER TO $picker", "ALTER DATABASE $db CONNECTION LIMIT 77",
		"DROP FUNCTION $schema.weigh", "GRANT EXECUTE ON FUNCTION $schema.weigh TO PUBLIC", "DROP PUBLICATION harvest", "DROP ROLE $picker",
		"ALTER ROLE $picker IN DATABASE $db RESET ALL", "DROP OWNED BY $crew; DROP ROLE $crew", "DROP SCHEMA $schema CASCADE",
		"\\connect postgres\nDROP DATABASE $db", "\\connect postgres\nUPDATE pg_database SET datconnlimit = -2 WHERE datname = '$db'",
	))
	w.SQL(s.Database, script)
	w.rowsLost = strings.Contains(script, "DROP SCHEMA") || strings.Contains(script, "connect postgres")
	return script
}

func (w *walker) edit() string {
	s := &w.estate
	switch kind := w.pick("rename", "rename", "replace", "replace", "value"); kind {
	case "rename":
		name := []*string{&s.Database, &s.Schema, &s.Keeper, &s.Picker, &s.Crew}[w.random.IntN(5)]
		*name = strings.TrimRight(*name, "0123456789") + strconv.Itoa(w.step)
		return "rename to " + *name
	case "replace":
		address := w.pick(mainDatabase, barnSchema, crewRole, pickerRole, keeperRole, weighFunction, readGrant, usageGrant)
		w.flags = append(w.flags, "-replace="+address)
		return "replace " + address
	}
	changed := []func(){
		func() { s.Encoding = w.pick("UTF8", "LATIN1") },
		func() { s.Returns = w.pick("int", "bigint", "int4") },
		func() { s.Password = w.pick("first", "second") },
		func() { s.Privilege, s.Grantable = w.pick("SELECT", "INSERT", "update"), w.random.IntN(2) == 0 },
		func() { s.Limit = 10 + w.random.IntN(50) },
	}
	changed[w.random.IntN(len(changed))]()
	return fmt.Sprintf("edit to %+v", *s)
}

func (w *walker) plantRows() {
	w.SQL(w.estate.Database, fmt.Sprintf("SET ROLE %s; CREATE TABLE %s.apples AS SELECT generate_series(1, 3)", w.estate.Keeper, w.estate.Schema))
}

// After each step one apply converges, and the rows survive unless the plan said that their container would go.
func TestRandomWalk(t *testing.T) {
	w := &walker{Env: acctest.New(t), random: rand.New(rand.NewPCG(*seed, 0)), estate: newSmallEstate()}
	w.Config(w.estate.config(t))
	w.Converge()
	w.plantRows()
	steps := 20
	if *long {
		steps = 1000
	}
	var story []string
	defer func() {
		if t.Failed() {
			t.Logf("seed %d, step %d: %q", *seed, w.step, story)
		}
	}()
	for w.step = range steps {
		story, w.flags, w.rowsLost = nil, nil, false
		if w.random.IntN(3) == 0 {
			story = append(story, w.drift())
		}
		for len(story) == 0 || w.random.IntN(3) == 0 {
			story = append(story, w.edit())
		}
		w.Config(w.estate.config(t))
		keeper := w.Attr(keeperRole, "name")
		plan := w.Plan(w.flags...)
		announced := plan.Changes()[mainDatabase] == replace || plan.Changes()[barnSchema] == replace
		plan.Converge()
		w.estate.expectOnServer(w.Env)
		if !w.rowsLost && !announced {
			// Replaced under another name it is another role, and the admin has what Terraform does not manage.
			if plan.Changes()[keeperRole] == replace && keeper != w.estate.Keeper {
				w.SQL(w.estate.Database, "ALTER TABLE "+w.estate.Schema+".apples OWNER TO "+w.estate.Keeper)
			}
			w.Expect(w.estate.Database, "SELECT count(*), (SELECT relowner::regrole FROM pg_class WHERE relname = 'apples') FROM "+w.estate.Schema+".apples",
				"3|"+w.estate.Keeper)
		} else {
			w.plantRows()
		}
	}
}
