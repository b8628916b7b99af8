package postgres

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/pgserver"
)

// probe is an object, how a grant names it, and how the server is asked about it.
type probe struct {
	listed, on, ask string
}

func probes() map[acl.ObjectType][]probe {
	table := func(name string) probe {
		quoted := sqltext.Identifier("barn east", name)
		return probe{name, "TABLE " + quoted, "has_table_privilege('picker', " + sqltext.Literal(quoted) + ", %s)"}
	}
	routine := func(listed, signature string) probe {
		return probe{listed, `ROUTINE "barn east".` + signature, `has_function_privilege('picker', '"barn east".` + signature + `', %s)`}
	}
	column := func(name string) probe {
		return probe{name, "", `has_column_privilege('picker', '"barn east".guarded', '` + name + `', %s)`}
	}
	functions := []probe{routine("weigh(int)", "weigh(int)"), routine("weigh(n VARCHAR(5), numeric(8,2))", "weigh(varchar, numeric)"), routine("count", "count()")}
	procedures := []probe{routine("prune", "prune(text)")}
	dataType := func(name, asked string) probe {
		return probe{name, "TYPE " + sqltext.Identifier("barn east", name), "has_type_privilege('picker', " + sqltext.Literal(sqltext.Identifier("barn east", name)+asked) + ", %s)"}
	}
	named := func(kind, name string) probe {
		return probe{name, kind + " " + sqltext.Identifier(name), "has_" + kind + "_privilege('picker', " + sqltext.Literal(name) + ", %s)"}
	}
	return map[acl.ObjectType][]probe{
		acl.OnType:       {dataType("Ripe.ness", "[]"), dataType("weights", ""), dataType("pair", ""), dataType("season", ""), dataType("apples", "")},
		acl.OnLanguage:   {named("language", "Orchard talk"), named("language", "plain")},
		acl.OnTablespace: {named("tablespace", "pg_default"), named("tablespace", "pg_global")},
		acl.OnParameter:  {named("parameter", "Work_Mem"), named("parameter", "vacuum_mem"), named("parameter", "Orchard.user")},
		acl.OnTable:      {table("apples"), table(`Pe"ars.x`), table("ripe"), table("totals"), table("crates"), table("guarded")},
		acl.OnColumn:     {column("id"), column("Kind")},
		acl.OnSequence:   {{"seq", `SEQUENCE "barn east".seq`, `has_sequence_privilege('picker', '"barn east".seq', %s)`}},
		acl.OnFunction:   functions,
		acl.OnProcedure:  procedures,
		acl.OnRoutine:    slices.Concat(functions, procedures),
		acl.OnSchema:     {{"", `SCHEMA "barn east"`, `has_schema_privilege('picker', 'barn east', %s)`}},
		acl.OnDatabase:   {{"", "DATABASE orchard", `has_database_privilege('picker', 'orchard', %s)`}},
	}
}

const probedObjects = `
	CREATE SCHEMA "barn east" AUTHORIZATION keeper;
	REVOKE ALL ON DATABASE orchard FROM PUBLIC;
	GRANT CONNECT ON DATABASE orchard TO %s;
	GRANT USAGE, CREATE ON SCHEMA "barn east" TO grower, foreman;
	SET search_path = "barn east";
	SET ROLE keeper;
	CREATE TABLE apples (); CREATE TABLE "Pe""ars.x" (); CREATE VIEW ripe AS SELECT 1; CREATE SEQUENCE seq;
	CREATE FUNCTION weigh(int) RETURNS int LANGUAGE sql AS 'SELECT 1';
	CREATE PROCEDURE prune(text) LANGUAGE sql AS 'SELECT 1';
	CREATE TYPE "Ripe.ness" AS ENUM (); CREATE DOMAIN weights AS int[];
	SET ROLE grower;
	CREATE TYPE pair AS (a int);
	CREATE MATERIALIZED VIEW totals AS SELECT 1; CREATE TABLE crates (id int) PARTITION BY RANGE (id);
	CREATE TABLE guarded (id int, "Kind" text);
	CREATE FUNCTION weigh(varchar, numeric) RETURNS int LANGUAGE sql AS 'SELECT 1';
	CREATE FUNCTION count() RETURNS int LANGUAGE sql AS 'SELECT 1';
	RESET ROLE;
	CREATE TRUSTED LANGUAGE "Orchard talk" HANDLER plpgsql_call_handler; ALTER LANGUAGE "Orchard talk" OWNER TO keeper;
	CREATE TRUSTED LANGUAGE plain HANDLER plpgsql_call_handler; ALTER LANGUAGE plain OWNER TO grower;
	REVOKE ALL ON LANGUAGE "Orchard talk", plain FROM PUBLIC;
	ALTER TABLESPACE pg_default OWNER TO keeper; ALTER TABLESPACE pg_global OWNER TO grower;
	REVOKE ALL ON ALL ROUTINES IN SCHEMA "barn east" FROM PUBLIC;
	GRANT ALL ON ALL TABLES IN SCHEMA "barn east" TO foreman WITH GRANT OPTION`

