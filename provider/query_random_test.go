package provider_test

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/acctest"
)

// randomServer has the scripts that build a server: its tables, and then its roles, privileges, policies and settings.
func randomServer(random *rand.Rand) (tables, access string) {
	awkward := []string{"plain", "Upper Case", "dot.ted", `quo"te`, "it's", "${ünï}", "select", "par(en", "a,b", "*"}
	names := func(count int) (picked []string) {
		for _, i := range random.Perm(len(awkward))[:count] {
			picked = append(picked, awkward[i])
		}
		return picked
	}
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	add := func(script *string, format string, args ...any) { *script += fmt.Sprintf(format, args...) + ";\n" }
	var roles []string
	for i, name := range names(4) {
		role := sqltext.Identifier(name)
		add(&access, "CREATE ROLE %s %s", role, pick("LOGIN", "NOINHERIT", "CREATEDB CONNECTION LIMIT 3", "VALID UNTIL '2100-01-01'"))
		add(&access, "ALTER ROLE %s SET %s", role, pick("work_mem = '8MB'", `search_path = "$user", "a,b"`, "statement_timeout = 3000"))
		if i > 0 {
			add(&access, "GRANT %s TO %s %s", pick(roles...), role, pick("", "WITH ADMIN OPTION"))
		}
		roles = append(roles, role)
	}
	grant := func(on string, privileges ...string) {
		for range random.IntN(3) {
			if random.IntN(5) == 0 {
				add(&access, "%s", pick("GRANT "+pick(privileges...)+" ON "+on+" TO PUBLIC", "REVOKE "+privileges[0]+" ON "+on+" FROM PUBLIC"))
			} else {
				add(&access, "GRANT %s ON %s TO %s %s", pick(privileges...), on, pick(roles...), pick("", "", "WITH GRANT OPTION"))
			}
		}
	}
	for _, name := range append(names(2), pg) {
		database := sqltext.Identifier(name)
		if name != pg {
			add(&tables, "CREATE DATABASE %s", database)
		}
		tables, access = tables+"\\connect "+database+"\n", access+"\\connect "+database+"\n"
		grant("DATABASE "+database, "CONNECT", "TEMPORARY", "CREATE")
		add(&access, "ALTER %s SET lock_timeout = '9s'", pick("DATABASE "+database, "ROLE "+pick(roles...)+" IN DATABASE "+database))
		add(&access, "ALTER DEFAULT PRIVILEGES FOR ROLE %s %s", pick(roles...), pick("REVOKE EXECUTE ON FUNCTIONS FROM PUBLIC", "GRANT USAGE ON SCHEMAS TO "+pick(roles...)))
		for _, name := range append(names(1), "public") {
			schema := sqltext.Identifier(name)
			add(&tables, "CREATE SCHEMA IF NOT EXISTS %s", schema)
			for _, name := range names(3) {
				table := schema + "." + sqltext.Identifier(name)
				add(&tables, `CREATE TABLE %s (id serial, "Kind" text); CREATE PROCEDURE %[1]s(int) LANGUAGE sql AS 'SELECT 1'`, table)
				grant(table, "SELECT", "INSERT, UPDATE", "ALL", `SELECT ("Kind")`, `UPDATE (id, "Kind")`)
				grant("PROCEDURE "+table, "EXECUTE")
				if random.IntN(3) == 0 {
					add(&access, `ALTER TABLE %s %s ROW LEVEL SECURITY; CREATE POLICY %s ON %[1]s %[4]s TO %[5]s USING ("Kind" IN (SELECT current_user))`,
						table, pick("ENABLE", "FORCE"), sqltext.Identifier(pick(awkward...)), pick("", "AS RESTRICTIVE FOR SELECT"), pick(pick(roles...), "PUBLIC"))
				}
			}
			add(&tables, "CREATE TYPE %s.mood AS ENUM ()", schema)
			grant("SCHEMA "+schema, "USAGE", "CREATE")
			grant("TYPE "+schema+".mood", "USAGE")
			grant("ALL SEQUENCES IN SCHEMA "+schema, "USAGE", "SELECT")
			add(&access, "ALTER DEFAULT PRIVILEGES FOR ROLE %s IN SCHEMA %s GRANT SELECT ON TABLES TO %s", pick(roles...), schema, pick(roles...))
		}
	}
	return tables, access
}

// privilegesOf has the lines of a dump that give roles, memberships, settings, privileges and policies, in no order.
func privilegesOf(dump string) map[string]bool {
	lines, database := map[string]bool{}, ""
	for line := range strings.Lines(dump) {
		if strings.HasPrefix(line, `\connect`) {
			database = line
		}
		if regexp.MustCompile(`^(GRANT|REVOKE|CREATE POLICY|ALTER (ROLE|DEFAULT|DATABASE .* SET)|ALTER TABLE .*ROW LEVEL)`).MatchString(line) {
			lines[database+regexp.MustCompile(` PASSWORD '.*?'`).ReplaceAllString(line, "")] = true
		}
	}
	return lines
}

func TestRandomServerIsAdoptedAndRebuilt(t *testing.T) {
	t.Parallel()
	for _, seed := range strings.Fields(cmp.Or(os.Getenv("TEST_QUERY_SEEDS"), "1")) {
		t.Run(seed, func(t *testing.T) {
			e := acctest.New(t, withQuery())
			tables, access := randomServer(rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(seed))), 18)))
			if e.Major() < 15 { // A new database's public schema then belongs to the superuser.
				tables = regexp.MustCompile(`(?m)^\\connect .*$`).ReplaceAllString(tables, "$0\nALTER SCHEMA public OWNER TO "+e.Admin()+";")
			}
			e.SQL(pg, tables)
			e.SQL(pg, access)
			adopt(t, e, readExample(t, "query", queryFile))

			// The configuration has names where a written one has references, so each apply makes what the next one needs.
			empty := acctest.New(t, withQuery(), acctest.Serial())
			empty.SQL(pg, tables)
			empty.Config(regexp.MustCompile(`(?s)import \{.*?\n\}`).ReplaceAllStringFunc(e.ReadFile("generated.tf"), func(block string) string {
				if strings.Contains(block, "= postgresql_database.") {
					return block
				}
				return ""
			}))
			empty.TryApply()
			empty.Converge()
			want, got := privilegesOf(e.Dump()), privilegesOf(empty.Dump())
			for line := range want {
				if !got[line] {
					t.Errorf("the rebuilt server lacks %s", line)
				}
				delete(got, line)
			}
			if len(got) > 0 || len(want) < 50 {
				t.Errorf("beside the %d lines of the first server, the rebuilt one has %v", len(want), got)
			}
		})
	}
}
