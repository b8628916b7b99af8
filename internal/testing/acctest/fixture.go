package acctest

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// In a fixture, these ports stand for the test's servers.
const (
	ownPort    = "55440"
	secondPort = "55432"
)

// Case loads provider/testdata/cases/name: it runs setup.sql, if there is one, and makes main.tf the
// configuration.
func (e *Env) Case(name string) {
	e.t.Helper()
	e.load(filepath.Join(e.tools.root, "provider", "testdata", "cases", name))
}

// Estate is [Env.Case] for provider/testdata/estates/name.
func (e *Env) Estate(name string) {
	e.t.Helper()
	e.load(filepath.Join(e.tools.root, "provider", "testdata", "estates", name))
}

func (e *Env) load(dir string) {
	e.t.Helper()
	e.fixture = dir
	if _, err := os.Stat(filepath.Join(dir, "setup.sql")); err == nil {
		e.SQL("postgres", e.Fixture("setup.sql"))
	}
	e.Config(e.Fixture("main.tf"))
}

// Drift runs the case's drift.sql.
func (e *Env) Drift() {
	e.t.Helper()
	e.SQL("postgres", e.Fixture("drift.sql"))
}

// Next makes the case's next.tf the configuration.
func (e *Env) Next() {
	e.t.Helper()
	e.Config(e.Fixture("next.tf"))
}

// Fixture returns a file of the loaded case or estate, with port 55440 changed to the server's and
// 55432 to that of [Env.SecondServer].
func (e *Env) Fixture(name string) string {
	e.t.Helper()
	content, err := os.ReadFile(filepath.Join(e.fixture, name))
	e.check(err)
	ports := []string{ownPort, strconv.Itoa(e.Port)}
	if strings.Contains(string(content), secondPort) {
		ports = append(ports, secondPort, strconv.Itoa(e.SecondServer().Port))
	}
	return strings.NewReplacer(ports...).Replace(string(content))
}