// A range brings functions along, so it is made after the grants on those.
const probedRange = `
	SET LOCAL search_path = "barn east";
	CREATE TYPE season AS RANGE (subtype = date);
	DO $$ DECLARE t regtype; BEGIN
		FOR t IN SELECT oid FROM pg_type WHERE typname IN ('season', 'season_multirange') AND (typtype = 'r' OR current_setting('server_version_num')::int < 170000) LOOP
			EXECUTE 'ALTER TYPE ' || t || ' OWNER TO grower';
		END LOOP;
	END $$;
	REVOKE ALL ON TYPE "Ripe.ness", weights, pair, season, apples FROM PUBLIC;`

// Random grants follow each other with random drift in between. The server's has_*_privilege functions are the judge.
func TestRandomGrantsAgreeWithTheServer(t *testing.T) {
	eachAdmin(t, func(t *testing.T, s *testServer, admin string) {
		c, ctx := s.client(admin, 0), t.Context()
		createRoles(t, c, "picker", "keeper", "grower", "foreman")
		must(t, c.apply(ctx, CreateDatabase(newDatabase("orchard", "keeper"))))
		s.sql("orchard", fmt.Sprintf(probedObjects, admin))
		judge, err := s.login(ctx, "postgres", "orchard")
		must(t, err)
		defer judge.Close(ctx)
		run := func(sql string) [][][]byte {
			results, err := judge.Exec(ctx, sql).ReadAll()
			must(t, err)
			return results[0].Rows
		}
		random := rand.New(rand.NewPCG(7, 11))
		for _, kind := range []acl.ObjectType{acl.OnColumn, acl.OnTable, acl.OnSequence, acl.OnFunction, acl.OnProcedure, acl.OnRoutine, acl.OnSchema, acl.OnDatabase,
			acl.OnType, acl.OnLanguage, acl.OnTablespace, acl.OnParameter} {
			if kind == acl.OnType {
				run(probedRange)
			}
			drifter := ""
			if kind == acl.OnParameter {
				if c.KnownServer().Major < 15 {
					continue
				} else if admin != pgserver.Superuser { // It can revoke only what it has granted.
					run(`GRANT ALL ON PARAMETER work_mem, maintenance_work_mem, orchard."user" TO ` + admin + " WITH GRANT OPTION")
					drifter = "SET LOCAL ROLE " + admin + "; "
				}
			}
			all, objects := kind.Privileges(c.KnownServer().Major), probes()[kind]
			observe := func(p probe) (held acl.Access) {
				for _, name := range all.Names() {
					row := run("SELECT " + fmt.Sprintf(p.ask, sqltext.Literal(name)) + ", " + fmt.Sprintf(p.ask, sqltext.Literal(name+" WITH GRANT OPTION")))[0]
					if string(row[0]) == "t" {
						held = held.With(acl.NewAccess(acl.ParsePrivilege(name), string(row[1]) == "t"))
					}
				}
				return held
			}
			var from *Grant
			for range 25 {
				if kind != acl.OnColumn {
					run(drifter + randomDrift(random, kind, objects, all))
				}
				to := randomGrant(random, kind, objects, all)
				before := map[probe]acl.Access{}
				for _, p := range objects {
					before[p] = observe(p)
				}
				state, err := ReadGrant(ctx, c.Reader(), *to)
				must(t, err)
				differing := 0
				for _, p := range objects {
					if covered(to, p) && expected(nil, to, p, before[p], all) != before[p] {
						differing++
					}
				}
				// Before PostgreSQL 17 the range's multirange is one more of all types.
				if kind == acl.OnType && len(to.Objects) == 0 && state.Differing == differing+1 && c.KnownServer().Major < 17 {
					differing++
				}
				if state.Differing != differing || len(state.Missing) > 0 {
					t.Fatalf("%v on %v reads as %+v, and %d objects differ", to, before, state, differing)
				}
				if random.IntN(6) == 0 && from != nil {
					to = nil
				}
				must(t, c.apply(ctx, ChangeGrant(from, to, noOtherGrants)))
				for _, p := range objects {
					if got, want := observe(p), expected(from, to, p, before[p], all); got != want {
						t.Fatalf("from %+v\nto %+v\n%s had %v, has %v, should have %v", from, to, p.ask, before[p], got, want)
					}
				}
				from = to
			}
			if from != nil {
				must(t, c.apply(ctx, ChangeGrant(from, nil, noOtherGrants)))
			}
		}
		s.expect("orchard", "SELECT count(*) FROM pg_roles WHERE rolname ~ '^terraform'", "0")
	})
}

func randomDrift(random *rand.Rand, kind acl.ObjectType, objects []probe, all acl.Privileges) string {
	privileges := acl.Privileges(random.Uint32()) & all
	if privileges == 0 {
		return "SELECT"
	}
	on := privileges.String() + " ON " + objects[random.IntN(len(objects))].on
	drifts := []string{"GRANT " + on + " TO picker", "GRANT " + on + " TO picker WITH GRANT OPTION", "REVOKE " + on + " FROM picker"}
	if kind == acl.OnTable {
		drifts = append(drifts, "SET LOCAL ROLE foreman; GRANT "+on+" TO picker")
	}
	return drifts[random.IntN(len(drifts))]
}

func randomGrant(random *rand.Rand, kind acl.ObjectType, objects []probe, all acl.Privileges) *Grant {
	privileges := acl.Privileges(random.Uint32()) & all
	if random.IntN(5) == 0 {
		privileges = acl.All
	}
	g := &Grant{
		Role: "picker", Database: "orchard", Schema: "barn east", Type: kind,
		Access: acl.NewAccess(privileges, random.IntN(3) == 0), Exclusive: random.IntN(3) > 0,
	}
	for _, p := range objects {
		if p.listed != "" && random.IntN(3) == 0 {
			g.Objects = append(g.Objects, p.listed)
		}
	}
	if !kind.InSchema() {
		g.Schema = ""
		if kind != acl.OnDatabase && len(g.Objects) == 0 {
			g.Objects = []string{objects[0].listed}
		}
	}
	if kind == acl.OnColumn {
		g.Objects, g.Columns = []string{"guarded"}, slices.Concat(g.Objects, []string{"id"})
	}
	return g
}

func covered(g *Grant, p probe) bool {
	isRowType := strings.HasPrefix(p.on, "TYPE") && p.listed == "apples"
	return g != nil && (len(g.Objects) == 0 && !isRowType || slices.Contains(g.Objects, p.listed) || slices.Contains(g.Columns, p.listed))
}

// expected is the documented meaning of a change, written without the engine.
func expected(from, to *Grant, p probe, held acl.Access, all acl.Privileges) acl.Access {
	listed := func(g *Grant) acl.Privileges {
		if g.Access.Held == acl.All {
			return all
		}
		return g.Access.Held
	}
	owns := func(g *Grant) bool { return g.Exclusive && g.Type != acl.OnColumn }
	var cleared acl.Privileges
	if covered(from, p) {
		cleared = listed(from)
		if owns(from) && !covered(to, p) {
			cleared = all
		}
	}
	if !covered(to, p) {
		return held.Within(^cleared)
	}
	if owns(to) {
		cleared = all
	} else if to.Exclusive {
		cleared |= listed(to)
	}
	return held.Within(^cleared).With(acl.NewAccess(listed(to), to.Access.Grantable != 0))
}

func TestRevokingFromATableKeepsItsColumnGrants(t *testing.T) {
	s := startServer(t, nil)
	s.sql("postgres", "CREATE ROLE picker; CREATE TABLE apples (id int, kind text); GRANT SELECT, SELECT (id), UPDATE (kind) ON apples TO picker")
	must(t, s.client("postgres", 0).apply(t.Context(), ChangeGrant(nil, &Grant{Role: "picker", Database: "postgres", Schema: "public", Type: acl.OnTable, Exclusive: true}, noOtherGrants)))
	s.expect("postgres", `SELECT has_table_privilege('picker', 'apples', 'SELECT'), has_column_privilege('picker', 'apples', 'id', 'SELECT'),
		has_column_privilege('picker', 'apples', 'kind', 'UPDATE')`, "f|t|t")
}

func TestAGrantThatTheServerOnlyWarnsAboutIsAnError(t *testing.T) {
	s := startServer(t, nil)
	c := s.client(s.managedAdmin(), 0)
	s.sql("postgres", "CREATE ROLE picker; CREATE TABLE apples (); GRANT SELECT ON apples TO boss")
	err := c.apply(t.Context(), ChangeGrant(nil, &Grant{Role: "picker", Database: "postgres", Schema: "public", Type: acl.OnTable, Access: acl.Access{Held: acl.Select}}, noOtherGrants))
	if err == nil || !strings.Contains(err.Error(), `no privileges were granted`) || !strings.Contains(err.Error(), `table "apples"`) {
		t.Fatalf("got %v", err)
	}
}
